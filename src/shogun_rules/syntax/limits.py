"""How large and how deep a rule file may be."""

FILE_BYTES = 2_000_000
LINE_CHARACTERS = 100_000
NAME_CHARACTERS = 100
NUMBER = 10**15
BLOCK_DEPTH = 20
BRACKET_DEPTH = 30
TREE_DEPTH = 100
"""Later passes are recursive. Each block, bracket, chained operator and `else if` is a level."""
FAULTS = 20
"""How many faults of syntax one file reports."""
