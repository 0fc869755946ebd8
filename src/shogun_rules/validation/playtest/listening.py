"""The slips that show only in the middle of a step: an event that tells a secret, and a negative cost."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import product
from typing import NamedTuple

from shogun_rules.checker.types import default_of
from shogun_rules.compiler.primitives import Fault
from shogun_rules.compiler.program import State
from shogun_rules.engine.cells import Cell
from shogun_rules.engine.machine import Machine
from shogun_rules.engine.secrecy import views
from shogun_rules.validation.playtest.findings import Finding, along
from shogun_rules.validation.probes import Probes, Words, running_lines

IF_MEANT = "If it is meant to be told, say 'reveal' in place of 'announce'"
_MOST_TELLINGS = 200


@contextmanager
def listening(machine: Machine, probes: Probes) -> Iterator[None]:
    """Raises the first finding once the step is whole, so that the save shows what it did."""
    probes.listener = listener = _Listener(machine)
    try:
        yield
    finally:
        probes.listener = None
    if finding := listener.first_finding():
        raise finding


class _Telling(NamedTuple):
    finding: Finding
    cell: Cell
    viewer: int


class _Listener:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._tellings: list[_Telling] = []
        self._negative: Finding | None = None

    def first_finding(self) -> Finding | None:
        return self._tellings[0].finding if self._tellings else self._negative

    def telling(self, s: State, audience: int, secrets: tuple[str, ...], words: Words) -> None:
        """An event must read the same when what its audience cannot see is taken away."""
        machine = self._machine

        def tells(seat: int | None, cells: list[Cell]) -> bool:
            with suppress(Fault, TypeError, IndexError, ZeroDivisionError):
                return words(views.masked(machine, s, seat, cells)) != words(s)
            return True

        for name, seat in product(secrets, (*machine.seats, None)):
            cells, viewer = machine.cells.of[name], machine.viewer(seat)
            if audience & viewer and len(self._tellings) < _MOST_TELLINGS and tells(seat, cells):
                who = "a spectator" if seat is None else machine.names[seat]
                message = f"this tells {who} of '{name}', which is hidden from them. {IF_MEANT}"
                finding = Finding("leak", message, along(running_lines(machine)))
                told = [c for c in cells if tells(seat, [c])] or [
                    c for c, _ in machine.cells.hidden(s, viewer, cells)
                ]
                self._tellings += (_Telling(finding, cell, viewer) for cell in told)

    def wrote(self, s: State) -> None:
        """A secret may be told just before it is shown or played."""
        if self._tellings:
            masks, s = self._machine.cells.masks, s[:]
            self._tellings = [
                telling
                for telling in self._tellings
                if s[telling.cell.slot] != default_of(telling.cell.variable.type)
                and not masks(s, telling.cell)[0] & telling.viewer
            ]

    def gained(self, slot: int, amount: int) -> None:
        cell = self._machine.cells.at.get(slot)
        taking = f"this takes away -{amount}, so {cell.name if cell else 'the number'} goes up"
        message = f"{taking}. Has a cost gone below 0? 'max(0, ...)' stops it there"
        self._negative = self._negative or Finding("fault", message, along(running_lines(self._machine)))
