"""Everything that lives in Redis. docs/case-base.md describes the stored format."""
