"""How rules played in saves of format 1, where that has since been corrected.

In format 1, `move all` emptied its source before it had finished working out its destination. Which parts
came late followed from how that release made its code, so the constants here describe it and never change.
"""

from __future__ import annotations

from functools import lru_cache

from shogun_rules.checker import typed
from shogun_rules.checker.effects import reads_of
from shogun_rules.checker.lengths import formula_of
from shogun_rules.checker.operations import Op
from shogun_rules.compiler import ir
from shogun_rules.compiler.lowering.expressions import Expressions
from shogun_rules.compiler.lowering.unit import Unit, test

_KEPT_OPERANDS = {
    Op.REQUIRE,
    Op.CONTAINS,
    Op.WITHOUT,
    Op.MIN,
    Op.MAX,
    Op.FIRST,
    Op.LAST,
    Op.POSITION,
    Op.TAKE,
}
_SKIPPED_REQUIRE = {
    *(Op.ADD, Op.SUBTRACT, Op.MULTIPLY, Op.DIVIDE, Op.MODULO, Op.LESS, Op.AT_MOST, Op.GREATER, Op.AT_LEAST),
    *(Op.COLUMN, Op.NEIGHBOURS, Op.DISTANCE, Op.MIN, Op.MAX),
}
_INLINE_SIZE = 40


def applies(unit: Unit) -> bool:
    return unit.rules.ruleset.bundle.save_format == 1


def finds_destination_late(node: typed.Move) -> bool:
    between_bags = node.source.type.collection and node.destination.type.collection
    return node.what is None and between_bags and node.source.variable in reads_of(*node.destination.indexes)


def move_all(values: Expressions, node: typed.Move) -> None:
    unit, type_ = values.unit, node.source.type
    source = ir.Load(type_, values.locate(node.source).slot)
    destination = _Splitter(values).late(node.destination, {})
    with unit.when(test(Op.HAS_ITEMS, source)):
        items = unit.keep(source)
        unit.emit(ir.Store(ir.Constant(type_, ()), source.slot))
        assert isinstance(destination, typed.Cell)
        slot = values.locate(destination).slot
        both = ir.Operation(type_, Op.BAG_ADD, (ir.Load(type_, slot), items))
        unit.emit(ir.Store(ir.Metered(type_, both, ir.Meter.BUILD), slot))


_Arguments = dict[typed.Local, typed.Expression]


class _Splitter:
    def __init__(self, values: Expressions) -> None:
        self._values = values

    def late(self, node: typed.Expression, given: _Arguments) -> typed.Expression:
        """Work out the parts that came early, and give the rest."""
        match node:
            case typed.Read():
                return given.get(node.local, node)
            case typed.Cell():
                indexes = tuple(self.late(_unchecked(index), given) for index in node.indexes)
                return typed.Cell(
                    node.at, node.type, node.variable, tuple(map(_checked, node.indexes, indexes))
                )
            case typed.Operation(op=Op.AND | Op.OR | Op.IF) if any(map(_had_statements, node.operands[1:])):
                return self._early(node, given)
            case typed.Operation():
                each = self._early if node.op in _KEPT_OPERANDS else self.late
                operands = tuple(each(operand, given) for operand in _operands(node))
                return typed.Operation(
                    node.at, node.type, node.op, tuple(map(_checked, node.operands, operands))
                )
            case typed.Gather():
                return self._early(node, given)
            case typed.Apply() if not node.function.reads:
                return self._early(node, given)
            case typed.Apply() if formula := _inlined(node.function):
                arguments = [self._early(argument, given) for argument in node.arguments]
                return self.late(formula, dict(zip(node.function.parameters, arguments, strict=True)))
            case typed.Apply():
                return typed.Apply(
                    node.at,
                    node.type,
                    node.function,
                    tuple(self.late(each, given) for each in node.arguments),
                )
            case typed.Format():
                shown = tuple(self.late(each, given) for each in node.values)
                return typed.Format(node.at, node.type, node.template, shown)
        return node

    def _early(self, node: typed.Expression, given: _Arguments) -> typed.Expression:
        values = self._values
        local = values.unit.temporary(node.type)
        with values.bound({parameter: values.of(value) for parameter, value in given.items()}):
            values.unit.emit(ir.Let(local, values.of(node)))
        return typed.Read(node.at, node.type, local)


def _unchecked(node: typed.Expression) -> typed.Expression:
    return node.operands[0] if isinstance(node, typed.Operation) and node.op is Op.REQUIRE else node


def _checked(original: typed.Expression, part: typed.Expression) -> typed.Expression:
    """Puts back the test for none that `_unchecked` took off."""
    lost = part.type.optional and not original.type.optional
    return typed.Operation(part.at, original.type, Op.REQUIRE, (part,)) if lost else part


def _operands(node: typed.Operation) -> tuple[typed.Expression, ...]:
    return tuple(map(_unchecked, node.operands)) if node.op in _SKIPPED_REQUIRE else node.operands


def _is_plain(node: typed.Expression) -> bool:
    if isinstance(node, typed.Operation) and node.op is Op.CAST:
        return _is_plain(node.operands[0])
    return isinstance(node, typed.Read | typed.Literal | typed.Fixed)


def _had_statements(node: typed.Expression) -> bool:
    match node:
        case typed.Cell():
            return any(_had_statements(_unchecked(index)) for index in node.indexes)
        case typed.Operation() if node.op in _KEPT_OPERANDS:
            return not all(map(_is_plain, _operands(node)))
        case typed.Operation():
            return any(map(_had_statements, _operands(node)))
        case typed.Apply() if formula := _inlined(node.function):
            return not all(map(_is_plain, node.arguments)) or _had_statements(formula)
        case typed.Apply():
            return not node.function.reads or any(map(_had_statements, node.arguments))
        case typed.Format():
            return any(map(_had_statements, node.values))
    return isinstance(node, typed.Gather)


def _inlined(function: typed.Function) -> typed.Expression | None:
    assert function.result
    most = _INLINE_SIZE if function.reads else 2 if function.result.collection else 8
    return formula_of(function) if _size(function) <= most else None


@lru_cache(maxsize=1024)
def _size(function: typed.Function) -> int:
    size = 0 if formula_of(function) else _INLINE_SIZE
    for node in typed.walk(*function.body):
        size += _INLINE_SIZE if isinstance(node, typed.Gather) else 1
        if isinstance(node, typed.Apply) and _size(node.function) <= _INLINE_SIZE:
            size += _size(node.function)
    return size
