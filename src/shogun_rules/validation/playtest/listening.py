"""The slips that show only in the middle of a step: an event that tells a secret, and a negative cost."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from shogun_rules.compiler.primitives import Fault
from shogun_rules.compiler.program import State
from shogun_rules.engine import views
from shogun_rules.engine.machine import Machine
from shogun_rules.validation.playtest.findings import Finding, Kind, along
from shogun_rules.validation.probes import Probes, Words, running_lines

IF_MEANT = "If it is meant to be told, say 'reveal' in place of 'announce'"


@contextmanager
def listening(machine: Machine, probes: Probes) -> Iterator[None]:
    """Raises the first finding once the step is whole, so that the save shows what it did."""
    probes.listener = listener = _Listener(machine)
    try:
        yield
    finally:
        probes.listener = None
    if listener.finding:
        raise listener.finding


class _Listener:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self.finding: Finding | None = None

    def telling(self, s: State, audience: int, secrets: tuple[str, ...], words: Words) -> None:
        """An event must read the same when what its audience cannot see is taken away."""
        machine = self._machine
        for name in secrets:
            for seat in (*machine.seats, None):
                if audience & machine.viewer(seat):
                    with suppress(Fault, TypeError, IndexError, ZeroDivisionError):
                        if words(views.masked(machine, s, seat, machine.cells.of[name])) == words(s):
                            continue
                    who = "a spectator" if seat is None else machine.names[seat]
                    self._note("leak", f"this tells {who} of '{name}', which is hidden from them. {IF_MEANT}")

    def gained(self, slot: int, amount: int) -> None:
        cell = self._machine.cells.at.get(slot)
        taking = f"this takes away -{amount}, so {cell.name if cell else 'the number'} goes up"
        self._note("fault", f"{taking}. Has a cost gone below 0? 'max(0, ...)' stops it there")

    def _note(self, kind: Kind, message: str) -> None:
        self.finding = self.finding or Finding(kind, message, along(running_lines(self._machine)))
