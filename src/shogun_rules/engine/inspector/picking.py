"""Choosing an action by its rating, for bots and for the playtest's players."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

from shogun_rules.engine.actions import Action


def best_of(
    actions: Sequence[Action], ratings: Sequence[int] | Sequence[tuple[int, int]], rng: Random
) -> Action:
    """The action with the highest rating. A tie is broken at random."""
    best = max(ratings)
    if ratings.count(best) == 1:
        return actions[ratings.index(best)]
    return rng.choice([action for action, rating in zip(actions, ratings, strict=True) if rating == best])
