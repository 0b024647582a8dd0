"""Forgetting people, and removing what has been kept long enough."""
