"""The case base: people, their cases, the audit log, and the rule that turns a match into a name."""
