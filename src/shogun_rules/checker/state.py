"""State declarations and pools."""

from __future__ import annotations

from attrs import evolve

from shogun_rules.checker import effects, names, numbered, refills, typed
from shogun_rules.checker.context import CheckContext, Symbol
from shogun_rules.checker.conversions import operation, read
from shogun_rules.checker.expressions import Expressions
from shogun_rules.checker.operations import Op
from shogun_rules.checker.piles.declaring import add_order
from shogun_rules.checker.scope import Scope
from shogun_rules.checker.targets import holder
from shogun_rules.checker.types import BOOL, INT, Type
from shogun_rules.syntax import tree
from shogun_rules.syntax.source import Position, SourceError


def declare(context: CheckContext, symbol: Symbol) -> typed.Variable:
    """Its shape alone: the clauses may read other state, and this variable too."""
    node = symbol.declaration
    assert isinstance(node, tree.State)
    is_pile = node.type.container == "pile"
    type_ = context.type(evolve(node.type, container="bag") if is_pile else node.type)
    if type_.items.kind == "text":
        raise SourceError(node.type.at, "state cannot hold Text; make a table of the possibilities")
    indexes: list[typed.Loop] = []
    for index in node.indexes:
        context.spend(len(indexes) / 100, index.at)
        rows = index.numbers and numbered.rows_for(context, Expressions(Scope(context)).value(index.numbers))
        row = rows.type.items if rows else context.type(index.type)
        if row.kind != "row" or row.optional:
            raise SourceError(
                index.type.at, "state is indexed by a table, a subset or player, or by a range such as 1..7"
            )
        if any(other.local.name == index.name.text for other in indexes):
            raise SourceError(index.at, f"give each index its own name, as in [one: {row}, other: {row}]")
        rows = rows or names.resolve(Scope(context), index.type.name, None)
        indexes.append(typed.Loop(index.at, typed.Local(index.name.text, row, index.at), rows))
    public = any(
        isinstance(clause.audience, tree.Name) and clause.audience.text == "all"
        for clause in node.seen_by
        if not (clause.size_only or clause.condition)
    )
    variable = typed.Variable(symbol.name, node.at, type_, tuple(indexes), bool(node.seen_by) and not public)
    if is_pile:
        add_order(context, variable)
    return variable


def define(context: CheckContext, variable: typed.Variable, node: tree.State) -> None:
    scope = Scope(context).renamed(tuple(index.local for index in variable.indexes), None, node.at)
    checker, type_ = Expressions(scope), variable.type
    checker.described(node.description, "state", variable.name)
    if variable.secret:
        variable.seers = _seers(checker, node, size_only=False)
        variable.size_seers = _seers(checker, node, size_only=True)
        if variable.pile:  # Who knows the place of a card can tell how many lie above it.
            variable.size_seers = typed.Literal(node.at, INT, -1)
    if node.initial:
        variable.initial = checker.as_type(node.initial, type_)
        effects.unchanging(context, variable.initial, "a start value", per_player_count=True)
    elif type_.kind == "row" and not type_.optional:
        raise SourceError(
            node.type.at, f"give this a start value, or write '{type_}?' to let it start as none"
        )
    if node.at_least and type_ != INT and type_.kind != "bag":
        raise SourceError(node.at_least.at, "'at least' is for numbers and bags")
    if node.at_most and type_ != INT:
        raise SourceError(node.at_most.at, "'at most' is for numbers")
    variable.at_least = checker.if_given(node.at_least, type_)
    variable.at_most = checker.if_given(node.at_most, INT)
    if node.only:
        if not (type_.collection or type_.optional):
            raise SourceError(node.only.at, "'only if' is for bags, lists and '?' cells")
        item = scope.declare(tree.Name(node.only.at, "it"), type_.items)
        variable.only = (item, checker.as_type(node.only, BOOL))
    if node.refilled_from:
        variable.refill = holder(checker, node.refilled_from)
        if type_.kind != "bag" or variable.refill.type != type_:
            raise SourceError(node.refilled_from.at, "a bag is refilled from another bag of the same items")
        variable.refilled = refills.event(context, variable, variable.refill)
    if node.reset:
        context.resets.append((variable, node.reset))
    clauses = (variable.initial, variable.seers, variable.size_seers, variable.at_least, variable.at_most)
    context.state_clauses += filter(None, (*clauses, variable.only and variable.only[1], variable.refill))


def _seers(checker: Expressions, node: tree.State, size_only: bool) -> typed.Expression:
    nobody = typed.Literal(node.at, INT, 0)
    masks: list[typed.Expression] = []
    for clause in node.seen_by:
        if clause.size_only == size_only:
            mask = checker.audience(clause.audience) or typed.Literal(clause.at, INT, -1)
            if clause.condition:
                mask = operation(Op.IF, INT, checker.as_type(clause.condition, BOOL), mask, nobody)
            masks.append(mask)
    seers = masks.pop() if masks else nobody
    for mask in masks:
        seers = operation(Op.AUDIENCE_UNION, INT, mask, seers)
    return seers


def pools(context: CheckContext) -> list[typed.Pool]:
    found = []
    pooled: dict[typed.Variable, str] = {}
    for node in context.ruleset.all(tree.Pool):
        holders: list[typed.Variable] = []
        for name in node.holders:
            with context.line(name.at):
                symbol = context.find(name)
                if not (symbol and isinstance(symbol.declaration, tree.State)):
                    raise context.unknown(name, "state", context.names(tree.State))
                variable = symbol.meaning.get(name.at)
                if not (variable.type.kind == "bag" or variable.type.optional):
                    raise SourceError(name.at, "a pool is of bags and '?' cells")
                if holders and holders[0].type.items != variable.type.items:
                    raise SourceError(
                        name.at, f"this pool is of {holders[0].type.items}, not {variable.type.items}"
                    )
                if variable in pooled:
                    raise SourceError(name.at, f"'{name.text}' is already in the pool '{pooled[variable]}'")
                pooled[variable] = node.name.text
                holders.append(variable)
        if holders:
            found.append(typed.Pool(node.name.text, node.at, tuple(holders)))
    return found


def for_each_player(context: CheckContext, name: str, at: Position, type_: Type) -> typed.Variable:
    """Public state with a cell for each player, for `CheckContext.add_state`."""
    index = typed.Loop(
        at, typed.Local("player", context.player, at), names.fixed(context.players.get(at), at)
    )
    return typed.Variable(name, at, type_, (index,), secret=False, implicit=True)


def keep_to_owner(variable: typed.Variable) -> None:
    """Let each player see only their own cell."""
    variable.secret = True
    variable.seers = operation(Op.AUDIENCE_OF, INT, read(variable.indexes[0].local, variable.at))
    variable.size_seers = typed.Literal(variable.at, INT, 0)
