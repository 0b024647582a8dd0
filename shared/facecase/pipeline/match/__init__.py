"""Turns described looks into visits and events."""
