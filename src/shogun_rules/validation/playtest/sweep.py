"""The native part of the search: thousands of audited games, in many styles of play."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import count, cycle
from random import Random
from typing import NamedTuple

import numpy as np
from attrs import evolve

from shogun_rules.engine.api import Rules, inspect
from shogun_rules.errors import RulesError
from shogun_rules.lab.bots import Bot
from shogun_rules.lab.bots.simple import MOST_TRIED, GreedyBot, RandomBot
from shogun_rules.lab.options import is_one_value
from shogun_rules.native.api import Counts, NativeRules, Numbers, Status
from shogun_rules.syntax.source import Position
from shogun_rules.validation.playtest.arena import Arena
from shogun_rules.validation.playtest.observations import Observations, Probe, Recorded

MOST_GAMES = 8_000
WORK = 1_100_000
"""In decisions between hinted players. Work is counted and never timed, so that a seed fixes the report."""

_PILOT_GAMES = 4
_LONGEST_PILOT = 3_000
_LONGER_THAN_USUAL = 12
_LONGEST_ESTIMATE = 600
_TRIES_FOR_A_DECISION = 4
_SHORT_GAME = 150
"""Random play makes games longer, and a long one is slow for Python to play to its end."""
_TINY_GAME = 30
_BATCHES = 80
_REPLAYS_OF_A_KIND = 3
_STYLES = ("hinted", "random", "aimed", "careless", "steered", "rout", "lopsided", "random", "steered")


class Batch(NamedTuple):
    lineup: tuple[Bot, ...]
    numbers: range
    outcomes: Numbers
    """From `outcomes_of`."""


class Suspect(NamedTuple):
    """A game for Python to play again."""

    game: Recorded
    is_overlong: bool


def outcomes_of(counts: Counts) -> Numbers:
    """A row for each game, which tells it from nearly any other."""
    return np.column_stack([counts.decisions, counts.round, counts.winners, counts.scores])


class Sweep:
    """`is_edit` tells the lines to steer toward, and `aims` names the options that bear on them."""

    def __init__(
        self,
        native: NativeRules,
        observations: Observations,
        counts: Sequence[int],
        seed: int,
        max_rounds: int,
        is_edit: Callable[[Position], bool],
        aims: Sequence[str],
    ) -> None:
        self.arena = Arena(native.rules, native, seed, _LONGEST_PILOT)
        self.played: Counter[int] = Counter()
        self.decisions = 0
        self.batches: list[Batch] = []
        self.offered: Counter[str] = Counter()
        """How often each option was one of several."""
        self.offered_to_hints: Counter[str] = Counter()
        self.chosen_by_hints: Counter[str] = Counter()
        self._observations = observations
        self._counts = counts
        self._max_rounds = max_rounds
        self._rng = Random(seed)
        self._aims = cycle(aims) if aims else None
        self._probes = [Probe(*branch) for branch in native.branches]
        self._edited = [n for n, probe in enumerate(self._probes) if is_edit(probe.at) and probe.rule]
        self._best_for: dict[int, tuple[float, tuple[Bot, ...]]] = {}
        """For each probe of the edit, the lineup that has met it most often in a game."""
        self._suspects: defaultdict[tuple[int, int], list[Recorded]] = defaultdict(list)

        pilot, inputs = self.arena.record([GreedyBot()] * counts[-1], range(_PILOT_GAMES), audited=False)
        self.length = max(1, int(pilot.decisions.mean()))
        """Of a game between hinted players, in decisions."""
        self.is_endless = bool((pilot.status == Status.CUT_SHORT).all())
        opening = Recorded(counts[-1], self.arena.seeds(range(1))[0], inputs[0][:-1][: 2 * self.length])
        self.cost = max(1, round(self.length * effort_per_decision(native.rules, opening)))
        """The work of such a game."""
        # To look ahead, a bot must deal the secrets again. That is too slow for a few unhinted questions.
        is_hinted = inspect(native.rules).has_secret_state and _TINY_GAME < self.cost < 2 * self.length
        longest = max(200, _LONGER_THAN_USUAL * self.length)
        self.arena = evolve(self.arena, max_decisions=longest, looks_ahead=not is_hinted)

    @property
    def usual_games(self) -> int:
        """How many games the usual work pays for."""
        return max(len(self._counts), min(MOST_GAMES, WORK // self.cost))

    def run(self, games: int, progress: Callable[[int], object]) -> None:
        size = max(1, min(games // _BATCHES, 1_000))
        for turn in count():
            done = self.played.total()
            if done >= games or (self._is_failing and done >= games // 4):
                return
            # Each style meets each player count in turn.
            style = _STYLES[turn % len(_STYLES)]
            players = self._counts[(turn % len(_STYLES) + turn // len(_STYLES)) % len(self._counts)]
            self._play(style, self._lineup(style, players), range(done + 1, min(done + size, games) + 1))
            progress(self.played.total())

    def suspects(self) -> Iterator[list[Suspect]]:
        """The shortest games of each way of going wrong."""
        for (status, _), games in self._suspects.items():
            yield [Suspect(game, status == Status.CUT_SHORT) for game in games]

    @property
    def _is_failing(self) -> bool:
        """Whether so many games are lost that more of them would tell little."""
        return self.is_endless or 2 * self._observations.endings.total() < self.played.total()

    def _lineup(self, style: str, players: int) -> tuple[Bot, ...]:
        rng = self._rng
        if style == "steered" and self._best_for:
            rarest = sorted(self._best_for, key=lambda n: self._observations.games_with[self._probes[n]])
            lineup = self._best_for[rng.choice(rarest[:3])][1]
            if len(lineup) > 1 and rng.random() < 0.5:  # A near neighbour may get further.
                return (self._lopsided(), *rng.sample(lineup, len(lineup) - 1))
            return lineup
        if style == "aimed" and self._aims:
            keen = GreedyBot(always=next(self._aims), randomness=rng.choice((0, 0.2)))
            return (keen, *(rng.choice((keen, GreedyBot())) for _ in range(players - 1)))
        if style == "rout":
            return (GreedyBot(), *(rng.choice((RandomBot(), self._lopsided())) for _ in range(players - 1)))
        same: dict[str, Bot] = {
            "hinted": GreedyBot(),
            "careless": GreedyBot(randomness=0.25),
            "random": RandomBot(),
        }
        return tuple(same.get(style) or self._lopsided() for _ in range(players))

    def _lopsided(self) -> GreedyBot:
        """It insists on an option that the hints avoid, and shuns one that they like."""
        rng, whole = self._rng, [option for option in self.offered if not is_one_value(option)]
        avoided = [o for o in whole if 4 * self.chosen_by_hints[o] <= self.offered_to_hints[o]]
        always = rng.choice(rng.choice((avoided, list(self.offered))) or [""])
        never = rng.choice([*self.chosen_by_hints, *[""] * (1 + len(self.chosen_by_hints))])
        return GreedyBot(always=always or None, never=never or None, randomness=rng.choice((0.05, 0.2, 0.5)))

    def _play(self, style: str, lineup: tuple[Bot, ...], numbers: range) -> None:
        counts, inputs = self.arena.record(lineup, numbers, audited=True)
        games = [Recorded(len(lineup), seed, inputs[n]) for n, seed in enumerate(self.arena.seeds(numbers))]
        self.played[len(lineup)] += len(games)
        self.decisions += int(counts.decisions.sum())
        self.batches.append(Batch(lineup, numbers, outcomes_of(counts)))
        self._observations.add_native(games, counts, self._probes)
        self.offered += _by_option(counts, counts.offered)
        if style == "hinted":
            self.offered_to_hints += _by_option(counts, counts.offered)
            self.chosen_by_hints += _by_option(counts, counts.chosen)
        for column in self._edited:
            rate = float(np.count_nonzero(counts.covered[:, column])) / len(games)
            if rate > self._best_for.get(column, (0,))[0]:
                self._best_for[column] = rate, lineup
        # A stubborn style can stall a sound game.
        overlong = (counts.status == Status.CUT_SHORT) | (counts.round > self._max_rounds)
        for row in np.flatnonzero(overlong | (counts.status != Status.FINISHED)).tolist():
            if not overlong[row]:
                self._suspect((int(counts.status[row]), int(counts.line[row])), games[row])
            elif style in ("hinted", "careless") or (style == "random" and self.length <= _SHORT_GAME):
                self._suspect((Status.CUT_SHORT, 0), games[row])

    def _suspect(self, kind: tuple[int, int], game: Recorded) -> None:
        # A breach has no line, so several invariants may hide behind one kind.
        most = _REPLAYS_OF_A_KIND * (3 if kind[0] == Status.BREACH else 1)
        self._suspects[kind] = sorted([*self._suspects[kind], game], key=lambda g: len(g.steps))[:most]


def effort_per_decision(rules: Rules, recorded: Recorded) -> float:
    """1, or more where there are no hints and a greedy bot must try each action. Faults end the count."""
    efforts = [1.0]
    with suppress(RulesError):
        game = rules.new_game(recorded.players, recorded.seed)
        for step in recorded.inputs(rules)[:_LONGEST_ESTIMATE]:
            if step.player in game.players:
                tried = 0 if inspect(game).ratings(step.player) else len(game.actions(step.player))
                efforts.append(max(1, min(tried, MOST_TRIED) / _TRIES_FOR_A_DECISION))
            step.give_to(game)
    return sum(efforts) / len(efforts)


def _by_option(counts: Counts, table: Numbers) -> Counter[str]:
    return +Counter(dict(zip(counts.counters.options, table.sum(axis=0).tolist(), strict=True)))
