"""`endless_gain`: a pump that the edit brings."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby

from shogun_rules.engine.api import inspect
from shogun_rules.engine.saves import recordings as saves
from shogun_rules.lab.options import action_of
from shogun_rules.syntax import tree
from shogun_rules.validation.concerns import Concern
from shogun_rules.validation.detectors.pumps import Pump, PumpFinder
from shogun_rules.validation.detectors.study import Study
from shogun_rules.validation.edit import Edit
from shogun_rules.validation.readings import Reading
from shogun_rules.words import listed

_WORK_FOR_A_GAME = 8
"""Steps that may be tried, for each game of the search."""
_MOST_WORK = 16_000
_MOST_GAMES = 10


def endless_gains(study: Study) -> Iterator[Concern]:
    edit, seen = study.edit, study.seen
    if edit.has_base and not edit.effective:
        return
    aims = {action_of(name): at for name, at in reversed(study.search.aims.items())}
    keys = [a.id for a in study.rules.actions if a.name in aims] + [p for p in seen.times if edit.wrote(p.at)]
    games = dict.fromkeys(seen.examples[key] for key in (*keys, *seen.examples) if key in seen.examples)
    added = {change.name for change in edit.effective if (change.kind, change.verb) == ("state", "added")}
    worth = {state.name.text for state in edit.rules.all(tree.State) if _is_worth_having(edit, state, added)}
    finder = PumpFinder(aims, worth, worth & added, min(_MOST_WORK, _WORK_FOR_A_GAME * seen.games))
    for pump in finder.pumps(study.rules, list(games)[:_MOST_GAMES]):
        if not _is_in_base(study, pump):
            places = [aims[step.action.name] for step in pump.run if step.action.name in aims]
            decision = inspect(pump.start).question(pump.run[0].player).decision
            at = min(places) if places else edit.main_line() if edit.has_base else decision.at
            yield _concern(pump, str(at))
            return


def _is_worth_having(edit: Edit, state: tree.State, added: set[str]) -> bool:
    """Not a tally that only limits an action or is only told of, and not a draft that a rule clears again."""
    reading = edit.readings.of(state.name.text)
    if Reading.SPENT in reading:
        return True
    if state.name.text in added:
        return Reading.RULE in reading
    return Reading.CLEARED not in reading and (Reading.RULE in reading or not state.private)


def _is_in_base(study: Study, pump: Pump) -> bool:
    names, base = {step.action.name for step in pump.run}, study.base
    gained = {held.variable for held in pump.gains}
    if base is None or not names <= {action.name for action in base.actions}:
        return False
    seen = study.base_play.observations
    games = dict.fromkeys(
        seen.examples[a.id] for a in base.actions if a.name in names and a.id in seen.examples
    )
    found = PumpFinder(names, gained, (), _MOST_WORK // 4).pumps(base, list(games)[:_MOST_GAMES])
    return any({step.action.name for step in other.run} == names for other in found)


def _concern(pump: Pump, source: str) -> Concern:
    gains: defaultdict[str, float] = defaultdict(int)
    for held, more in pump.gains.items():
        gains[held.variable] += more
    player, *partners = Counter(step.player for step in pump.run)
    actions = [str(step.action) for step in pump.run]
    times = [(action, len(list(same))) for action, same in groupby(actions)]
    run = ", then ".join(f"'{action}'" + f" {number} times" * (number > 1) for action, number in times)
    gained = listed([f"{round(number, 2):,} '{name}'" for name, number in gains.items()])
    who, verb = ("Two players", "gain") if partners else ("A player", "gains")
    message = (
        f"{who} can take {run} again and again, and {verb} {gained} each time "
        f"{'on average' if pump.is_gamble else 'at no cost'}. In round {pump.start.round} of one game, "
        f"{listed([player, *partners])} did so {pump.repeats} times in a row."
    )
    evidence = {
        "player": player,
        "partner": next(iter(partners), None),
        "run": actions,
        "gains": dict(gains),
        "players": len(pump.end.players),
        "seed": str(pump.seed),
        "inputs": [list(step) for step in inspect(pump.end).history.inputs()],
    }
    return Concern("endless_gain", message, source, evidence, saves.dumps(pump.end))
