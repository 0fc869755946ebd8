"""How the players of a generated game choose. A plan fixes the whole game."""

from __future__ import annotations

import math
from collections import defaultdict
from random import Random
from typing import NamedTuple

from shogun_rules.engine.api import EXPIRE, Action, Game, Input, best_actions, inspect

POLICIES = ("random", "hinted", "mixed", "lopsided")
"""Hints reach the positions of a real game, and sensible players among random ones reach routs.

A lopsided player favours some actions and arguments, and shuns others. That piles things up to their limits.
"""

_RANDOM_RATE = 0.1
"""How often a sensible player chooses at random."""
_EXPIRY_RATE = 0.005
"""How often, at each decision under a time limit, the time runs out."""
# A bias can stall a sound game, so it lasts only this long.
_BIASED_ROUNDS = 20
_BIASED_DECISIONS_IN_A_ROUND = 1_000
_LOOK_AHEAD = 30


class Plan(NamedTuple):
    players: int
    policy: str
    seed: int
    deviations: tuple[tuple[int, int], ...]
    """At these decisions, the action at that place among the legal ones is taken instead."""


class Players:
    """Chooses every input of a game, as its plan says."""

    def __init__(self, plan: Plan, names: tuple[str, ...]) -> None:
        self._rng = rng = Random(plan.seed)
        self._deviations = dict(plan.deviations)
        self._lopsided = plan.policy == "lopsided"
        self._liking: defaultdict[object, float] = defaultdict(lambda: rng.choice((0.05, 1, 1, 20)))
        count = {"hinted": len(names), "mixed": rng.randint(1, max(1, len(names) - 1))}.get(plan.policy, 0)
        self._sensible = rng.sample(names, count)

    def next_input(self, game: Game, decision: int, decision_in_round: int) -> Input:
        rng = self._rng
        if game.time_limit is not None and rng.random() < _EXPIRY_RATE:
            return EXPIRE
        player = rng.choice(game.to_act)
        actions = game.actions(player)
        if decision in self._deviations:
            action = actions[self._deviations[decision] % len(actions)]
        elif game.round > _BIASED_ROUNDS or decision_in_round > _BIASED_DECISIONS_IN_A_ROUND:
            action = self._best(game, player, actions) if rng.random() < 0.5 else rng.choice(actions)
        elif self._lopsided:
            action = rng.choices(actions, list(map(self._weight, actions)))[0]
        elif player in self._sensible and rng.random() > _RANDOM_RATE:
            action = self._best(game, player, actions)
        else:
            action = rng.choice(actions)
        return Input(player, str(action))

    def _weight(self, action: Action) -> float:
        return self._liking[action.name] * math.prod(self._liking[action.name, a] for a in action.arguments)

    def _best(self, game: Game, player: str, actions: tuple[Action, ...]) -> Action:
        ratings = inspect(game).ratings(player) or [0] * len(actions)
        return self._rng.choice(best_actions(actions, ratings))


class Script:
    """Follows inputs of which some have been left out. It skips those that no longer fit."""

    def __init__(self, steps: list[Input]) -> None:
        self._steps = steps
        self._next = 0
        self._rng = Random(0)

    def next_input(self, game: Game, decision: int, decision_in_round: int) -> Input:
        legal = [Input(player, str(action)) for player in game.to_act for action in game.actions(player)]
        possible = {*legal, EXPIRE} if game.time_limit is not None else set(legal)
        for number, step in enumerate(self._steps[self._next : self._next + _LOOK_AHEAD], self._next):
            if step in possible:
                self._next = number + 1
                return step
        return self._rng.choice(legal)


class Rerun:
    """Follows a recorded game exactly. If that was cut short, other players go on from there."""

    def __init__(self, steps: list[Input], others: Players) -> None:
        self._steps = steps
        self._others = others

    def next_input(self, game: Game, decision: int, decision_in_round: int) -> Input:
        if 0 <= decision < len(self._steps):
            return self._steps[decision]
        return self._others.next_input(game, -1, decision_in_round)


InputSource = Players | Script | Rerun
