"""Lowers expressions. Their loops become statements ahead of the value."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from shogun_rules.checker import typed
from shogun_rules.checker.lengths import formula_of, is_distinct
from shogun_rules.checker.operations import Op, Reduction
from shogun_rules.checker.types import BOOL, INT, NONE, TEXT, Type, list_of
from shogun_rules.compiler import ir
from shogun_rules.compiler.ir import Meter
from shogun_rules.compiler.limits import ITEMS_BUILT_PER_STEP
from shogun_rules.compiler.lowering.unit import Probing, Unit, arithmetic, number, read, strides, test
from shogun_rules.compiler.program import ROUND, Line

NOTHING = ir.Constant(NONE, None)

_METERS = {
    **dict.fromkeys([Op.EQUAL, Op.NOT_EQUAL, Op.IN, Op.NOT_IN, Op.COPIES, Op.POSITION], Meter.SCAN),
    **dict.fromkeys([Op.REQUIRE_ITEMS, Op.MIN_OF, Op.MAX_OF], Meter.SCAN),
    **dict.fromkeys([Op.TO_BAG, Op.DISTINCT, Op.REVERSE, Op.AUDIENCE_OF_ALL], Meter.BUILD),
}
"""The operations that pay for the size of their operands."""
_GROWING = {Op.RANGE, Op.REPEAT, Op.MERGE, Op.BAG_ADD, Op.BAG_MULTIPLY, Op.CONCATENATE, Op.TAKE}
"""Those that pay for the size of their result."""

_INLINE_SIZE = 40
_INLINE_SIZE_IF_REMEMBERED = 8


class Place(NamedTuple):
    """A cell whose indexes have been worked out."""

    cell: typed.Cell
    slot: ir.Expression
    indexes: tuple[ir.Expression, ...]


class Expressions:
    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self._bound: dict[typed.Local | typed.Expression, ir.Expression] = {}
        self._once: dict[typed.Expression, typed.Local] = {}
        self._inline_sizes: dict[typed.Function, int] = {}
        self._searches: dict[typed.Static, ir.Function] = {}

    def of(self, node: typed.Expression) -> ir.Expression:
        if node in self._bound:
            return self._bound[node]
        if node in self._once:
            return self._first_time_only(node)
        match node:
            case typed.Read():
                return self._bound.get(node.local) or read(node.local)
            case typed.Literal():
                return ir.Constant(node.type, node.value)
            case typed.Operation():
                return self._operation(node)
            case typed.Cell():
                return self.load(node)
            case typed.Fixed():
                return self.unit.static(node.static)
            case typed.Apply():
                return self._apply(node)
            case typed.Gather():
                return self._gather(node)
            case typed.Progress(name="round"):
                return ir.ReadRegister(INT, ROUND)
            case typed.Progress():
                return ir.Query(node.type, node.name)
            case typed.Format():
                self.unit.templates.append(node.template)
                return ir.Fill(TEXT, len(self.unit.templates) - 1, self.shown(node))
        raise NotImplementedError(f"{type(node).__name__} has no lowering")

    def or_nothing(self, node: typed.Expression | None) -> ir.Expression:
        return self.of(node) if node else NOTHING

    def kept(self, node: typed.Expression) -> ir.Expression:
        return self.unit.keep(self.of(node))

    def all(self, nodes: tuple[typed.Expression, ...]) -> tuple[ir.Expression, ...]:
        return tuple([self.of(node) for node in nodes])

    def record(self, nodes: tuple[typed.Expression, ...]) -> ir.Record:
        return ir.Record(NONE, tuple([self.metered(node, Meter.BUILD) for node in nodes]))

    def shown(self, text: typed.Format) -> tuple[ir.Expression, ...]:
        return self.record(text.values).values

    def metered(
        self, node: typed.Expression, meter: Meter, value: ir.Expression | None = None
    ) -> ir.Expression:
        """The node's value, paying for its size unless that is plainly small."""
        value = value or self.of(node)
        if not node.type.collection or (meter is not Meter.TELL and self.unit.sizes.is_small(node)):
            return value
        if isinstance(value, ir.Metered) and meter is not Meter.TELL:
            return value if meter is Meter.SCAN else ir.Metered(node.type, value.value, meter)
        return ir.Metered(node.type, value, meter)

    def bounded(self, node: typed.Expression) -> ir.Expression:
        """For a number that is kept, since a sum may pass the limit on its way to a result."""
        value = self.of(node)
        if node.type != INT or isinstance(value, ir.Constant | ir.Load | ir.Static | ir.ReadRegister):
            return value
        if isinstance(value, ir.Operation) and value.op in (Op.BOUNDED, Op.COLUMN, Op.SIZE, Op.COPIES):
            return value
        return arithmetic(Op.BOUNDED, value)

    def load(self, cell: typed.Cell, *, size_only: bool = False) -> ir.Load:
        return ir.Load(cell.type, self._slot(cell, self.all(cell.indexes)), size_only)

    def locate(self, cell: typed.Cell) -> Place:
        """Work out now which cell is meant."""
        indexes, terms = [], []
        for index in self.all(cell.indexes):
            if isinstance(index, ir.Operation) and index.op is Op.REQUIRE:  # The slot alone needs the test.
                indexes.append(self.unit.keep(index.operands[0]))
                terms.append(ir.Operation(index.type, Op.REQUIRE, (indexes[-1],)))
            else:
                indexes.append(self.unit.keep(index))
                terms.append(indexes[-1])  # type: ignore[arg-type]
        return Place(cell, self.unit.keep(self._slot(cell, tuple(terms))), tuple(indexes))

    def _slot(self, cell: typed.Cell, indexes: tuple[ir.Expression, ...]) -> ir.Expression:
        unit, variable = self.unit, cell.variable
        base, size, terms = unit.first_slots[variable], unit.cell_count(variable), []
        for index, stride in zip(indexes, strides(unit.extents(variable)), strict=True):
            if isinstance(index, ir.Constant) and isinstance(index.value, int):
                base, size = base + index.value * stride, size - index.value * stride
            else:
                terms.append((index, stride))
        return ir.Offset(INT, base, *zip(*terms, strict=True), size) if terms else number(base)  # type: ignore[call-arg, arg-type]

    @contextmanager
    def bound(
        self, values: Mapping[typed.Local, ir.Expression] | Mapping[typed.Expression, ir.Expression]
    ) -> Iterator[None]:
        """Within this, these locals or expressions stand for values that are already worked out."""
        outer, self._bound = self._bound, {**self._bound, **values}  # type: ignore[dict-item]
        try:
            yield
        finally:
            self._bound = outer

    @contextmanager
    def unchanging(self, loops: tuple[typed.Loop, ...], tests: list[typed.Expression]) -> Iterator[None]:
        """While loops change no state, a def or loop that does not depend on their items runs only once."""
        nodes = list(typed.walk(*tests)) if loops else []
        varying = {loop.local for loop in (*loops, *nodes) if isinstance(loop, typed.Loop)}
        for node in nodes:
            is_call = (
                isinstance(node, typed.Apply) and node.function.reads and not self._is_inlined(node.function)
            )
            if isinstance(node, typed.Expression) and (is_call or isinstance(node, typed.Gather)):
                inner = list(typed.walk(node))
                own = {part.local for part in inner if isinstance(part, typed.Loop)}
                if (varying - own).isdisjoint(part.local for part in inner if isinstance(part, typed.Read)):
                    self._once[node] = self.unit.temporary(node.type.or_none)
                    self.unit.emit(ir.Let(self._once[node], NOTHING))
        try:
            yield
        finally:
            self._once = {}

    def items(self, node: typed.Expression) -> ir.Expression:
        """Something to loop over. A range is never made into a list."""
        if isinstance(node, typed.Operation) and node.op is Op.RANGE:
            return ir.Operation(node.type, Op.RANGE, tuple(map(self.bounded, node.operands)))
        value = self.of(node)
        is_range = isinstance(value, ir.Operation) and value.op is Op.RANGE
        return self.unit.keep(value) if is_range else value

    @contextmanager
    def loops(
        self, loops: tuple[typed.Loop, ...], body: tuple[typed.Node, ...], breaks: bool
    ) -> Iterator[None]:
        """With `breaks`, a `Break` in the body leaves all of the loops."""
        unit = self.unit
        steps = unit.costs.pass_steps(loops, body)
        with ExitStack() as stack:
            for depth, loop in enumerate(loops):
                items = self.items(loop.items)
                lowered = unit.emit(ir.For(loop.local, items, steps, breaks_outer=breaks and depth > 0))
                stack.enter_context(unit.into(lowered.body))
                if loop.condition:
                    stack.enter_context(unit.when(self.of(loop.condition)))
            yield

    def _operation(self, node: typed.Operation) -> ir.Expression:
        op, operands = node.op, node.operands
        match op, operands:
            case Op.AND | Op.OR | Op.IF, _:
                return self._lazy(node)
            case Op.CAST, (value,):
                return self.bounded(value)
            case Op.DISTINCT, (items,) if is_distinct(items):
                return self.of(items)
            case Op.SLOT, (typed.Cell() as cell,):
                return self.load(cell).slot
            case Op.SIZE, (typed.Cell() as cell,) if cell.variable.secret and cell not in self._bound:
                return arithmetic(Op.SIZE, self.load(cell, size_only=True))
            case Op.DISTANCE, (typed.Fixed(static=graph), start, end):
                row = self.unit.temporary(list_of(node.type))
                self.unit.emit(ir.Recall(row, self._search(graph), (self.kept(start),)))
                return ir.Operation(node.type, Op.COLUMN, (read(row), self.of(end)))
            case Op.MULTIPLY, _:
                return arithmetic(Op.BOUNDED, arithmetic(op, *self.all(operands)))
            case Op.WITHOUT | Op.CONTAINS, _:
                return self._unless_empty(node)
            case Op.IN | Op.NOT_IN, (item, typed.Literal() | typed.Fixed() as items) if _is_a_set(items):
                return test(op, self.of(item), self.of(items))
            case Op.EQUAL | Op.NOT_EQUAL, _ if any(map(self.unit.sizes.is_small, operands)):
                values = self.all(operands)
            case Op.LIST | Op.RANGE | Op.REPEAT, _:
                values = tuple(map(self.bounded, operands))
            case _ if op in _METERS:
                values = tuple([self.metered(operand, _METERS[op]) for operand in operands])
            case _:
                values = self.all(operands)
        result: ir.Expression = ir.Operation(node.type, op, values)
        if op is Op.CONCATENATE:
            result = ir.Operation(node.type, Op.LIMITED, (result,))
        return self.metered(node, Meter.BUILD, result) if op in _GROWING else result

    def _search(self, graph: typed.Static) -> ir.Function:
        """The function that gives the distances from one place to all the others."""
        unit = self.unit
        if graph not in self._searches:
            assert isinstance(graph.value, typed.Literal) and isinstance(graph.value.value, tuple)
            links = sum(1 + len(neighbours) for neighbours in graph.value.value)
            start = unit.temporary(graph.value.type.items.items)
            with unit.function((start,)) as self._searches[graph]:
                self._searches[graph].def_result = list_of(INT.or_none)
                unit.emit(ir.Charge(number(1 + links // ITEMS_BUILT_PER_STEP)))
                operands = (unit.static(graph), read(start))
                unit.emit(ir.Return(ir.Operation(list_of(INT.or_none), Op.DISTANCES, operands)))
        return self._searches[graph]

    def _unless_empty(self, node: typed.Operation) -> ir.Expression:
        """Taking away nothing, or looking for nothing, is common and costs nothing."""
        one, other = kept = [self.kept(operand) for operand in node.operands]
        paid = [self.metered(a, Meter.BUILD, b) for a, b in zip(node.operands, kept, strict=True)]
        result = ir.Operation(node.type, node.op, tuple(paid))
        if isinstance(other, ir.Constant) and other.value:
            return result
        trivial = one if node.op is Op.WITHOUT else ir.Constant(BOOL, True)
        return ir.Operation(node.type, Op.IF, (test(Op.HAS_ITEMS, other), result, trivial))

    def _lazy(self, node: typed.Operation) -> ir.Expression:
        """Only the side that is needed may be worked out, its loops included."""
        unit = self.unit
        condition = self.of(node.operands[0])
        sides = []
        for operand in node.operands[1:]:
            with unit.into([]) as statements:
                sides.append((self.of(operand), statements))
        if not any(statements for _, statements in sides):
            return ir.Operation(node.type, node.op, (condition, *(value for value, _ in sides)))
        if node.op is not Op.IF:
            sides.insert(int(node.op is Op.AND), (ir.Constant(BOOL, node.op is Op.OR), []))
        result, branch = unit.temporary(node.type), unit.emit(ir.If(condition))
        for (value, statements), arm in zip(sides, (branch.then, branch.otherwise), strict=True):
            with unit.into(arm):
                arm += statements
                unit.emit(ir.Let(result, value))
        return read(result)

    def _apply(self, node: typed.Apply) -> ir.Expression:
        unit, function = self.unit, node.function
        if self._is_inlined(function) and (formula := formula_of(function)):
            arguments = [self.kept(argument) for argument in node.arguments]
            if function in unit.probed:
                unit.cover(Line(function.at, function.name), function.kind)
            with self.bound(dict(zip(function.parameters, arguments, strict=True))):
                return self.of(formula)
        callee = unit.callables[function]
        if not function.reads:
            arguments = [unit.keep(self.metered(argument, Meter.BUILD)) for argument in node.arguments]
            return read(unit.emit(ir.Recall(unit.temporary(node.type), callee, tuple(arguments))).local)
        return ir.Call(node.type, callee, self.all(node.arguments))

    def _first_time_only(self, node: typed.Expression) -> ir.Expression:
        result = self._once.pop(node)
        with self.unit.when(test(Op.EQUAL, read(result), NOTHING)):
            self.unit.emit(ir.Let(result, self.of(node)))
        return ir.Read(node.type, result)

    def _is_inlined(self, function: typed.Function) -> bool:
        """A short formula without loops is copied into its callers."""
        assert function.result
        most = (
            _INLINE_SIZE
            if function.reads
            else 2
            if function.result.collection
            else _INLINE_SIZE_IF_REMEMBERED
        )
        return self.unit.probing < Probing.ALL and self._inline_size(function) <= most

    def _inline_size(self, function: typed.Function) -> int:
        sizes = self._inline_sizes
        if function not in sizes:
            size = 0 if formula_of(function) and not self.unit.costs.entry_steps(function) else _INLINE_SIZE
            for node in typed.walk(*function.body):
                size += _INLINE_SIZE if isinstance(node, typed.Gather) else 1
                if isinstance(node, typed.Apply) and self._inline_size(node.function) <= _INLINE_SIZE:
                    size += self._inline_size(node.function)
            sizes[function] = size
        return sizes[function]

    def _gather(self, node: typed.Gather) -> ir.Expression:
        if node.kind in _STARTS:
            return self._reduce(node)
        unit = self.unit
        items, keys = unit.temporary(node.type), unit.temporary(list_of(INT))
        unit.emit(ir.StartCollecting(items))
        if node.key:
            unit.emit(ir.StartCollecting(keys))
        with self.loops(node.loops, (node.value, *filter(None, [node.key])), breaks=False):
            if node.kind is Reduction.JOIN:
                unit.emit(ir.CollectAll(items, self.metered(node.value, Meter.BUILD)))
            else:
                unit.emit(ir.Collect(items, self.bounded(node.value)))
            if node.key:
                unit.emit(ir.Collect(keys, self.of(node.key)))
        result = ir.Ranked(node.type, node.kind, items, keys) if node.key else ir.Collected(node.type, items)
        no_longer_than_a_list = len(node.loops) == 1 and not isinstance(node.loops[0].items, typed.Operation)
        if node.kind is Reduction.JOIN or no_longer_than_a_list or unit.sizes.is_small(node):
            return result
        return ir.Operation(node.type, Op.LIMITED, (result,))

    def _reduce(self, node: typed.Gather) -> ir.Expression:
        unit, kind = self.unit, node.kind
        result = unit.temporary(node.type)
        unit.emit(ir.Let(result, _STARTS[kind]))
        with self.loops(node.loops, (node.value,), breaks=kind not in (Reduction.SUM, Reduction.COUNT)):
            value = self.of(node.value)
            if kind is Reduction.SUM:
                unit.emit(ir.Let(result, arithmetic(Op.ADD, read(result), value)))
            elif kind is Reduction.COUNT:
                with unit.when(value):
                    unit.emit(ir.Let(result, arithmetic(Op.ADD, read(result), number(1))))
            elif kind is Reduction.FIRST:
                unit.emit(ir.Let(result, value))
                unit.emit(ir.Break())
            else:
                with unit.when(value if kind is Reduction.ANY else test(Op.NOT, value)):
                    unit.emit(ir.Let(result, ir.Constant(BOOL, kind is Reduction.ANY)))
                    unit.emit(ir.Break())
        return read(result)


_STARTS = {
    Reduction.SUM: number(0),
    Reduction.COUNT: number(0),
    Reduction.ANY: ir.Constant(BOOL, False),
    Reduction.ALL: ir.Constant(BOOL, True),
    Reduction.FIRST: NOTHING,
}


def _is_a_set(items: typed.Literal | typed.Fixed) -> bool:
    """A back end can look an item up in these at once."""
    type_: Type = items.type.items
    return not type_.collection and (isinstance(items, typed.Literal) or items.static.distinct)
