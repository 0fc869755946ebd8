"""The geometry of a grid, worked out from its rows' `x` and `y`."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import count, islice, takewhile
from typing import NamedTuple

from shogun_rules.checker import closures, typed
from shogun_rules.checker.context import CheckContext, TableInfo
from shogun_rules.checker.conversions import literal_of, number, operation, read
from shogun_rules.checker.operations import Op, Reduction
from shogun_rules.checker.operators import binary
from shogun_rules.checker.types import INT, Type, list_of, row_of
from shogun_rules.syntax.source import Position, SourceError

MAX_AREA = 100_000


class Point(NamedTuple):
    x: int
    y: int


# Each is one of two opposite directions.
_SIDES = (Point(1, 0), Point(0, 1))
_HEX_LINES = (*_SIDES, Point(1, -1))
_SQUARE_LINES = (*_HEX_LINES, Point(1, 1))


def geometry(context: CheckContext, table: str, at: Position) -> Geometry | None:
    """`None` if the table is no grid."""
    info = context.tables.get(table)
    if info and info.declaration.grid and table not in context.grids:
        context.grids[table] = Geometry(context, info, at)
    return context.grids.get(table)


class Geometry:
    def __init__(self, context: CheckContext, info: TableInfo, at: Position) -> None:
        assert info.declaration.grid
        self._context, self._at = context, info.declaration.at
        self._hexagonal = info.declaration.grid.hexagonal
        self.place = row_of(info.table.name)
        self._rows: dict[Point, int] = {}
        for row, name in enumerate(info.table.rows):
            x, y = (info.cells[row, axis].get(at) for axis in "xy")
            if not (isinstance(x, typed.Literal) and isinstance(y, typed.Literal)):
                raise SourceError(x.at, "the x and y of a grid's cell are plain numbers")
            if (twin := self._rows.setdefault(Point(literal_of(x), literal_of(y)), row)) != row:
                raise SourceError(x.at, f"'{name}' stands in the same place as '{info.table.rows[twin]}'")
        self._lines: dict[int, closures.Closure] = {}

    @cached_property
    def graph(self) -> typed.Static:
        """Links the cells that share a side."""
        ways = _both_ways(_HEX_LINES if self._hexagonal else _SIDES)
        near = (
            sorted(row for way in ways for row in islice(self._beyond(point, way), 1)) for point in self._rows
        )
        return self._fixed(list_of(self.place), tuple(map(tuple, near))).static

    @cached_property
    def cell_at(self) -> closures.Closure:
        """The cell at an `x` and a `y`, or none."""
        at, type_ = self._at, self.place.or_none
        xs, ys = (range(min(axis), max(axis) + 1) for axis in zip(*self._rows or [Point(1, 1)], strict=True))
        if len(xs) * len(ys) > MAX_AREA:
            raise SourceError(at, f"a grid's width times its height is at most {MAX_AREA:,}")
        cells = self._fixed(type_, tuple(self._rows.get(Point(x, y)) for y in ys for x in xs))
        parameters = [typed.Local(axis, INT, at) for axis in "xy"]
        x, y = (read(local, at) for local in parameters)

        def within(value: typed.Expression, numbers: range) -> typed.Expression:
            return binary(
                "and",
                binary(">=", value, number(numbers[0], at)),
                binary("<=", value, number(numbers[-1], at)),
            )

        offset = binary("+", binary("*", y, number(len(xs), at)), x)
        cell = operation(Op.ITEM, type_, cells, binary("-", offset, number(ys[0] * len(xs) + xs[0] - 1, at)))
        on_board = binary("and", within(x, xs), within(y, ys))
        found = operation(Op.IF, type_, on_board, cell, typed.Literal(at, type_, None))
        return closures.of_value(self._context, self.place.table, parameters, found)

    @cached_property
    def rays(self) -> closures.Closure:
        """The cells beyond a cell in each direction that has any, nearest first."""
        ways, found = _both_ways(self._directions), []
        for point in self._rows:
            found.append([ray for way in ways if (ray := tuple(self._beyond(point, way)))])
            self._context.spend(sum(map(len, found[-1])) / 5, self._at)
        return self._for_each_cell("rays", found)

    def lines(self, length: int) -> closures.Closure:
        """Each straight run of this many cells that holds a cell."""
        if length not in self._lines:
            found: list[list[tuple[int, ...]]] = [[] for _ in self._rows]
            for point, row in self._rows.items():
                for way in self._directions if length > 1 else _SIDES[:1]:
                    line = (row, *islice(self._beyond(point, way), length - 1))
                    self._context.spend(len(line) / 2, self._at)
                    for member in line if len(line) == length else ():
                        found[member].append(line)
            self._lines[length] = self._for_each_cell("lines", found)
        return self._lines[length]

    @property
    def _directions(self) -> tuple[Point, ...]:
        return _HEX_LINES if self._hexagonal else _SQUARE_LINES

    def _beyond(self, start: Point, way: Point) -> Iterator[int]:
        points = (Point(start.x + way.x * steps, start.y + way.y * steps) for steps in count(1))
        return (self._rows[point] for point in takewhile(self._rows.__contains__, points))

    def _fixed(self, item: Type, items: tuple[object, ...]) -> typed.Fixed:
        self._context.spend(len(items) / 10, self._at)
        value = typed.Literal(self._at, list_of(item), items)
        return typed.Fixed(self._at, value.type, self._context.static(self.place.table, value))

    def _for_each_cell(self, name: str, runs: list[list[tuple[int, ...]]]) -> closures.Closure:
        """A def that gives a cell's runs. Lists stand only two deep, so each cell has the runs' numbers."""
        at, run = self._at, list_of(self.place)
        numbers = {each: n for n, each in enumerate(dict.fromkeys(each for own in runs for each in own))}
        all_runs = self._fixed(run, tuple(numbers))
        by_cell = self._fixed(list_of(INT), tuple(tuple(map(numbers.__getitem__, own)) for own in runs))
        here, each = typed.Local("here", self.place, at), typed.Local("run", INT, at)
        loop = typed.Loop(at, each, operation(Op.COLUMN, list_of(INT), by_cell, read(here, at)))
        value = typed.Gather(
            at, list_of(run), Reduction.LIST, operation(Op.COLUMN, run, all_runs, read(each, at)), (loop,)
        )
        return closures.of_value(self._context, name, [here], value)


def _both_ways(ways: tuple[Point, ...]) -> tuple[Point, ...]:
    return (*ways, *(Point(-way.x, -way.y) for way in ways))
