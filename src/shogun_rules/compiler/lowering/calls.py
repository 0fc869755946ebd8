"""What follows from which rules run which."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from graphlib import TopologicalSorter

from shogun_rules.checker import typed

_SHALLOW = 30
"""A rule with no longer a chain of rules below it needs no count of the depth."""


def waits(function: typed.Function) -> bool:
    return function.kind == "rule" and bool(function.effects)


class CallGraph:
    def __init__(self, rules: typed.TypedRuleset) -> None:
        self._rules = rules
        self.functions = [*rules.functions, *(s.function for s in rules.scenarios if s.function)]
        self._callees: dict[typed.Function, list[typed.Function]] = {}
        self._callers: defaultdict[typed.Function, list[typed.Function]] = defaultdict(list)
        phases: list[typed.Function] = []
        changing: list[typed.Function] = []
        for function in self.functions:
            lines = list(typed.walk_statements(*function.body)) if function.kind != "def" else []
            self._callees[function] = [line.function for line in lines if isinstance(line, typed.Run)]
            for callee in self._callees[function]:
                self._callers[callee].append(function)
            changing += (function for line in lines if _changes_state(line))
            phases += (function for line in lines if isinstance(line, typed.EnterPhase))

        runs = {
            function: [callee for callee in callees if not callee.recursive]
            for function, callees in self._callees.items()
            if function.kind != "def"
        }
        defs = [function for function in self.functions if function.kind == "def"]
        self.bottom_up = [*defs, *TopologicalSorter(runs).static_order()]
        """Each comes after all that it uses, apart from the rules that are marked as recursive."""

        heights: dict[typed.Function, int] = {}
        for function in self.bottom_up:
            heights[function] = 1 + max((heights[callee] for callee in runs.get(function, ())), default=0)
        deep = _closure((f for f in self.functions if f.recursive or heights[f] > _SHALLOW), self._callers)
        schedules = {rules.main, *self._callees[rules.main]}
        self.counts_depth = {function for function in deep if function.kind == "rule"} - schedules
        self.changes_state = _closure(changing, self._callers)
        self.within_phase = _closure(phases, self._callees)
        self.enters_phase = _closure(phases, self._callers)

    def of_play(self) -> set[typed.Function]:
        """Every rule, and the defs that they use. Those that only serve hints, drawings or tests are out."""
        pending = [f for f in self._rules.functions if f.kind == "rule" and not f.for_scenarios]
        found = set(pending)
        for function in pending:
            nodes: list[typed.Node] = list(function.body)
            for node in nodes:
                hint = node.hint if isinstance(node, typed.Option) else None
                nodes += (child for child in typed.children(node) if child is not hint)
                if isinstance(node, typed.Apply) and node.function not in found:
                    found.add(node.function)
                    pending.append(node.function)
        return {function for function in found if not function.implicit} - {self._rules.main}


def _changes_state(line: typed.Node) -> bool:
    if isinstance(line, typed.Assign | typed.Roll):
        return not isinstance(line.target, typed.Read)
    return isinstance(line, typed.Move | typed.Draw)


def _closure(
    starts: Iterable[typed.Function], edges: dict[typed.Function, list[typed.Function]]
) -> set[typed.Function]:
    found = set(starts)
    pending = list(found)
    while pending:
        for other in edges[pending.pop()]:
            if other not in found:
                found.add(other)
                pending.append(other)
    return found
