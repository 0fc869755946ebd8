"""The order of play: which rule leads to which, and so where each belongs in a rulebook."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from attrs import Factory, define

from shogun_rules.overlay.merged import Ruleset
from shogun_rules.overlay.names import Names
from shogun_rules.render.rulebook.book import heading
from shogun_rules.syntax import tree
from shogun_rules.syntax.naming import dotted, kind_of, name_of
from shogun_rules.syntax.walk import children

Procedure = tree.Routine | tree.Its | tree.Hook | tree.Adjust | tree.Option

_NOT_RULES = (tree.Hint, tree.Show, tree.Scenario)
_LEAST_IN_TOPIC = 3
"""A file with fewer rules than this in one stage gets no heading there."""
_AROUND = {
    ("before", "setup"): "Before the set-up",
    ("after", "setup"): "After the set-up",
    ("before", "round"): "Start of the round",
    ("after", "round"): "End of the round",
}


@define(eq=False)
class Rule:
    key: str
    node: Procedure
    file: str
    """Where the base game has it, or had what it replaces; empty for a variant's own."""
    host: Rule | None = None
    """The rule that offers this option, or that this hook, adjustment or row's version works on."""
    leads_to: list[Rule] = Factory(list)
    callers: list[Rule] = Factory(list)
    attached: list[Rule] = Factory(list)

    @property
    def owner(self) -> tuple[str, str] | None:
        return None if isinstance(self.node, tree.Option) else self.node.owner

    @property
    def routine(self) -> tree.Routine | None:
        if isinstance(self.node, tree.Routine):
            return self.node
        return self.host.routine if self.host else None


@define(eq=False)
class Stage:
    """A phase, or the hooks at one end of the set-up or the round."""

    part: str
    key: str
    title: str
    phase: Rule | None
    roots: list[Rule]
    rules: list[Rule] = Factory(list)
    """The rules of this stage, in the order in which play comes to them."""


def own_nodes(node: tree.Node) -> Iterator[tree.Node]:
    """The nodes within, in reading order, without declared names or the contents of options."""
    pending = [node]
    while pending:
        inner = pending.pop()
        yield inner
        if inner is node or not isinstance(inner, tree.Option):
            declared = [id(getattr(inner, field, None)) for field in ("name", "kind", "reason", "action")]
            pending += [child for child in reversed(children(inner)) if id(child) not in declared]


class Flow:
    def __init__(self, ruleset: Ruleset, names: Names) -> None:
        self._ruleset, self._names = ruleset, names
        self._base_files = {file.name for file in ruleset.bundle.layers[0].files}
        self._replaced = {c.after.at: c.before.at for c in ruleset.changes if c.before and c.after}
        self._keys: Counter[str] = Counter()
        self._of: dict[int, Rule] = {}
        """Each rule, by the `id` of its node."""
        self._by_key: dict[str, Rule] = {}
        self.rules: list[Rule] = []
        for routine in ruleset.all(tree.Routine):
            if routine.kind != "fixture":
                self._add(routine, names.lasting(routine))
        for node in ruleset.declarations:
            if isinstance(node, tree.Its | tree.Hook | tree.Adjust):
                self._attach(node)
        for rule in self.rules:
            self._link(rule)
        self.stages = list(self._stages())
        self.general: list[Rule] = []
        """The rules that belong to no one stage."""
        self.for_tools: list[Rule] = []
        """The defs that only hints, drawings and scenarios use."""
        self.unused: list[Rule] = []
        self._share_out()

    def _add(self, node: Procedure, name: str, host: Rule | None = None) -> Rule:
        self._keys[name] += 1
        at, seen = node.at, set()
        while at in self._replaced and at not in seen:
            seen.add(at)
            at = self._replaced[at]
        key = name if self._keys[name] == 1 else f"{name}.{self._keys[name]}"
        rule = Rule(f"rule-{key}", node, at.file if at.file in self._base_files else "", host)
        self.rules.append(rule)
        self._of[id(node)] = self._by_key[key] = rule
        for inner in own_nodes(node):
            if isinstance(inner, tree.Option) and inner is not node:
                stem = key.rpartition(".")[0] if isinstance(node, tree.Option) else key
                self._add(inner, f"{stem}.{inner.name.text}", rule)
        return rule

    def _attach(self, node: tree.Its | tree.Hook | tree.Adjust) -> None:
        first, *rest = path = target_of(node)
        host = self._of.get(id(self._names.find(first)))
        if host and rest:
            host = self._by_key.get(f"{host.key.removeprefix('rule-')}.{dotted(tuple(rest))}", host)
        name = ".".join([*(node.owner or ()), name_of(node) if node.name else dotted(path)])
        rule = self._add(node, f"{kind_of(node)}-{name}", host)
        if host:
            host.attached.append(rule)

    def _used_by(self, node: tree.Node) -> Iterator[Rule]:
        for inner in own_nodes(node):
            if inner is node and isinstance(node, Procedure):
                continue
            name = inner.name if isinstance(inner, tree.Call) else inner
            rule = self._of.get(id(inner if isinstance(inner, tree.Option) else self._names.find(name)))
            if rule and (not isinstance(inner, tree.Name) or (_is_def(rule) and not rule.node.parameters)):
                yield rule

    def used_by(self, node: tree.Node) -> list[Rule]:
        """The rules that an expression uses, directly or not."""
        return self._reached(list(self._used_by(node)))

    def _link(self, rule: Rule) -> None:
        early = [r for r in rule.attached if isinstance(r.node, tree.Hook) and r.node.moment != "after"]
        rule.leads_to = list(dict.fromkeys([*early, *self._used_by(rule.node), *rule.attached]))
        for other in rule.leads_to:
            other.callers.append(rule)

    def _stages(self) -> Iterator[Stage]:
        phases = {schedule.part: schedule.phases for schedule in self._ruleset.all(tree.Schedule)}
        for part in ("setup", "round"):
            yield from self._around("before", part)
            for name in phases.get(part, ()):
                rule = self._of[id(self._names.find(name))]
                yield Stage(part, rule.key, heading(name.text), rule, [rule])
            yield from self._around("after", part)

    def _around(self, moment: str, part: str) -> Iterator[Stage]:
        wanted = [(moment, part)] + [("instead", part)] * (moment == "before")
        hooks = [
            rule
            for rule in self.rules
            if isinstance(rule.node, tree.Hook)
            and (rule.node.moment, dotted(rule.node.target)) in wanted
            and not rule.host
        ]
        if hooks:
            yield Stage(part, f"{moment}-{part}", _AROUND[moment, part], None, hooks)

    @staticmethod
    def _reached(roots: list[Rule], barred: Iterable[Rule] = ()) -> list[Rule]:
        found: dict[Rule, None] = {}
        pending, stops = roots[::-1], set(barred) - set(roots)
        while pending:
            if (rule := pending.pop()) not in found and rule not in stops:
                found[rule] = None
                pending += reversed(rule.leads_to)
        return list(found)

    def _share_out(self) -> None:
        """A rule that one stage uses is told there. One that several use goes with the rest of its file."""
        phases = [stage.phase for stage in self.stages if stage.phase]
        stages = list({stage.key: stage for stage in reversed(self.stages)}.values())[::-1]
        users: dict[Rule, list[Stage]] = defaultdict(list)
        reached = {stage: self._reached(stage.roots, phases) for stage in stages}
        for stage, rules in reached.items():
            for rule in rules:
                users[rule].append(stage)
        votes: dict[str, Counter[Stage | None]] = defaultdict(Counter)
        for rule, found in users.items():
            if not _is_plain_def(rule):
                votes[rule.file][found[0] if len(found) == 1 else None] += 1
        home: dict[Rule, Stage | None] = {}
        for rule, found in users.items():
            near = [stage for stage in found if stage.phase and stage.phase.file == rule.file]
            usual = [
                s for s in found if rule.file and votes[rule.file][s] * 3 >= votes[rule.file].total() * 2
            ]
            home[rule] = next((choice[0] for choice in (found, near, usual) if len(choice) == 1), None)
        for stage, rules in reached.items():
            stage.rules = [rule for rule in rules if home[rule] is stage]

        declarations = self._ruleset.declarations
        passive = [node for node in declarations if not isinstance(node, (Procedure, *_NOT_RULES))]
        needed = [rule for node in passive for rule in self._used_by(node)]
        needed += filter(
            None, (self._of.get(id(self._names.find(s.name))) for s in self._ruleset.all(tree.Score))
        )
        in_force = {*users, *self._reached(needed)}
        self.general = [rule for rule in self.rules if rule in in_force and home.get(rule) is None]
        for_tools = [
            node for node in declarations if isinstance(node, _NOT_RULES) or kind_of(node) == "fixture"
        ]
        tooling = set(self._reached([rule for node in for_tools for rule in self._used_by(node)]))
        idle = [rule for rule in self.rules if rule not in in_force]
        self.for_tools = [rule for rule in idle if rule in tooling and _is_def(rule)]
        self.unused = [rule for rule in idle if not (rule in tooling and _is_def(rule))]


def target_of(node: tree.Its | tree.Hook | tree.Adjust) -> tree.Path:
    if isinstance(node, tree.Hook):
        return node.target
    return (node.name if isinstance(node, tree.Its) else node.target,)


def _is_def(rule: Rule) -> bool:
    return isinstance(rule.node, tree.Routine) and rule.node.kind == "def"


def _is_plain_def(rule: Rule) -> bool:
    return _is_def(rule) and not rule.node.description


def topics(rules: list[Rule], main_file: str, files_of_phases: set[str]) -> dict[Rule, str]:
    """Each rule's heading. A file's rules share one, and the rules of a small file take their caller's."""
    own = [
        rule
        for rule in rules
        if not (_is_plain_def(rule) or rule.owner or isinstance(rule.node, tree.Hook | tree.Adjust))
        and not (rule.host and rule.host.file == rule.file)
    ]
    # A file that adds an option is about that option.
    sizes = Counter(rule.file for rule in own) + Counter({rule.file for rule in own if rule.host})
    found: dict[Rule, str] = {}
    for rule in rules:
        if rule.file == main_file and main_file:
            found[rule] = ""
        elif rule.file and rule.file not in files_of_phases and sizes[rule.file] >= _LEAST_IN_TOPIC:
            found[rule] = rule.file
        else:
            found[rule] = next((found[caller] for caller in rule.callers if caller in found), "")
    return found
