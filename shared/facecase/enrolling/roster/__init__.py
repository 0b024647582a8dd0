"""Makes the people agree with a list that the site keeps elsewhere. See docs/roster.md."""
