"""Finds out which cells a piece of compiled code depends on."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from shogun_rules.compiler.program import State


class ReadTracker(list[Any]):
    """A copy of a state that counts how often each slot is read.

    Compiled code that needs only a cell's size counts its slot from the end, so the state must not grow.
    """

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.forget()

    def forget(self) -> None:
        self.values: dict[int, int] = defaultdict(int)
        self.sizes: dict[int, int] = defaultdict(int)

    def forget_those_of(self, other: ReadTracker) -> None:
        """Keep only the slots that were read more often here than there."""
        for ours, theirs in ((self.values, other.values), (self.sizes, other.sizes)):
            for slot, reads in theirs.items():
                if ours[slot] <= reads:
                    del ours[slot]

    def has_read(self, hidden: Mapping[int, bool]) -> bool:
        """Whether a secret was read. `hidden` has each hidden slot, and whether its size is seen."""
        return not (
            hidden.keys().isdisjoint(self.values) and all(hidden.get(slot, True) for slot in self.sizes)
        )

    def __getitem__(self, slot: Any) -> Any:
        if type(slot) is slice:
            for each in range(len(self))[slot]:
                self.values[each] += 1
        elif slot < 0:
            self.sizes[slot + len(self)] += 1
        else:
            self.values[slot] += 1
        return list.__getitem__(self, slot)
