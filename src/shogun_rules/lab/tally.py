"""Running totals. They are whole numbers, so they come out the same however the games are shared out."""

from __future__ import annotations

from collections import Counter
from operator import add
from typing import NamedTuple

from shogun_rules.lab.measures import FINISHED, MEASURES, Figure
from shogun_rules.lab.results import FailedGame, GameRow

MOST_FAILED_GAMES = 20
"""All unfinished and faulty games are counted; this many of each are listed."""

PER_GAME = frozenset(name for name, measure in MEASURES.items() if measure.kind == "per_game")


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


Totals = dict[Figure, tuple[int, ...]]


def _add_all(totals: Totals, more: Totals) -> None:
    for figure, numbers in more.items():
        before = totals.get(figure)
        totals[figure] = tuple(map(add, before, numbers)) if before else numbers


def rounded(number: int) -> int:
    """To three digits, so that a histogram cannot grow with the number of games."""
    return round(number, 3 - len(str(abs(number))))


class Side:
    """The totals for one ruleset."""

    def __init__(self) -> None:
        self.totals: Totals = {}
        self.rounds: Counter[int] = Counter()
        self.scores: Counter[int] = Counter()
        self.rows: list[GameRow] = []
        self.unfinished: list[FailedGame] = []
        self.faults: list[FailedGame] = []

    def merge(self, other: Side) -> None:
        _add_all(self.totals, other.totals)
        self.rounds += other.rounds
        self.scores += other.scores
        self.rows += other.rows
        for mine, theirs in ((self.unfinished, other.unfinished), (self.faults, other.faults)):
            mine[:] = sorted(mine + theirs, key=lambda game: game.number)[:MOST_FAILED_GAMES]

    def sums(self, figure: Figure) -> Sums:
        sums = Sums(*self.totals.get(figure, ()))
        if figure[0] in PER_GAME:
            finished = self.sums(FINISHED).games
            return sums._replace(games=finished, d=finished, dd=finished)
        return sums


class Tally:
    """The totals of some of a plan's games."""

    def __init__(self, sides: int) -> None:
        self.played = 0
        self.engines: set[str] = set()
        self.sides = tuple(Side() for _ in range(sides))
        self.products: Totals = {}

    def merge(self, other: Tally) -> None:
        self.played += other.played
        self.engines |= other.engines
        _add_all(self.products, other.products)
        for mine, theirs in zip(self.sides, other.sides, strict=True):
            mine.merge(theirs)

    def products_of(self, figure: Figure) -> Products:
        products = Products(*self.products.get(figure, ()))
        return products._replace(dd=self.products_of(FINISHED).dd) if figure[0] in PER_GAME else products
