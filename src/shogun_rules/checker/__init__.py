"""Names, types and effects: from a ruleset as written to a typed one."""
