"""The module that is being lowered: its numbering of things, and the place where statements go next."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import TypeVar

from shogun_rules.checker import typed
from shogun_rules.checker.operations import Op
from shogun_rules.checker.types import BOOL, INT, Template, Type
from shogun_rules.compiler import ir
from shogun_rules.compiler.lowering.calls import CallGraph
from shogun_rules.compiler.lowering.costs import Costs
from shogun_rules.compiler.lowering.origins import Origins
from shogun_rules.compiler.lowering.sizes import Sizes
from shogun_rules.compiler.program import (
    FIRST_CELL,
    Branch,
    EventSite,
    FamilyInfo,
    FunctionId,
    Line,
    StaticId,
    StepInfo,
)
from shogun_rules.syntax.source import Position

S = TypeVar("S", bound=ir.Statement)


class Probing(IntEnum):
    """How much the code tells of what it does. Each level includes those before it."""

    NONE = 0
    COVERAGE = 1
    """Each branch that runs, each negative cost, and whether a line changes anything."""
    ALL = 2
    """Also each change to the state, and the words of each event. No def is copied into its callers."""


class Unit:
    def __init__(self, rules: typed.TypedRuleset, probing: Probing) -> None:
        self.rules = rules
        self.probing = probing
        self.calls = CallGraph(rules)
        self.sizes = Sizes(rules.tables)
        self.costs = Costs(self.sizes, self.calls.bottom_up)
        self.origins = Origins(rules)
        self.probed = self.calls.of_play() if probing else set()

        self.out: ir.Block = []
        self.rule = ""
        self.lines: dict[Line, int] = {}
        self._line = 0
        self.functions: list[ir.Function] = []
        self.callables: dict[typed.Function, ir.Function] = {}
        """The defs, and the rules that never wait."""
        self.entries: dict[typed.Function, ir.Point] = {}
        """The rules that may wait."""
        self.points: list[ir.Point] = []
        self._point_keys: set[str] = set()
        self.events: list[EventSite] = []
        self.templates: list[Template] = []
        self.steps: list[StepInfo] = []
        self.branches: dict[Branch, int] = {}
        self.statics = {static: StaticId(number) for number, static in enumerate(rules.statics)}

        self.slot_count = FIRST_CELL
        self.first_slots: dict[typed.Variable, int] = {}
        for variable in rules.variables:
            self.first_slots[variable] = self.slot_count
            self.slot_count += self.cell_count(variable) * (2 if variable in self.origins.variables else 1)

        self.families: dict[typed.Family, FamilyInfo] = {}
        first_id = 0
        for family in rules.families:
            size = math.prod(domain.size for domain in family.domains)
            self.families[family] = FamilyInfo(family.name, first_id, size, family.domains)
            first_id += size

    def extents(self, variable: typed.Variable) -> list[int]:
        return [len(self.rules.tables[index.local.type.table].rows) for index in variable.indexes]

    def cell_count(self, variable: typed.Variable) -> int:
        return math.prod(self.extents(variable))

    def static(self, static: typed.Static) -> ir.Static:
        return ir.Static(static.value.type, self.statics[static], static.distinct)

    def at(self, position: Position) -> Line:
        """The statements that come next stand for this place in the rules."""
        line = Line(position, self.rule)
        self._line = self.lines.setdefault(line, len(self.lines))
        return line

    def emit(self, statement: S) -> S:
        statement.line = self._line
        self.out.append(statement)
        return statement

    @contextmanager
    def into(self, block: ir.Block) -> Iterator[ir.Block]:
        outer, self.out = self.out, block
        try:
            yield block
        finally:
            self.out = outer

    @contextmanager
    def when(self, condition: ir.Expression) -> Iterator[ir.If]:
        branch = self.emit(ir.If(condition))
        with self.into(branch.then):
            yield branch

    def temporary(self, type_: Type) -> typed.Local:
        return typed.Local("", type_, self.rules.ruleset.at)

    def keep(self, value: ir.Expression) -> ir.Expression:
        """Work the value out now, and give it in a form that is cheap to use twice."""
        if isinstance(value, ir.Constant | ir.Read | ir.Static):
            return value
        return read(self.emit(ir.Let(self.temporary(value.type), value)).local)

    def new_function(
        self, parameters: tuple[typed.Local, ...] = (), point: ir.Point | None = None
    ) -> ir.Function:
        self.functions.append(
            ir.Function(FunctionId(len(self.functions)), parameters, point, line=self._line)
        )
        return self.functions[-1]

    @contextmanager
    def function(
        self, parameters: tuple[typed.Local, ...] = (), point: ir.Point | None = None
    ) -> Iterator[ir.Function]:
        function = self.new_function(parameters, point)
        with self.into(function.body):
            yield function

    def new_point(
        self, role: str, at: Position, in_scope: tuple[typed.Local, ...], start: int | None
    ) -> ir.Point:
        """Saves name a point by its role and place, so those never change. Without `start`, it is one."""
        key = f"{role} {at}:{at.column}"
        while key in self._point_keys:
            key += "+"
        self._point_keys.add(key)
        number = len(self.points) + 1  # Point 0 is chance's own.
        point = ir.Point(number, in_scope, key, self.at(at), start or number)
        self.points.append(point)
        point.piece = self.new_function(point=point)
        return point

    def event(
        self, kind: str, at: Position, template: Template, *, automatic: bool = True, reveals: bool = False
    ) -> int:
        self.events.append(EventSite(kind, self.at(at), template, automatic, reveals))
        return len(self.events) - 1

    def cover(self, line: Line, kind: str) -> None:
        if self.probing:
            self.emit(ir.Cover(self.branches.setdefault(Branch(line, kind), len(self.branches))))


def strides(extents: list[int]) -> tuple[int, ...]:
    return tuple(math.prod(extents[index + 1 :]) for index in range(len(extents)))


def read(local: typed.Local) -> ir.Read:
    return ir.Read(local.type, local)


def number(value: int) -> ir.Constant:
    return ir.Constant(INT, value)


def arithmetic(op: Op, *operands: ir.Expression) -> ir.Operation:
    return ir.Operation(INT, op, operands)


def test(op: Op, *operands: ir.Expression) -> ir.Operation:
    return ir.Operation(BOOL, op, operands)
