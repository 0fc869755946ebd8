"""The mistakes that show only in the middle of a step: an event that tells a secret, and a negative cost."""

from __future__ import annotations

from contextlib import suppress
from itertools import product

from attrs import frozen

from shogun_rules.checker.types import default_of
from shogun_rules.compiler.program import State
from shogun_rules.compiler.python.faults import FAULTS
from shogun_rules.engine.cells import Cell
from shogun_rules.engine.inspector.testing.faults import RuleLine
from shogun_rules.engine.inspector.testing.probes import Words, running_lines
from shogun_rules.engine.machine import Machine
from shogun_rules.engine.secrecy import views

_MOST_SUSPECTS = 200


@frozen
class ToldSecret:
    """An event whose words depend on state that is hidden from one who is told it."""

    variable: str
    viewer: str | None
    """`None` for a spectator."""
    trail: tuple[RuleLine, ...]


@frozen
class NegativeCost:
    """A `-=` that made a stock go up."""

    cell: str | None
    gain: int
    trail: tuple[RuleLine, ...]


@frozen
class _Suspect:
    """A told secret is forgiven if the same step goes on to show or empty its cell."""

    told: ToldSecret
    cell: Cell
    viewer_bit: int


class MistakeListener:
    """Listens to the probes for one step."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._suspects: list[_Suspect] = []
        self._negative: NegativeCost | None = None

    def first_mistake(self) -> ToldSecret | NegativeCost | None:
        return self._suspects[0].told if self._suspects else self._negative

    def telling(self, s: State, audience: int, secrets: tuple[str, ...], words: Words) -> None:
        """An event must read the same when what its audience cannot see is taken away."""
        machine = self._machine

        def tells(seat: int | None, cells: list[Cell]) -> bool:
            with suppress(*FAULTS):
                return words(views.masked(machine, s, seat, cells)) != words(s)
            return True

        for name, seat in product(secrets, (*machine.seats, None)):
            cells, viewer = machine.cells.of[name], machine.viewer(seat)
            if audience & viewer and len(self._suspects) < _MOST_SUSPECTS and tells(seat, cells):
                told = ToldSecret(name, None if seat is None else machine.names[seat], running_lines(machine))
                telling = [cell for cell in cells if tells(seat, [cell])] or [
                    cell for cell, _ in machine.cells.hidden(s, viewer, cells)
                ]
                self._suspects += (_Suspect(told, cell, viewer) for cell in telling)

    def wrote(self, s: State) -> None:
        if self._suspects:
            masks, s = self._machine.cells.masks, s[:]
            self._suspects = [
                suspect
                for suspect in self._suspects
                if s[suspect.cell.slot] != default_of(suspect.cell.variable.type)
                and not masks(s, suspect.cell)[0] & suspect.viewer_bit
            ]

    def gained(self, slot: int, amount: int) -> None:
        if self._negative is None:
            cell = self._machine.cells.at.get(slot)
            self._negative = NegativeCost(cell.name if cell else None, amount, running_lines(self._machine))
