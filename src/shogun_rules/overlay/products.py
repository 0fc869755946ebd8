"""The rows of a table that is declared by loops, or as a grid.

They are made here, before the checker runs, so that variants and tools see rows like any others.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from shogun_rules.overlay.builder import Item, OverlayBuilder
from shogun_rules.syntax import limits, tree
from shogun_rules.syntax.source import SourceError

Value = int | str
"""A number, or a row's name. True and false count as numbers."""
Values = Mapping[str, Value]

_DEEPEST = 100
_OPERATORS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "mod": operator.mod,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_FUNCTIONS: dict[tuple[str, int], Callable[..., int]] = {("abs", 1): abs, ("min", 2): min, ("max", 2): max}


def loops_of(table: tree.Table) -> tuple[tree.Loop, ...]:
    """A grid is a table for each `y` and each `x`."""
    if not (grid := table.grid):
        return table.loops

    def up_to(name: str, end: tree.Expression, condition: tree.Expression | None) -> tree.Loop:
        numbers = tree.Binary(end.at, "..", tree.Number(end.at, 1), end)
        return tree.Loop(end.at, tree.Name(end.at, name), numbers, condition)

    return up_to("y", grid.height, None), up_to("x", grid.width, grid.condition)


def columns_of(table: tree.Table) -> tuple[tree.Column, ...]:
    """A column for each loop."""
    columns = []
    for loop in loops_of(table):
        name = loop.items if isinstance(loop.items, tree.Name) else tree.Name(loop.at, "Int")
        columns.append(
            tree.Column(loop.at, loop.name, tree.TypeName(loop.at, name, None, False), None, False)
        )
    return tuple(reversed(columns) if table.grid else columns)


class Combinations:
    """Works out one table's loops. `rows_of` lists the rows of another table."""

    def __init__(
        self, builder: OverlayBuilder, table: tree.Table, rows_of: Callable[[Item], list[str]]
    ) -> None:
        self._builder = builder
        self._table = table
        self._rows_of = rows_of
        self._depth = 0

    def by_name(self) -> dict[str, Values]:
        found: dict[str, Values] = {}
        loops = loops_of(self._table)
        if len(loops) > limits.TABLE_LOOPS:
            raise SourceError(self._table.at, f"a table has at most {limits.TABLE_LOOPS} loops")
        for values in self._each(loops, {}):
            name = self._name(values)
            if found.setdefault(name, values) is not values:
                raise SourceError(self._table.at, f"two rows of this table would be named '{name}'")
            if len(found) > limits.ROWS:
                raise SourceError(self._table.at, f"a table holds at most {limits.ROWS:,} rows")
        return found

    def _name(self, values: Values) -> str:
        if self._table.grid:
            return f"{_letters(int(values['x']))}{values['y']}"
        name = "_".join(str(value).replace("-", "minus_") for value in values.values())
        return name if isinstance(next(iter(values.values())), str) else f"{self._table.name.text}_{name}"

    def _each(self, loops: tuple[tree.Loop, ...], known: Values) -> Iterator[Values]:
        if not loops:
            yield known
            return
        loop = loops[0]
        for value in self._items(loop.items, known):
            self._builder.budget.spend(1, loop.at)
            values = {**known, loop.name.text: value}
            if loop.condition is None or self._number(loop.condition, values):
                yield from self._each(loops[1:], values)

    def _items(self, node: tree.Expression, known: Values) -> range | list[Any]:
        match node:
            case tree.Binary(operator=".."):
                return range(self._number(node.left, known), self._number(node.right, known) + 1)
            case tree.ListOf():
                return [self._number(item, known) for item in node.items]
            case tree.Name() if (item := self._declared(node)) and isinstance(item.node, tree.Table):
                return self._rows_of(item)
        raise SourceError(node.at, "a table's loop runs over another table, a range, or a list of numbers")

    def _declared(self, name: tree.Name) -> Item | None:
        return self._builder.find(("name", name.text), self._builder.layers.of(name.at))

    def _number(self, node: tree.Expression, known: Values) -> int:
        value = self._value(node, known)
        if isinstance(value, str):
            raise SourceError(node.at, f"this is the row '{value}', where a number is needed")
        if abs(value) > limits.NUMBER:
            raise SourceError(node.at, f"numbers go up to {limits.NUMBER:,}")
        return value

    def _value(self, node: tree.Expression, known: Values) -> Value:
        self._builder.budget.spend(1 / 4, node.at)
        if self._depth >= _DEEPEST:
            raise SourceError(node.at, "this depends on itself, or on too long a chain of constants")
        self._depth += 1
        value = self._worked_out(node, known)
        self._depth -= 1
        return value

    def _worked_out(self, node: tree.Expression, known: Values) -> Value:
        def number(operand: tree.Expression) -> int:
            return self._number(operand, known)

        match node:
            case tree.Number():
                return node.value
            case tree.Name():
                return known[node.text] if node.text in known else self._named(node)
            case tree.Member():
                return self._cell(node, known)
            case tree.Unary(operator="not"):
                return not number(node.operand)
            case tree.Unary():
                return _OPERATORS[node.operator](0, number(node.operand))
            case tree.Binary(operator="and"):
                return number(node.left) and number(node.right)
            case tree.Binary(operator="or"):
                return number(node.left) or number(node.right)
            case tree.Binary(operator="==" | "!="):
                return (self._value(node.left, known) == self._value(node.right, known)) == (
                    node.operator == "=="
                )
            case tree.Binary(operator="/" | "mod") if not number(node.right):
                raise SourceError(node.right.at, "this divides by zero")
            case tree.Binary() if node.operator in _OPERATORS:
                return _OPERATORS[node.operator](number(node.left), number(node.right))
            case tree.Conditional():
                return self._value(node.then if number(node.condition) else node.otherwise, known)
            case tree.Call() if function := _FUNCTIONS.get((node.name.text, len(node.arguments))):
                return function(*map(number, node.arguments))
        raise SourceError(node.at, _TOO_HARD)

    def _named(self, name: tree.Name) -> Value:
        item = self._declared(name)
        if item and isinstance(item.node, tree.Const):
            self._builder.sizing_constants.add(name.text)
            return self._value(item.node.value, {})
        if self._builder.tables_with_row.get(name.text):
            return name.text
        if name.text in ("true", "false"):
            return name.text == "true"
        if item or name.text == "player_count":
            raise SourceError(name.at, _TOO_HARD)
        constants = (each.node.name.text for each in self._builder.items if isinstance(each.node, tree.Const))
        raise SourceError(
            name.at, f"there is no constant '{name.text}'{self._builder.suggest(name.text, constants)}"
        )

    def _cell(self, node: tree.Member, known: Values) -> Value:
        """A cell of a loop's row."""
        for loop in self._table.loops:
            table = self._declared(loop.items) if isinstance(loop.items, tree.Name) else None
            if table and loop.name == node.subject and loop.name.text in known:
                if cell := table.rows[str(known[loop.name.text])].cells.get(node.name.text):
                    return self._value(cell.value, {})
                raise SourceError(node.name.at, f"'{loop.name.text}' has no column '{node.name.text}'")
        raise SourceError(node.at, _TOO_HARD)


_TOO_HARD = (
    "which rows a table has follows from numbers, constants and its loops' own rows and cells, "
    "with arithmetic, comparisons, abs, min and max"
)


def _letters(number: int) -> str:
    """As a spreadsheet names its columns: a to z, and then aa."""
    before, last = divmod(number - 1, 26)
    return (_letters(before) if before else "") + chr(ord("a") + last)
