"""The passages that tell what happens: phases, rules, options, and their conditions and rulings."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from hashlib import sha256
from pathlib import PurePosixPath

from attrs import evolve

from shogun_rules.render.rulebook.book import Passage, heading
from shogun_rules.render.rulebook.context import BookContext
from shogun_rules.render.rulebook.flow import Flow, Rule, own_nodes, target_of, topics
from shogun_rules.render.rulebook.paraphrase import Paraphrase
from shogun_rules.syntax import tree
from shogun_rules.syntax.naming import plain
from shogun_rules.syntax.printer import show
from shogun_rules.syntax.walk import edited
from shogun_rules.words import spaced

_NO_DEEDS = (tree.Require, tree.Assumed, tree.Label, tree.Stop, tree.Return)
_LEAST_FOR_BOILERPLATE = 4
"""A condition that this many options of one menu repeat is treated as bookkeeping."""


def ruling(context: BookContext, text: tree.Text | None, within: str, *, assumed: bool) -> Passage:
    digest = sha256(plain(text).encode("utf-8", "replace")).hexdigest()[:8]
    return Passage(f"{within}.ruling-{digest}", "ruling", prose=context.prose(text), assumed=assumed)


class Procedures:
    def __init__(self, context: BookContext, flow: Flow) -> None:
        self._context = context
        self._repeats = Counter(
            (rule.host, line.name.text, plain(line.description))
            for rule in flow.rules
            if isinstance(rule.node, tree.Option)
            for line in rule.node.body
            if isinstance(line, tree.Require)
        )
        self._files_of_phases = {stage.phase.file for stage in flow.stages if stage.phase}
        self.passages = {rule: self._passage(rule) for rule in flow.rules}
        for rule, passage in self.passages.items():
            passage.bears_on = tuple(dict.fromkeys(self._tellers(rule)))
        self.of_rows: dict[tuple[str, str], list[Passage]] = defaultdict(list)
        self.sections_of_files: dict[str, list[Passage]] = defaultdict(list)
        """The section in which each of a file's rules is told."""

    def _passage(self, rule: Rule) -> Passage:
        node, context = rule.node, self._context
        paraphrase = Paraphrase(context, node, rule.routine)
        is_option = isinstance(node, tree.Option)
        bare = evolve(node, assumed=False, description=node.description if is_option else None)
        told_apart = (tree.Option, tree.Require, tree.Assumed)
        passage = Passage(
            rule.key,
            "option" if is_option else "rule",
            _title(rule),
            context.prose(node.description, paraphrase.kinds),
            node.assumed,
            paraphrase.steps(node),
            wording=show(edited(node, lambda s: evolve(s, body=()) if isinstance(s, tree.Option) else s)),
            meaning=show(edited(bare, lambda step: None if isinstance(step, told_apart) else step)),
        )
        is_def = isinstance(node, tree.Routine) and node.kind == "def"
        if not isinstance(node, tree.Option):
            passage.quiet = node.private or (not node.description and (is_def or not passage.steps))
        deeds = () if isinstance(node, tree.Adjust) else node.body
        passage.acts = not is_def and any(not isinstance(step, _NO_DEEDS) for step in deeds)
        passage.parts = list(self._notes(rule, paraphrase))
        return passage

    def _tellers(self, rule: Rule) -> Iterator[str]:
        """The keys of the passages from which a reader learns what this rule, or its target, does."""
        subject = rule.host if isinstance(rule.node, tree.Hook | tree.Adjust) else rule
        pending, seen = [subject] if subject else [], {rule}
        while pending:
            current = pending.pop()
            passage = self.passages[current]
            if current is not rule:
                yield passage.key
            if passage.quiet:
                pending += [caller for caller in current.callers if caller not in seen]
                seen.update(current.callers)
            elif isinstance(current.node, tree.Routine) and current.node.kind == "def":
                # "Draw 2 cards" tells what a def works out, if both sentences show the same constant.
                yield from (key for caller in current.callers for key in self._showing(caller, passage))

    def _showing(self, caller: Rule, told: Passage) -> Iterator[str]:
        if caller.owner:
            prose = self._context.row_prose(caller.owner)
            if told.shown_values & {span.source for span in prose}:
                yield f"row-{'.'.join(caller.owner)}"
        elif told.shown_values & self.passages[caller].shown_values:
            yield caller.key

    def _notes(self, rule: Rule, paraphrase: Paraphrase) -> Iterator[Passage]:
        names: Counter[str] = Counter()
        for line in own_nodes(rule.node):
            if isinstance(line, tree.Assumed):
                yield ruling(self._context, line.ruling, rule.key, assumed=not line.confirmed)
            elif isinstance(line, tree.Require):
                name = line.name.text
                names[name] += 1
                yield Passage(
                    f"{rule.key}.{name}" + f".{names[name]}" * (names[name] > 1),
                    "condition",
                    heading(name),
                    self._context.prose(line.description, paraphrase.kinds),
                    line.assumed,
                    paraphrase.steps(line),
                    wording=show(line),
                    meaning=show(line.condition),
                    quiet=self._repeats[rule.host, name, plain(line.description)] >= _LEAST_FOR_BOILERPLATE,
                )

    def fill(self, section: Passage, rules: list[Rule], main: Rule | None = None) -> None:
        """Tell these rules in the section, under a heading for each topic."""
        topic_of = topics(rules, main.file if main else "", self._files_of_phases)
        headings: dict[str, Passage] = {}
        within: dict[Rule, Passage] = {}
        """The option under which a rule stands, because only that option leads to it."""
        for rule in rules:
            passage, host = self.passages[rule], rule.host
            if rule is main:
                continue
            if rule.owner:
                self.of_rows[rule.owner].append(passage)
                continue
            topic = topic_of[rule]
            near = [caller for caller in rule.callers if topic_of.get(caller) == topic or caller.owner]
            is_option = isinstance(rule.node, tree.Option)
            if host and host in near and (host is not main or is_option) and _stands_within(rule, host):
                self.passages[host].parts.append(passage)
                if is_option and host not in within and not isinstance(host.node, tree.Option):
                    within[rule] = passage
            elif len(rule.callers) == 1 and near and near[0] in within and not _has_menu(rule):
                within[rule] = within[near[0]]
                within[rule].parts.append(passage)
            else:
                place = section
                if topic:
                    name = PurePosixPath(topic).stem
                    place = headings.setdefault(
                        topic, Passage(f"{section.key}-{name}", "topic", heading(name))
                    )
                place.parts.append(passage)
                self.sections_of_files[rule.file].append(place)
                if is_option:
                    within[rule] = passage
                    passage.see_also = [self.passages[host].echoed()] if host and host not in topic_of else []
        section.parts += headings.values()
        if main:
            self.sections_of_files[main.file].append(section)


def _stands_within(rule: Rule, host: Rule) -> bool:
    """A hook on a rule is a step of its own, in the order of play."""
    return not isinstance(rule.node, tree.Hook) or isinstance(host.node, tree.Option)


def _has_menu(rule: Rule) -> bool:
    return any(isinstance(other.node, tree.Option) for other in rule.leads_to)


def _title(rule: Rule) -> str:
    node = rule.node
    if isinstance(node, tree.Routine | tree.Option | tree.Its):
        return heading(node.name.text)
    target = spaced(target_of(node)[-1].text)
    word = node.moment if isinstance(node, tree.Hook) else "change to"
    moment = f"{word}{' of' * (word == 'instead')} {target}"
    if node.name is None:
        return heading(moment)
    return heading(f"{node.name.text} ({moment})" if rule.host else node.name.text)
