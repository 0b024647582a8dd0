"""Stored events and visits, and the review queue."""
