"""A game as learning frameworks want it: one player at a time, actions by number, and a bounded length."""

from __future__ import annotations

from operator import index
from pathlib import Path
from typing import Any, NamedTuple

from shogun_rules.engine import inspection
from shogun_rules.engine.actions import Action
from shogun_rules.engine.game import Game
from shogun_rules.engine.machine import CHANCE
from shogun_rules.engine.rules import Rules, load
from shogun_rules.errors import IllegalAction, UnknownAction, UsageError

MAX_DECISIONS = 100_000
MAX_CHANCE_EVENTS = 10_000_000
_HIGHEST_MAX_DECISIONS = 1_000_000_000  # OpenSpiel counts moves in 32 bits.


def as_rules(rules: Rules | str | Path) -> Rules:
    return rules if isinstance(rules, Rules) else load(rules)


def checked_max_decisions(limit: Any) -> int:
    if isinstance(limit, bool) or not hasattr(limit, "__index__") or not 0 < limit <= _HIGHEST_MAX_DECISIONS:
        raise UsageError(f"max_decisions runs from 1 to {_HIGHEST_MAX_DECISIONS:,}, not {limit!r:.40}")
    return int(limit)


class Turn(NamedTuple):
    """One moment of a game. It never changes, so any number of states may share it."""

    game: Game
    actor: str | None
    """A player or `CHANCE`; `None` once the game is over or cut short."""
    decisions_left: int
    chance_left: int = MAX_CHANCE_EVENTS

    @classmethod
    def first(cls, game: Game, max_decisions: int) -> Turn:
        return cls(game, next(iter(game.to_act), None), max_decisions)

    def legal(self) -> dict[int, Action]:
        """The actor's actions by number. A chance outcome that is itself a number goes by its rank."""
        actions = self.game.actions(self.actor)
        if self.actor == CHANCE and not isinstance(actions[0].arguments[0], str):
            return dict(enumerate(actions))
        return {action.id: action for action in actions}

    def after(self, number: Any) -> Turn:
        game, actor, decisions_left, chance_left = self
        if actor is None:
            raise IllegalAction("The game is over")
        try:
            number = index(number)
        except TypeError:
            raise UnknownAction(f"An action is given by its number, not as {number!r:.40}") from None
        action = self.legal().get(number)
        if action is None:
            raise self._refusal(actor, number)
        game = game.copy()
        game.apply(actor, action)
        if actor == CHANCE:
            chance_left -= 1
        else:
            decisions_left -= 1
        waiting = game.to_act
        # The last decision still gets its dice, which may end the game.
        if not (waiting and chance_left and (decisions_left or waiting[0] == CHANCE)):
            return Turn(game, None, decisions_left, chance_left)
        if waiting[1:] and inspection.block_kind(self.game) == inspection.block_kind(game) == "negotiate":
            # Were one player to go on until they finish, nobody would ever answer an offer.
            seat = game.players.index
            waiting = (*(player for player in waiting if seat(player) > seat(actor)), *waiting)
        return Turn(game, waiting[0], decisions_left, chance_left)

    def _refusal(self, actor: str, number: int) -> IllegalAction:
        actions = self.game.rules.actions
        if actor == CHANCE:
            return IllegalAction(f"Outcome {number} cannot come up here")
        if not 0 <= number < len(actions):
            return UnknownAction(f"There is no action {number}; they run from 0 to {len(actions) - 1}")
        why = self.game.why_not(actor, actions[number]) or "It belongs to another decision"
        return IllegalAction(f"Action {number} ({actions[number]}) is not legal: {why}")

    def returns(self) -> list[float]:
        """What each seat gets for the whole game. Nothing is paid sooner, since a score may be secret."""
        game = self.game
        if self.actor is None and game.rules.plays_for_score:
            return [float(score) for score in inspection.scores(game).values()]
        result, count = game.result, len(game.players)
        if result and count == 1:
            return [1.0 if result.winners else -1.0]
        if result is None or len(result.winners) in (0, count):
            return [0.0] * count
        winners = result.winners
        return [1 / len(winners) if p in winners else -1 / (count - len(winners)) for p in game.players]
