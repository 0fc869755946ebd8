"""The limits on running rules. Both back ends keep to the same ones."""

STEP_LIMIT = 2_000_000
"""Between two decisions."""
MAX_DEPTH = 1_000
"""Of rules that run each other."""
MAX_TEXT = 100_000
SHORT_TEXT = 2_000
"""Filling in a text of up to this many characters has a fixed cost."""
MAX_STATE_ITEMS = 5_000_000
MAX_TOLD = 2_000_000
"""A game's events, and the items of the lists and bags that they show."""

SMALL = 64
"""Work on a list or bag of up to this many items has a fixed cost."""
ITEMS_SCANNED_PER_STEP = 32
ITEMS_BUILT_PER_STEP = 4
GROWTH_BETWEEN_COUNTS = 500_000
"""The state's items are counted again each time that this many have been stored."""
FREE_STEPS = 1_000
"""Only the steps that a decision takes beyond these count towards the work of opening a save."""
MAX_SIGHTINGS = 200
"""The sets of cells among which one player follows items. Beyond this, the vaguest are forgotten."""
