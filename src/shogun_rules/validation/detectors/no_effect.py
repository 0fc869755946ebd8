"""`no_effect`: lines that run, and never change anything."""

from __future__ import annotations

from collections.abc import Iterator

from shogun_rules.syntax import tree
from shogun_rules.syntax.source import Position
from shogun_rules.syntax.walk import steps, walk
from shogun_rules.validation.concerns import Concern
from shogun_rules.validation.detectors.study import FEWEST_FOR_NEVER, FEWEST_FOR_RATES, Study
from shogun_rules.validation.difference import Difference
from shogun_rules.validation.edit import Edit
from shogun_rules.validation.readings import Reading
from shogun_rules.words import counted

_FEWEST_RUNS = 30
_DEEDS = tree.Assign | tree.Run | tree.Move | tree.Draw | tree.Require


def no_effects(study: Study, *, as_a_whole: bool) -> Iterator[Concern]:
    edit = study.edit
    if edit.is_a_variant and edit.rules.changes and not edit.changes.differences and study.base:
        message = "The edit makes no difference: the base already says the same."
        yield Concern("no_effect", message, str(edit.rules.changes[0].at), {"differences": 0})
    elif study.seen.games >= FEWEST_FOR_NEVER:
        idle = [*_idle_lines(study), *_unread_state(study)]
        yield from idle or (_idle_edit(study) if as_a_whole else ())


def _idle_lines(study: Study) -> Iterator[Concern]:
    seen, edit = study.seen, study.edit
    effective = {probe.at for probe, times in seen.times.items() if probe.kind == "effects" and times}
    timed = _beside_a_time_limit(edit)
    idle = {
        probe.at: times
        for probe, times in seen.times.items()
        if probe.kind == "runs" and times >= _FEWEST_RUNS and probe.at not in effective
        if edit.is_new(probe.at) and edit.is_in_a_rule(probe.at) and probe.at not in timed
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
        if isinstance(node, tree.Adjust) and _is_a_floor(edit, node):
            continue
        advice = " Division rounds down, so multiply first." * _divides(node)
        what = "the value" if isinstance(node, tree.Adjust) else "anything"
        message = (
            f"This ran {counted(times, 'time')} in {counted(seen.games, 'game')}, and never changed {what}."
        )
        yield Concern("no_effect", message + advice, str(at), {"runs": times, "games": seen.games})


def _beside_a_time_limit(edit: Edit) -> set[Position]:
    """Such a line may be there for when time runs out, which it never does in a native game."""
    rules = (list(steps(node)) for node in edit.rules.declarations)
    timed = (lines for lines in rules if any(isinstance(x, tree.Together) and x.seconds for x in lines))
    return {line.at for lines in timed for line in lines}


def _unread_state(study: Study) -> Iterator[Concern]:
    edit = study.edit
    for change in edit.effective:
        at = edit.readings.first_writes.get(change.name)
        is_read = edit.readings.of(change.name) & ~(Reading.SPENT | Reading.CLEARED)
        if (change.kind, change.verb) == ("state", "added") and at and not is_read:
            message = f"This sets '{change.name}', but no rule, text or picture ever reads it."
            yield Concern("no_effect", message, str(at), {"unread": change.name})


def _has_busy_neighbour(study: Study, line: tree.Assign) -> bool:
    """Among lines that do something, one that sets a value which is already there only makes sure."""
    rules = {probe.rule for probe in study.seen.times if probe.at == line.at}
    return any(p.kind == "effects" and p.rule in rules and times for p, times in study.seen.times.items())


def _is_a_floor(edit: Edit, line: tree.Adjust) -> bool:
    """`to max(it, ...)` after another adjustment only makes sure that the other does not go too far."""
    others = (node for node in edit.rules.all(tree.Adjust) if node is not line and edit.wrote(node.at))
    is_max = isinstance(line.value, tree.Call) and line.value.name.text == "max"
    return is_max and any(other.target.text == line.target.text for other in others)


def _divides(node: tree.Node) -> bool:
    return any(isinstance(part, tree.Binary) and part.operator == "/" for part in walk(node))


def _idle_edit(study: Study) -> Iterator[Concern]:
    """An edit may set state that is set again before it is read, or add a condition that always holds."""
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
    if change.kind == "const" or change.is_to_a_cell:
        name = change.name.rpartition(".")[2]
        is_cosmetic = change.name.endswith((".x", ".y")) or (change.after or "").startswith('"')
        return change.verb == "changed" and not is_cosmetic and not _is_aside(edit, name)
    if edit.row_of(change):
        return edit.is_a_variant and not _is_aside(edit, change.kind)
    node = edit.node_of(change)
    if isinstance(node, tree.Adjust):
        return not _is_aside(edit, node.target.text)
    # Whoever edits a game itself may only be tidying its rules.
    is_rewritten = (
        edit.is_a_variant and change.verb == "changed" and isinstance(node, tree.Routine | tree.Option)
    )
    if not (node and (isinstance(node, tree.Hook | tree.Its) or is_rewritten)):
        return False
    if is_rewritten and (_is_aside(edit, change.name) or _says_more(change)):
        return False
    set_here = (name for line in steps(node) if isinstance(line, tree.Assign) for name in walk(line.target))
    if any(isinstance(name, tree.Name) and Reading.SIGHT in edit.readings.of(name.text) for name in set_here):
        return False
    return is_rewritten or any(isinstance(line, _DEEDS) for line in steps(node))


def _is_aside(edit: Edit, name: str) -> bool:
    """Whether it bears only on what is seen, or on the clock, neither of which changes how bots play."""
    reading = edit.readings.of(name)
    return bool(reading & (Reading.ASIDE | Reading.SIGHT)) and not reading & (
        Reading.RULE | Reading.CONDITION
    )


def _says_more(change: Difference) -> bool:
    """Whether it has texts that it had not before."""
    before, after = (set((text or "").split('"')[1::2]) for text in (change.before, change.after))
    return bool(after - before) and change.kind != "def"
