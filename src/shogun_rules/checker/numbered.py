"""State that is indexed by a range of numbers. Each range becomes a table with a row for each number."""

from __future__ import annotations

from shogun_rules.checker import names, typed
from shogun_rules.checker.context import CheckContext, TableInfo
from shogun_rules.checker.conversions import literal_of, number, operation
from shogun_rules.checker.operations import Op
from shogun_rules.checker.operators import binary
from shogun_rules.checker.types import MAX_ITEMS, Type
from shogun_rules.syntax import tree
from shogun_rules.syntax.source import SourceError


def rows_for(context: CheckContext, numbers: typed.Expression) -> typed.Expression:
    """The rows of the range's table."""
    if not (isinstance(numbers, typed.Literal) and numbers.value):
        raise SourceError(numbers.at, f"an index runs over 1 to {MAX_ITEMS:,} numbers, between constant ends")
    at, rows = numbers.at, tuple(map(str, literal_of(numbers)))
    name = f"{rows[0]}..{rows[-1]}"
    context.spend(len(rows) / 10, at)
    if name not in context.tables:
        declaration = tree.Table(at, tree.Name(at, name), (), ())
        indexes = {row: index for index, row in enumerate(rows)}
        context.tables[name] = TableInfo(typed.Table(name, rows), declaration, indexes, {}, {})
        context.number_ranges[name] = context.static(name, numbers, distinct=True)
    return names.all_rows(context.tables[name], at)


def row_for(context: CheckContext, value: typed.Expression, row: Type) -> typed.Expression:
    """The row that stands for a number. In play, one that is out of range is a fault."""
    numbers = literal_of(context.number_ranges[row.table].value)
    if isinstance(value, typed.Literal):
        if value.value not in numbers:
            raise SourceError(
                value.at, f"this index runs from {numbers[0]} to {numbers[-1]}, so it has no {value.value}"
            )
        return typed.Literal(value.at, row, numbers.index(value.value))
    place = value if numbers[0] == 1 else binary("+", value, number(1 - numbers[0], value.at))
    return operation(Op.ITEM, row, names.all_rows(context.tables[row.table], value.at), place)
