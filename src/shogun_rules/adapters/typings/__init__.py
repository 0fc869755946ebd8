"""Static types for one ruleset's views and events, for `shogun-rules types`."""
