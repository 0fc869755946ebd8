"""What a bare name means in an expression."""

from __future__ import annotations

from itertools import chain

from shogun_rules.checker import typed
from shogun_rules.checker.context import CheckContext, Reported, Symbol, TableInfo, TablePart
from shogun_rules.checker.operations import Op
from shogun_rules.checker.scope import Scope
from shogun_rules.checker.types import BOOL, INT, NONE, Type, list_of, row_of
from shogun_rules.syntax import tree
from shogun_rules.syntax.source import Position, SourceError

BUILT_IN_NAMES = ("true", "false", "none", "nobody", "players", "player", "player_count", "round")


def fixed(static: typed.Static, at: Position) -> typed.Expression:
    value = static.value
    if isinstance(value, typed.Literal):
        return typed.Literal(at, value.type, value.value)
    return typed.Fixed(at, value.type, static)


def all_rows(info: TableInfo, at: Position) -> typed.Expression:
    return typed.Literal(at, list_of(row_of(info.table.name)), info.row_numbers)


def row(context: CheckContext, info: TableInfo, name: tree.Name) -> typed.Expression:
    info.rows_named = True
    context.note(name, TablePart("row", info))
    return typed.Literal(name.at, row_of(info.table.name), info.indexes[name.text])


def value_of(context: CheckContext, local: typed.Local, at: Position) -> typed.Expression:
    """An index such as `1..7` is held as a row, and reads as its number."""
    value = typed.Read(at, local.type, local)
    if numbers := context.number_ranges.get(local.type.table):
        return typed.Operation(at, INT, Op.COLUMN, (typed.Fixed(at, numbers.value.type, numbers), value))
    return value


def _row_layer(context: CheckContext, info: TableInfo, name: tree.Name) -> int:
    return context.layers.of(info.declaration.rows[info.indexes[name.text]].at)


def tables_with_row(context: CheckContext, name: tree.Name) -> list[TableInfo]:
    """The tables with this row. Only the nearest layer counts, so others cannot make it ambiguous."""
    tables = context.rows.get(name.text, [])
    if len(tables) < 2:
        return tables
    context.spend(len(tables) / 4, name.at)
    layers = [_row_layer(context, info, name) for info in tables]
    ranks = [
        layer if context.sees(name.at, layer, info.declaration.private) else -1
        for info, layer in zip(tables, layers, strict=True)
    ]
    nearest = max(ranks)
    return [info for info, rank in zip(tables, ranks, strict=True) if rank == nearest]


def is_only_a_row(scope: Scope, name: tree.Expression) -> bool:
    return (
        isinstance(name, tree.Name)
        and name.text in scope.context.rows
        and not scope.has_local(name)
        and not ((symbol := scope.find(name)) and symbol.has_value)
    )


def resolve(scope: Scope, name: tree.Name, expected: Type | None) -> typed.Expression:
    context = scope.context
    if scope.has_local(name):
        local = scope.locals[name.text]
        if local is None:
            raise Reported
        context.note(name, local)
        return value_of(context, local, name.at)
    if scope.supplied is not None and (built_in := _built_in(scope, name)):
        return built_in
    wanted = context.tables.get(expected.table) if expected else None
    # A later variant's row must not take over a name that already had a meaning here.
    if (
        wanted
        and name.text in wanted.indexes
        and (context.sees(name.at, _row_layer(context, wanted, name)) or not _could_be(scope, name, wanted))
    ):
        return row(context, wanted, name)
    symbol = scope.find(name)
    tables = tables_with_row(context, name)
    if symbol and (symbol.has_value or not tables):
        return _declared(scope, symbol, name)
    if built_in := _built_in(scope, name):
        return built_in
    if len(tables) == 1:
        return row(context, tables[0], name)
    if tables:
        spelled = " or ".join(f"{info.table.name}.{name.text}" for info in tables[:10])
        raise SourceError(name.at, f"several tables have a row '{name.text}'; write {spelled}")
    declared = context.names(tree.Declaration, fixtures=scope.for_scenarios)
    known = chain(scope.locals, declared, wanted.indexes if wanted else context.rows, BUILT_IN_NAMES)
    raise context.unknown(name, wanted.table.name if wanted else "name", known)


def _could_be(scope: Scope, name: tree.Name, info: TableInfo) -> bool:
    """Whether the name is also that of a value from this table."""
    symbol = scope.find(name)
    return bool(
        symbol and symbol.has_value and _declared(scope, symbol, name).type.items.table == info.table.name
    )


def _declared(scope: Scope, symbol: Symbol, name: tree.Name) -> typed.Expression:
    match symbol.declaration:
        case tree.Table():
            return all_rows(scope.context.tables[symbol.name], name.at)
        case tree.State(indexes=indexes):
            if indexes:
                wanted = ", ".join(index.name.text for index in indexes)
                raise SourceError(name.at, f"say which: {name.text}[{wanted}]")
            variable = symbol.meaning.get(name.at)
            return typed.Cell(name.at, variable.type, variable, ())
        case tree.Routine(parameters=parameters):
            if not symbol.has_value:
                wanted = ", ".join(parameter.name.text for parameter in parameters)
                raise SourceError(name.at, f"'{name.text}' needs its brackets: {name.text}({wanted})")
            function = symbol.meaning.get(name.at)
            assert function.result
            return typed.Apply(name.at, function.result, function, ())
    return fixed(symbol.meaning.get(name.at), name.at)


def _built_in(scope: Scope, name: tree.Name) -> typed.Expression | None:
    at, context = name.at, scope.context
    players = list_of(context.player)
    match name.text:
        case "true" | "false":
            return typed.Literal(at, BOOL, name.text == "true")
        case "none":
            return typed.Literal(at, NONE, None)
        case "nobody":
            return typed.Literal(at, players, ())
        case "players" | "player":
            return fixed(context.players.get(at), at)
        case "player_count":
            return typed.Operation(at, INT, Op.PLAYER_COUNT, ())
        case "round":
            return typed.Progress(at, INT, "round")
    progress = {"to_act": players, "winners": players, "over": BOOL, "time_limit": INT.or_none}
    if scope.for_scenarios and name.text in progress:
        return typed.Progress(at, progress[name.text], name.text)
    return None
