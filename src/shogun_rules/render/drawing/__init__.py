"""Boards as data and as SVG, from a ruleset's `show` declarations."""
