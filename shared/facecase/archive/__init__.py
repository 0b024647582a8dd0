"""Exports, imports and backups of the case base."""
