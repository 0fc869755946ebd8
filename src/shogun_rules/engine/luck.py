"""The quick generator, SplitMix64, for bots and imagined games. The native engine has the same one.

The functions here take only `random()` from a generator, so that both engines draw alike.
"""

from __future__ import annotations

from collections.abc import Sequence
from random import Random
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")

GOLDEN = 0x9E3779B97F4A7C15
_BITS = (1 << 64) - 1


class QuickSeed(NamedTuple):
    """Stands where a game's seed does, if the game is only imagined. Such a game cannot be saved."""

    value: int


def stream(seed: int, number: int) -> int:
    """The nth output for a seed. Each also serves as the start of a generator of its own."""
    bits = (seed + number * GOLDEN) & _BITS
    bits = ((bits ^ bits >> 30) * 0xBF58476D1CE4E5B9) & _BITS
    bits = ((bits ^ bits >> 27) * 0x94D049BB133111EB) & _BITS
    return bits ^ bits >> 31


class Luck(Random):
    """Set `start` and `count` to jump to any place in any sequence."""

    def __init__(self, start: int = 0) -> None:
        self.start, self.count = start, 0

    def random(self) -> float:
        self.count += 1
        return (stream(self.start, self.count) >> 11) * 2.0**-53

    def getrandbits(self, k: int, /) -> int:
        """Up to 64."""
        self.count += 1
        return stream(self.start, self.count) >> (64 - k)


def below(rng: Random, count: int) -> int:
    return int(rng.random() * count)


def any_of(rng: Random, items: Sequence[T]) -> T:
    return items[int(rng.random() * len(items))]


def next_seed(rng: Random) -> int:
    return rng.getrandbits(63)


def shuffle(rng: Random, items: list[Any]) -> None:
    random = rng.random
    for place in range(len(items) - 1, 0, -1):
        other = int(random() * (place + 1))
        items[place], items[other] = items[other], items[place]
