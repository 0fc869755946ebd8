"""Which steps get the costly checks: every kind at first, and then ever fewer of the common kinds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from functools import cache
from random import Random
from typing import NamedTuple

_SHARE_FOR_THE_BASE = 0.1


class Occasion(NamedTuple):
    """A check, and the kind of step or question that it is made on."""

    check: str
    kind: Hashable


class Sampler:
    """`is_new` tells the kinds that bear on the edit. The others are checked far less often."""

    def __init__(self, rng: Random, is_new: Callable[[Hashable], bool] = lambda kind: True) -> None:
        self.rng = rng
        self.latest: Occasion | None = None
        self._is_new = cache(is_new)
        self._seen: Counter[tuple[str, Hashable]] = Counter()

    def is_due(self, check: str, kinds: Iterable[Hashable], eagerness: float) -> bool:
        """The nth time that its rarest kind comes up, the odds are `eagerness` in n."""
        occasions = [Occasion(check, kind) for kind in kinds]
        self._seen.update(occasions)
        likeliest = max(occasions, key=lambda occasion: self._odds(occasion, eagerness))
        if (odds := self._odds(likeliest, eagerness)) < 1 and self.rng.random() >= odds:
            return False
        self.latest = likeliest
        return True

    def _odds(self, occasion: Occasion, eagerness: float) -> float:
        times = self._seen[occasion]
        if self._is_new(occasion.kind):
            return max(1, eagerness) if times == 1 else eagerness / times
        return eagerness if times == 1 else _SHARE_FOR_THE_BASE * eagerness / times

    def forget_latest(self) -> None:
        """What is found from now on is not found by the latest check."""
        self.latest = None


class FocusedSampler(Sampler):
    """While a failure is shrunk, only the check that found it is made, and on every occasion."""

    def __init__(self, rng: Random, occasion: Occasion | None) -> None:
        super().__init__(rng)
        self._occasion = occasion
        self.checks = 0

    def is_due(self, check: str, kinds: Iterable[Hashable], eagerness: float) -> bool:
        due = any((check, kind) == self._occasion for kind in kinds)
        self.checks += due
        return due
