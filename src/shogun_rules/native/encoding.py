"""Describes rules and positions to the run-time library, as numbers. `library/loading.c` reads this order."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from shogun_rules.checker.types import Shape, shape_of
from shogun_rules.compiler.program import ASKED, BLOCK, PARTS, ROUND, Frame, Point, State, VariableInfo
from shogun_rules.compiler.python.values import held
from shogun_rules.engine.chance import CHANCE_SEAT, Pending
from shogun_rules.engine.inspector.counters import Counters, OptionCounters
from shogun_rules.engine.machine import Machine
from shogun_rules.native.building import Build
from shogun_rules.native.protocol import NONE
from shogun_rules.native.toolchain import NativeUnavailable

_LONGEST_NUMBER = 20
_LARGEST = 2**62


class Encoder:
    """For one player count. The Python machine has already worked out the statics and the start values."""

    def __init__(self, build: Build, machine: Machine, counters: Counters) -> None:
        self._program = program = build.program
        self._machine = machine
        self._counters = counters
        self._constants = [(value, _depth(value)) for value in machine.statics] + list(build.literals)
        texts = sorted({text for value, _ in self._constants for text in _texts(value)})
        self._ranks = {text: rank for rank, text in enumerate(texts)}
        self._variables = {variable.name: number for number, variable in enumerate(program.variables)}
        self._out = array("q")

    def rules(self) -> array[int]:
        program, machine, counters, self._out = self._program, self._machine, self._counters, array("q")
        rows = program.tables[program.player_table].rows
        words = [*self._ranks, *(row for table in program.tables.values() for row in table.rows)]
        self._list(machine.seats)
        self._list([machine.seats.index(row) if row in machine.seats else -1 for row in range(len(rows))])
        self._add(program.main, program.score, program.standing, program.plays_for_score)
        self._add(program.goal.sides == "together" or len(machine.seats) == 1)
        self._add(max([_LONGEST_NUMBER, *map(len, words)]), len(program.branches))
        self._add(len(counters.options), len(counters.events), len(counters.score_rules))
        self._add(len(self._constants))
        for value, depth in self._constants:
            self._add(depth)
            self._value(value, depth)
        self._add(len(program.variables))
        for variable in program.variables:
            self._variable(variable)
        self._slots(machine.blank)
        self._add(len(program.points))
        menus, lines = iter(counters.menus), {line: number for number, line in enumerate(program.lines)}
        for point in program.points:
            self._point(point, lines.get(point.line, 0), next(menus) if point.decision else ())
        self._sites()
        self._checks()
        return self._out

    def position(self, s: State) -> array[int]:
        """The game must not be over. Origins are left out, since nothing is imagined from here."""
        machine, self._out = self._machine, array("q")
        self._slots(s)
        block, parts = s[BLOCK], s[PARTS] or {}
        seat, frame, legal = (CHANCE_SEAT, None, ()) if block else s[ASKED]
        due = frame if isinstance(frame, Pending) else None
        self._add(-1 if seat == CHANCE_SEAT else machine.seats.index(seat))
        self._frames(due.caller if due else frame)
        self._list(legal)
        self._frames(block and block.then)
        self._add(bool(block and block.negotiated))
        for seat in machine.seats:
            self._frames(parts.get(seat))
        self._add(due is not None)
        if due:
            self._add(due.site, due.remaining)
            self._value(due.faces, 1)
            self._list(sorted(due.got))
            self._add(due.source, due.destination)
        return self._out

    def _add(self, *numbers: int | None) -> None:
        for number in numbers:
            if number is not None and abs(number) >= _LARGEST:
                raise NativeUnavailable("A number is too large for the native engine")
            self._out.append(NONE if number is None else number)

    def _list(self, numbers: Sequence[int]) -> None:
        self._add(len(numbers), *numbers)

    def _value(self, value: Any, depth: int) -> None:
        if isinstance(value, tuple):
            self._add(len(value))
            for item in value:
                self._value(item, depth - 1)
        elif isinstance(value, str):
            self._add(self._ranks[value] << 32 | len(value) if value in self._ranks else -1 - len(value))
        else:
            self._add(value)

    def _slots(self, s: State) -> None:
        self._add(s[ROUND])
        for variable in self._program.variables:
            depth = shape_of(variable.type).depth
            for value in s[variable.first_slot : variable.first_slot + variable.cell_count]:
                self._value(value, depth)

    def _frames(self, frame: Frame | None) -> None:
        stack = []
        while frame:
            stack.append(frame)
            frame = frame[1]
        self._add(len(stack))
        for number, _, *values in reversed(stack):
            self._add(number)
            for value, (_, type_) in zip(values, self._program.points[number].locals, strict=True):
                # A list that is still to be rolled is none, but the code trusts its type.
                absent = value is None and type_.collection and not type_.optional
                self._value(() if absent else value, shape_of(type_).depth)

    def _audience(self, mask: int) -> int:
        return sum(1 << player for player, seat in enumerate(self._machine.seats) if mask >> seat & 1)

    def _variable(self, v: VariableInfo) -> None:
        table, cells = self._program.tables.get(v.type.items.table), self._machine.cells.of[v.name]
        self._add(
            *shape_of(v.type), v.type.optional, v.type.kind == "row", v.secret, v.first_slot, v.cell_count
        )
        self._add(v.origins or 0, self._program.pool_of.get(v.name, -1), len(table.rows) if table else 1)
        first_slots = (
            self._program.variables[self._variables[n]].first_slot if n else 0 for n in v.pile or ("", "")
        )
        self._add(v.implicit, *first_slots, v.tracking.rewritten)
        self._names(v.tracking.moves_to)
        self._names(v.tracking.swaps_with)
        self._add(v.seers, v.size_seers, v.bounds, v.only, v.required, v.refill, len(cells))
        for cell in cells:
            self._add(cell.slot)
            self._list(cell.indexes)
            self._add(cell.masks is not None, *map(self._audience, cell.masks or (0, 0)))

    def _point(self, point: Point, line: int, options: tuple[OptionCounters, ...]) -> None:
        decision = point.decision
        self._add(point.piece, *((decision.legal, decision.hint) if decision else (None, None)))
        self._add(line, len(point.locals), *(part for _, type_ in point.locals for part in shape_of(type_)))
        self._add(len(options))
        for option in options:
            self._add(option.ids.start, len(option.ids), option.counter)
            self._list(option.item_counters)
        self._names(decision.hint_reads if decision else ())
        stores = decision.stores.items() if decision else ()
        self._list([number for name, function in stores for number in (self._variables[name], function)])

    def _names(self, variables: Iterable[str]) -> None:
        self._list([self._variables[name] for name in variables])

    def _sites(self) -> None:
        counters = self._counters
        events, rules, endings = (
            {name: number for number, name in enumerate(names)}
            for names in (counters.events, counters.score_rules, counters.endings)
        )
        self._add(len(self._program.events))
        for site in self._program.events:
            self._add(site.automatic and site.kind == "phase", events.get(site.kind, -1))
            self._add(rules.get(site.line.rule, -1), endings.get(site.reason, -1))

    def _checks(self) -> None:
        program, machine = self._program, self._machine
        self._add(len(program.invariants) + len(program.pools) + len(program.variables))
        for invariant in program.invariants:
            self._names(invariant.reads)
            self._add(invariant.function, None, None)
        for pool in program.pools:
            self._names(pool.holders)
            self._add(None)
            self._list(
                [
                    i
                    for name in pool.holders
                    for c in machine.cells.of[name]
                    for i in held(machine.blank, c.slot)
                ]
            )
            self._add(None)
        for number, variable in enumerate(program.variables):
            self._names((variable.name, *variable.clause_reads))
            self._add(None, None, number)


def _depth(value: object) -> int:
    return 1 + max(map(_depth, value), default=0) if isinstance(value, tuple) else 0


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, tuple):
        for item in value:
            yield from _texts(item)


def decoded(numbers: Iterator[int], shape: Shape) -> object:
    """The next value of the state, as the Python engine holds it."""
    number = next(numbers)
    if number == NONE:
        return None
    inner = shape._replace(depth=shape.depth - 1)
    return tuple([decoded(numbers, inner) for _ in range(number)]) if shape.depth else number
