"""Restricted play: one seat always takes an option, or never does, and its win rate measures the option.

The method is that of Jaffe and others, "Evaluating Competitive Game Balance with Restricted Play" (2012).
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shogun_rules.lab.bots import Bot
from shogun_rules.lab.bots.simple import GreedyBot
from shogun_rules.lab.statistics import wilson
from shogun_rules.native.api import Counts, Status

Play = Callable[[tuple[Bot, ...], range], Counts]
"""Plays the games with these numbers. The first bot has the first seat in game 1, and then moves on."""

SURE = 3.3
"""Standard errors that luck exceeds, in one direction, once in 2,000 times."""


class Restriction(NamedTuple):
    option: str
    """As the lab's figures name it."""
    always: bool = True

    @property
    def bot(self) -> GreedyBot:
        return GreedyBot(always=self.option) if self.always else GreedyBot(never=self.option)

    def lineup(self, players: int) -> tuple[Bot, ...]:
        return (self.bot, *[GreedyBot()] * (players - 1))

    def __str__(self) -> str:
        return f"{'always' if self.always else 'never'} takes '{self.option}'"


class WinRate(NamedTuple):
    wins: float
    games: int

    @property
    def value(self) -> float:
        return self.wins / self.games if self.games else 0.0

    def joined(self, other: WinRate) -> WinRate:
        return WinRate(self.wins + other.wins, self.games + other.games)

    def interval(self, errors: float = 1.96) -> tuple[float, float]:
        return wilson(self.value, self.games, errors) if self.games else (0.0, 1.0)

    def lead_over(self, other: WinRate) -> float:
        """The least by which it is surely the higher. The intervals are combined as Newcombe does."""
        down, up = self.value - self.interval(SURE)[0], other.interval(SURE)[1] - other.value
        return self.value - other.value - sqrt(down * down + up * up)

    def to_json(self) -> dict[str, float]:
        low, high = self.interval()
        return {"value": self.value, "low": low, "high": high, "games": self.games}

    def __str__(self) -> str:
        low, high = self.interval()
        return f"{self.value:.0%} ({low:.0%} to {high:.0%})"


def rate_of(counts: Counts, seats: NDArray[np.int64]) -> WinRate:
    """How one seat of each game did; -1 leaves a game out. Winners share a win, and all share a draw."""
    won = counts.winners[:, None] >> np.arange(counts.scores.shape[1]) & 1
    won[~won.any(axis=1)] = 1
    rows = np.flatnonzero((counts.status == Status.FINISHED) & (seats >= 0))
    return WinRate(float((won[rows, seats[rows]] / won[rows].sum(axis=1)).sum()), len(rows))


def win_rate(play: Play, restriction: Restriction, players: int, numbers: range) -> WinRate:
    return rate_of(play(restriction.lineup(players), numbers), first_seats(players, numbers))


def first_seats(players: int, numbers: range) -> NDArray[np.int64]:
    """Where the first bot sits in each game."""
    return (np.arange(numbers.start, numbers.stop, dtype=np.int64) - 1) % players


def most_promising(
    play: Play, candidates: Sequence[Restriction], players: int, first: int, games: int, kept: int
) -> dict[Restriction, WinRate]:
    """The `kept` that win most, best first, by successive halving within about so many games.

    Picking the best flatters it, so measure it again on other games than those from number `first` on.
    """
    rates = dict.fromkeys(candidates, WinRate(0.0, 0))
    rounds = max(1, ((len(rates) - 1) // kept).bit_length())
    for _ in range(rounds if rates else 0):
        numbers = range(first, first := first + players * max(1, games // (rounds * len(rates) * players)))
        for candidate, old in rates.items():
            rates[candidate] = old.joined(win_rate(play, candidate, players, numbers))
        ranked = sorted(rates.items(), key=lambda entry: -entry[1].value)
        rates = dict(ranked[: max(kept, (len(rates) + 1) // 2)])
    return rates
