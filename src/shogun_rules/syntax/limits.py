"""How large and how deep a rule file may be."""

import re
from collections.abc import Collection
from functools import lru_cache

FILE_BYTES = 2_000_000
FILE_LINES = 100_000
LINE_CHARACTERS = 100_000
NAME_CHARACTERS = 100
NUMBER = 10**15
PLAYERS = 32
ROWS = 5_000
TABLE_LOOPS = 16
BLOCK_DEPTH = 20
BRACKET_DEPTH = 30
TREE_DEPTH = 100
"""Later passes are recursive. Each block, bracket, chained operator and `else if` is a level."""
FAULTS = 20
"""How many faults of syntax one file reports."""
WORDS = 1_000_000
"""Words and symbols in a game and its variants together. Time and memory follow this more than bytes."""
TOO_MANY_WORDS = f"with this file, the rules are over the limit of {WORDS:,} words and symbols"


def too_many_words(texts: Collection[str]) -> bool:
    return sum(map(len, texts)) > WORDS and sum(map(count_words, texts)) > WORDS


@lru_cache(maxsize=1024)
def count_words(text: str) -> int:
    return re.subn(r"\w+|\S", "", text)[1]
