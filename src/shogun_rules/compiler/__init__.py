"""From a typed ruleset to Python code objects."""
