"""Finds the bags that share one set of items, where the rules declare no pool for them."""

from __future__ import annotations

from shogun_rules.checker import typed


def evident_pools(rules: typed.TypedRuleset) -> list[set[typed.Variable]]:
    """State that only `move` and `draw` change. Nothing is made or lost there, so anyone can count it."""
    groups = {variable: {variable} for variable in rules.variables}
    pairs = [(variable, variable.refill.variable) for variable in rules.variables if variable.refill]
    excluded = {holder for pool in rules.pools for holder in pool.holders}
    for function in rules.functions:
        for node in typed.walk_statements(*function.body) if not function.for_scenarios else ():
            if isinstance(node, typed.Move | typed.Draw):
                pairs.append((node.source.variable, node.destination.variable))
            elif isinstance(node, typed.Assign | typed.Roll) and isinstance(node.target, typed.Cell):
                excluded.add(node.target.variable)
    for one, other in pairs:
        joined = groups[one] | groups[other]
        groups.update(dict.fromkeys(joined, joined))
    moved = {id(groups[one]): groups[one] for one, _ in pairs}
    return [group for group in moved.values() if group.isdisjoint(excluded)]
