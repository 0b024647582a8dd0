"""Adds people to the case base from their photos."""
