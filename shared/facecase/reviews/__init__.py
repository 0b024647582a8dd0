"""Verdicts on visits and photos, and undoing them."""
