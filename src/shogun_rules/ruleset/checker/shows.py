"""The `show` declarations, from which boards are drawn."""

from __future__ import annotations

from shogun_rules.ruleset import typed
from shogun_rules.ruleset.checker.expressions import Expressions
from shogun_rules.ruleset.checker.scope import Scope
from shogun_rules.ruleset.checker.world import World
from shogun_rules.syntax import tree


def shows(world: World) -> list[typed.Show]:
    found = []
    for node in world.ruleset.all(tree.Show):
        with world.dispensable(node.at):
            loops, scope = Expressions(Scope(world)).loops(node.loops)
            keys = tuple(line.name.text for line in node.properties)
            values = tuple(Expressions(scope).value(line.value) for line in node.properties)
            found.append(typed.Show(node.at, node.name.text, node.shape.text, loops, keys, values))
    return found
