"""`seat_advantage`: the edit favours or ruins a seat, or whoever first holds a role."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from shogun_rules.engine.api import inspect
from shogun_rules.lab.bots.simple import GreedyBot
from shogun_rules.lab.plan import roles_of
from shogun_rules.lab.restricted import WinRate, rate_of
from shogun_rules.validation.concerns import Concern
from shogun_rules.validation.detectors.study import Study
from shogun_rules.validation.playtest.arena import Arena

_LARGE, _LARGE_PART = 0.12, 0.45
"""A concern is a change of so much in a share of the wins, or of this part of a fair share if less."""
_SLIPS = 0.12
"""The share of its moves that a careless bot makes at random."""
_MOST_COUNTS = 5


class Shift(NamedTuple):
    """How one seat or role does under the edit, and in the base."""

    rate: WinRate
    before: WinRate | None
    fair: float

    @property
    def size(self) -> float:
        """How far it has moved beyond both the base's rate and a fair share. Less than 0 is downward."""
        usual = self.fair, self._usual.value
        return max(0, self.rate.value - max(usual)) + min(0, self.rate.value - min(usual))

    @property
    def is_sure(self) -> bool:
        return max(self.rate.lead_over(self._usual), self._usual.lead_over(self.rate)) > 0

    @property
    def _usual(self) -> WinRate:
        return self.before or WinRate(self.fair * self.rate.games, self.rate.games)


def seat_advantages(study: Study) -> Iterator[Concern]:
    if not study.judges_rates:
        return
    counts = sorted((n for n in study.search.counts if n > 1), key=lambda n: abs(n - study.usual_players))
    for players in counts[:_MOST_COUNTS]:
        large = min(_LARGE, _LARGE_PART / players)
        games = study.budget // (5 if players == study.usual_players else 10)
        glance = _rates(study.arena, GreedyBot(), players, study.fresh_games(games))
        if all(abs(rate.value - 1 / players) < _LARGE * 3 / 4 for rate in glance.values()):
            continue
        shifts = _shifts(study, GreedyBot(), players, large)
        moved = [who for who, shift in shifts.items() if shift.is_sure]
        # Bots that all play alike can make one small change tip many games. A real advantage outlasts slips.
        careless = _shifts(study, GreedyBot(randomness=_SLIPS), players, large / 2) if moved else {}
        # The winner's side of a shift says more than the losers'.
        for who in sorted(careless.keys() & moved, key=lambda who: (-shifts[who].size, who)):
            if careless[who].size / shifts[who].size >= 1 / 3:
                yield _concern(study, players, who, shifts[who].rate, shifts[who].before)
                return


def _shifts(study: Study, bot: GreedyBot, players: int, least: float) -> dict[str, Shift]:
    numbers, fair = study.fresh_games(study.budget // 3), 1 / players
    rates = _rates(study.arena, bot, players, numbers)
    rates = {who: rate for who, rate in rates.items() if abs(rate.value - fair) >= least}
    arena = study.base_arena if rates else None
    old = _rates(arena, bot, players, numbers) if arena and players in arena.rules.players else {}
    shifts = {who: Shift(rate, old.get(who), fair) for who, rate in rates.items()}
    return {who: shift for who, shift in shifts.items() if abs(shift.size) >= least}


def _rates(arena: Arena, bot: GreedyBot, players: int, numbers: range) -> dict[str, WinRate]:
    """A role counts as it stands in the first round. Later, it may well be a prize for being ahead."""
    roles = tuple(roles_of(arena.rules))
    counts = arena.play((bot,) * players, numbers, roles)
    seats = {name: np.full(len(numbers), n) for n, name in enumerate(inspect(arena.rules).players(players))}
    # In a game of one round, the record is of its last decision.
    opening = counts.rounds[(counts.rounds[:, 1] == 1) & (counts.round[counts.rounds[:, 0]] > 1)]
    for column, role in enumerate(roles, 2 + players):
        holders = seats[f"the first '{role}'"] = np.full(len(numbers), -1)
        holders[opening[:, 0]] = opening[:, column]
        # Turns go round from a role, so its neighbours play second and last.
        for side, step in (("left", 1), ("right", -1)) if players > 2 else ():
            neighbours = np.where(holders < 0, -1, (holders + step) % players)
            seats[f"the player to the {side} of the first '{role}'"] = neighbours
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
