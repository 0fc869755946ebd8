"""Writes typed lines for the checker's own use."""

from __future__ import annotations

from collections.abc import Callable

from shogun_rules.checker import typed
from shogun_rules.checker.context import CheckContext
from shogun_rules.checker.conversions import convert, number, operation, read
from shogun_rules.checker.operations import Op
from shogun_rules.checker.types import INT, TEXT, Template, Type
from shogun_rules.syntax.source import Position


def size(items: typed.Expression) -> typed.Expression:
    return operation(Op.SIZE, INT, items)


class LineWriter:
    """Adds lines to `block`. All count as written at one place, so that a fault shows there."""

    def __init__(self, context: CheckContext, at: Position) -> None:
        self._context = context
        self._at = at
        self.block: list[typed.Statement] = []

    def _number(self, value: int) -> typed.Expression:
        return number(value, self._at)

    def _library(self, name: str, result: Type, *arguments: typed.Expression) -> typed.Expression:
        return self._context.library(name, self._at, result, *arguments)

    def _as_list(self, value: typed.Expression, cards: Type) -> typed.Expression:
        if value.type.collection:
            return convert(value, cards)
        return self._library("held", cards, value)

    def _let(self, name: str, value: typed.Expression) -> typed.Expression:
        local = read(typed.Local(f"({name})", value.type, self._at), self._at)
        self.block.append(typed.Assign(self._at, local, value, declares=True))
        return local

    def _cell(self, cell: typed.Cell) -> typed.Cell:
        """The same cell, even if the lines change what its indexes read."""
        count = len(self.block)
        indexes = tuple(self._let(f"index {count + n}", index) for n, index in enumerate(cell.indexes))
        return typed.Cell(cell.at, cell.type, cell.variable, indexes)

    def _inner(self, write: Callable[[], object]) -> typed.Block:
        outer, self.block = self.block, []
        write()
        inner, self.block = self.block, outer
        return tuple(inner)

    def _if(self, condition: typed.Expression, write: Callable[[], object]) -> None:
        self.block.append(typed.If(self._at, condition, self._inner(write), implicit=True))

    def _for(
        self,
        name: str,
        items: typed.Expression,
        write: Callable[[typed.Expression], object],
        condition: typed.Expression | None = None,
    ) -> None:
        local = typed.Local(f"({name})", items.type.items, self._at)
        body = self._inner(lambda: write(read(local, self._at)))
        self.block.append(typed.For(self._at, (typed.Loop(self._at, local, items, condition),), body))

    def _tell(
        self,
        kind: str,
        audience: typed.Expression,
        parts: tuple[str | int, ...],
        values: dict[str, typed.Expression],
    ) -> None:
        template = Template(parts, tuple(values), tuple(value.type for value in values.values()))
        text = typed.Format(self._at, TEXT, template, tuple(values.values()))
        self.block.append(typed.Announce(self._at, kind, audience, text, reveals=True, automatic=True))
