"""The shipped games and their variants."""
