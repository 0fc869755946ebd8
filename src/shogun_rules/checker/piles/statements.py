"""Checks the lines that look at a pile, shuffle it, or name one of its ends."""

from __future__ import annotations

from shogun_rules.checker import typed
from shogun_rules.checker.conversions import convert, operation
from shogun_rules.checker.expressions import Expressions
from shogun_rules.checker.operations import Op
from shogun_rules.checker.piles.declaring import places_at_end
from shogun_rules.checker.types import list_of
from shogun_rules.syntax import tree
from shogun_rules.syntax.source import SourceError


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
