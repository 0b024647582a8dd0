"""Commands for who is enrolled."""
