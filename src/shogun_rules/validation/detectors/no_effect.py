"""`no_effect`: lines that run, and never change anything."""

from __future__ import annotations

from collections.abc import Iterator

from shogun_rules.syntax import tree
from shogun_rules.syntax.walk import steps, walk
from shogun_rules.validation.concerns import Concern
from shogun_rules.validation.detectors.study import FEWEST_FOR_NEVER, FEWEST_FOR_RATES, Study
from shogun_rules.validation.difference import Difference
from shogun_rules.validation.edit import Edit
from shogun_rules.words import counted

_FEWEST_RUNS = 30


def no_effects(study: Study, *, as_a_whole: bool) -> Iterator[Concern]:
    if study.seen.games >= FEWEST_FOR_NEVER:
        idle = list(_idle_lines(study))
        yield from idle or (_idle_edit(study) if as_a_whole else ())


def _idle_lines(study: Study) -> Iterator[Concern]:
    seen, edit = study.seen, study.edit
    effective = {probe.at for probe, times in seen.times.items() if probe.kind == "effects" and times}
    idle = {
        probe.at: times
        for probe, times in seen.times.items()
        if probe.kind == "runs" and times >= _FEWEST_RUNS and probe.at not in effective
        if edit.is_new(probe.at) and edit.is_in_a_rule(probe.at)
    }
    for at, times in sorted(idle.items()):
        node = edit.statement_at(at)
        assert node
        inner = [line for line in steps(node) if line is not node]
        # A hook with a line that is idle, or that never ran, is told of at that line.
        if any(line.at in idle or isinstance(line, tree.If) for line in inner):
            continue
        if isinstance(node, tree.Assign) and node.operator == "=" and _has_busy_neighbour(study, node):
            continue
        advice = " Division rounds down, so multiply first." * _divides(node)
        what = "the value" if isinstance(node, tree.Adjust) else "anything"
        message = (
            f"This ran {counted(times, 'time')} in {counted(seen.games, 'game')}, and never changed {what}."
        )
        yield Concern("no_effect", message + advice, str(at), {"runs": times, "games": seen.games})


def _has_busy_neighbour(study: Study, line: tree.Assign) -> bool:
    """Among lines that do something, one that sets a value which is already there only makes sure."""
    rules = {probe.rule for probe in study.seen.times if probe.at == line.at}
    return any(p.kind == "effects" and p.rule in rules and times for p, times in study.seen.times.items())


def _divides(node: tree.Node) -> bool:
    return any(isinstance(part, tree.Binary) and part.operator == "/" for part in walk(node))


def _idle_edit(study: Study) -> Iterator[Concern]:
    """An edit may change state that nothing reads, or that is set again before anything does."""
    edit = study.edit
    meant = [change for change in edit.effective if _is_meant_to_tell_in_play(edit, change)]
    only_tells = any(c.kind == "state" for c in edit.effective) and any(map(_shows, edit.changes.differences))
    if meant and not only_tells and (games := study.base_play.same_games) >= FEWEST_FOR_RATES:
        message = (
            f"The edit made no difference: each of {counted(games, 'game')} had the same length, scores and "
            "winners as without it."
        )
        yield Concern("no_effect", message, str(edit.place_of(meant[0])), {"same_games": games})


def _shows(change: Difference) -> bool:
    return change.kind == "show" or any(
        word in (change.after or "") for word in ("announce ", "reveal ", "seen by")
    )


def _is_meant_to_tell_in_play(edit: Edit, change: Difference) -> bool:
    if change.kind in ("const", "cell"):
        is_cosmetic = change.name.endswith((".x", ".y")) or (change.after or "").startswith('"')
        return change.verb == "changed" and not is_cosmetic
    node = edit.node_of(change)
    if isinstance(node, tree.Hook):
        return any(isinstance(line, tree.Assign | tree.Run | tree.Move | tree.Draw) for line in steps(node))
    return isinstance(node, tree.Adjust)
