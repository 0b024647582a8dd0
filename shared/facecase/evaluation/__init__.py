"""Measures methods on labelled photos, without a case base. See docs/evaluate.md."""
