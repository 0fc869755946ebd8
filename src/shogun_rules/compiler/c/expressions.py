"""Lowered expressions as C. `native/library/rules.h` declares all that they call."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from shogun_rules.checker.operations import Op, Reduction
from shogun_rules.checker.typed import Local
from shogun_rules.checker.types import Plural, Template, shape_of
from shogun_rules.compiler import ir
from shogun_rules.compiler.program import Program

# {a}, {b} and {c} are the operands, and {depth} is that of a list's items.
_PATTERNS = {
    Op.AND: "({a} && {b})",
    Op.OR: "({a} || {b})",
    Op.IF: "({a} ? {b} : {c})",
    Op.NOT: "!{a}",
    Op.EQUAL: "({a} == {b})",
    Op.NOT_EQUAL: "({a} != {b})",
    Op.LESS: "({a} < {b})",
    Op.AT_MOST: "({a} <= {b})",
    Op.GREATER: "({a} > {b})",
    Op.AT_LEAST: "({a} >= {b})",
    Op.WITHIN: "within({a}, {b}, {c})",
    Op.ADD: "add(m, {a}, {b})",
    Op.SUBTRACT: "subtract(m, {a}, {b})",
    Op.MULTIPLY: "multiply({a}, {b})",
    Op.DIVIDE: "divide(m, {a}, {b}, {line})",
    Op.MODULO: "modulo(m, {a}, {b}, {line})",
    Op.ABS: "magnitude(m, {a})",
    Op.MIN: "smaller({a}, {b})",
    Op.MAX: "larger({a}, {b})",
    Op.BOUNDED: "bounded(m, {a}, {line})",
    Op.LIMITED: "limited(m, {a}, {line})",
    Op.REQUIRE: "required(m, {a}, {line})",
    Op.REQUIRE_ITEMS: "required_items(m, {a}, {line})",
    Op.RANGE: "span(m, {a}, {b}, {line})",
    Op.REPEAT: "repeated(m, {a}, {b}, {line})",
    Op.TO_BAG: "to_bag(m, {a})",
    Op.MERGE: "merged(m, {a}, {line})",
    Op.BAG_ADD: "bag_plus(m, {a}, {b}, {line})",
    Op.BAG_MULTIPLY: "bag_times(m, {a}, {b}, {line})",
    Op.CONCATENATE: "concatenated(m, {a}, {b})",
    Op.WITHOUT: "list_without(m, {a}, {b}, {depth})",
    Op.TAKE: "take(m, {a}, {b})",
    Op.DISTINCT: "distinct(m, {a}, {depth})",
    Op.REVERSE: "reversed(m, {a})",
    Op.REST: "rest(m, {a})",
    Op.SIZE: "size_of({a})",
    Op.HAS_ITEMS: "(AS_LIST({a})->count != 0)",
    Op.FIRST: "first({a})",
    Op.LAST: "last({a})",
    Op.ITEM: "item_at(m, {a}, {b}, {line})",
    Op.IN: "holds({b}, {a})",
    Op.NOT_IN: "!holds({b}, {a})",
    Op.CONTAINS: "contains({a}, {b})",
    Op.COPIES: "copies({a}, {b})",
    Op.POSITION: "position_of({a}, {b}, {depth})",
    Op.MIN_OF: "extreme({a}, -1)",
    Op.MAX_OF: "extreme({a}, 1)",
    Op.COLUMN: "column(m, {a}, {b})",
    Op.NEIGHBOURS: "column(m, {a}, {b})",
    Op.DISTANCES: "distances(m, {a}, {b})",
    Op.PLAYER_COUNT: "(Value)m->rules.player_count",
    Op.SEATED: "seated(m, {a}, {b}, {line})",
    Op.CLOCKWISE: "clockwise(m, {a}, {line})",
    Op.LEFT_OF: "neighbour(m, {a}, 1, {line})",
    Op.RIGHT_OF: "neighbour(m, {a}, -1, {line})",
    Op.AUDIENCE_OF: "audience_of(m, {a})",
    Op.AUDIENCE_OF_ALL: "audience_of_all(m, {a})",
    Op.AUDIENCE_UNION: "({a} | {b})",
}
_OF_LISTS = {
    Op.EQUAL: "same({a}, {b}, {depth} + 1)",
    Op.NOT_EQUAL: "!same({a}, {b}, {depth} + 1)",
    Op.IN: "(position_of({a}, {b}, {depth}) != NONE)",
    Op.NOT_IN: "(position_of({a}, {b}, {depth}) == NONE)",
}
"""For when the things that are compared are themselves lists."""
_COMPARING = {
    *(Op.EQUAL, Op.NOT_EQUAL, Op.IN, Op.NOT_IN, Op.CONTAINS, Op.COPIES, Op.POSITION, Op.WITHOUT),
    *(Op.DISTINCT, Op.TO_BAG, Op.MERGE, Op.BAG_ADD),
}
_SIGNS = {Reduction.HIGHEST: 1, Reduction.LOWEST: -1, Reduction.SORTED: 0}
_MASK_BITS = 64


class Literal(NamedTuple):
    """A list or a text that the code names. It is handed over as data, after the statics."""

    value: object
    depth: int


class Expressions:
    def __init__(self, program: Program, callee: Callable[[ir.Function], str]) -> None:
        self._program = program
        self._callee = callee
        self.literals: dict[Literal, int] = {}
        self.line = 0
        self.names: dict[Local, str] = {}
        """The locals of the function that is being written."""
        self.collectors: set[Local] = set()
        self._temporaries = 0

    def name(self, local: Local) -> str:
        return self.names.setdefault(local, f"v{len(self.names)}")

    def temporary(self) -> str:
        self._temporaries += 1
        return f"t{self._temporaries}"

    def start_function(self) -> None:
        self.names, self.collectors, self._temporaries = {}, set(), 0

    def of(self, node: ir.Expression) -> str:
        match node:
            case ir.Read() if node.local in self.collectors:
                return f"VALUE({self.name(node.local)}.list)"
            case ir.Read():
                return self.name(node.local)
            case ir.Constant():
                return self._constant(node)
            case ir.Operation():
                return self._operation(node)
            case ir.Load():
                cell = f"m->s[{self.of(node.slot)}]"
                # The cell of a row that is not in play starts as none, whatever its type.
                return f"present(m, {cell})" if node.type.kind == "row" and not node.type.optional else cell
            case ir.Offset():
                return self.applied(node.terms, lambda terms: _offset(node, terms))
            case ir.Static():
                return f"m->constants[{node.id}]"
            case ir.ReadRegister():
                return f"m->s[{node.register}]"
            case ir.Call():
                return self.call(f"{self._callee(node.function)}(m", node.arguments, ")")
            case ir.Metered():
                depth, value = shape_of(node.type).depth, self.of(node.value)
                if depth == 1 and not node.type.optional and node.meter is not ir.Meter.TELL:
                    return f"metered(m, {value}, {node.meter.name}, {self.line})"
                return f"meter(m, {value}, {depth}, {node.meter.name}, {self.line})"
            case ir.Collected():
                return f"VALUE({self.name(node.collector)}.list)"
            case ir.Ranked():
                lists = (f"VALUE({self.name(local)}.list)" for local in (node.collector, node.keys))
                return f"ranked(m, {', '.join(lists)}, {_SIGNS[node.kind]})"
            case ir.Record():
                return self._list(node.values)
            case ir.Fill():
                return self.filled(self._program.templates[node.template], node.values, "SHORT_TEXT")
        raise NotImplementedError(f"{type(node).__name__} has no C")

    def applied(self, nodes: Sequence[ir.Expression], combine: Callable[[list[str]], str]) -> str:
        """C leaves the order of operands open. That shows only if one of them runs other lines."""
        operands = [self.of(node) for node in nodes]
        busy = [node for node in nodes if not isinstance(node, ir.Constant | ir.Read | ir.Static)]
        if len(busy) < 2 or not any(isinstance(part, ir.Call) for part in ir.parts(*busy)):
            return combine(operands)
        names = [self.temporary() for _ in operands]
        steps = "".join(f"Value {name} = {operand}; " for name, operand in zip(names, operands, strict=True))
        return f"({{ {steps}{combine(names)}; }})"

    def call(self, before: str, nodes: Sequence[ir.Expression], after: str) -> str:
        return self.applied(nodes, lambda operands: ", ".join([before, *operands]) + after)

    def filled(self, template: Template, nodes: Sequence[ir.Expression], limit: str) -> str:
        """The most that the text's length can be. Beyond the limit, the game is left to Python."""
        uses = Counter(part for part in template.parts if isinstance(part, int))
        words = (max(p.one, p.many, key=len) if isinstance(p, Plural) else p for p in template.parts)
        fixed = sum(len(word) for word in words if isinstance(word, str))

        def total(values: list[str]) -> str:
            lengths = (
                f" + {uses[place]} * most_characters(m, {value}, {shape.depth}, {int(shape.text)})"
                for place, (value, shape) in enumerate(
                    zip(values, map(shape_of, template.types), strict=True)
                )
            )
            return f"filled(m, {fixed}{''.join(lengths)}, {limit})"

        return self.applied(nodes, total)

    def _constant(self, node: ir.Constant) -> str:
        if node.value is None:
            return "NONE"
        if isinstance(node.value, int):
            return f"({int(node.value)})" if node.value < 0 else str(int(node.value))
        if node.value == ():
            return "EMPTY"
        place = self.literals.setdefault(Literal(node.value, shape_of(node.type).depth), len(self.literals))
        return f"m->constants[{self._program.static_count + place}]"

    def _list(self, nodes: tuple[ir.Expression, ...]) -> str:
        if not nodes:
            return "EMPTY"
        if len(nodes) == 1:
            return f"single(m, {self.of(nodes[0])})"
        return self.applied(
            nodes, lambda items: f"list_of(m, ((Value[]){{{', '.join(items)}}}), {len(items)})"
        )

    def _operation(self, node: ir.Operation) -> str:
        op, operands = node.op, node.operands
        if op is Op.LIST:
            return self._list(operands)
        if op not in _PATTERNS:
            raise NotImplementedError(f"{op} has no C")
        if op in (Op.AND, Op.OR, Op.IF):
            return _PATTERNS[op].format(**dict(zip("abc", map(self.of, operands), strict=False)))
        shapes = [shape_of(operand.type) for operand in operands]
        depth = max((shape.depth for shape in shapes), default=0) - 1
        pattern, is_search = _PATTERNS[op], op in (Op.IN, Op.NOT_IN)
        against_none = any(isinstance(each, ir.Constant) and each.value is None for each in operands)
        if is_search and (mask := _as_mask(operands[1])) is not None:
            pattern = f"{'!' * (op is Op.NOT_IN)}is_bit({{a}}, {mask}u)"
            operands, shapes = operands[:1], shapes[:1]
        elif op in _OF_LISTS and depth >= is_search and not against_none:
            pattern = _OF_LISTS[op]
        elif op is Op.WITHOUT and node.type.kind == "bag":
            pattern = "bag_without(m, {a}, {b})"

        def combine(values: list[str]) -> str:
            if op in _COMPARING and not against_none:
                values = [
                    f"known_texts(m, {value}, {shape.depth})" if shape.text else value
                    for value, shape in zip(values, shapes, strict=True)
                ]
            return pattern.format(line=self.line, depth=depth, **dict(zip("abc", values, strict=False)))

        return self.applied(operands, combine)


def _offset(node: ir.Offset, terms: list[str]) -> str:
    products = (
        f"(uint64_t){term}" + f" * {n}" * (n != 1) for term, n in zip(terms, node.strides, strict=True)
    )
    return f"({node.base} + checked(m, {' + '.join(products)}, {node.size}))"


def _as_mask(items: ir.Expression) -> int | None:
    """A bit for each item of a fixed list of small numbers."""
    if isinstance(items, ir.Constant) and isinstance(items.value, tuple):
        numbers = set(items.value)
        if all(isinstance(number, int) and 0 <= number < _MASK_BITS for number in numbers):
            return sum(1 << number for number in numbers)
    return None
