"""Finding files, laying variants over a base, and checking names and types."""
