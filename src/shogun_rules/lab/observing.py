"""Turns what was counted in a batch of games into what each game adds to each figure."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from shogun_rules.engine.api import inspect
from shogun_rules.lab.measures import FINISHED, OUTCOMES, WIN, Figure
from shogun_rules.lab.plan import Setting
from shogun_rules.native.api import Counts, Status

Array = NDArray[Any]

MOST_ROUNDS = 20
"""A tracked role is reported round by round, up to here."""
_SAFE = 2**40
"""Beyond this, scores are added up as Python's own numbers, which cannot overflow."""


class Observations(NamedTuple):
    """A row for each game, and a column for each figure that some game counts towards."""

    figures: list[Figure]
    numerators: Array
    denominators: Array
    """0 where a game adds nothing. A game that did not finish counts towards its outcome alone."""


def observe(setting: Setting, numbers: range, counts: Counts) -> Observations:
    return _Observer(setting, numbers, counts).observations()


def winning(counts: Counts) -> Array:
    """For each game and player, 1 for a winner."""
    bits: Array = counts.winners[:, None] >> np.arange(counts.scores.shape[1]) & 1
    return bits


def _exact(numbers: Array) -> Array:
    return numbers.astype(object) if numbers.size and np.abs(numbers).max() > _SAFE else numbers


class _Observer:
    def __init__(self, setting: Setting, numbers: range, counts: Counts) -> None:
        self._setting, self._numbers, self._counts = setting, numbers, counts
        self._finished = counts.status == Status.FINISHED
        self._winners = winning(counts).sum(axis=1)
        self._share = WIN // np.maximum(self._winners, 1)
        self._wins = winning(counts) * self._share[:, None]
        self._scores = _exact(counts.scores)
        self._figures: list[Figure] = []
        self._numerators: list[Array] = []
        self._denominators: list[Array] = []

    def observations(self) -> Observations:
        counts, names = self._counts, self._counts.counters
        self._outcomes()
        self._add(*FINISHED[:1], FINISHED[1:], 0)
        ends = counts.ending[:, None] == np.arange(len(names.endings))
        self._add_per_game("ending", names.endings, ends, ends)
        self._add("length", ("rounds", "decisions"), np.stack([counts.round, counts.decisions], axis=1))
        self._players()
        self._spread()
        self._lead()
        for index, role in enumerate(self._setting.roles):
            self._role(index, role)
        self._add_per_game(
            "score_by_rule", names.score_rules, _exact(counts.score_totals), counts.score_changes
        )
        self._add_per_game("event", names.events, counts.events, counts.events)
        self._add_per_game("option_chosen", names.options, counts.chosen, counts.offered)
        self._add("option_taken", names.options, counts.chosen, counts.offered)
        self._add(
            "option_wins", names.options, counts.chosen_by_winners * self._share[:, None], counts.chosen
        )
        return Observations(self._figures, np.hstack(self._numerators), np.hstack(self._denominators))

    def _add(
        self, measure: str, subjects: Sequence[str], amounts: Array | int, out_of: Array | int = 1
    ) -> None:
        """The last two have a column for each subject, or a number for each game, or one number."""
        shape = len(self._finished), len(subjects)
        amounts, out_of = (
            np.broadcast_to(each[:, None] if np.ndim(each) == 1 else each, shape)  # type: ignore[index]
            for each in (amounts, out_of)
        )
        out_of = out_of * self._finished[:, None]
        used = np.flatnonzero(out_of.any(axis=0))
        self._figures += [(measure, subjects[column]) for column in used.tolist()]
        self._numerators.append(amounts[:, used] * (out_of[:, used] > 0))
        self._denominators.append(out_of[:, used])

    def _add_per_game(self, measure: str, subjects: Sequence[str], amounts: Array, happened: Array) -> None:
        """Each finished game counts once, even if the thing did not happen in it."""
        ever = happened[self._finished].any(axis=0)
        self._add(measure, subjects, amounts * 1, ever[None, :] * 1)

    def _outcomes(self) -> None:
        finished, winners, status = self._finished, self._winners, self._counts.status
        kinds = (finished & (winners == 1), finished & (winners > 1), finished & (winners == 0))
        flags = np.stack([*kinds, status == Status.CUT_SHORT, status == Status.FAULT], axis=1) * 1
        self._figures += [("outcome", name) for name in OUTCOMES]
        self._numerators.append(flags)
        self._denominators.append(np.ones_like(flags))

    def _players(self) -> None:
        lineup = self._setting.lineup
        players = inspect(self._setting.rules).players(len(lineup))
        self._add("seat_win_rate", players, self._wins)
        self._add("seat_score", players, self._scores)
        names = np.array([bot.name for bot in lineup], object)
        if len(set(names)) > 1:
            seated = names[(np.arange(len(lineup)) - (np.array(self._numbers)[:, None] - 1)) % len(lineup)]
            for name in dict.fromkeys(names):
                seats = seated == name
                self._add("bot_win_rate", [name], (self._wins * seats).sum(axis=1), seats.sum(axis=1))
                self._add("bot_score", [name], (self._scores * seats).sum(axis=1), seats.sum(axis=1))

    def _spread(self) -> None:
        ranked = np.sort(self._scores, axis=1)
        self._add("score", ["highest"], ranked[:, -1])
        self._add("score", ["average"], ranked.sum(axis=1), ranked.shape[1])
        self._add("score", ["lowest"], ranked[:, 0])
        if ranked.shape[1] > 1:
            self._add("score_gap", ["first to second"], ranked[:, -1] - ranked[:, -2])
            self._add("score_gap", ["first to last"], ranked[:, -1] - ranked[:, 0])

    def _by_game(self, games: Array, amounts: Array | int = 1) -> Array:
        totals = np.zeros(len(self._finished), np.asarray(amounts * 1).dtype)
        np.add.at(totals, games, amounts)
        return totals

    def _lead(self) -> None:
        rounds = self._counts.rounds[self._counts.rounds[:, 1] > 0]
        games, scores = rounds[:, 0], rounds[:, 2 : 2 + self._wins.shape[1]]
        leaders = scores.argmax(axis=1)
        is_sole = (scores == scores.max(axis=1, keepdims=True)).sum(axis=1) == 1
        led, by = games[is_sole], leaders[is_sole]
        self._add("lead", ["changes"], self._by_game(led[1:][(led[1:] == led[:-1]) & (by[1:] != by[:-1])]))
        played = self._by_game(games)
        halfway = (played.cumsum() - played + played // 2 - 1)[played > 1]
        halfway = halfway[is_sole[halfway]]
        won = self._wins[games[halfway], leaders[halfway]]
        self._add(
            "leader_wins", ["halfway"], self._by_game(games[halfway], won), self._by_game(games[halfway])
        )

    def _role(self, index: int, role: str) -> None:
        rounds, players = self._counts.rounds, self._wins.shape[1]
        games, numbers, holders = rounds[:, 0], rounds[:, 1], rounds[:, 2 + players + index]
        scores = _exact(rounds[:, 2 : 2 + players])
        is_first, is_last = games != np.roll(games, 1), games != np.roll(games, -1)
        is_first[:1] = is_last[-1:] = True
        held = (numbers > 0) & (holders >= 0)

        def add(measure: str, subject: str, rows: Array, amounts: Array, out_of: int = 1) -> None:
            self._add(
                measure,
                [subject],
                self._by_game(games[rows], amounts[rows] * 1),
                self._by_game(games[rows], out_of),
            )

        won = self._wins[games, holders]
        add("holder_wins", role, held, won)
        for number in range(1, min(MOST_ROUNDS, numbers.max(initial=0)) + 1):
            add("holder_wins_by_round", f"{role} in round {number}", held & (numbers == number), won)
        add("holder_keeps", role, held & ~is_last, np.roll(holders, -1) == holders)
        opening = _exact(self._counts.opening_scores)[games]
        gains = scores - np.where(is_first[:, None], opening, np.roll(scores, 1, axis=0))
        edge = gains[np.arange(len(games)), holders] * players - gains.sum(axis=1)
        add("holder_edge", role, held, edge, players - 1)
