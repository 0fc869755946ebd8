"""The "did you mean" of every message about an unknown name."""

from __future__ import annotations

from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice

_MOST_COMPARED = 5_000


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """The end of a sentence: the closest known name as a question, or nothing."""
    others = sorted(set(islice(known, _MOST_COMPARED)) - {name})
    close = [other for other in others if other.casefold() == name.casefold()]
    close = close or get_close_matches(name, others, n=1)
    return f"; did you mean '{close[0]}'?" if close else ""
