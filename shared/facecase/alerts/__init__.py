"""Rules, and the alerts that they raise. See docs/alerts.md."""
