"""What can be told of a list or bag before play: how long it can be, and whether it has repeats."""

from __future__ import annotations

import math

from shogun_rules.checker import typed
from shogun_rules.checker.operations import Op, Reduction

UNBOUNDED = 10**9
_LISTING = (Reduction.LIST, Reduction.HIGHEST, Reduction.LOWEST, Reduction.SORTED)


class Lengths:
    def __init__(self, tables: dict[str, typed.Table]) -> None:
        self._tables = tables
        self._known: dict[typed.Expression, int] = {}

    def most_passes(self, loops: tuple[typed.Loop, ...]) -> int:
        return min(UNBOUNDED, math.prod(max(1, self.most_items(loop.items)) for loop in loops))

    def most_items(self, items: typed.Expression) -> int:
        if items not in self._known:
            most = self._most_items(items)
            if items.type.items.table and is_distinct(items):
                most = min(most, len(self._tables[items.type.items.table].rows) + items.type.items.optional)
            self._known[items] = most
        return self._known[items]

    def _most_items(self, items: typed.Expression) -> int:
        match items:
            case typed.Literal(value=value):
                return len(value) if isinstance(value, tuple) else 0
            case typed.Fixed():
                return self.most_items(items.static.value)
            case typed.Apply() if formula := formula_of(items.function):
                return self.most_items(formula)
            case typed.Gather() if items.kind in _LISTING:
                return self.most_passes(items.loops)
            case typed.Operation():
                return self._after(items.op, items.operands)
        return UNBOUNDED

    def _after(self, op: Op, operands: tuple[typed.Expression, ...]) -> int:
        match op, operands:
            case Op.LIST, _:
                return len(operands)
            case (
                Op.CAST | Op.REQUIRE | Op.REQUIRE_ITEMS | Op.TO_BAG | Op.DISTINCT | Op.REVERSE | Op.WITHOUT,
                _,
            ):
                return self.most_items(operands[0])
            case Op.TAKE | Op.SEATED | Op.CLOCKWISE, _:
                return self.most_items(operands[1])
            case Op.IF, _:
                return max(map(self.most_items, operands[1:]))
            case Op.BAG_ADD | Op.CONCATENATE, _:
                return min(UNBOUNDED, sum(map(self.most_items, operands)))
            case Op.COLUMN | Op.NEIGHBOURS, (typed.Fixed(static=static), _):
                if isinstance(static.value, typed.Literal) and isinstance(static.value.value, tuple):
                    return max((len(cell or ()) for cell in static.value.value), default=0)
        return UNBOUNDED


def formula_of(function: typed.Function) -> typed.Expression | None:
    """The value of a def that is a single expression."""
    match function.body:
        case (typed.Return(value=value),):
            return value
    return None


def is_distinct(items: typed.Expression) -> bool:
    """Whether a list plainly has no repeats."""
    match items:
        case typed.Literal(value=tuple() as values):
            return len(set(values)) == len(values)
        case typed.Fixed():
            return items.static.distinct or is_distinct(items.static.value)
        case typed.Operation(op=Op.NEIGHBOURS | Op.RANGE | Op.DISTINCT | Op.CLOCKWISE):
            return True
        case typed.Operation(op=Op.CAST | Op.REQUIRE | Op.REVERSE | Op.WITHOUT, operands=operands):
            return is_distinct(operands[0])
        case typed.Gather(loops=(loop,), value=typed.Read() as item) if items.kind in _LISTING:
            return item.local is loop.local and is_distinct(loop.items)
        case typed.Apply() if formula := formula_of(items.function):
            return is_distinct(formula)
    return False
