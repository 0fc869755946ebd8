"""Small helpers for writing English."""

from __future__ import annotations

from collections.abc import Sequence


def spaced(name: str) -> str:
    """A name with spaces for its underscores."""
    return name.replace("_", " ")


def counted(count: int, noun: str) -> str:
    """A number with its noun: "1 game", or "2,000 games"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(words: Sequence[str]) -> str:
    """The words as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def spanned(numbers: Sequence[int]) -> str:
    """Rising numbers as "2", "2 to 4", or "2, 4 or 6"."""
    *others, last = numbers
    if others and last - others[0] > len(others):
        return f"{', '.join(map(str, others))} or {last}"
    return f"{others[0]} to {last}" if others else str(last)
