"""Where a house rule can take hold: what can be hooked, adjusted and set, each with a line to paste."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath

from attrs import frozen

from shogun_rules.checker.types import INT
from shogun_rules.editor.checked import Checked
from shogun_rules.errors import RulesError
from shogun_rules.sources.bundle import Bundle
from shogun_rules.syntax import tree
from shogun_rules.syntax.naming import action_name, kind_of
from shogun_rules.syntax.parser import parse
from shogun_rules.syntax.printer import show
from shogun_rules.syntax.source import Position
from shogun_rules.syntax.walk import steps, walk

_PARTS = {"setup": "The set-up, before the first round.", "round": "Each round."}


@frozen
class HookPoint:
    kind: str
    """ "phase", "rule", "option", "def" or "const"."""
    name: str
    description: str
    paste: str
    """A line for a variant. As it stands, it passes `check` and changes nothing."""
    at: Position


def find_hook_points(bundle: Bundle, words: Sequence[str] = ()) -> list[HookPoint]:
    """Those whose name, description or file's name holds every word. Matches by name come first."""
    checked = Checked(bundle, ())
    if errors := [diagnostic for diagnostic in checked.diagnostics if diagnostic.severity == "error"]:
        raise RulesError(errors)
    stems = [_stem(word) for phrase in words for word in re.findall(r"[^\W_]+", phrase) or [phrase]]
    ranked: list[list[HookPoint]] = [[], [], []]
    for point in _hook_points(checked):
        texts = [point.name, point.description, PurePosixPath(point.at.file).stem]
        for rank, found in enumerate(ranked):
            if all(stem in " ".join(texts[: rank + 1]).casefold() for stem in stems):
                found.append(point)
                break
    return [point for found in ranked for point in found]


def with_parameters(name: str, parameters: Iterable[tree.Parameter | tree.Loop]) -> str:
    """A target as a hook or an adjustment writes it."""
    names = ", ".join(parameter.name.text for parameter in parameters)
    return f"{name}({names})" if names else name


@frozen
class Action:
    """An option or a choice in a rule."""

    name: str
    written: str
    """With its parameters."""
    description: tree.Text | None
    at: Position


def actions_of(rule: tree.Routine) -> list[Action]:
    found: dict[str, Action] = {}
    for step in (step for step in steps(rule) if isinstance(step, tree.Option | tree.Choose)):
        name = action_name(step)
        if name in found:  # Two that share a name need not share their parameters.
            found[name] = Action(name, name, found[name].description, found[name].at)
        elif isinstance(step, tree.Option):
            found[name] = Action(name, with_parameters(name, step.parameters), step.description, step.at)
        else:
            found[name] = Action(name, name, step.prompt, step.at)
    return list(found.values())


def _stem(word: str) -> str:
    """So that "battles" finds "battle"."""
    return word.casefold().removesuffix("s") if len(word) > 3 else word.casefold()


def _hook_points(checked: Checked) -> Iterator[HookPoint]:
    ruleset = checked.ruleset
    written = (node for file in ruleset.bundle.files.values() for node in parse(file))
    members = (each for node in written for each in (node, *getattr(node, "members", ())))
    private = {node.option.at for node in members if isinstance(node, tree.AddedOption) and node.private}
    for schedule in (node for node in ruleset.all(tree.Schedule) if node.part not in ruleset.names.declared):
        yield HookPoint("phase", schedule.part, _PARTS[schedule.part], f"after {schedule.part}", schedule.at)
    for bag in ruleset.all(tree.State):
        if bag.refilled_from and bag is _public(checked, bag.name.text):
            name, words = f"{bag.name.text}.refill", f"It is refilled from {show(bag.refilled_from)}."
            yield HookPoint("rule", name, words, f"after {with_parameters(name, bag.indexes)}", bag.at)
    for node in ruleset.declarations:
        if not isinstance(node, tree.Const | tree.Routine) or node is not _public(checked, node.name.text):
            continue
        name = node.name.text
        yield HookPoint(kind_of(node), name, checked.words(node.description), _line(checked, node), node.at)
        for action in actions_of(node) if isinstance(node, tree.Routine) else ():
            if action.at not in private:
                words, line = checked.words(action.description), f"after {name}.{action.written}"
                yield HookPoint("option", f"{name}.{action.name}", words, line, action.at)


def _public(checked: Checked, name: str) -> tree.Declaration | None:
    """What the name would mean in a new variant that builds on all the others."""
    nodes = reversed(checked.ruleset.names.declared.get(name, ()))
    return next((node for node in nodes if not node.private and kind_of(node) != "fixture"), None)


def _line(checked: Checked, node: tree.Const | tree.Routine) -> str:
    name = node.name.text
    if isinstance(node, tree.Const):
        used = (checked.ruleset.names.find(part) for part in walk(node.value))
        can_be_written = all(other is None or other is _public(checked, other.name.text) for other in used)
        return f"set {name} = {show(node.value) if can_be_written else name}"
    target = with_parameters(name, node.parameters)
    if node.kind != "def":
        return f"after {target}"
    return f"adjust {target} {'by 0' if checked.result(node) == INT else 'to it'}"
