"""Finds which bags share one set of items where the rules declare no pool, and how items move among them."""

from __future__ import annotations

from collections.abc import Iterator

from shogun_rules.checker import typed
from shogun_rules.compiler.program import Tracking


def evident_pools(rules: typed.TypedRuleset) -> list[set[typed.Variable]]:
    """State that only `move` and `draw` change. Nothing is made or lost there, so anyone can count it."""
    groups = {variable: {variable} for variable in rules.variables}
    pairs = [(variable, variable.refill.variable) for variable in rules.variables if variable.refill]
    excluded = {holder for pool in rules.pools for holder in pool.holders}
    for node in _statements(rules):
        if isinstance(node, typed.Move | typed.Draw):
            pairs.append((node.source.variable, node.destination.variable))
        elif isinstance(node, typed.Assign | typed.Roll) and isinstance(node.target, typed.Cell):
            excluded.add(node.target.variable)
    for one, other in pairs:
        joined = groups[one] | groups[other]
        groups.update(dict.fromkeys(joined, joined))
    moved = {id(groups[one]): groups[one] for one, _ in pairs}
    return [group for group in moved.values() if group.isdisjoint(excluded)]


def tracking(rules: typed.TypedRuleset) -> dict[typed.Variable, Tracking]:
    """How items can leave each variable, as far as that limits what a player can remember of it."""
    rewritten: set[typed.Variable] = set()
    moves = {(v.refill.variable, v) for v in rules.variables if v.refill}
    swaps: set[tuple[typed.Variable, typed.Variable]] = set()
    for node in _statements(rules):
        if isinstance(node, typed.Move | typed.Draw):
            moves.add((node.source.variable, node.destination.variable))
        elif isinstance(node, typed.Assign | typed.Roll) and isinstance(node.target, typed.Cell):
            rewritten.add(node.target.variable)
        elif isinstance(node, typed.If) and not node.implicit:
            swaps |= _silent_swaps(node.then) | _silent_swaps(node.otherwise)
        elif isinstance(node, typed.Option):
            swaps |= _silent_swaps(node.body)

    def leaving(pairs: set[tuple[typed.Variable, typed.Variable]]) -> dict[typed.Variable, tuple[str, ...]]:
        found: dict[typed.Variable, tuple[str, ...]] = {}
        for source, destination in sorted(pairs, key=lambda pair: pair[1].name):
            if source.secret and destination.secret and not destination.implicit:
                found[source] = (*found.get(source, ()), destination.name)
        return found

    moves_to, swaps_with = leaving(moves), leaving(swaps)
    return {v: Tracking(v in rewritten, moves_to.get(v, ()), swaps_with.get(v, ())) for v in rules.variables}


def _silent_swaps(block: typed.Block) -> set[tuple[typed.Variable, typed.Variable]]:
    """The moves of a block that go both ways, and so may leave each size as it was, with no event to tell."""
    if any(isinstance(line, typed.Announce) for line in typed.walk_statements(*block)):
        return set()
    pairs = [(m.source.variable, m.destination.variable) for m in block if isinstance(m, typed.Move)]
    return {(a, b) for a, b in pairs if pairs.count((b, a)) > (a is b)}


def _statements(rules: typed.TypedRuleset) -> Iterator[typed.Node]:
    for function in rules.functions:
        if not function.for_scenarios:
            yield from typed.walk_statements(*function.body)
