"""Source text, positions, diagnostics and the syntax tree."""
