"""The built-in functions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Protocol

from shogun_rules.checker import closures, grids, typed
from shogun_rules.checker.context import CheckContext
from shogun_rules.checker.conversions import (
    collection,
    convert,
    in_words,
    literal_of,
    number,
    operation,
    present,
    read,
    unify,
)
from shogun_rules.checker.names import fixed
from shogun_rules.checker.operations import Op, Reduction
from shogun_rules.checker.scope import Scope
from shogun_rules.checker.types import BOOL, INT, Type, list_of
from shogun_rules.syntax import tree
from shogun_rules.syntax.source import Position, SourceError


class ArgumentChecker(Protocol):
    """What a built-in function needs in order to check its arguments."""

    context: CheckContext
    scope: Scope

    def value(self, node: tree.Expression, expected: Type | None = None) -> typed.Expression: ...
    def as_type(self, node: tree.Expression, wanted: Type) -> typed.Expression: ...
    def gather(self, node: tree.Comprehension, item: Type | None, keyed: bool) -> typed.Gather: ...
    def graph(self, node: tree.Expression) -> typed.Static | None: ...
    def within(self, scope: Scope) -> ArgumentChecker: ...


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
            _as(gather, Reduction.JOIN, list_of(gather.value.type.items)),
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
    if gather.key and gather.key.type.collection:
        return _by_several_keys(checker, call, gather)
    if gather.key is None:  # The value is its own key, and so stands in the tree twice.
        checker.context.spend(sum(1 for _ in typed.walk(gather.value)), call.at)
    gather.key = gather.key or convert(gather.value, INT)
    return _as(gather, Reduction(call.name.text), list_of(gather.value.type))


def _by_several_keys(checker: ArgumentChecker, call: tree.Call, gather: typed.Gather) -> typed.Expression:
    keys, at = gather.key, call.at
    assert isinstance(keys, typed.Operation)
    checker.context.spend(sum(1 for _ in typed.walk(*gather.loops)), at)  # The loops stand in the tree twice.
    all_keys = typed.Gather(at, list_of(keys.type), Reduction.LIST, keys, gather.loops)
    gather.key = None
    return checker.context.library(
        call.name.text, at, gather.type, gather, all_keys, number(len(keys.operands), at)
    )


def _common(checker: ArgumentChecker, call: tree.Call) -> typed.Expression:
    one, other = counted(call, ["items", "other items"])
    first = collection(checker.value(one))
    second = collection(checker.value(other, first.type))
    type_ = first.type._replace(item=unify(first, second)[0].items)
    return checker.context.library("common", call.at, type_, convert(first, type_), convert(second, type_))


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


def _walk(checker: ArgumentChecker, call: tree.Call) -> typed.Expression:
    """The functions that follow a graph's links, each step being allowed by the `where` at their end."""
    context, name, at = checker.context, call.name.text, call.at
    written, *places = counted(call, ["graph", "from", "to"] if name == "distance" else ["graph", "places"])
    graph = checker.graph(written) or _grid_graph(checker, written)
    if graph is None:
        raise SourceError(written.at, f"the first argument of {name} is the name of a graph")
    links, place = typed.Fixed(written.at, graph.value.type, graph), graph.value.type.items.items
    condition = None
    if isinstance(last := places[-1], tree.Restricted):
        places[-1], condition = last.value, last.condition
    if name == "distance":
        arguments = [checker.as_type(each, place) for each in places]
        if condition is None:
            return operation(Op.DISTANCE, INT.or_none, links, *arguments)
    else:
        starts = checker.value(places[0], place if isinstance(places[0], tree.Name) else list_of(place))
        if not starts.type.collection:
            starts = operation(Op.LIST, list_of(place), convert(starts, place))
        arguments = [convert(starts, list_of(place))]
    here = typed.Local("here", place, at)
    near = closures.of_value(
        context, "links", [here], operation(Op.NEIGHBOURS, list_of(place), links, read(here, at))
    )
    supplied = {"links": near, "may_step": _step_test(checker, condition, place, at)}
    result = {"distance": INT.or_none, "group": list_of(place), "groups": list_of(list_of(place))}.get(
        name, INT
    )
    return context.library(name, at, result, *arguments, supplied=supplied)


def _grid_graph(checker: ArgumentChecker, node: tree.Expression) -> typed.Static | None:
    symbol = checker.scope.find(node) if isinstance(node, tree.Name) else None
    grid = symbol and grids.geometry(checker.context, symbol.name, node.at)
    return grid.graph if grid else None


def _step_test(
    checker: ArgumentChecker, condition: tree.Expression | None, place: Type, at: Position
) -> closures.Closure:
    scope = checker.scope.inner()
    parameters = [
        typed.Local("it", place, at),
        typed.Local("previous", place, at),
        typed.Local("walked", INT, at),
    ]
    for local in parameters:
        if local.name == "it" or not (local.name in scope.locals or scope.find(tree.Name(at, local.name))):
            scope.locals[local.name] = local
    test = checker.within(scope).as_type(condition, BOOL) if condition else typed.Literal(at, BOOL, True)
    return closures.of_value(checker.context, "where", parameters, test)


def _on_a_grid(checker: ArgumentChecker, call: tree.Call) -> typed.Expression:
    name, at = call.name.text, call.at
    written, *more = counted(call, ["cell", "length"] if name == "lines" else ["cell"])
    cell = present(checker.value(written))
    grid = grids.geometry(checker.context, cell.type.table, at)
    if grid is None:
        how = "; a graph lists neighbours with square brackets" * (name == "neighbours")
        raise SourceError(cell.at, f"this is {in_words(cell.type)}, where a cell of a grid is needed{how}")
    if name == "neighbours":
        return operation(
            Op.NEIGHBOURS, list_of(cell.type), typed.Fixed(at, grid.graph.value.type, grid.graph), cell
        )
    if name == "rays":
        return grid.rays.call(at, cell)
    length = checker.as_type(more[0], INT)
    if not isinstance(length, typed.Literal) or literal_of(length) < 1:
        raise SourceError(length.at, "the length of a line is a constant, from 1 up")
    return grid.lines(literal_of(length)).call(at, cell)


FOREIGN_NAMES = {
    "len": "size",
    "length": "size",
    "total": "sum",
    "sort": "sorted",
    "unique": "distinct",
    "neighbors": "neighbours",
    "intersection": "common",
}
"""What other languages call some of them."""

BUILT_IN: dict[str, Callable[[ArgumentChecker, tree.Call], typed.Expression]] = {
    "size": _size,
    "sum": _sum,
    "take": _take,
    "position": _position,
    "abs": _abs,
    "common": _common,
    **dict.fromkeys(["distance", "group", "groups", "longest_trail"], _walk),
    **dict.fromkeys(["neighbours", "rays", "lines"], _on_a_grid),
    **dict.fromkeys(["count", "any", "all"], _test),
    **dict.fromkeys(["min", "max"], _extreme),
    **dict.fromkeys(["first", "last"], _end),
    **dict.fromkeys(["highest", "lowest", "sorted"], _ranked),
    **dict.fromkeys(["distinct", "reversed"], _rearranged),
    **dict.fromkeys(["clockwise", "left_of", "right_of"], _seating),
}
