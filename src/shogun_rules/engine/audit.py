"""Whether a state keeps what the rules declare of it."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator
from functools import partial
from typing import NamedTuple

from shogun_rules.checker.types import bag_of
from shogun_rules.compiler.program import ROUND, InvariantInfo, PoolInfo, State, VariableInfo
from shogun_rules.compiler.python.values import Items, contains, held, without
from shogun_rules.engine.machine import Machine
from shogun_rules.syntax.source import Position


class Breach(NamedTuple):
    name: str
    """Of the invariant, the pool or the state."""
    at: Position
    message: str


class Auditor:
    """Follows one game, and looks again only at what depends on state that has changed."""

    def __init__(self, machine: Machine, only: Container[Position] | None = None) -> None:
        """`only` keeps to what is declared at these places."""
        self._machine = machine
        self._last: State | None = None
        program = machine.program
        checks: list[tuple[Position, set[str], Callable[[State], Iterator[Breach]]]] = [
            *((i.at, {*i.reads}, partial(_broken, machine, i)) for i in program.invariants),
            *((pool.at, {*pool.holders}, partial(_unconserved, machine, pool)) for pool in program.pools),
            *(
                (v.at, {v.name, *v.clause_reads}, partial(_against_clauses, machine, v))
                for v in program.variables
            ),
        ]
        self._checks = [(reads, check) for at, reads, check in checks if only is None or at in only]
        self._spans = [
            (v.name, slice(v.first_slot, v.first_slot + v.cell_count))
            for v in program.variables
            if any(v.name in reads for reads, _ in self._checks)
        ]

    def breaches(self, s: State) -> list[Breach]:
        last, checks = self._last, self._checks
        if last is not None and last[ROUND] == s[ROUND]:
            changed = {name for name, span in self._spans if s[span] != last[span]}
            checks = [check for check in checks if not changed.isdisjoint(check[0])]
        self._last = None
        with self._machine.running(s):
            found = [breach for _, check in checks for breach in check(s)]
        self._last = None if found else s[:]
        return found


def breaches(machine: Machine, s: State) -> list[Breach]:
    return Auditor(machine).breaches(s)


def broken_invariants(machine: Machine, s: State) -> Iterator[Breach]:
    for invariant in machine.program.invariants:
        yield from _broken(machine, invariant, s)


def _broken(machine: Machine, invariant: InvariantInfo, s: State) -> Iterator[Breach]:
    if not machine.functions[invariant.function](s):
        yield Breach(invariant.name, invariant.at, f"the invariant '{invariant.name}' does not hold")


def _contents(machine: Machine, s: State, pool: PoolInfo) -> Items:
    items: list[int] = []
    for holder in pool.holders:
        for cell in machine.cells.of[holder]:
            items += held(s, cell.slot)
    return tuple(sorted(items))


def _unconserved(machine: Machine, pool: PoolInfo, s: State) -> Iterator[Breach]:
    now, start = _contents(machine, s, pool), _contents(machine, machine.blank, pool)
    if now != start:
        bag = bag_of(next(v.type.items for v in machine.program.variables if v.name in pool.holders))
        changes = {"lost": without(start, now), "gained": without(now, start)}
        words = " and ".join(
            f"{verb} {machine.wording.words(items, bag)}" for verb, items in changes.items() if items
        )
        yield Breach(pool.name, pool.at, f"the pool '{pool.name}' has {words}")


def _against_clauses(machine: Machine, variable: VariableInfo, s: State) -> Iterator[Breach]:
    code, cells, words = machine.functions, machine.cells.of[variable.name], machine.wording.words
    if len(cells) < variable.cell_count:
        for slot in range(variable.first_slot, variable.first_slot + variable.cell_count):
            if s[slot] != machine.blank[slot] and slot not in machine.cells.at:
                yield Breach(
                    variable.name,
                    variable.at,
                    f"'{variable.name}' is set for a row that is not among its indexes",
                )
    if variable.only is None and variable.required is None and variable.bounds is None:
        return
    for cell in cells:
        value, message = s[cell.slot], None
        if variable.bounds is not None:
            low, high = code[variable.bounds](s, *cell.indexes)
            if not low <= value <= high:
                message = f"is {value}, but must be " + (
                    f"at least {low}" if value < low else f"at most {high}"
                )
        if variable.required is not None and not contains(
            value, wanted := code[variable.required](s, *cell.indexes)
        ):
            message = f"must hold {words(without(wanted, value), variable.type)}"
        if variable.only is not None and value != ():
            for item in set(held(s, cell.slot)):
                if not code[variable.only](s, *cell.indexes, item):
                    message = f"holds {words(item, variable.type.items)}, against its 'only if'"
        if message:
            yield Breach(variable.name, variable.at, f"{cell.name} {message}")
