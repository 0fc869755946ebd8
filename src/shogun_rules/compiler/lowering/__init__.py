"""Lowers a typed ruleset. The order of evaluation, the steps counted and the limits are settled here."""
