"""The page, the HTTP API, the metrics and the health check. See docs/web.md."""
