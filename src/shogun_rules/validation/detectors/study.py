"""What the detectors share: the search that was made, and the means to play more games."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import numpy as np
from attrs import evolve

from shogun_rules.engine.api import Rules, from_bundle, inspect
from shogun_rules.errors import RulesError
from shogun_rules.lab.bots.simple import GreedyBot
from shogun_rules.lab.plan import DEFAULT_PLAYERS
from shogun_rules.native.api import NativeUnavailable, native_rules
from shogun_rules.sources.finding import without_scenario_files
from shogun_rules.syntax.source import Position
from shogun_rules.validation.edit import Edit
from shogun_rules.validation.playtest import DEFAULT_GAMES, Search
from shogun_rules.validation.playtest.arena import Arena
from shogun_rules.validation.playtest.observations import Observations, Recorded
from shogun_rules.validation.playtest.sweep import Batch, effort_per_decision, outcomes_of
from shogun_rules.validation.scenarios import Scenarios

FEWEST_FOR_RATES = 600
"""With fewer games to spend, no win rate is sure enough to raise a concern."""
FEWEST_FOR_NEVER = DEFAULT_GAMES
"""With fewer games, that something never happened says nothing."""
_WORK_IN_PYTHON = 30_000
_SHARE_FOR_THE_BASE = 6


class BasePlay(NamedTuple):
    observations: Observations
    same_games: int
    """How many games were played under both rules, if every one came out the same. Otherwise 0."""


class Study:
    def __init__(self, edit: Edit, search: Search) -> None:
        self.edit = edit
        self.search = search
        self.rules = search.rules
        self.seen = search.observations
        self._next_game = search.games + 1

    def fresh_games(self, games: int) -> range:
        """The numbers of games that nothing has played yet."""
        self._next_game += games
        return range(self._next_game - games, self._next_game)

    @cached_property
    def budget(self) -> int:
        """The unit, in games, in which the detectors of win rates spend."""
        if self.search.sweep or self.seen.games < FEWEST_FOR_NEVER:
            return min(self.search.games, 4_000)
        game = self._longest_game
        return (
            int(_WORK_IN_PYTHON / (1 + len(game.steps) * effort_per_decision(self.rules, game)))
            if game
            else 0
        )

    @property
    def has_rivals(self) -> bool:
        return inspect(self.rules).goal.sides != "together" and max(self.search.counts) > 1

    @property
    def judges_rates(self) -> bool:
        return bool(self.edit.effective) and self.has_rivals and self.budget >= FEWEST_FOR_RATES

    def unjudged(self) -> Iterator[str]:
        """A sentence for each thing that could not be judged."""
        if len(self.search.counts) < len(self.rules.players):
            yield "One player count cannot tell what is unused."
        if self.seen.games < FEWEST_FOR_NEVER:
            yield "So few games cannot tell what is unused, has no effect, dominates or favours a seat."
        elif self.has_rivals and not self.edit.has_base:
            yield "With no base to compare with, the balance of seats and options is not judged."
        elif self.has_rivals and self.edit.effective and not self.judges_rates:
            more = "more --games" if self.search.sweep else "the native engine"
            yield f"Whether an option dominates or a seat is favoured is not judged: that takes {more}."

    @cached_property
    def usual_players(self) -> int:
        counts = [count for count in self.search.counts if count > 1]
        shared = [count for count in counts if self.base and count in self.base.players]
        return min(shared or counts, key=lambda count: abs(count - DEFAULT_PLAYERS))

    @cached_property
    def run_by_scenarios(self) -> set[Position]:
        scenarios = Scenarios(self.edit.rules, traced=True)
        return {at for name in scenarios.names for at in scenarios.trace(name)}

    @cached_property
    def arena(self) -> Arena:
        if self.search.sweep:
            return self.search.sweep.arena
        longest = len(self._longest_game.steps) if self._longest_game else 0
        return Arena(self.rules, None, self.search.seed, 200 + 10 * longest)

    @cached_property
    def base(self) -> Rules | None:
        with suppress(RulesError):  # A variant may mend a base that does not load.
            if self.edit.has_base:
                return from_bundle(without_scenario_files(self.edit.changes.before))
        return None

    @cached_property
    def base_arena(self) -> Arena | None:
        with suppress(NativeUnavailable):
            if self.base:
                native = native_rules(self.base) if self.arena.native else None
                return evolve(self.arena, rules=self.base, native=native)
        return None

    @cached_property
    def base_play(self) -> BasePlay:
        """The base plays the search's first games again, and goes on until one comes out differently."""
        sweep, arena, seen, same = self.search.sweep, self.base_arena, Observations(), True
        if not (sweep and arena and arena.native):
            return BasePlay(seen, 0)
        for batch in sweep.batches:
            if not same and seen.games * _SHARE_FOR_THE_BASE >= self.seen.games:
                break
            if not _can_play(arena.rules, batch):
                same = False
                continue
            counts, inputs = arena.record(batch.lineup, batch.numbers, audited=False)
            seeds = arena.seeds(batch.numbers)
            seen.add_native(
                [Recorded(len(batch.lineup), s, inputs[n]) for n, s in enumerate(seeds)], counts, ()
            )
            same = same and np.array_equal(outcomes_of(counts), batch.outcomes)
        return BasePlay(seen, seen.games * same)

    @cached_property
    def _longest_game(self) -> Recorded | None:
        return max(self.seen.examples.values(), key=lambda game: len(game.steps), default=None)


def _can_play(rules: Rules, batch: Batch) -> bool:
    named = {
        option for bot in batch.lineup if isinstance(bot, GreedyBot) for option in (bot.always, bot.never)
    }
    return len(batch.lineup) in rules.players and named <= {None, *inspect(rules).counters.options}
