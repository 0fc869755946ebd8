"""`dominant`: always or never taking one option decides the game far more than it does in the base."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from attrs import evolve

from shogun_rules.engine.api import inspect
from shogun_rules.lab.bots.simple import GreedyBot
from shogun_rules.lab.options import is_one_value
from shogun_rules.lab.restricted import (
    SURE,
    Restriction,
    WinRate,
    first_seats,
    most_promising,
    rate_of,
    win_rate,
)
from shogun_rules.native.api import Counts, Numbers, Status
from shogun_rules.validation.concerns import Concern
from shogun_rules.validation.detectors.study import Study
from shogun_rules.validation.difference import Difference
from shogun_rules.validation.playtest.arena import Arena
from shogun_rules.validation.playtest.sweep import outcomes_of

_DECISIVE = 0.3
"""How much of the way from its fair share to winning every game an option must take a seat."""
_RUINOUS = 1 / 6
"""The part of its fair share that is left to a seat which goes without a decisive option."""
_SWING = 0.5
"""How much more often a seat must win with an option than without it, in the games that offer it."""
_SCORE_SWING = 0.6
"""What an option must add to a score, in standard deviations of the scores of a seat that goes without."""
_FEWEST_TRIES = 12
_FEWEST_OFFERS = 15
_FINALISTS = 3
_MOST_CELLS = 2


class Swing(NamedTuple):
    """The same games, played by a seat that always takes an option and by one that never does."""

    always: WinRate
    never: WinRate
    taking: WinRate
    """Only the games that the option made a difference to."""
    refusing: WinRate

    @property
    def size(self) -> float:
        return self.taking.value - self.refusing.value

    @property
    def promise(self) -> float:
        """As `size`, but hopeful while there are few games."""
        return (self.taking.wins - self.refusing.wins + 1) / (self.taking.games + 2)


def dominant(study: Study) -> Iterator[Concern]:
    if not study.judges_rates:
        return
    numbers = study.fresh_games(study.budget // 32)
    aims = [option for option in study.search.aims if option in _options(study)]
    glances = {option: _swing(study.arena, option, study.usual_players, numbers) for option in aims}
    cells = [change for change in study.edit.effective if change.is_to_a_cell]
    plays_for_score = inspect(study.rules).goal.for_score
    # Each suspect plays fresh games, and each test is at one in 2,000, so a dozen raise few false alarms.
    tests = chain(
        (_by_restriction(study, each) for each in _near_suspects(study, glances)),
        (_by_swing(study, option) for option in _rare_suspects(glances)),
        (_by_score(study, option) for option in (aims if plays_for_score else ())),
        (_by_first_use(study, change) for change in cells[:_MOST_CELLS]),
        (_by_restriction(study, each) for each in _far_suspects(study)),
    )
    yield from islice(filter(None, tests), 1)


def _by_restriction(study: Study, restriction: Restriction) -> Concern | None:
    players, fair = study.usual_players, 1 / study.usual_players
    rate, before = WinRate(0, 0), None
    # The second run is only for a difference that is large, but not yet sure.
    for games in (study.budget // 5, study.budget // 2):
        numbers = study.fresh_games(games)
        rate = rate.joined(win_rate(study.arena.play, restriction, players, numbers))
        if 2 * rate.games < len(numbers) or not _is_extreme(restriction, rate, fair, 1):
            break
        if base := _base_with(study, restriction.option):
            before = win_rate(base.play, restriction, players, numbers).joined(before or WinRate(0, 0))
        usual = before or WinRate(fair * rate.games, rate.games)
        if restriction.always:
            margin = _DECISIVE * (1 - fair) / 2
            is_sure, is_likely = rate.lead_over(usual) > margin, rate.value - usual.value > 1.5 * margin
        else:
            is_sure, is_likely = (
                usual.interval(SURE)[0] > 2 * rate.interval()[1],
                usual.value > 4 * rate.value,
            )
        if is_sure:
            against = f"it wins {before} in the base" if before else f"a fair share is {fair:.0%}"
            way = "always" if restriction.always else "never"
            text = f"a seat that {way} takes it wins {rate} of games with {players} players, and {against}."
            return _concern(study, restriction.option, text, way, rate, before)
        if not is_likely:
            break
    return None


def _by_swing(study: Study, option: str) -> Concern | None:
    """For an option that few games offer, or that the hints take anyway. Whoever gets it wins."""
    players, numbers = study.usual_players, study.fresh_games(study.budget // 5)
    swing = _swing(study.arena, option, players, numbers)
    is_decisive = _is_extreme(Restriction(option), swing.taking, 1 / players, 1) and swing.size >= _SWING
    if not (is_decisive and swing.taking.games >= _FEWEST_OFFERS):
        return None
    base = _base_with(study, option)
    before = _swing(base, option, players, numbers) if base else None
    usual = max(0, before.size) if before else 0
    if swing.size - usual < _SWING / 2 or swing.taking.lead_over(swing.refusing) < usual:
        return None
    text = (
        f"when it is on offer with {players} players, a seat that takes it wins {swing.taking}, and one that "
        f"does not wins {swing.refusing}."
    )
    if before and before.taking.games:
        text += f" In the base those are {before.taking.value:.0%} and {before.refusing.value:.0%}."
    return _concern(study, option, text, "when offered", swing.taking, before and before.taking)


def _by_score(study: Study, option: str) -> Concern | None:
    """Where each plays for their score, an option may be worth many points and still win few games."""
    players, numbers = study.usual_players, study.fresh_games(study.budget // 10)
    gains, spread = _score_gains(study.arena, option, players, numbers)
    if len(gains) < _FEWEST_OFFERS or not gains.mean() > _SCORE_SWING * spread:
        return None
    base = _base_with(study, option)
    old = _score_gains(base, option, players, numbers)[0] if base else gains[:0]
    usual = float(old.mean()) if len(old) else None
    gain, error = float(gains.mean()), float(gains.std() / len(gains) ** 0.5)
    if gain - SURE * error - max(0, usual or 0) <= _SCORE_SWING * spread / 2:
        return None
    low, high = gain - 1.96 * error, gain + 1.96 * error
    message = (
        f"'{option}' decides the score: with {players} players, a seat that always takes it scores "
        f"{gain:.1f} ({low:.1f} to {high:.1f}) more than one that never does"
        + ("." if usual is None else f", against {usual:.1f} in the base.")
    )
    evidence = {
        "option": option,
        "way": "score",
        "players": players,
        "score_gain": {"value": gain, "low": low, "high": high, "games": len(gains)},
        "base_score_gain": usual,
    }
    return Concern("dominant", message, str(study.search.aims[option]), evidence)


def _score_gains(arena: Arena, option: str, players: int, numbers: range) -> tuple[Numbers, float]:
    """What the option adds to a seat's score in each game, and how widely the score varies without it."""
    always, never = _both_ways(arena, option, players, numbers)
    rows = np.flatnonzero((always.status == Status.FINISHED) & (never.status == Status.FINISHED))
    taking, refusing = (each.scores[rows, first_seats(players, numbers)[rows]] for each in (always, never))
    return taking - refusing, float(refusing.std()) if len(rows) else 0.0


def _by_first_use(study: Study, change: Difference) -> Concern | None:
    """For a changed row that is very rare, or that is only one of an option's arguments.

    Those who are ahead may well get there first, so it is the rise over the base that counts.
    """
    row, players, arena = study.edit.row_of(change), study.usual_players, study.arena
    if not (row and arena.native and any(row in action.arguments for action in study.rules.actions)):
        return None
    glance = _first_users(arena, row, players, study.fresh_games(study.budget // 10))
    name = max(glance, key=lambda name: glance[name].interval()[0], default="")
    if not (name and _is_extreme(Restriction(name), glance[name], 1 / players, 3 / 2)):
        return None
    base, numbers = study.base_arena, study.fresh_games(study.budget // 3)
    if not (base and base.native and players in base.rules.players):
        return None
    rate, before = (_first_users(each, row, players, numbers).get(name) for each in (arena, base))
    if not (rate and before and rate.value - before.value >= _SWING / 2 and rate.lead_over(before) > 0):
        return None
    text = (
        f"the first player to take it wins {rate} of games with {players} players, and {before} in the base."
    )
    concern = _concern(study, f"{name} {row}", text, "first", rate, before)
    return evolve(concern, source=str(study.edit.place_of(change)))


def _first_users(arena: Arena, row: str, players: int, numbers: range) -> dict[str, WinRate]:
    """For each kind of action that names the row, how the first player to take one did."""
    counts, inputs = arena.record([GreedyBot()] * players, numbers, audited=False)
    ids = defaultdict(list)
    for action in arena.rules.actions:
        if row in action.arguments:
            ids[action.name].append(action.id)
    rates = {}
    for name in ids:
        users = (inputs[n][np.isin(inputs[n][:, 1], ids[name]), 0] for n in range(len(numbers)))
        rates[name] = rate_of(counts, np.array([seats[0] if len(seats) else -1 for seats in users]))
    return rates


def _swing(arena: Arena, option: str, players: int, numbers: range) -> Swing:
    always, never = _both_ways(arena, option, players, numbers)
    seats = first_seats(players, numbers)
    offered = np.where((outcomes_of(always) != outcomes_of(never)).any(axis=1), seats, -1)
    return Swing(*(rate_of(counts, who) for who in (seats, offered) for counts in (always, never)))


def _both_ways(arena: Arena, option: str, players: int, numbers: range) -> list[Counts]:
    """The two games of one number go alike until the seat is offered the option."""
    return [arena.play(Restriction(option, always).lineup(players), numbers) for always in (True, False)]


def _base_with(study: Study, option: str) -> Arena | None:
    base = study.base
    has_it = base and study.usual_players in base.players and option in inspect(base).counters.options
    return study.base_arena if has_it else None


def _is_extreme(restriction: Restriction, rate: WinRate, fair: float, strictness: float) -> bool:
    if restriction.always:
        return rate.value >= fair + strictness * _DECISIVE * (1 - fair)
    return rate.value <= _RUINOUS * fair / strictness


def _options(study: Study) -> Sequence[str]:
    sweep = study.search.sweep
    return list(sweep.offered) if sweep else inspect(study.rules).counters.options


def _near_suspects(study: Study, glances: Mapping[str, Swing]) -> Iterator[Restriction]:
    """Among the options that bear on the edit."""
    for always in (True, False):
        rates = {Restriction(o, always): s.always if always else s.never for o, s in glances.items()}
        extreme = [each for each in rates if _is_extreme(each, rates[each], 1 / study.usual_players, 1 / 2)]
        yield from sorted(extreme, key=lambda each: -rates[each].value * always)[:_FINALISTS]


def _rare_suspects(glances: Mapping[str, Swing]) -> list[str]:
    hopeful = [option for option, swing in glances.items() if swing.promise >= _SWING * 2 / 3]
    return sorted(hopeful, key=lambda option: -glances[option].promise)[: _FINALISTS - 1]


def _far_suspects(study: Study) -> Iterator[Restriction]:
    """The best of the other options."""
    sweep, players, aims, options = (
        study.search.sweep,
        study.usual_players,
        study.search.aims,
        _options(study),
    )
    # To insist on what the hints take anyway changes nothing.
    rest = [o for o in options if not sweep or 2 * sweep.chosen_by_hints[o] <= sweep.offered_to_hints[o]]
    rest = sorted(
        (o for o in rest if o not in aims), key=lambda o: (is_one_value(o), -sweep.offered[o] if sweep else 0)
    )
    candidates = list(map(Restriction, rest[: study.budget // (4 * _FEWEST_TRIES)]))
    first = study.fresh_games(2 * study.budget).start
    best = most_promising(study.arena.play, candidates, players, first, study.budget * 3 // 4, _FINALISTS)
    yield from (each for each, rate in best.items() if _is_extreme(each, rate, 1 / players, 3 / 4))


def _concern(
    study: Study, option: str, text: str, way: str, rate: WinRate, before: WinRate | None
) -> Concern:
    evidence = {
        "option": option,
        "way": way,
        "players": study.usual_players,
        "win_rate": rate.to_json(),
        "base_win_rate": before and before.to_json(),
    }
    at = study.search.aims.get(option) or study.edit.main_line()
    return Concern("dominant", f"'{option}' decides the game: {text}", str(at), evidence)
