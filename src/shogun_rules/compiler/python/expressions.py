"""Lowered expressions as Python. A row is its index, a list is a tuple, and a bag is a sorted tuple."""

from __future__ import annotations

import ast
from itertools import count

from shogun_rules.checker.operations import Op
from shogun_rules.checker.typed import Local
from shogun_rules.compiler import ir
from shogun_rules.compiler.ir import Meter
from shogun_rules.compiler.python.writer import Writer

# a, b and c are the operands, and x and y are for those that are needed twice.
_PATTERNS = {
    Op.AND: "a and b",
    Op.OR: "a or b",
    Op.IF: "b if a else c",
    Op.NOT: "not a",
    Op.EQUAL: "a == b",
    Op.NOT_EQUAL: "a != b",
    Op.LESS: "a < b",
    Op.AT_MOST: "a <= b",
    Op.GREATER: "a > b",
    Op.AT_LEAST: "a >= b",
    Op.WITHIN: "a <= b <= c",
    Op.ADD: "a + b",
    Op.SUBTRACT: "a - b",
    Op.MULTIPLY: "a * b",
    Op.DIVIDE: "a // b",
    Op.MODULO: "a % b",
    Op.ABS: "abs(a)",
    Op.MIN: "x if (x := a) < (y := b) else y",
    Op.MAX: "x if (x := a) > (y := b) else y",
    Op.BOUNDED: "x if -MAX_NUMBER <= (x := a) <= MAX_NUMBER else too_large()",
    Op.LIMITED: "x if len(x := a) <= MAX_ITEMS else too_many()",
    Op.REQUIRE: "missing() if (x := a) is None else x",
    Op.REQUIRE_ITEMS: "missing() if None in (x := a) else x",
    Op.RANGE: "span(a, b)",
    Op.REPEAT: "repeated(a, b)",
    Op.TO_BAG: "tuple(sorted(a))",
    Op.MERGE: "merged(a)",
    Op.BAG_ADD: "bag_plus(a, b)",
    Op.BAG_MULTIPLY: "bag_times(a, b)",
    Op.CONCATENATE: "a + b",
    Op.WITHOUT: "without(a, b)",
    Op.TAKE: "take(a, b)",
    Op.DISTINCT: "tuple(unique(a))",
    Op.REVERSE: "a[::-1]",
    Op.REST: "a[1:]",
    Op.SIZE: "len(a)",
    Op.HAS_ITEMS: "not not a",
    Op.FIRST: "x[0] if (x := a) else None",
    Op.LAST: "x[-1] if (x := a) else None",
    Op.ITEM: "item_at(a, b)",
    Op.IN: "a in b",
    Op.NOT_IN: "a not in b",
    Op.CONTAINS: "contains(a, b)",
    Op.COPIES: "a.count(b)",
    Op.POSITION: "y.index(x) + 1 if (x := a) in (y := b) else None",
    Op.MIN_OF: "min(a, default=0)",
    Op.MAX_OF: "max(a, default=0)",
    Op.COLUMN: "a[b]",
    Op.NEIGHBOURS: "a[b]",
    Op.DISTANCES: "distances(a, b)",
    Op.PLAYER_COUNT: "player_count",
    Op.SEATED: "seated(a, b)",
    Op.CLOCKWISE: "clockwise(a, b)",
    Op.LEFT_OF: "clockwise(a, b)[1 % player_count]",
    Op.RIGHT_OF: "clockwise(a, b)[-1]",
    Op.AUDIENCE_OF: "0 if (x := a) is None else 1 << x",
    Op.AUDIENCE_OF_ALL: "audience_of(a)",
    Op.AUDIENCE_UNION: "a | b",
}
_REFUSES_NONE = {
    *(Op.ADD, Op.SUBTRACT, Op.MULTIPLY, Op.DIVIDE, Op.MODULO, Op.MIN, Op.MAX),
    *(Op.LESS, Op.AT_MOST, Op.GREATER, Op.AT_LEAST, Op.COLUMN, Op.NEIGHBOURS),
}
"""Python itself refuses `None` in these, so a test for it can be left out."""
_METERS = {Meter.SCAN: "scanned", Meter.BUILD: "built", Meter.STORE: "stored", Meter.TELL: "told"}


def function_name(function: ir.Function) -> str:
    return f"f{function.id}"


class Expressions:
    def __init__(self, writer: Writer, slot_count: int) -> None:
        self._w = writer
        self._slot_count = slot_count
        self._names: dict[Local, str] = {}
        self._numbers = count()

    def name(self, local: Local) -> str:
        if local not in self._names:
            self._names[local] = f"v{next(self._numbers)}"
        return self._names[local]

    def all(self, nodes: tuple[ir.Expression, ...], depth: int = 0) -> list[ast.expr]:
        return [self.of(node, depth) for node in nodes]

    def of(self, node: ir.Expression, depth: int = 0) -> ast.expr:
        """`depth` keeps apart the temporaries of expressions within each other."""
        w = self._w
        match node:
            case ir.Read():
                return w.expression("x", x=self.name(node.local))
            case ir.Constant():
                return w.constant(node.value)
            case ir.Operation():
                return self._operation(node, depth)
            case ir.Load():
                # Counting from the end tells a `ReadTracker` that only the size is looked at.
                shift = -self._slot_count if node.size_only else 0
                return w.expression("s[slot]", slot=self._offset(node.slot, shift, depth))
            case ir.Offset():
                return self._offset(node, 0, depth)
            case ir.Static():
                return w.expression("x", x=f"k{node.id}")
            case ir.ReadRegister():
                return w.expression("s[register]", register=node.register)
            case ir.Call():
                call = w.call(function_name(node.function), "s", *self.all(node.arguments, depth))
                return w.expression("(yield from call)", call=call) if node.function.is_scenario else call
            case ir.Metered():
                plain = not (node.type.optional or node.type.items.collection or node.meter is Meter.TELL)
                pattern = "x if len(x := a) <= SMALL else meter(s, x)" if plain else "meter(s, a)"
                value = self.of(node.value, depth)
                if plain and isinstance(node.value, ir.Read):
                    return w.expression(
                        "x if len(x) <= SMALL else meter(s, x)",
                        x=self.name(node.value.local),
                        meter=_METERS[node.meter],
                    )
                return w.expression(pattern, x=f"x{depth}", a=value, meter=_METERS[node.meter])
            case ir.Collected():
                return w.expression("tuple(x)", x=self.name(node.collector))
            case ir.Ranked():
                return w.call(f"rank_{node.kind.value}", self.name(node.collector), self.name(node.keys))
            case ir.Record():
                return w.tuple_of(self.all(node.values, depth))
            case ir.Fill():
                return w.call("fill", "s", node.template, w.tuple_of(self.all(node.values, depth)))
            case ir.Query():
                return w.call("progress", "s", w.constant(node.name))
        raise NotImplementedError(f"{type(node).__name__} has no Python")

    def _offset(self, node: ir.Expression, shift: int, depth: int) -> ast.expr:
        w = self._w
        if isinstance(node, ir.Constant) and isinstance(node.value, int):
            return w.constant(node.value + shift)
        if not isinstance(node, ir.Offset):
            return w.expression("a + n" if shift else "a", a=self.of(node, depth), n=shift)
        total = w.constant(node.base + shift)
        for term, stride in zip(node.terms, node.strides, strict=True):
            pattern = "a + b" if stride == 1 else "a + b * n"
            total = w.expression(pattern, a=total, b=self.of(_unchecked(term), depth), n=stride)
        return total

    def _operation(self, node: ir.Operation, depth: int) -> ast.expr:
        w, op, operands = self._w, node.op, node.operands
        pattern = _PATTERNS.get(op, "")
        match op, operands:
            case Op.LIST, _:
                return w.tuple_of(self.all(operands, depth))
            case Op.EQUAL | Op.NOT_EQUAL, (value, ir.Constant(value=None)) | (ir.Constant(value=None), value):
                if not isinstance(value, ir.Constant):  # Python warns of `3 is None`.
                    return w.expression(
                        "a is None" if op is Op.EQUAL else "a is not None", a=self.of(value, depth)
                    )
            case Op.IN | Op.NOT_IN, (item, ir.Constant(value=tuple(items))):
                return w.expression(pattern, a=self.of(item, depth), b=w.constant(frozenset(items)))
            case Op.IN | Op.NOT_IN, (item, ir.Static(distinct=True) as rows):
                return w.expression(pattern, a=self.of(item, depth), b=f"set{rows.id}")
            case Op.AUDIENCE_OF, (player,) if not player.type.optional:
                pattern = "1 << a"
            case _, (one, other) if op in _REFUSES_NONE:
                operands = (_unchecked(one) if _fails_only_on_none(other) else one, _unchecked(other))
        values = dict(zip("abc", self.all(operands, depth + 1), strict=False))
        if not pattern:
            raise NotImplementedError(f"{op} has no Python")
        return w.expression(pattern, x=f"x{depth}", y=f"y{depth}", **values)


def _unchecked(node: ir.Expression) -> ir.Expression:
    return node.operands[0] if isinstance(node, ir.Operation) and node.op is Op.REQUIRE else node


def _fails_only_on_none(node: ir.Expression) -> bool:
    """Then it makes no difference whether an earlier operand's test for none comes before it or after."""
    match node:
        case ir.Load():
            return _fails_only_on_none(node.slot)
        case ir.Offset():
            return all(map(_fails_only_on_none, node.terms))
        case ir.Operation(op=Op.REQUIRE | Op.COLUMN | Op.SIZE | Op.ADD | Op.SUBTRACT):
            return all(map(_fails_only_on_none, node.operands))
    return isinstance(node, ir.Read | ir.Constant | ir.Static | ir.ReadRegister)
