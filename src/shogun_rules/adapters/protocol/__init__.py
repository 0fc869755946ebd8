"""The library as JSON lines, for `shogun-rules protocol`. Only schema.json is public."""
