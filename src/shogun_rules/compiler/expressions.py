"""Expressions as Python. Loops become statements ahead of the value: far faster than generators."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from shogun_rules.checker import typed
from shogun_rules.checker.operations import Op
from shogun_rules.checker.types import MAX_ITEMS
from shogun_rules.compiler.costs import is_distinct
from shogun_rules.compiler.unit import Unit, strides

_PATTERNS = {
    **{symbol: f"a {symbol} b" for symbol in ("+", "-", "==", "!=", "<", "<=", ">", ">=", "in", "not in")},
    "*": "bounded(a * b)",
    "/": "a // b",
    "mod": "a % b",
    "not": "not a",
    "abs": "abs(a)",
    "as": "a",
    "need": "missing() if a is None else a",
    "need_all": "need_all(a)",
    "..": "span(a, b)",
    "min": "a if a < b else b",
    "max": "a if a > b else b",
    "min_of": "min(a, default=0)",
    "max_of": "max(a, default=0)",
    "size": "len(a)",
    "first": "a[0] if a else None",
    "last": "a[-1] if a else None",
    "item": "item_at(a, b)",
    "cell": "a[b]",
    "neighbours": "a[b]",
    "routes": "Routes(a)",
    "distance": "distance(a, b, c)",
    "copies": "a.count(b)",
    "position": "b.index(a) + 1 if a in b else None",
    "take": "b[:a] if a > 0 else ()",
    "distinct": "tuple(unique(a))",
    "reversed": "a[::-1]",
    "to_bag": "to_bag(a)",
    "merged": "merged(a)",
    "repeated": "repeated(a, b)",
    "contains": "not b or (b[0] in a and contains(a, b))",
    "bag+": "bag_plus(a, b)",
    "bag-": "minus(a, b) if b else a",
    "bag*": "bag_times(a, b)",
    "list+": "limited(a + b)",
    "list-": "minus(a, b) if b else a",
    "player_count": "player_count",
    "seated": "seated(a, b)",
    "clockwise": "clockwise(a, b)",
    "left_of": "clockwise(a, b)[1 % player_count]",
    "right_of": "clockwise(a, b)[-1]",
    "mask_of": "1 << a",
    "mask_of_any": "0 if a is None else 1 << a",
    "mask_of_all": "mask_of_all(a)",
    "either_mask": "a | b",
}
_USED_TWICE = {
    "need",
    "contains",
    "bag-",
    "list-",
    "min",
    "max",
    "first",
    "last",
    "position",
    "take",
    "mask_of_any",
}
# Python itself refuses `None` in these, at the same line, so no test for it is needed.
_REFUSES_NONE = {
    "+",
    "-",
    "*",
    "/",
    "mod",
    "<",
    "<=",
    ">",
    ">=",
    "cell",
    "neighbours",
    "distance",
    "min",
    "max",
}
_NAMES = {
    Op.AND: "and",
    Op.OR: "or",
    Op.IF: "if",
    Op.NOT: "not",
    Op.EQUAL: "==",
    Op.NOT_EQUAL: "!=",
    Op.LESS: "<",
    Op.AT_MOST: "<=",
    Op.GREATER: ">",
    Op.AT_LEAST: ">=",
    Op.ADD: "+",
    Op.SUBTRACT: "-",
    Op.MULTIPLY: "*",
    Op.DIVIDE: "/",
    Op.MODULO: "mod",
    Op.ABS: "abs",
    Op.MIN: "min",
    Op.MAX: "max",
    Op.CAST: "as",
    Op.REQUIRE: "need",
    Op.REQUIRE_ITEMS: "need_all",
    Op.LIST: "list",
    Op.RANGE: "..",
    Op.REPEAT: "repeated",
    Op.TO_BAG: "to_bag",
    Op.MERGE: "merged",
    Op.BAG_ADD: "bag+",
    Op.BAG_MULTIPLY: "bag*",
    Op.CONCATENATE: "list+",
    Op.WITHOUT: "bag-",
    Op.TAKE: "take",
    Op.DISTINCT: "distinct",
    Op.REVERSE: "reversed",
    Op.SIZE: "size",
    Op.FIRST: "first",
    Op.LAST: "last",
    Op.ITEM: "item",
    Op.IN: "in",
    Op.NOT_IN: "not in",
    Op.CONTAINS: "contains",
    Op.COPIES: "copies",
    Op.POSITION: "position",
    Op.MIN_OF: "min_of",
    Op.MAX_OF: "max_of",
    Op.COLUMN: "cell",
    Op.NEIGHBOURS: "neighbours",
    Op.DISTANCE: "distance",
    Op.PLAYER_COUNT: "player_count",
    Op.SEATED: "seated",
    Op.CLOCKWISE: "clockwise",
    Op.LEFT_OF: "left_of",
    Op.RIGHT_OF: "right_of",
    Op.AUDIENCE_OF: "mask_of_any",
    Op.AUDIENCE_OF_ALL: "mask_of_all",
    Op.AUDIENCE_UNION: "either_mask",
    Op.SLOT: "slot",
}
_INLINE_SIZE = 40
_INLINE_SIZE_IF_REMEMBERED = 8


class Values:
    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self.w = unit.w
        self._bound: dict[typed.Local, ast.expr] = {}
        self._once: dict[typed.Apply, str] = {}

    def of(self, node: typed.Expression) -> ast.expr:
        w, unit = self.w, self.unit
        match node:
            case typed.Read():
                if node.local in self._bound:
                    return self._bound[node.local]
                unit.labels.use(node.local)
                return w.expression("x", x=unit.name_of(node.local))
            case typed.Literal():
                return w.constant(node.value)
            case typed.Operation():
                return self._operation(node)
            case typed.Cell():
                return w.expression("s[slot]", slot=self.slot(node))
            case typed.Fixed():
                return w.expression("x", x=unit.name_of(node.static))
            case typed.Apply():
                return self._apply(node)
            case typed.Gather():
                return self._gather(node)
            case typed.Progress(name="round"):
                return w.expression("s[ROUND]")
            case typed.Progress():
                return w.call("progress", "s", w.constant(node.name))
            case typed.Format():
                unit.templates.append(node.template)
                return w.call("fill", len(unit.templates) - 1, self.all(node.values))
        raise AssertionError(node)

    def if_given(self, node: typed.Expression | None) -> ast.expr | None:
        return self.of(node) if node else None

    def kept(self, node: typed.Expression) -> ast.expr:
        return self.w.keep(self.of(node))

    def all(self, nodes: tuple[typed.Expression, ...]) -> ast.expr:
        return self.w.tuple_of([self.of(node) for node in nodes])

    def slot(self, cell: typed.Cell, shift: int = 0) -> ast.expr:
        offset = self.unit.first_slots[cell.variable] + shift
        terms = []
        for index, stride in zip(cell.indexes, strides(self.unit.extents(cell.variable)), strict=True):
            value = self.of(_unchecked(index))
            if isinstance(value, ast.Constant) and isinstance(value.value, int):
                offset += value.value * stride
            else:
                terms.append(value if stride == 1 else self.w.expression("a * b", a=value, b=stride))
        slot = self.w.constant(offset)
        for term in terms:
            slot = self.w.expression("a + b", a=slot, b=term)
        return slot

    @contextmanager
    def bound(self, values: dict[typed.Local, ast.expr]) -> Iterator[None]:
        outer, self._bound = self._bound, self._bound | values
        try:
            yield
        finally:
            self._bound = outer

    @contextmanager
    def unchanging(self, loops: tuple[typed.Loop, ...], tests: list[typed.Expression]) -> Iterator[None]:
        """While loops change no state, a def that does not depend on their items is worked out once."""
        nodes = list(typed.walk(*tests)) if loops else []
        varying = {loop.local for loop in (*loops, *nodes) if isinstance(loop, typed.Loop)}
        for node in nodes:
            if (
                isinstance(node, typed.Apply)
                and node.function.reads
                and self._inline_size(node.function) > _INLINE_SIZE
            ):
                reads = (inner.local for inner in typed.walk(node) if isinstance(inner, typed.Read))
                if varying.isdisjoint(reads):
                    self._once[node] = self.w.fresh()
                    self.w.write("x = None", x=self._once[node])
        try:
            yield
        finally:
            self._once = {}

    def charge(self, steps: ast.expr | int) -> None:
        self.w.write("s[FUEL] -= steps\nif s[FUEL] < 0: exhausted()", steps=steps)

    def items(self, node: typed.Expression, charge: int) -> ast.expr:
        """Something to loop over, paid for in advance."""
        if isinstance(node, typed.Operation) and node.op is Op.RANGE:
            low, high = map(self.of, node.operands)
            items = self.w.expression("range(low, high + 1)", low=low, high=high)
        else:
            items = self.of(node)
        if charge:
            items = self.w.keep(items)
            self.charge(
                self.w.expression("len(items) * n" if charge > 1 else "len(items)", items=items, n=charge)
            )
        return items

    @contextmanager
    def loops(
        self, loops: tuple[typed.Loop, ...], body: tuple[typed.Node, ...], breaks: bool
    ) -> Iterator[None]:
        """With `breaks`, a `break` in the body leaves all of the loops."""
        charge = self.unit.costs.pass_charge(loops, body)
        with ExitStack() as stack:
            for depth, loop in enumerate(loops):
                if breaks and depth:
                    stack.callback(self._pass_on_break)
                items = self.items(loop.items, charge)
                stack.enter_context(
                    self.w.block("for x in items", x=self.unit.name_of(loop.local), items=items)
                )
                if loop.condition:
                    stack.enter_context(self.w.block("if test", test=self.of(loop.condition)))
            yield

    def _pass_on_break(self) -> None:
        with self.w.otherwise():
            self.w.write("continue")
        self.w.write("break")

    def _operation(self, node: typed.Operation) -> ast.expr:
        w, name, operands = self.w, _NAMES[node.op], node.operands
        if name in ("and", "or", "if"):
            return self._lazy(node)
        if name == "list":
            return self.all(operands)
        if name == "slot":
            assert isinstance(operands[0], typed.Cell)
            return self.slot(operands[0])
        if name == "size" and isinstance(operands[0], typed.Cell) and operands[0].variable.secret:
            # The same slot, counted from the end, tells undo that the items were not looked at.
            return w.expression("len(s[slot])", slot=self.slot(operands[0], -self.unit.slot_count))
        if name in _REFUSES_NONE:
            operands = tuple(map(_unchecked, operands))
        values = [self.kept(operand) if name in _USED_TWICE else self.of(operand) for operand in operands]
        pattern = _PATTERNS[name]
        if name in ("need", "mask_of_any") and isinstance(values[0], ast.Constant):
            values[0] = w.named(values[0])  # Python warns of `3 is None`.
        if name in ("==", "!=") and any(isinstance(v, ast.Constant) and v.value is None for v in values):
            if not all(isinstance(v, ast.Constant) for v in values):
                other = values[isinstance(values[0], ast.Constant)]
                return w.expression("a is None" if name == "==" else "a is not None", a=other)
        elif name in ("in", "not in"):
            among = operands[1]
            if isinstance(among, typed.Literal) and isinstance(among.value, tuple):
                values[1] = w.constant(frozenset(among.value))
            elif isinstance(among, typed.Fixed) and among.static.distinct:
                values[1] = w.expression("x", x=f"{self.unit.name_of(among.static)}_set")
        elif name == "distinct" and is_distinct(operands[0]):
            pattern = "a"
        return w.expression(pattern, **dict(zip("abc", values, strict=False)))

    def _lazy(self, node: typed.Operation) -> ast.expr:
        """Only the side that is needed may be worked out, its loops included."""
        w = self.w
        test = self.of(node.operands[0])
        sides = []
        for operand in node.operands[1:]:
            with w.into([]) as statements:
                sides.append((self.of(operand), statements))
        if not any(statements for _, statements in sides):
            pattern = "b if a else c" if node.op is Op.IF else f"a {node.op.value} b"
            return w.expression(pattern, a=test, b=sides[0][0], c=sides[-1][0])
        if node.op is not Op.IF:
            sides.insert(int(node.op is Op.AND), (w.constant(node.op is Op.OR), []))
        result = w.fresh()
        for (value, statements), arm in zip(
            sides, (w.block("if test", test=test), w.otherwise()), strict=True
        ):
            with arm:
                w.out += statements
                w.write("x = value", x=result, value=value)
        return w.expression("x", x=result)

    def _apply(self, node: typed.Apply) -> ast.expr:
        w, function = self.w, node.function
        remembered = not function.reads
        most = _INLINE_SIZE if not remembered else 2 if node.type.collection else _INLINE_SIZE_IF_REMEMBERED
        if self._inline_size(function) <= most:
            (line,) = function.body
            assert isinstance(line, typed.Return) and line.value
            arguments = [self.kept(argument) for argument in node.arguments]
            with self.bound(dict(zip(function.parameters, arguments, strict=True))):
                return self.of(line.value)
        if not remembered:
            call = w.call(self.unit.name_of(function), "s", *map(self.of, node.arguments))
            if node not in self._once:
                return call
            w.write("if x is None: x = call", x=self._once[node], call=call)
            return w.expression("x", x=self._once[node])
        arguments = [self.kept(argument) for argument in node.arguments]
        memo, result = self.unit.memos.setdefault(function, w.fresh("memo")), w.fresh()
        key = arguments[0] if len(arguments) == 1 else w.tuple_of(arguments)
        call = w.call(self.unit.name_of(function), "s", *arguments)
        w.write(
            "try: x = memo[key]\nexcept KeyError: x = remember(memo, key, call)",
            x=result,
            memo=memo,
            key=key,
            call=call,
        )
        return w.expression("x", x=result)

    def _inline_size(self, function: typed.Function) -> int:
        """Only a formula without loops is copied into its callers, and never where coverage is measured."""
        sizes = self.unit.inline_sizes
        if function not in sizes:
            size = (
                0 if len(function.body) == 1 and isinstance(function.body[0], typed.Return) else _INLINE_SIZE
            )
            for node in typed.walk(*function.body):
                size += _INLINE_SIZE if isinstance(node, typed.Gather) or self.unit.probes else 1
                if isinstance(node, typed.Apply) and self._inline_size(node.function) <= _INLINE_SIZE:
                    size += self._inline_size(node.function)
            sizes[function] = size
        return sizes[function]

    def _gather(self, node: typed.Gather) -> ast.expr:
        w, kind = self.w, node.kind.value
        total, keys = w.fresh(), w.fresh()
        start, step, ending = _GATHERS.get(kind, _RANKING)
        w.write(start, x=total, keys=keys)
        with self.loops(node.loops, (node.value, *filter(None, [node.key])), "break" in step):
            w.write(step, x=total, keys=keys, value=self.of(node.value), key=self.if_given(node.key))
        if kind == "list" and len(node.loops) == 1 and not isinstance(node.loops[0].items, typed.Operation):
            ending = "tuple(x)"
        return w.expression(ending, x=total, keys=keys, kind=w.constant(kind))


_GATHERS = {
    "list": ("x = []", "x.append(value)", "limited(tuple(x))"),
    "join": ("x = []", f"x += value\nif len(x) > {MAX_ITEMS}: break", "limited(tuple(x))"),
    "sum": ("x = 0", "x += value", "x"),
    "count": ("x = 0", "if value: x += 1", "x"),
    "any": ("x = False", "if value: x = True; break", "x"),
    "all": ("x = True", "if not value: x = False; break", "x"),
    "first": ("x = None", "x = value; break", "x"),
}
_RANKING = ("x = []; keys = []", "x.append(value); keys.append(key)", "ranked(kind, x, keys)")


def _unchecked(node: typed.Expression) -> typed.Expression:
    return node.operands[0] if isinstance(node, typed.Operation) and node.op is Op.REQUIRE else node
