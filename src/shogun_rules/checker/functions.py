"""The built-in functions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Protocol

from shogun_rules.checker import typed
from shogun_rules.checker.context import CheckContext
from shogun_rules.checker.conversions import collection, convert, operation, present
from shogun_rules.checker.names import fixed
from shogun_rules.checker.operations import Op, Reduction
from shogun_rules.checker.types import BOOL, INT, Type, list_of
from shogun_rules.syntax import tree
from shogun_rules.syntax.source import SourceError


class ArgumentChecker(Protocol):
    """What a built-in function needs in order to check its arguments."""

    context: CheckContext

    def value(self, node: tree.Expression) -> typed.Expression: ...
    def as_type(self, node: tree.Expression, wanted: Type) -> typed.Expression: ...
    def gather(self, node: tree.Comprehension, item: Type | None, keyed: bool) -> typed.Gather: ...
    def graph(self, node: tree.Expression) -> typed.Static | None: ...


def counted(call: tree.Call, names: list[str]) -> tuple[tree.Expression, ...]:
    if len(call.arguments) != len(names):
        due = "1 argument" if len(names) == 1 else f"{len(names)} arguments"
        form = f"{call.name.text}({', '.join(names)})"
        raise SourceError(call.name.at, f"{form} takes {due}, but is given {len(call.arguments)}")
    return call.arguments


def _each(
    checker: ArgumentChecker, call: tree.Call, item: Type | None = None, keyed: bool = False
) -> typed.Gather:
    """The one argument as a loop, however it is written."""
    (argument,) = counted(call, ["items"])
    if isinstance(argument, tree.Comprehension):
        gather = checker.gather(argument, item, keyed)
    else:
        items = collection(checker.value(argument))
        local = typed.Local("it", items.type.items, items.at)
        loop = typed.Loop(items.at, local, items)
        gather = typed.Gather(
            items.at, items.type, Reduction.LIST, typed.Read(items.at, local.type, local), (loop,)
        )
    if item == BOOL and gather.value.type.required != BOOL and call.name.text == "count":
        raise SourceError(call.at, "'count' counts what is true; 'size' gives the number of items")
    if item:
        gather.value = convert(gather.value, item)
    gather.at = call.at
    return gather


def _as(gather: typed.Gather, kind: Reduction, type_: Type) -> typed.Expression:
    gather.kind, gather.type = kind, type_
    return gather


def _size(checker: ArgumentChecker, call: tree.Call) -> typed.Expression:
    (argument,) = counted(call, ["items"])
    items = collection(checker.value(argument))
    if isinstance(items, typed.Gather) and items.kind is Reduction.LIST:
        items.value = typed.Literal(items.at, INT, 1)
        return _as(items, Reduction.SUM, INT)
    return operation(Op.SIZE, INT, items)


def _test(checker: ArgumentChecker, call: tree.Call) -> typed.Expression:
    return _as(
        _each(checker, call, BOOL), Reduction(call.name.text), INT if call.name.text == "count" else BOOL
    )


def _sum(checker: ArgumentChecker, call: tree.Call) -> typed.Expression:
    gather = _each(checker, call)
    if gather.value.type.collection:
        gather.value = present(gather.value)
        kind = gather.value.type.kind
        return operation(
            Op.TO_BAG if kind == "bag" else Op.CAST,
            gather.value.type,
            _as(gather, Reduction.JOIN, gather.type),
        )
    gather.value = convert(gather.value, INT)
    return _as(gather, Reduction.SUM, INT)


def _extreme(checker: ArgumentChecker, call: tree.Call) -> typed.Expression:
    of_two, of_list = (Op.MIN, Op.MIN_OF) if call.name.text == "min" else (Op.MAX, Op.MAX_OF)
    if len(call.arguments) < 2:
        return operation(of_list, INT, _as(_each(checker, call, INT), Reduction.LIST, list_of(INT)))
    values = [checker.as_type(argument, INT) for argument in call.arguments]
    if len(values) == 2:
        return operation(of_two, INT, *values)
    return operation(of_list, INT, operation(Op.LIST, list_of(INT), *values))


def _end(checker: ArgumentChecker, call: tree.Call) -> typed.Expression:
    (argument,) = counted(call, ["items"])
    items = collection(checker.value(argument))
    item = items.type.items.or_none
    if call.name.text == "first" and isinstance(items, typed.Gather) and items.kind is Reduction.LIST:
        return _as(items, Reduction.FIRST, item)
    return operation(Op.FIRST if call.name.text == "first" else Op.LAST, item, items)


def _ranked(checker: ArgumentChecker, call: tree.Call) -> typed.Expression:
    gather = _each(checker, call, keyed=True)
    if gather.key is None:  # The value is its own key, and so stands in the tree twice.
        checker.context.spend(sum(1 for _ in typed.walk(gather.value)), call.at)
    gather.key = gather.key or convert(gather.value, INT)
    return _as(gather, Reduction(call.name.text), list_of(gather.value.type))


def _rearranged(checker: ArgumentChecker, call: tree.Call) -> typed.Expression:
    (argument,) = counted(call, ["items"])
    items = collection(checker.value(argument))
    return operation(
        Op.DISTINCT if call.name.text == "distinct" else Op.REVERSE, list_of(items.type.items), items
    )


def _take(checker: ArgumentChecker, call: tree.Call) -> typed.Expression:
    count, argument = counted(call, ["count", "items"])
    items = collection(checker.value(argument))
    return operation(Op.TAKE, items.type, checker.as_type(count, INT), items)


def _position(checker: ArgumentChecker, call: tree.Call) -> typed.Expression:
    item, argument = counted(call, ["item", "items"])
    items = collection(checker.value(argument))
    return operation(Op.POSITION, INT.or_none, checker.as_type(item, items.type.items.or_none), items)


def _abs(checker: ArgumentChecker, call: tree.Call) -> typed.Expression:
    return operation(Op.ABS, INT, checker.as_type(counted(call, ["number"])[0], INT))


def _seating(checker: ArgumentChecker, call: tree.Call) -> typed.Expression:
    context = checker.context
    player = checker.as_type(counted(call, ["player"])[0], context.player)
    type_ = list_of(context.player) if call.name.text == "clockwise" else context.player
    return operation(Op[call.name.text.upper()], type_, player, fixed(context.players.get(call.at), call.at))


def _distance(checker: ArgumentChecker, call: tree.Call) -> typed.Expression:
    name, start, end = counted(call, ["graph", "from", "to"])
    graph = checker.graph(name)
    if graph is None:
        raise SourceError(name.at, "the first argument of distance is the name of a graph")
    place = graph.value.type.items.items
    links = typed.Fixed(name.at, graph.value.type, graph)
    return operation(
        Op.DISTANCE, INT.or_none, links, checker.as_type(start, place), checker.as_type(end, place)
    )


FOREIGN_NAMES = {"len": "size", "length": "size", "total": "sum", "sort": "sorted", "unique": "distinct"}
"""What other languages call some of them."""

BUILT_IN: dict[str, Callable[[ArgumentChecker, tree.Call], typed.Expression]] = {
    "size": _size,
    "sum": _sum,
    "take": _take,
    "position": _position,
    "abs": _abs,
    "distance": _distance,
    **dict.fromkeys(["count", "any", "all"], _test),
    **dict.fromkeys(["min", "max"], _extreme),
    **dict.fromkeys(["first", "last"], _end),
    **dict.fromkeys(["highest", "lowest", "sorted"], _ranked),
    **dict.fromkeys(["distinct", "reversed"], _rearranged),
    **dict.fromkeys(["clockwise", "left_of", "right_of"], _seating),
}
