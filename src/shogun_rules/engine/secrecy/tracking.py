"""Finds out which cells a piece of compiled code depends on."""

from __future__ import annotations

from typing import Any

from shogun_rules.compiler.program import State


class ReadTracker(list[Any]):
    """A copy of a state that notes each slot that is read.

    Compiled code that needs only a cell's size counts its slot from the end, so the state must not grow.
    """

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.values: set[int] = set()
        self.sizes: set[int] = set()

    def forget(self) -> None:
        self.values, self.sizes = set(), set()

    def __getitem__(self, slot: Any) -> Any:
        if isinstance(slot, slice):
            self.values.update(range(len(self))[slot])
        elif slot < 0:
            self.sizes.add(slot + len(self))
        else:
            self.values.add(slot)
        return list.__getitem__(self, slot)
