"""The "did you mean" of every message about an unknown name."""

from __future__ import annotations

from collections.abc import Iterable
from difflib import SequenceMatcher, get_close_matches
from heapq import nlargest
from itertools import islice

# Comparing two names takes time that grows faster than their length, so a suggestion's work is bounded.
_MOST_NAMES, _MOST_CHARACTERS, _FINALISTS = 5_000, 60_000, 20


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """The end of a sentence: the closest known name as a question, or nothing."""
    others = sorted(set(islice(known, min(_MOST_NAMES, _MOST_CHARACTERS // (len(name) + 1)))) - {name})
    close = [other for other in others if other.casefold() == name.casefold()]
    matcher = SequenceMatcher(b=name)

    def shared_letters(other: str) -> float:
        matcher.set_seq1(other)
        return matcher.quick_ratio() if matcher.real_quick_ratio() >= 0.6 else 0

    close = close or get_close_matches(name, nlargest(_FINALISTS, others, key=shared_letters), n=1)
    return f"; did you mean '{close[0]}'?" if close else ""
