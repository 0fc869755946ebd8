"""Plays a step again, to find the line that did the damage."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from shogun_rules.compiler.program import Line, State
from shogun_rules.engine.audit import Auditor, Breach
from shogun_rules.engine.machine import Machine
from shogun_rules.errors import RulesError
from shogun_rules.validation.playtest.findings import Finding, Place, along
from shogun_rules.validation.probes import Probes, running_lines

_MOST_WRITES = 5_000


def for_breach(
    machine: Machine, probes: Probes, breach: Breach, start: State, again: Callable[[], object]
) -> Finding:
    auditor = Auditor(machine, [breach.at])

    def is_broken(s: State) -> bool:
        with suppress(RulesError):  # Midway, an invariant may have no meaning.
            return bool(auditor.breaches(s))
        return True

    declared = Place(breach.at, f"'{breach.name}' is declared here")
    lines = [] if is_broken(start[:]) else _last_to_turn(machine, probes, is_broken, again)
    if not lines or lines[0].rule == "the round":
        return Finding("invariant", breach.message, [declared])
    culprit, *callers = along(lines)
    return Finding("invariant", f"{breach.message} after this line", [culprit, declared, *callers])


def last_change(
    machine: Machine, probes: Probes, slot: int, start: State, again: Callable[[], object]
) -> list[Line]:
    """The line that last changed a cell, and those that led to it."""
    value = start[slot]
    found: list[Line] = []

    def on_write(s: State) -> None:
        nonlocal found, value
        if s[slot] != value:
            found, value = running_lines(machine), s[slot]

    with probes.watching(on_write):
        again()
    return found


def _last_to_turn(
    machine: Machine, probes: Probes, test: Callable[[State], bool], again: Callable[[], object]
) -> list[Line]:
    """The change from which on the test held."""
    found: list[Line] = []
    writes = 0

    def on_write(s: State) -> None:
        nonlocal found, writes
        writes += 1
        if writes <= _MOST_WRITES:
            found = (found or running_lines(machine)) if test(s) else []

    with probes.watching(on_write):
        again()
    return found
