"""Which loops and calls must count their steps. Work that is plainly small goes uncounted, for speed."""

from __future__ import annotations

from shogun_rules.checker import typed
from shogun_rules.checker.operations import Op, Reduction

_SHORT_LOOP = 100
_HEAVY = 400
_NODES_PER_STEP = 20
_DEEPEST_SEARCH = 40


class Costs:
    """A weight is an upper bound on the uncounted nodes that something runs."""

    def __init__(self, tables: dict[str, typed.Table]) -> None:
        self._tables = tables
        self._weights: dict[typed.Function, int] = {}
        self._depth = 0

    def entry_charge(self, function: typed.Function) -> int:
        weight = self._own_weight(function)
        return weight // _NODES_PER_STEP if weight > _HEAVY * _NODES_PER_STEP or function.recursive else 0

    def pass_charge(self, loops: tuple[typed.Loop, ...], body: tuple[typed.Node, ...]) -> int:
        """The steps to count for each pass of each of the loops; 0 if they are short and light."""
        weight = self._weight(*body, *loops)
        passes = self._most_passes(loops)
        if passes <= _SHORT_LOOP and passes * weight <= _HEAVY * _NODES_PER_STEP:
            return 0
        return 1 + weight // _NODES_PER_STEP

    def _most_passes(self, loops: tuple[typed.Loop, ...]) -> int:
        passes = 1
        for loop in loops:
            items = loop.items
            if isinstance(items, typed.Literal) and isinstance(items.value, tuple):
                passes *= len(items.value)
            elif is_distinct(items) and items.type.items.table:
                passes *= len(self._tables[items.type.items.table].rows)
            else:
                return _SHORT_LOOP + 1
        return passes

    def _own_weight(self, function: typed.Function) -> int:
        if function not in self._weights:
            if function.recursive or self._depth > _DEEPEST_SEARCH:
                self._weights[function] = _HEAVY * _NODES_PER_STEP + 1
            else:
                self._depth += 1
                self._weights[function] = self._weight(*function.body)
                self._depth -= 1
        return self._weights[function]

    def _weight(self, *nodes: typed.Node) -> int:
        total = 0
        for node in nodes:
            weight = 1 + self._weight(*typed.children(node))
            if isinstance(node, typed.Apply | typed.Run) and not self.entry_charge(node.function):
                weight += self._own_weight(node.function)
            elif isinstance(node, typed.Gather | typed.For):
                passes = self._most_passes(node.loops)
                if passes <= _SHORT_LOOP and passes * weight <= 2 * _HEAVY * _NODES_PER_STEP:
                    weight *= max(1, passes)
            total += weight
        return total


def is_distinct(items: typed.Expression) -> bool:
    """Whether a list plainly has no repeats."""
    match items:
        case typed.Literal(value=tuple() as values):
            return len(set(values)) == len(values)
        case typed.Fixed():
            return items.static.distinct or is_distinct(items.static.value)
        case typed.Operation(op=Op.NEIGHBOURS | Op.RANGE | Op.DISTINCT | Op.CLOCKWISE):
            return True
        case typed.Operation(op=Op.CAST | Op.REQUIRE | Op.REVERSE | Op.WITHOUT, operands=operands):
            return is_distinct(operands[0])
        case typed.Gather(
            kind=Reduction.LIST | Reduction.HIGHEST | Reduction.LOWEST | Reduction.SORTED,
            loops=(loop,),
            value=typed.Read() as item,
        ):
            return item.local is loop.local and is_distinct(loop.items)
        case typed.Apply(function=typed.Function(body=(typed.Return(value=typed.Expression() as value),))):
            return is_distinct(value)
    return False
