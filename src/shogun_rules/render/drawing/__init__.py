"""Boards as SVG, from a ruleset's `show` declarations."""

from shogun_rules.render.drawing.pictures import empty_map

__all__ = ["empty_map"]
