"""Whether a ruleset is sound, and what an edit changes."""
