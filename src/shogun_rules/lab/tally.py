"""Running totals. They are whole numbers, so they come out the same however the games are shared out."""

from __future__ import annotations

from collections import Counter
from operator import add
from typing import NamedTuple

from shogun_rules.lab.measures import FINISHED, MEASURES, Counts, Figure
from shogun_rules.lab.playing import Match
from shogun_rules.lab.results import FailedGame, GameRow

MOST_FAILED_GAMES = 20
"""All unfinished and faulty games are counted; this many of each are listed."""

_PER_GAME = frozenset(name for name, measure in MEASURES.items() if measure.kind == "per_game")


class Sums(NamedTuple):
    """Totals over the games of one figure's numerator `x` and denominator `d`."""

    games: int = 0
    x: int = 0
    d: int = 0
    xx: int = 0
    xd: int = 0
    dd: int = 0


class Products(NamedTuple):
    """Totals over the pairs of games of the base's `x` or `d` times the variant's."""

    xx: int = 0
    xd: int = 0
    dx: int = 0
    dd: int = 0


_Totals = dict[Figure, tuple[int, ...]]


def _add_all(totals: _Totals, more: _Totals) -> None:
    for figure, numbers in more.items():
        before = totals.get(figure)
        totals[figure] = tuple(map(add, before, numbers)) if before else numbers


def _rounded(number: int) -> int:
    """To three digits, so that a histogram cannot grow with the number of games."""
    return round(number, 3 - len(str(abs(number))))


class Side:
    """The totals for one ruleset."""

    def __init__(self) -> None:
        self.totals: _Totals = {}
        self.rounds: Counter[int] = Counter()
        self.scores: Counter[int] = Counter()
        self.rows: list[GameRow] = []
        self.unfinished: list[FailedGame] = []
        self.faults: list[FailedGame] = []

    def add(self, match: Match, counts: Counts, keep_row: bool) -> None:
        _add_all(self.totals, {f: (1, x, d, x * x, x * d, d * d) for f, (x, d) in counts.items()})
        result, rounds = match.result, match.game.round if match.game else 0
        bots = {player: bot.name for player, bot in match.bots.items()}
        if result is None:
            message = match.fault or f"no end after {match.decisions:,} decisions"
            failed = self.faults if match.fault else self.unfinished
            if len(failed) < MOST_FAILED_GAMES:
                failed.append(FailedGame(match.number, match.seed, rounds, match.decisions, bots, message))
            return
        self.rounds[_rounded(rounds)] += 1
        self.scores.update(map(_rounded, result.scores.values()))
        if keep_row:
            self.rows.append(
                GameRow(
                    match.number,
                    match.seed,
                    result.winners,
                    result.scores,
                    result.reason,
                    rounds,
                    match.decisions,
                    bots,
                )
            )

    def merge(self, other: Side) -> None:
        _add_all(self.totals, other.totals)
        self.rounds += other.rounds
        self.scores += other.scores
        self.rows += other.rows
        for mine, theirs in ((self.unfinished, other.unfinished), (self.faults, other.faults)):
            mine[:] = sorted(mine + theirs, key=lambda game: game.number)[:MOST_FAILED_GAMES]

    def sums(self, figure: Figure) -> Sums:
        sums = Sums(*self.totals.get(figure, ()))
        if figure[0] in _PER_GAME:
            finished = self.sums(FINISHED).games
            return sums._replace(games=finished, d=finished, dd=finished)
        return sums


class Tally:
    """The totals of some of a plan's games."""

    def __init__(self, sides: int) -> None:
        self.played = 0
        self.sides = tuple(Side() for _ in range(sides))
        self._products: _Totals = {}

    def add_pair(self, base: Counts, variant: Counts) -> None:
        products: _Totals = {}
        left_out = [counts.get(FINISHED, (0, 0)) for counts in (base, variant)]
        for figure in base.keys() | variant.keys():
            defaults = left_out if figure[0] in _PER_GAME else ((0, 0), (0, 0))
            (x1, d1), (x2, d2) = base.get(figure, defaults[0]), variant.get(figure, defaults[1])
            products[figure] = (x1 * x2, x1 * d2, d1 * x2, d1 * d2)
        _add_all(self._products, products)

    def merge(self, other: Tally) -> None:
        self.played += other.played
        _add_all(self._products, other._products)
        for mine, theirs in zip(self.sides, other.sides, strict=True):
            mine.merge(theirs)

    def products(self, figure: Figure) -> Products:
        products = Products(*self._products.get(figure, ()))
        return products._replace(dd=self.products(FINISHED).dd) if figure[0] in _PER_GAME else products
