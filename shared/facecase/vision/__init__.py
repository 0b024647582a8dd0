"""Finding, following, judging and drawing faces."""
