"""`seat_advantage`: the edit favours or ruins a seat, or whoever first holds a role."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from shogun_rules.engine.api import inspect
from shogun_rules.lab.bots.simple import GreedyBot
from shogun_rules.lab.plan import roles_of
from shogun_rules.lab.restricted import WinRate, rate_of
from shogun_rules.validation.concerns import Concern
from shogun_rules.validation.detectors.study import Study
from shogun_rules.validation.playtest.arena import Arena

_LARGE = 0.15
"""The least change in a share of the wins that is a concern."""
_MOST_COUNTS = 5


def seat_advantages(study: Study) -> Iterator[Concern]:
    if not study.judges_rates:
        return
    counts = sorted((n for n in study.search.counts if n > 1), key=lambda n: abs(n - study.usual_players))
    for players in counts[:_MOST_COUNTS]:
        fair = 1 / players
        glance = _rates(study.arena, players, study.fresh_games(study.budget // 12))
        if all(abs(rate.value - fair) < _LARGE * 2 / 3 for rate in glance.values()):
            continue
        numbers, arena = study.fresh_games(study.budget // 4), study.base_arena
        rates = _rates(study.arena, players, numbers)
        old = _rates(arena, players, numbers) if arena and players in arena.rules.players else {}
        # The winner's side of a shift says more than the losers'.
        for who, rate in sorted(rates.items(), key=lambda entry: -entry[1].value):
            usual = old.get(who) or WinRate(fair * rate.games, rate.games)
            is_up = rate.value > fair
            shift = rate.value - max(fair, usual.value) if is_up else min(fair, usual.value) - rate.value
            lead = rate.lead_over(usual) if is_up else usual.lead_over(rate)
            if shift >= _LARGE and lead >= _LARGE / 4:
                yield _concern(study, players, who, rate, old.get(who))
                return


def _rates(arena: Arena, players: int, numbers: range) -> dict[str, WinRate]:
    """A role counts as it stands in the first round. Later, it may well be a prize for being ahead."""
    roles = tuple(roles_of(arena.rules))
    counts = arena.play((GreedyBot(),) * players, numbers, roles)
    seats = {name: np.full(len(numbers), n) for n, name in enumerate(inspect(arena.rules).players(players))}
    # In a game of one round, the record is of its last decision.
    opening = counts.rounds[(counts.rounds[:, 1] == 1) & (counts.round[counts.rounds[:, 0]] > 1)]
    for column, role in enumerate(roles, 2 + players):
        holders = seats[f"the first '{role}'"] = np.full(len(numbers), -1)
        holders[opening[:, 0]] = opening[:, column]
    rates = {who: rate_of(counts, holders) for who, holders in seats.items()}
    return {who: rate for who, rate in rates.items() if 2 * rate.games >= len(numbers)}


def _concern(study: Study, players: int, who: str, rate: WinRate, before: WinRate | None) -> Concern:
    against = f"{before} in the base" if before else f"a fair share of {1 / players:.0%}"
    verb = "favours" if rate.value > 1 / players else "handicaps"
    message = f"The edit {verb} {who}, who wins {rate} of games with {players} players, against {against}."
    evidence = {
        "who": who,
        "players": players,
        "win_rate": rate.to_json(),
        "base_win_rate": before and before.to_json(),
    }
    return Concern("seat_advantage", message, str(study.edit.main_line()), evidence)
