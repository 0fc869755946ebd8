"""Checks the lines that look at a pile, shuffle it, or name one of its ends."""

from __future__ import annotations

from collections.abc import Iterator

from shogun_rules.checker import typed
from shogun_rules.checker.conversions import convert, operation
from shogun_rules.checker.expressions import Expressions
from shogun_rules.checker.operations import Op
from shogun_rules.checker.piles.declaring import places_at_end
from shogun_rules.checker.types import list_of
from shogun_rules.syntax import tree
from shogun_rules.syntax.source import SourceError
from shogun_rules.syntax.walk import children, walk


def places(checker: Expressions, node: tree.PileEnd) -> typed.Expression:
    return places_at_end(checker.context, *checker.stretch(node))


def look(checker: Expressions, node: tree.Look) -> typed.Look:
    lookers, players = checker.players_or_one(node.lookers), list_of(checker.context.player)
    if not lookers.type.collection:
        lookers = operation(Op.LIST, players, convert(lookers, checker.context.player))
    return typed.Look(node.at, convert(lookers, players), *checker.stretch(node.cards))


def destination(node: tree.Expression) -> tuple[tree.Expression, typed.Placing | None]:
    """Where a `move` or a `draw` puts its items, and at which end, if it says so."""
    if not isinstance(node, tree.PileEnd):
        return node, None
    if node.count:
        raise SourceError(node.at, f"cards go to the '{node.end} of' a pile, with no number")
    return node.pile, node.end


def turn_up(checker: Expressions, node: tree.Statement) -> list[typed.Statement]:
    """The lines that fix each card which the statement reads. Whoever chooses among cards looks at them."""
    context, lines = checker.context, list[typed.Statement]()
    if checker.scope.mode != "rule" or not context.has_piles:
        return lines
    parts = list(_own_parts(node))
    inner_names = {part.name.text for part in parts if isinstance(part, tree.Loop)}
    offered = {id(part) for items in _offered(node) for part in walk(items)}
    for end in reversed(parts):  # One that stands within another comes first.
        if not isinstance(end, tree.PileEnd) or _is_not_read(end, node):
            continue
        if any(isinstance(part, tree.Name) and part.text in inner_names for part in walk(end)):
            continue
        looker = lookers = None
        if id(end) in offered and isinstance(node, tree.Choose | tree.Menu):
            looker = checker.as_type(node.chooser, context.player)
            lookers = operation(Op.LIST, list_of(context.player), looker)
        context.turned_up[id(end)] = looker
        lines.append(typed.Look(end.at, lookers, *checker.stretch(end)))
    return lines


def _own_parts(node: tree.Node) -> Iterator[tree.Node]:
    """All that is worked out before any of the statement's inner lines runs."""
    for child in children(node):
        if not isinstance(child, tree.Statement) or isinstance(child, tree.Require | tree.Label):
            yield child
            yield from _own_parts(child)


def _offered(node: tree.Statement) -> list[tree.Expression]:
    if isinstance(node, tree.Menu):
        return [parameter.items for option in node.options for parameter in option.parameters]
    return [node.items] if isinstance(node, tree.Choose) else []


def _is_not_read(end: tree.PileEnd, node: tree.Statement) -> bool:
    if isinstance(node, tree.Look):
        return end is node.cards
    if isinstance(node, tree.Shuffle):
        return True
    return isinstance(node, tree.Move | tree.Draw) and (end is node.destination or end is node.source)
