"""Choosing an action by its rating, for bots and for the playtest's players."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

from shogun_rules.engine.actions import Action
from shogun_rules.engine.luck import any_of

Ratings = Sequence[int] | Sequence[tuple[int, int]]


def best_actions(actions: Sequence[Action], ratings: Ratings) -> list[Action]:
    """The actions that share the highest rating."""
    best = max(ratings)
    if ratings.count(best) == 1:
        return [actions[ratings.index(best)]]
    return [action for action, rating in zip(actions, ratings, strict=True) if rating == best]


def best_of(actions: Sequence[Action], ratings: Ratings, rng: Random) -> Action:
    """The action with the highest rating. Only a tie uses up a random number."""
    best = best_actions(actions, ratings)
    return best[0] if len(best) == 1 else any_of(rng, best)
