"""The unit of work: a few consecutive games of a plan."""

from __future__ import annotations

import time
from typing import NamedTuple

import numpy as np

from shogun_rules.lab.engines import Played, play
from shogun_rules.lab.measures import FINISHED
from shogun_rules.lab.observing import Array, Observations, observe
from shogun_rules.lab.plan import Plan, Setting
from shogun_rules.lab.results import FailedGame, GameRow
from shogun_rules.lab.tally import MOST_FAILED_GAMES, PER_GAME, Side, Tally, Totals, rounded
from shogun_rules.native.api import Status


class Batch(NamedTuple):
    tally: Tally
    saves: dict[str, str]
    """Each saved game's text, by file name. Workers write nothing, as they may be on other machines."""
    seconds: float


def play_batch(plan: Plan, numbers: range) -> Batch:
    started, tally, saves = time.perf_counter(), Tally(len(plan.sides)), {}
    suffixes = ("-base", "-variant") if len(plan.sides) == 2 else ("",)
    seeds, seen = [plan.seed_of(number) for number in numbers], []
    for setting, side, suffix in zip(plan.settings(), tally.sides, suffixes, strict=True):
        played = play(setting, plan.engine, numbers, seeds, plan.saves)
        seen.append(observe(setting, numbers, played.counts))
        side.totals = _totals(seen[-1])
        _list_games(side, setting, played, numbers, seeds, plan.rows)
        tally.engines.add(played.engine)
        for row, game in played.games.items():
            saves[f"game-{numbers[row]:05}{suffix}.json"] = game.dumps(trusted=True)
    if len(seen) == 2:
        tally.products = _products(*seen)
    tally.played = len(numbers)
    return Batch(tally, saves, time.perf_counter() - started)


def _dot(one: Array, other: Array) -> list[int]:
    """Each column's sum of products, exactly."""
    largest = np.abs(one).max(axis=0).astype(float) * np.abs(other).max(axis=0).astype(float)
    totals: list[int] = (one * other).sum(axis=0).tolist()
    for column in np.flatnonzero(largest * len(one) > 2.0**62):
        totals[column] = sum(
            a * b for a, b in zip(one[:, column].tolist(), other[:, column].tolist(), strict=True)
        )
    return totals


def _totals(seen: Observations) -> Totals:
    """In the order of `Sums`."""
    _, x, d = seen
    counted = (d > 0) * 1
    columns = (
        counted.sum(axis=0).tolist(),
        _dot(x, counted),
        _dot(d, counted),
        _dot(x, x),
        _dot(x, d),
        _dot(d, d),
    )
    return dict(zip(seen.figures, zip(*columns, strict=True), strict=True))


def _products(base: Observations, variant: Observations) -> Totals:
    """In the order of `Products`."""
    figures = list(dict.fromkeys(base.figures + variant.figures))

    def aligned(seen: Observations) -> tuple[Array, Array]:
        columns = {figure: column for column, figure in enumerate(seen.figures)}
        nothing = len(seen.figures)
        finished = columns.get(FINISHED, nothing)
        picked = [columns.get(figure, finished if figure[0] in PER_GAME else nothing) for figure in figures]
        blank = np.zeros((len(seen.numerators), 1), np.int64)
        return np.hstack([seen.numerators, blank])[:, picked], np.hstack([seen.denominators, blank])[
            :, picked
        ]

    (x1, d1), (x2, d2) = aligned(base), aligned(variant)
    products = zip(_dot(x1, x2), _dot(x1, d2), _dot(d1, x2), _dot(d1, d2), strict=True)
    return dict(zip(figures, products, strict=True))


def _list_games(
    side: Side, setting: Setting, played: Played, numbers: range, seeds: list[int], rows: bool
) -> None:
    counts = played.counts
    finished = counts.status == Status.FINISHED
    for histogram, values in ((side.rounds, counts.round[finished]), (side.scores, counts.scores[finished])):
        for value, count in zip(*np.unique(values, return_counts=True), strict=True):
            histogram[rounded(int(value))] += int(count)

    def bots(row: int) -> dict[str, str]:
        seating = setting.seating((numbers[row] - 1) % len(setting.lineup))
        return {player: bot.name for player, bot in seating.items()}

    for failed, status in ((side.unfinished, Status.CUT_SHORT), (side.faults, Status.FAULT)):
        for row in np.flatnonzero(counts.status == status)[:MOST_FAILED_GAMES].tolist():
            rounds, decisions = int(counts.round[row]), int(counts.decisions[row])
            message = str(played.faults.get(row, f"no end after {decisions:,} decisions"))
            failed.append(FailedGame(numbers[row], seeds[row], rounds, decisions, bots(row), message))
    for row in np.flatnonzero(finished).tolist() if rows else ():
        seated = bots(row)
        side.rows.append(
            GameRow(
                number=numbers[row],
                seed=seeds[row],
                winners=tuple(
                    player for seat, player in enumerate(seated) if counts.winners[row] >> seat & 1
                ),
                scores=dict(zip(seated, counts.scores[row].tolist(), strict=True)),
                reason=counts.counters.endings[counts.ending[row]],
                rounds=int(counts.round[row]),
                decisions=int(counts.decisions[row]),
                bots=seated,
            )
        )
