"""Finds the cards that a line reads at the ends of piles, so that chance can fix them first."""

from __future__ import annotations

from collections.abc import Iterator, Set

from shogun_rules.checker import typed
from shogun_rules.checker.conversions import operation
from shogun_rules.checker.expressions import Expressions
from shogun_rules.checker.operations import Op
from shogun_rules.checker.scope import Scope
from shogun_rules.checker.types import list_of
from shogun_rules.syntax import tree
from shogun_rules.syntax.walk import children, walk


def turn_up(checker: Expressions, node: tree.Statement) -> list[typed.Statement]:
    """The lines that fix each card which the statement reads. Whoever chooses among cards looks at them."""
    context, lines = checker.context, list[typed.Statement]()
    if checker.scope.mode != "rule" or not context.has_piles:
        return lines
    parts = list(_own_parts(node, _item_names(checker.scope, node)))
    loop_names = {part.name.text for part, _ in parts if isinstance(part, tree.Loop)}
    offered = {id(part) for items in _offered(node) for part in walk(items)}
    for end, inner_names in reversed(parts):  # One that stands within another comes first.
        if not isinstance(end, tree.PileEnd) or _is_not_read(end, node) or _uses(end, inner_names):
            continue
        pile, side, count = checker.stretch(end)
        words = (part.text for part in walk(end) if isinstance(part, tree.Name))
        if not pile.variable.secret and not loop_names.isdisjoint(words):
            continue  # Saved games have read such a pile as it lay, and must replay the same.
        looker = lookers = None
        if id(end) in offered and isinstance(node, tree.Choose | tree.Menu):
            looker = checker.as_type(node.chooser, context.player)
            lookers = operation(Op.LIST, list_of(context.player), looker)
        context.turned_up[id(end)] = looker
        lines.append(typed.Look(end.at, lookers, pile, side, count))
    return lines


def _own_parts(node: tree.Node, inner_names: frozenset[str]) -> Iterator[tuple[tree.Node, frozenset[str]]]:
    """All that is worked out before any inner line runs, each with the names of the loops around it."""
    parts = children(node)
    inner_names |= {part.name.text for part in parts if isinstance(part, tree.Loop)}
    for part in parts:
        if not isinstance(part, tree.Statement) or isinstance(part, tree.Require | tree.Label):
            yield part, inner_names
            yield from _own_parts(part, inner_names)


def _item_names(scope: Scope, node: tree.Statement) -> frozenset[str]:
    """The names that stand for one item in a `where`, and mean nothing before the line."""
    names = [tree.Name(node.at, "it")]
    if isinstance(node, tree.Choose) and isinstance(node.target, tree.Name):
        names.append(node.target)
    return frozenset(name.text for name in names if not (scope.has_local(name) or scope.find(name)))


def _uses(node: tree.Node, names: Set[str]) -> bool:
    parts = list(walk(node))
    not_values = {id(part.name) for part in parts if isinstance(part, tree.Member | tree.Call)}
    return any(
        isinstance(part, tree.Name) and part.text in names and id(part) not in not_values for part in parts
    )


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
