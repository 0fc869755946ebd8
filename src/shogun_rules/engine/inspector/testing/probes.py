"""What rules compiled with probes call: at each branch, each change of state and each event."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from traceback import walk_stack
from typing import Protocol

from shogun_rules.compiler.program import State
from shogun_rules.compiler.python import runtime
from shogun_rules.engine.inspector.testing.faults import RuleLine, rule_lines
from shogun_rules.engine.machine import Machine

Words = Callable[[State], object]
"""Works out the values that an event shows."""


class Listener(Protocol):
    def telling(self, s: State, audience: int, secrets: tuple[str, ...], words: Words) -> None:
        """An event is about to be told, in words that read this secret state."""

    def wrote(self, s: State) -> None:
        """The state has changed."""

    def gained(self, slot: int, amount: int) -> None:
        """A `-=` is about to raise a stock."""


class Probes:
    """What a program compiled with probes calls."""

    def __init__(self) -> None:
        self.ran: set[int] = set()
        """By their places in the program's `branches`."""
        self.counts: Counter[int] = Counter()
        """For those that count a line's runs and effects."""
        self.listener: Listener | None = None
        self._on_write: Callable[[State], None] | None = None

    @property
    def functions(self) -> runtime.Probes:
        return runtime.Probes(self.ran.add, self._wrote, self._telling, self._gained, self._counted)

    @contextmanager
    def watching(self, on_write: Callable[[State], None]) -> Iterator[None]:
        """Call this with a copy of the state after each change."""
        self._on_write = on_write
        try:
            yield
        finally:
            self._on_write = None

    def _counted(self, branch: int, amount: int, times: int | None) -> None:
        self.counts[branch] += amount if times is None else amount * self.counts[times]

    def _wrote(self, s: State) -> None:
        if self.listener:
            self.listener.wrote(s)
        if self._on_write:
            self._on_write(s[:])

    def _telling(self, s: State, audience: int, secrets: tuple[str, ...], words: Words) -> None:
        if self.listener:
            self.listener.telling(s[:], audience, secrets, words)

    def _gained(self, slot: int, amount: int) -> None:
        if self.listener:
            self.listener.gained(slot, amount)


def running_lines(machine: Machine) -> tuple[RuleLine, ...]:
    """From within a probe, the line that called it and those that led there."""
    return rule_lines(runtime.trail(machine.program, reversed(list(walk_stack(sys._getframe())))))
