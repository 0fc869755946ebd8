"""Constants, tables, subsets, graphs and the players: all that is fixed before play."""

from __future__ import annotations

from functools import partial

from shogun_rules.checker import effects, names, typed
from shogun_rules.checker.context import CheckContext, Lazy, Reported, Symbol, TableInfo
from shogun_rules.checker.conversions import literal_of, operation
from shogun_rules.checker.expressions import Expressions
from shogun_rules.checker.operations import Op, Reduction
from shogun_rules.checker.scope import Scope
from shogun_rules.checker.types import BOOL, INT, MAX_ITEMS, Type, list_of, row_of
from shogun_rules.syntax import limits, tree
from shogun_rules.syntax.source import SourceError


def constant(context: CheckContext, symbol: Symbol) -> typed.Static:
    node = symbol.declaration
    assert isinstance(node, tree.Const)
    checker = Expressions(Scope(context))
    type_ = context.type(node.type) if node.type else _type_before_set(checker, node)
    value = checker.as_type(node.value, type_) if type_ else checker.value(node.value)
    effects.unchanging(context, value, "a constant")
    return context.static(symbol.name, value)


def _type_before_set(checker: Expressions, node: tree.Const) -> Type | None:
    """`set` keeps a constant's type, so that a wrong value is a fault of that line and not of each use."""
    original = checker.context.set_constants.get(node.at)
    if original:
        with checker.context.collecting(), checker.context.line(node.at):
            return checker.value(original.value).type
    return None


def add_table(context: CheckContext, name: str, node: tree.Table) -> None:
    if len(node.rows) > MAX_ITEMS:
        context.report(node.at, f"a table holds at most {MAX_ITEMS:,} rows")
    rows = tuple(row.name.text for row in node.rows)
    info = context.tables[name] = TableInfo(
        typed.Table(name, rows), node, {r: i for i, r in enumerate(rows)}, {}, {}
    )
    for row in rows:
        context.rows[row].append(info)
    for position, column in enumerate(node.columns):
        title = column.name.text
        info.columns[title] = Lazy(
            context, f"{name}.{title}", column.at, partial(_column, context, info, column)
        )
        for index, row_node in enumerate(node.rows):
            check = partial(_cell, context, column, row_node.cells[position])
            info.cells[index, title] = Lazy(context, f"{rows[index]}.{title}", row_node.at, check)


def _cell(context: CheckContext, column: tree.Column, cell: tree.TableCell) -> typed.Expression:
    value = Expressions(Scope(context)).as_type(cell.value, context.type(column.type))
    effects.unchanging(context, value, "a table's cell")
    return names.fixed(context.static(column.name.text, value), value.at) if _is_worked_out(value) else value


def _is_worked_out(value: typed.Expression) -> bool:
    return not isinstance(value, typed.Literal | typed.Fixed)


def _column(context: CheckContext, info: TableInfo, column: tree.Column) -> typed.Static:
    type_, title, cells = list_of(context.type(column.type)), column.name.text, []
    for index in range(len(info.indexes)):
        with context.line(column.at):
            cells.append(info.cells[index, title].get(column.at))
    if len(cells) < len(info.indexes):
        raise Reported
    value: typed.Expression = typed.Operation(column.at, type_, Op.LIST, tuple(cells))
    if all(isinstance(cell, typed.Literal) for cell in cells):
        value = typed.Literal(column.at, type_, tuple(map(literal_of, cells)))
    static = info.table.columns[title] = context.static(f"{info.table.name}.{title}", value)
    return static


def _rows_where(
    context: CheckContext, table: tree.Name, condition: tree.Expression, alias: str
) -> typed.Expression:
    """In the condition, a row goes by its table's name, by `alias` or by `it`."""
    rows = names.all_rows(context.table(table), table.at)
    scope = Scope(context)
    local = scope.declare(table, rows.type.items)
    scope.locals.update({"it": local, alias: local})
    test = Expressions(scope).as_type(condition, BOOL)
    effects.unchanging(context, test, "this", per_player_count=True)
    loop = typed.Loop(table.at, local, rows, test)
    return typed.Gather(table.at, rows.type, Reduction.LIST, typed.Read(table.at, local.type, local), (loop,))


def subset(context: CheckContext, symbol: Symbol) -> typed.Static:
    node = symbol.declaration
    assert isinstance(node, tree.Subset)
    parent = context.find(node.table)
    if parent and isinstance(parent.declaration, tree.Subset):
        raise SourceError(node.table.at, f"a subset is of a table; '{node.table.text}' is a subset itself")
    rows = _rows_where(context, node.table, node.condition, node.name.text)
    return context.static(
        symbol.name, rows, distinct=True, per_player_count=effects.needs_players(context, rows)
    )


def graph(context: CheckContext, symbol: Symbol) -> typed.Static:
    node = symbol.declaration
    assert isinstance(node, tree.Graph)
    info = context.table(node.table)
    context.spend(len(info.indexes) / 5, node.at)
    neighbours: list[set[int]] = [set() for _ in info.indexes]

    def index(name: tree.Name) -> int:
        if name.text not in info.indexes:
            raise context.unknown(name, info.table.name, info.indexes)
        return info.indexes[name.text]

    for links in node.links:
        for end in links.ends:
            with context.line(end.at):
                one, other = index(links.start), index(end)
                if one == other:
                    raise SourceError(end.at, f"this links '{end.text}' to itself")
                neighbours[one].add(other)
                neighbours[other].add(one)
    type_ = list_of(list_of(row_of(info.table.name)))
    return context.static(
        symbol.name, typed.Literal(node.at, type_, tuple(tuple(sorted(n)) for n in neighbours))
    )


def add_players(context: CheckContext, node: tree.Players) -> None:
    if not 1 <= node.fewest <= node.most <= limits.PLAYERS:
        raise SourceError(node.at, f"a game has from 1 to {limits.PLAYERS} players, the lower count first")
    if node.table:
        table = context.table(node.table).table
        context.player = row_of(table.name)
        if len(table.rows) < node.most:
            raise SourceError(
                node.table.at, f"{node.most} players need {node.most} rows, and this has {len(table.rows)}"
            )
    elif "player" in context.tables:
        raise SourceError(node.at, "there is a table named player; write 'from player' to seat its rows")
    else:
        seats = [tree.Row(node.at, tree.Name(node.at, f"p{seat + 1}"), ()) for seat in range(node.most)]
        add_table(context, "player", tree.Table(node.at, tree.Name(node.at, "player"), (), tuple(seats)))
    context.players = Lazy(context, "players", node.at, partial(_players, context, node))


def _players(context: CheckContext, node: tree.Players) -> typed.Static:
    count = typed.Operation(node.at, INT, Op.PLAYER_COUNT, ())
    rows = names.all_rows(context.tables[context.player.table], node.at)
    if node.table and node.condition:
        seated = operation(
            Op.SEATED, rows.type, count, _rows_where(context, node.table, node.condition, "player")
        )
    else:
        seated = operation(Op.TAKE, rows.type, count, rows)
    return context.static("players", seated, distinct=True, per_player_count=True)
