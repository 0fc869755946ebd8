"""Which loops and calls must count their steps. Work that is plainly small goes uncounted, for speed.

A *weight* is an upper bound on the uncounted nodes that something runs.
"""

from __future__ import annotations

from collections.abc import Iterable

from shogun_rules.checker import typed
from shogun_rules.compiler.lowering.sizes import Sizes

_NODES_PER_STEP = 20
_MOST_UNCOUNTED = 400 * _NODES_PER_STEP
_SHORT_LOOP = 100


class Costs:
    def __init__(self, sizes: Sizes, bottom_up: Iterable[typed.Function]) -> None:
        self._sizes = sizes
        self._weights: dict[typed.Node, int] = {}
        self._functions: dict[typed.Function, int] = {}
        for function in bottom_up:
            self._functions[function] = self._weight(*function.body)

    def entry_steps(self, function: typed.Function) -> int:
        """The steps to count for each call; 0 if the callers count them as their own."""
        weight = self._functions[function]
        return _steps(weight) if weight > _MOST_UNCOUNTED or function.recursive else 0

    def pass_steps(self, loops: tuple[typed.Loop, ...], body: tuple[typed.Node, ...]) -> int:
        """The steps to count for each pass of each of the loops; 0 if they are short and light."""
        weight = self._weight(*loops, *body)
        return 0 if self._uncounted_passes(loops, weight) else _steps(weight)

    def steps(self, *nodes: typed.Node) -> int:
        return _steps(self._weight(*nodes))

    def _uncounted_passes(self, loops: tuple[typed.Loop, ...], weight: int) -> int:
        passes = self._sizes.most_passes(loops)
        return passes if passes <= _SHORT_LOOP and passes * weight <= _MOST_UNCOUNTED else 0

    def _weight(self, *nodes: typed.Node) -> int:
        total = 0
        for node in nodes:
            if node not in self._weights:
                self._weights[node] = 1 + self._inner_weight(node)
            total += self._weights[node]
        return total

    def _looped(self, loops: tuple[typed.Loop, ...], *body: typed.Node) -> int:
        weight = self._weight(*loops, *body)
        return weight * self._uncounted_passes(loops, weight) or self._weight(*loops)

    def _inner_weight(self, node: typed.Node) -> int:
        match node:
            case typed.If():
                return self._weight(node.condition) + max(
                    self._weight(*node.then), self._weight(*node.otherwise)
                )
            case typed.Announce():  # Its words are made only when someone reads them.
                return self._weight(node.audience, *node.text.values) + 2 * _NODES_PER_STEP
            case typed.While():
                return 0
            case typed.For():
                return self._looped(node.loops, *node.body)
            case typed.Gather():
                return self._looped(node.loops, node.value, *filter(None, [node.key]))
            case typed.Ask():
                tests = (self._looped(o.parameters, *(c.test for c in o.conditions)) for o in node.options)
                bodies = (self._weight(*option.body) for option in node.options)
                return self._weight(node.chooser) + sum(tests) + max(bodies, default=0)
        children = typed.children(node)
        weight = self._weight(*children)
        match node:
            case typed.Apply() | typed.Run() if not (
                node.function.recursive or self.entry_steps(node.function)
            ):
                return weight + self._functions[node.function]
            case typed.Operation() if any(part.type.collection for part in (node, *node.operands)):
                return weight + _NODES_PER_STEP // 2
            case typed.Assign(target=typed.Cell() as cell):
                return weight + self._clauses(cell)
            case typed.Roll(target=typed.Cell() as cell):
                return weight + self._clauses(cell) + 2 * _NODES_PER_STEP
            case typed.Draw():
                return (
                    weight
                    + self._clauses(node.source)
                    + self._clauses(node.destination)
                    + 2 * _NODES_PER_STEP
                )
            case typed.Move() | typed.Roll():
                return weight + 2 * _NODES_PER_STEP
            case typed.Format():
                return weight + _NODES_PER_STEP * sum(
                    10 if each.type.collection else 1 for each in node.values
                )
            case typed.Together():
                return weight * min(self._sizes.most_items(node.players), _SHORT_LOOP)
        return weight

    def _clauses(self, cell: typed.Cell) -> int:
        """A change to a cell works out its bounds, and who is told."""
        of = cell.variable
        return self._weight(*filter(None, [of.at_least, of.at_most, of.seers, of.size_seers, of.refill]))


def _steps(weight: int) -> int:
    return 1 + weight // _NODES_PER_STEP
