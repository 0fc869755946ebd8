"""What the parts of the compiler share while they build one program."""

from __future__ import annotations

import ast
import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from shogun_rules.checker import typed
from shogun_rules.checker.types import Template
from shogun_rules.compiler.costs import Costs
from shogun_rules.compiler.origins import Origins
from shogun_rules.compiler.program import FIRST_CELL, Branch, EventSite, FamilyInfo, StepInfo
from shogun_rules.compiler.resumption import Labels
from shogun_rules.compiler.writer import Writer
from shogun_rules.syntax.source import Position


class Unit:
    def __init__(self, rules: typed.TypedRuleset, probes: bool) -> None:
        self.rules = rules
        self.probes = probes
        self.probed = _rules_of_play(rules) if probes else set()
        self.w = Writer()
        self.costs = Costs(rules.tables)
        self.labels = Labels(self.w, self.name_of)
        self.definitions: list[ast.FunctionDef] = []
        self.pieces: dict[int, ast.FunctionDef] = {}
        self.memos: dict[typed.Function, str] = {}
        self.inline_sizes: dict[typed.Function, int] = {}
        self.events: list[EventSite] = []
        self.templates: list[Template] = []
        self.steps: list[StepInfo] = []
        self.branches: dict[Branch, int] = {}
        self._names: dict[object, str] = {}

        self.slot_count = FIRST_CELL
        self.first_slots: dict[typed.Variable, int] = {}
        self.origins: dict[typed.Variable, int] = {}
        self.remade = Origins(rules)
        remade = self.remade.variables
        for variable in rules.variables:
            self.first_slots[variable] = self.slot_count
            cells = math.prod(self.extents(variable))
            if variable in remade:
                self.origins[variable] = cells
            self.slot_count += cells * (2 if variable in remade else 1)

        self.families: dict[typed.Family, FamilyInfo] = {}
        first_id = 0
        for family in rules.families:
            size = math.prod(domain.size for domain in family.domains)
            self.families[family] = FamilyInfo(family.name, first_id, size, family.domains)
            first_id += size

    def name_of(self, thing: typed.Local | typed.Static | typed.Function) -> str:
        if thing not in self._names:
            self._names[thing] = self.w.fresh("v")
        return self._names[thing]

    def extents(self, variable: typed.Variable) -> list[int]:
        return [len(self.rules.tables[index.local.type.table].rows) for index in variable.indexes]

    def event(
        self, kind: str, at: Position, template: Template, *, automatic: bool = True, reveals: bool = False
    ) -> int:
        self.events.append(EventSite(kind, self.w.at(at), template, automatic, reveals))
        return len(self.events) - 1

    def branch(self, at: Position, kind: str) -> None:
        if self.probes:
            branch = Branch(self.w.at(at), kind)
            self.w.write("ran(n)", n=self.branches.setdefault(branch, len(self.branches)))

    @contextmanager
    def function(self, name: str, parameters: Iterable[str]) -> Iterator[None]:
        """Write a function of the state and these parameters."""
        definition = self.w.define(name, ["s", *parameters])
        self.definitions.append(definition)
        with self.w.into(definition.body):
            yield
            if not definition.body:
                self.w.write("pass")


def strides(extents: list[int]) -> tuple[int, ...]:
    return tuple(math.prod(extents[index + 1 :]) for index in range(len(extents)))


def _rules_of_play(rules: typed.TypedRuleset) -> set[typed.Function]:
    """Every rule, and the defs that they use. Those that only serve hints, drawings or tests are left out."""
    pending = [f for f in rules.functions if f.kind == "rule" and not f.for_scenarios]
    found = set(pending)
    for function in pending:
        nodes: list[typed.Node] = list(function.body)
        for node in nodes:
            hint = node.hint if isinstance(node, typed.Option) else None
            nodes += (child for child in typed.children(node) if child is not hint)
            if isinstance(node, typed.Apply) and node.function not in found:
                found.add(node.function)
                pending.append(node.function)
    return found - {rules.main}
