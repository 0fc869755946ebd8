"""`dominant`: always or never taking one option decides the game far more than it does in the base."""

from __future__ import annotations

from collections.abc import Iterator

from shogun_rules.engine.api import inspect
from shogun_rules.lab.restricted import SURE, Restriction, WinRate, most_promising, win_rate
from shogun_rules.validation.concerns import Concern
from shogun_rules.validation.detectors.study import Study

_DECISIVE = 0.3
"""How much of the way from its fair share to winning every game an option must take a seat."""
_RUINOUS = 1 / 6
"""The part of its fair share that is left to a seat which goes without a decisive option."""
_FEWEST_TRIES = 12
_FINALISTS = 3


def dominant(study: Study) -> Iterator[Concern]:
    if not study.judges_rates:
        return
    players, fair = study.usual_players, 1 / study.usual_players
    for restriction in _suspects(study):
        # These games are fresh, and each test is at one in 2,000, so a dozen suspects raise few false alarms.
        numbers = study.fresh_games(study.budget // 5)
        rate = win_rate(study.arena.play, restriction, players, numbers)
        if 2 * rate.games < len(numbers) or not _is_extreme(restriction, rate, fair, 1):
            continue
        arena, before = study.base_arena, None
        if (
            arena
            and players in arena.rules.players
            and restriction.option in inspect(arena.rules).counters.options
        ):
            before = win_rate(arena.play, restriction, players, numbers)
        usual = before or WinRate(fair * len(numbers), len(numbers))
        if restriction.always:
            is_new = rate.lead_over(usual) > _DECISIVE * (1 - fair) / 2
        else:
            is_new = usual.interval(SURE)[0] > 2 * rate.interval()[1]
        if is_new:
            yield _concern(study, restriction, rate, before)
            return


def _is_extreme(restriction: Restriction, rate: WinRate, fair: float, strictness: float) -> bool:
    if restriction.always:
        return rate.value >= fair + strictness * _DECISIVE * (1 - fair)
    return rate.value <= _RUINOUS * fair / strictness


def _suspects(study: Study) -> Iterator[Restriction]:
    """First the options that bear on the edit, and then the best of the rest."""
    sweep, players, aims = study.search.sweep, study.usual_players, study.search.aims
    options = list(sweep.offered) if sweep else inspect(study.rules).counters.options
    near = [Restriction(option, always) for always in (True, False) for option in aims if option in options]
    numbers = study.fresh_games(study.budget // 32)
    rates = {each: win_rate(study.arena.play, each, players, numbers) for each in near}
    extreme = [each for each in near if _is_extreme(each, rates[each], 1 / players, 1 / 2)]
    yield from sorted((each for each in extreme if each.always), key=lambda each: -rates[each].value)[
        :_FINALISTS
    ]
    yield from [each for each in extreme if not each.always][:_FINALISTS]

    # To insist on what the hints take anyway changes nothing.
    rest = [o for o in options if not sweep or 2 * sweep.chosen_by_hints[o] <= sweep.offered_to_hints[o]]
    rest = sorted(
        (o for o in rest if o not in aims), key=lambda o: (" " in o, -sweep.offered[o] if sweep else 0)
    )
    candidates = list(map(Restriction, rest[: study.budget // (4 * _FEWEST_TRIES)]))
    first = study.fresh_games(2 * study.budget).start
    best = most_promising(study.arena.play, candidates, players, first, study.budget * 3 // 4, _FINALISTS)
    yield from (each for each, rate in best.items() if _is_extreme(each, rate, 1 / players, 3 / 4))


def _concern(study: Study, restriction: Restriction, rate: WinRate, before: WinRate | None) -> Concern:
    players, edit = study.usual_players, study.edit
    against = f"it wins {before} in the base" if before else f"a fair share is {1 / players:.0%}"
    message = (
        f"'{restriction.option}' decides the game: a seat that {'always' if restriction.always else 'never'} "
        f"takes it wins {rate} of games with {players} players, and {against}."
    )
    evidence = {
        "option": restriction.option,
        "way": "always" if restriction.always else "never",
        "players": players,
        "win_rate": rate.to_json(),
        "base_win_rate": before and before.to_json(),
    }
    return Concern(
        "dominant", message, str(study.search.aims.get(restriction.option) or edit.main_line()), evidence
    )
