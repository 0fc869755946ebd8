"""A game as learning frameworks want it: one player at a time, actions by number, and a bounded length."""

from __future__ import annotations

import os
from operator import index
from pathlib import Path
from typing import Any

from shogun_rules.engine.api import CHANCE, Game, Rules, inspect, load
from shogun_rules.errors import IllegalAction, UnknownAction, UsageError, require_type

MAX_DECISIONS = 100_000
MAX_CHANCE_EVENTS = 10_000_000
_HIGHEST_MAX_DECISIONS = 1_000_000_000  # OpenSpiel counts moves in 32 bits.


def as_rules(rules: Rules | str | Path) -> Rules:
    require_type("rules", rules, (Rules, str, os.PathLike))
    return rules if isinstance(rules, Rules) else load(rules)


def checked_max_decisions(limit: Any) -> int:
    if isinstance(limit, bool) or not hasattr(limit, "__index__") or not 0 < limit <= _HIGHEST_MAX_DECISIONS:
        raise UsageError(f"max_decisions runs from 1 to {_HIGHEST_MAX_DECISIONS:,}, not {limit!r:.40}")
    return int(limit)


class SequentialGame:
    """A game with one actor at a time, who acts by number.

    An action's number is its `id`. A chance outcome that is itself a number goes by its rank instead.
    """

    __slots__ = (
        "_has_numeric_chance",
        "_inspector",
        "_negotiating",
        "actor",
        "chance_left",
        "decisions_left",
        "game",
    )

    def __init__(self, game: Game, max_decisions: int) -> None:
        self.game = game
        self.actor: str | None = next(iter(game.to_act), None)
        """A player or `CHANCE`; `None` once the game is over or cut short."""
        self.decisions_left = max_decisions
        self.chance_left = MAX_CHANCE_EVENTS
        self._inspector = inspect(game)
        self._has_numeric_chance = any(type_.kind != "row" for type_ in inspect(game.rules).chance_types)
        self._negotiating = self._inspector.block_kind == "negotiate"

    def copy(self, game: Game | None = None) -> SequentialGame:
        """An independent copy. A `game` with the same players to act may take the place of its own."""
        twin = object.__new__(SequentialGame)
        twin.game = game or self.game.copy()
        twin.actor, twin.decisions_left, twin.chance_left = self.actor, self.decisions_left, self.chance_left
        twin._inspector, twin._negotiating = inspect(twin.game), self._negotiating
        twin._has_numeric_chance = self._has_numeric_chance
        return twin

    def legal(self) -> list[int]:
        """The numbers of the actor's actions, in ascending order."""
        if self.actor is None:
            return []
        ids = self._inspector.action_ids(self.actor)
        return list(range(len(ids))) if self.actor == CHANCE and self._goes_by_rank() else sorted(ids)

    def chance_outcomes(self) -> list[tuple[int, float]]:
        """Each outcome's number and probability; none unless chance is to act."""
        if self.actor != CHANCE:
            return []
        outcomes = self._inspector.chance_outcomes()
        return [(rank, odds) for rank, (_, odds) in enumerate(outcomes)] if self._goes_by_rank() else outcomes

    def _goes_by_rank(self) -> bool:
        return self._has_numeric_chance and self._inspector.outcome_type.kind != "row"

    def apply(self, number: Any) -> None:
        """Take the actor's action. An illegal one raises `IllegalAction` and changes nothing."""
        actor, inspector = self.actor, self._inspector
        if actor is None:
            raise IllegalAction("The game is over")
        try:
            action_id = number = index(number)
        except TypeError:
            raise UnknownAction(f"An action is given by its number, not as {number!r:.40}") from None
        if actor == CHANCE and self._goes_by_rank():
            ids = inspector.action_ids(actor)
            if not 0 <= number < len(ids):
                raise self._refusal(actor, number)
            action_id = ids[number]
        if not inspector.apply_id(actor, action_id):
            raise self._refusal(actor, number)
        if actor == CHANCE:
            self.chance_left -= 1
        else:
            self.decisions_left -= 1
        waiting = self.game.to_act
        # The last decision still gets its dice, which may end the game.
        if not (waiting and self.chance_left and (self.decisions_left or waiting[0] == CHANCE)):
            self.actor = None
        elif len(waiting) > 1 or self._negotiating:
            self.actor = self._next_of(waiting, actor)
        else:
            self.actor = waiting[0]

    def _next_of(self, waiting: tuple[str, ...], last: str) -> str:
        """Negotiators take one step each: if one went on to the end, nobody would ever answer an offer."""
        was_negotiating, self._negotiating = self._negotiating, self._inspector.block_kind == "negotiate"
        if not (was_negotiating and self._negotiating):
            return waiting[0]
        seat = self.game.players.index
        return next((player for player in waiting if seat(player) > seat(last)), waiting[0])

    def after(self, number: int) -> SequentialGame:
        """A copy in which the actor has taken this action."""
        twin = self.copy()
        twin.apply(number)
        return twin

    def _refusal(self, actor: str, number: int) -> IllegalAction:
        actions = self.game.rules.actions
        if actor == CHANCE:
            return IllegalAction(f"Outcome {number} cannot come up here")
        if not 0 <= number < len(actions):
            return UnknownAction(f"There is no action {number}; they run from 0 to {len(actions) - 1}")
        why = self.game.why_not(actor, actions[number]) or "It belongs to another decision"
        return IllegalAction(f"Action {number} ({actions[number]}) is not legal: {why}")

    def returns(self) -> list[float]:
        """Each seat's return. All are 0 until the end, since a score may be secret."""
        game, rules = self.game, inspect(self.game.rules)
        count = len(game.players)
        if result := game.result:
            return list(rules.payoffs(result).values())
        if self.actor is not None or not rules.goal.for_score:
            return [0.0] * count
        # The game was cut short, where a declared total need not hold yet.
        if rules.goal.total is not None:
            return [rules.goal.total / count] * count
        return [float(score) for score in inspect(game).scores().values()]
