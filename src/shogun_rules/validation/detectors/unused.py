"""`unused`: a hook, branch, option, row or ending that never ran or was never legal, or is never worth it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from shogun_rules.engine.api import Rules, inspect
from shogun_rules.lab.options import is_one_value
from shogun_rules.lab.restricted import Restriction, win_rate
from shogun_rules.syntax import tree
from shogun_rules.syntax.source import Position
from shogun_rules.syntax.walk import steps
from shogun_rules.validation.concerns import Concern
from shogun_rules.validation.detectors.study import FEWEST_FOR_NEVER, FEWEST_FOR_RATES, Study
from shogun_rules.validation.difference import Difference
from shogun_rules.validation.edit import Edit
from shogun_rules.validation.playtest.coverage import Coverage
from shogun_rules.validation.playtest.observations import Observations
from shogun_rules.words import counted

_COMMON = 0.05
"""What happens in this share of the base's games is missed if it never happens under the edit."""
_FEWEST_OFFERS = 100
_DEEDS = tree.Assign | tree.Run | tree.Move | tree.Draw | tree.Roll | tree.Choose | tree.Menu | tree.End


class Use(NamedTuple):
    """A kind of action, with one of its arguments or with none."""

    action: str
    argument: str | None


def unused(study: Study) -> Iterator[Concern]:
    # A whole game has more corners than an edit, and some belong to one player count.
    fewest = FEWEST_FOR_NEVER if study.edit.has_base else FEWEST_FOR_RATES
    if study.seen.games >= fewest and len(study.search.counts) == len(study.rules.players):
        found = list(_never_ran(study, study.search.coverage()))
        found += _never_named(study.edit)
        yield from found
        if study.seen.games >= FEWEST_FOR_RATES and not found:
            yield from _rows_never_played(study)
            yield from _lost(study)
        if study.judges_rates:
            yield from _never_worth_it(study)


def _never(study: Study, what: str, at: Position, more: str = "") -> Concern:
    games = study.seen.games
    # The rule of three: with 95% confidence, it happens in fewer than 3 games in so many.
    evidence = {"why": "never possible", "games": games, "share": {"value": 0, "low": 0, "high": 3 / games}}
    return Concern("unused", f"{what} in {counted(games, 'game')} of every style.{more}", str(at), evidence)


def _never_ran(study: Study, coverage: Coverage) -> Iterator[Concern]:
    edit, told = study.edit, set[str]()
    for gap in coverage.gaps:
        at, node = gap.line.at, edit.statement_at(gap.line.at)
        if gap.kind == "def" or str(at) in told or not (node and edit.is_new(at) and edit.is_in_a_rule(at)):
            continue
        lines = [line for part in edit.block_from(node) for line in steps(part)]
        advice = ""
        if isinstance(node, tree.Option):
            what = f"The option '{node.name.text}' was never legal"
        elif isinstance(node, tree.Hook | tree.Adjust):
            what = "This never applied" if node.condition else "What this is attached to never ran"
        elif any(isinstance(line, tree.End) for line in lines):
            what = "This ending was never reached"
            if not edit.has_base:  # A whole game may have an ending that only good players reach.
                if at in study.run_by_scenarios:
                    continue
                advice = " If it only takes more skill than the bots have, write a scenario that reaches it."
        elif not (edit.has_base and study.seen.games >= FEWEST_FOR_RATES):
            continue  # A whole game has rare corners, and so few games miss those of an edit.
        elif isinstance(node, tree.Routine | tree.Its):
            if not edit.is_named_outside(node, told):
                continue
            what = f"The rule '{gap.line.rule}' never ran"
        elif gap.kind == "option":
            what = "This choice was never possible"
        elif any(isinstance(line, _DEEDS) for line in lines):
            what = "This line never ran"
        else:
            continue  # It only guards against a case, by leaving or by telling of it.
        told.update(str(line.at) for line in lines)
        yield _never(study, what, at, advice)


def _never_named(edit: Edit) -> Iterator[Concern]:
    """A new number, def or the like that no line names. Rules and phases are told of when they never run."""
    for change in edit.effective:
        name = change.name.rpartition(".")[2]
        is_value = change.kind in ("const", "def", "state", "subset")
        # Frontends read a column of texts.
        is_value |= change.kind == "column" and name != change.name and "Text" not in (change.after or "")
        is_named = edit.readings.of(name) or name in edit.readings.first_writes
        if change.verb == "added" and is_value and not is_named:
            message = f"Nothing uses the {change.kind} '{name}', so it has no part in any game."
            yield Concern("unused", message, str(edit.place_of(change)), {"why": "never named"})


def _uses(rules: Rules, seen: Observations) -> Counter[Use]:
    """For each that the rules have, about how many games had it."""
    uses: Counter[Use] = Counter()
    for action in rules.actions:
        for argument in (None, *map(str, action.arguments)):
            uses[Use(action.name, argument)] += seen.games_with[action.id]
    return uses


def _rows_never_played(study: Study) -> Iterator[Concern]:
    """A new row that no action ever names, although most rows of its table are named."""
    added = [c for c in study.edit.effective if not c.is_to_a_cell and study.edit.row_of(c)]
    played = (
        {use.argument for use, games in _uses(study.rules, study.seen).items() if games} if added else set()
    )
    for change in added:
        others = inspect(study.rules).tables[change.kind].rows
        others = tuple(row for row in others if row not in {each.name for each in added})
        if change.name not in played and others and 4 * len(played.intersection(others)) >= 3 * len(others):
            yield _never(
                study, f"No action with the {change.kind} '{change.name}' was ever legal", change.place
            )


def _lost(study: Study) -> Iterator[Concern]:
    """An action or an ending of the base that a new number, adjustment or condition puts out of reach."""
    edit, base = study.edit, study.base
    causes = [change for change in edit.effective if _may_bar_by_accident(change)]
    is_pruning = any(change.verb == "removed" or change.kind == "instead" for change in edit.effective)
    if not (base and causes) or is_pruning:
        return
    before = study.base_play.observations
    common, now = max(20, _COMMON * before.games), _uses(study.rules, study.seen)
    rows = {edit.row_of(change): change for change in causes}
    played = {use.argument for use, games in now.items() if games}
    for use, games in _uses(base, before).items():
        if games < common or now.get(use) != 0 or use.argument not in (None, *rows):
            continue
        if use.argument is None:
            near = (at for name, at in study.search.aims.items() if name.endswith(f".{use.action}"))
            at = next((at for at in near if at in map(edit.place_of, causes)), None)
            if at:
                yield _never(study, f"'{use.action}' was never legal", at, " In the base it often is.")
        elif use.argument not in played or now[Use(use.action, None)]:
            what = f"'{use.action}' with '{use.argument}' was never legal"
            yield _never(study, what, edit.place_of(rows[use.argument]), " In the base it often is.")
    for ending, games in before.endings.items():
        if (
            games >= common
            and ending in inspect(study.rules).counters.endings
            and not study.seen.endings[ending]
        ):
            blamed = [c for c in edit.blamed_for(inspect(study.rules).endings) if c in causes] or causes
            what = f"The ending '{ending}' was never reached"
            yield _never(study, what, edit.place_of(blamed[0]), " In the base it often is.")


def _may_bar_by_accident(change: Difference) -> bool:
    """To set something to 0 or to false is to ban it on purpose."""
    text = change.after or ""
    if change.kind == "adjust":
        return " to false" not in text
    if change.kind == "before":
        return change.verb == "added" and "require " in text and ": false" not in text
    return change.kind in ("const", "cell", "def") and change.verb == "changed" and text not in ("0", "false")


def _never_worth_it(study: Study) -> Iterator[Concern]:
    """A new option that the hints never pick, and that ruins a seat which insists on it."""
    sweep, players = study.search.sweep, study.usual_players
    old = inspect(study.base).counters.options if study.base else ()
    for option, at in study.search.aims.items():
        if not sweep or option in old or is_one_value(option) or sweep.chosen_by_hints[option]:
            continue
        if sweep.offered_to_hints[option] >= _FEWEST_OFFERS:
            restriction = Restriction(option)
            rate = win_rate(study.arena.play, restriction, players, study.fresh_games(study.budget // 8))
            if rate.interval()[1] < 1 / (5 * players):
                message = (
                    f"'{option}' is legal, but seems never worth it: the hints never choose it, and a "
                    f"seat that always does wins {rate} of games with {players} players."
                )
                evidence = {"why": "never worth it", "option": option, "win_rate": rate.to_json()}
                yield Concern("unused", message, str(at), evidence)
