"""Merging a base game and its variants into one ruleset."""
