"""Commands for cameras, recordings and their events."""
