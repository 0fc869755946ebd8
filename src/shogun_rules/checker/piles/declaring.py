"""A pile's own state, and the value of `top 3 of deck`."""

from __future__ import annotations

from shogun_rules.checker import names, typed
from shogun_rules.checker.context import CheckContext
from shogun_rules.checker.conversions import number, operation, read
from shogun_rules.checker.operations import Op
from shogun_rules.checker.types import BOOL, INT, Type, list_of
from shogun_rules.syntax.source import Position, SourceError


def add_order(context: CheckContext, variable: typed.Variable) -> None:
    at, type_ = variable.at, list_of(variable.type.items.or_none)
    order = _add_state(context, variable, "order", type_, variable.indexes, variable.secret)
    known = None
    if variable.secret:
        viewer = typed.Local("viewer", context.player, at)
        indexes = (*variable.indexes, typed.Loop(at, viewer, names.fixed(context.players.get(at), at)))
        known = _add_state(context, variable, "known", type_, indexes, secret=True)
        known.seers = operation(Op.AUDIENCE_OF, INT, read(viewer, at))
    variable.pile = typed.Pile(order, known)


def turning_place(context: CheckContext, pile: typed.Variable, at: Position) -> typed.Cell:
    """Where chance puts a card, for a moment, so that the rules can tell which one it is."""
    variable = _add_state(context, pile, "turned", pile.type.items.or_none, (), secret=True)
    variable.size_seers = number(-1, at)
    return typed.Cell(at, variable.type, variable, ())


def _add_state(
    context: CheckContext,
    pile: typed.Variable,
    part: str,
    type_: Type,
    indexes: tuple[typed.Loop, ...],
    secret: bool,
) -> typed.Variable:
    variable = typed.Variable(f"{pile.name}.{part}", pile.at, type_, indexes, secret, implicit=True)
    if secret:
        variable.seers, variable.size_seers = number(0, pile.at), number(0, pile.at)
    return context.add_state((pile, part), variable)


def as_pile(value: typed.Expression) -> typed.Cell:
    if not (isinstance(value, typed.Cell) and value.variable.pile):
        cure = "; a list's ends are 'first(...)' and 'last(...)'" * (value.type.kind == "list")
        raise SourceError(value.at, f"this needs a pile: state with a type such as 'pile of card'{cure}")
    return value


def order_of(pile: typed.Cell, viewer: typed.Expression | None = None) -> typed.Cell:
    """The pile's order, or what one player knows of it."""
    parts = pile.variable.pile
    assert parts
    if viewer and parts.known:
        return typed.Cell(pile.at, parts.known.type, parts.known, (*pile.indexes, viewer))
    return typed.Cell(pile.at, parts.order.type, parts.order, pile.indexes)


def places_at_end(
    context: CheckContext, pile: typed.Cell, end: str, count: typed.Expression
) -> typed.Expression:
    """Places count from 1 at the top."""
    size, is_top = operation(Op.SIZE, INT, pile), typed.Literal(pile.at, BOOL, end == "top")
    return context.library("places_at_end", pile.at, list_of(INT), size, count, is_top)


def cards_at(context: CheckContext, order: typed.Cell, places: typed.Expression) -> typed.Expression:
    return context.library("cards_at", order.at, list_of(order.type.items.required), order, places)
