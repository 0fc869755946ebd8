"""Rules compiled so that they tell what they do: each branch that runs, each change, each event's words."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from traceback import walk_stack

from shogun_rules.compiler.program import Line, State
from shogun_rules.engine.faults import trail
from shogun_rules.engine.machine import Machine

Words = Callable[[State], object]
"""Works out the values that an event shows."""


class Probes:
    """What a program compiled with `probes=True` calls."""

    def __init__(self) -> None:
        self.ran: set[int] = set()
        """By their places in the program's `branches`."""
        self.on_telling: Callable[[State, int, tuple[str, ...], Words], None] | None = None
        """Gets the audience and the secret state that the words read."""
        self._on_write: Callable[[State], None] | None = None

    @property
    def functions(self) -> dict[str, object]:
        return {"ran": self.ran.add, "wrote": self._wrote, "telling": self._telling}

    @contextmanager
    def watching(self, on_write: Callable[[State], None]) -> Iterator[None]:
        """Call this with a copy of the state after each change."""
        self._on_write = on_write
        try:
            yield
        finally:
            self._on_write = None

    def _wrote(self, s: State) -> None:
        if self._on_write:
            self._on_write(s[:])

    def _telling(self, s: State, audience: int, secrets: tuple[str, ...], words: Words) -> None:
        if self.on_telling:
            self.on_telling(s[:], audience, secrets, words)


def running_lines(machine: Machine) -> list[Line]:
    """From within a probe, the line that called it and those that led there."""
    return trail(machine, reversed(list(walk_stack(sys._getframe()))))
