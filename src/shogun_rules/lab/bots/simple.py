"""The bots that do not search."""

from __future__ import annotations

from attrs import frozen

from shogun_rules.engine.actions import Action
from shogun_rules.lab.bots.turn import Turn


@frozen
class RandomBot:
    name = "random"

    def choose(self, turn: Turn) -> Action:
        return turn.rng.choice(turn.actions)


@frozen
class GreedyBot:
    name = "greedy"

    def choose(self, turn: Turn) -> Action:
        ratings = turn.ratings
        if ratings is None:
            return turn.rng.choice(turn.actions)
        best = max(ratings)
        return turn.rng.choice([a for a, rating in zip(turn.actions, ratings, strict=True) if rating == best])
