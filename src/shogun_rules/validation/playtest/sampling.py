"""Which steps get the costly checks: every kind at first, and then ever fewer of the common kinds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable
from random import Random
from typing import NamedTuple


class Occasion(NamedTuple):
    """A check, and the kind of step or question that it is made on."""

    check: str
    kind: Hashable


class Sampler:
    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.latest: Occasion | None = None
        self._seen: Counter[tuple[str, Hashable]] = Counter()

    def is_due(self, check: str, kinds: Iterable[Hashable], eagerness: float) -> bool:
        """The nth time that its rarest kind comes up, the odds are `eagerness` in n. The first is sure."""
        occasions = [(check, kind) for kind in kinds]
        self._seen.update(occasions)
        rarest = min(occasions, key=self._seen.__getitem__)
        if (times := self._seen[rarest]) > 1 and self.rng.random() * times >= eagerness:
            return False
        self.latest = Occasion(*rarest)
        return True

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
