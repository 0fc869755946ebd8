"""What the games of a search did, on whichever engine, with a short game to show each thing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from attrs import Factory, define, frozen

from shogun_rules.engine.api import Input, Rules, inspect
from shogun_rules.native.api import Counts, Numbers, Status
from shogun_rules.syntax.source import Position


class Probe(NamedTuple):
    """A `Branch`, in a form that is the same on both engines."""

    at: Position
    rule: str
    kind: str


@frozen(eq=False)
class Recorded:
    """A game that can be played again."""

    players: int
    seed: int
    steps: Numbers | Sequence[Input]
    """From the native engine, each is a player's number and an action's id."""

    def inputs(self, rules: Rules) -> list[Input]:
        if not isinstance(self.steps, np.ndarray):
            return list(self.steps)
        names = inspect(rules).players(self.players)
        return [Input(names[player], str(rules.actions[action])) for player, action in self.steps.tolist()]


@define
class Observations:
    games: int = 0
    times: Counter[Probe] = Factory(Counter)
    games_with: Counter[Probe | int] = Factory(Counter)
    """In how many games each probe was met, and each action, by its id, was played."""
    examples: dict[Probe | int, Recorded] = Factory(dict)
    """The shortest of those games."""
    endings: Counter[str] = Factory(Counter)

    def add(self, game: Recorded, times: Counter[Probe], actions: set[int], ending: str | None) -> None:
        self.games += 1
        self.times.update(times)
        self.endings.update(filter(None, [ending]))
        seen: list[Probe | int] = [*times, *actions]
        for met in seen:
            self._note(met, 1, game)

    def add_native(self, games: Sequence[Recorded], counts: Counts, probes: Sequence[Probe]) -> None:
        self.games += len(games)
        finished = counts.ending[counts.status == Status.FINISHED]
        self.endings.update(counts.counters.endings[ending] for ending in finished.tolist())
        by_length = np.argsort(counts.decisions, kind="stable")
        covered = counts.covered[by_length]
        totals, met_in = np.abs(covered).sum(axis=0), np.count_nonzero(covered, axis=0)
        shortest = by_length[(covered != 0).argmax(axis=0)] if probes else by_length
        for column in np.flatnonzero(met_in).tolist():
            self.times[probes[column]] += int(totals[column])
            self._note(probes[column], int(met_in[column]), games[shortest[column]])
        played = [set(np.asarray(games[row].steps)[:, 1].tolist()) for row in by_length.tolist()]
        rows = np.repeat(by_length, list(map(len, played)))
        actions, firsts, numbers = np.unique(
            np.fromiter(chain(*played), np.int64), return_index=True, return_counts=True
        )
        for action, row, number in zip(
            actions.tolist(), rows[firsts].tolist(), numbers.tolist(), strict=True
        ):
            self._note(action, number, games[row])

    def _note(self, met: Probe | int, games: int, example: Recorded) -> None:
        self.games_with[met] += games
        if met not in self.examples or len(example.steps) < len(self.examples[met].steps):
            self.examples[met] = example
