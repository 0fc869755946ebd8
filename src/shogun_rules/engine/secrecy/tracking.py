"""Finds out which cells a piece of compiled code depends on."""

from __future__ import annotations

from collections import Counter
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
        self.values: Counter[int] = Counter()
        self.sizes: Counter[int] = Counter()

    def __getitem__(self, slot: Any) -> Any:
        if isinstance(slot, slice):
            self.values.update(range(len(self))[slot])
        elif slot < 0:
            self.sizes[slot + len(self)] += 1
        else:
            self.values[slot] += 1
        return list.__getitem__(self, slot)
