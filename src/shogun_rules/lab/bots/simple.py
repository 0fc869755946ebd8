"""The bots that do not search."""

from __future__ import annotations

from attrs import frozen

from shogun_rules.engine.api import Action, Game, best_of, inspect
from shogun_rules.errors import ResampleError
from shogun_rules.lab.bots.loop_breaker import should_stray
from shogun_rules.lab.bots.turn import Turn

MOST_TRIED = 200
"""At a decision with no hints, greedy tries a sample of at most this many actions."""


@frozen
class RandomBot:
    name = "random"

    def choose(self, turn: Turn) -> Action:
        return turn.rng.choice(turn.actions)


@frozen
class GreedyBot:
    """Takes what the hints rate highest or, where there are none, what does best at once."""

    name = "greedy"

    def choose(self, turn: Turn) -> Action:
        actions = turn.actions
        if len(actions) == 1:
            return actions[0]
        if should_stray(turn):
            return turn.rng.choice(actions)
        ratings = turn.ratings
        if ratings is not None:
            return best_of(actions, ratings, turn.rng)
        try:
            guess = turn.resample()
        except ResampleError:
            return turn.rng.choice(actions)
        if guess.actions(turn.player) != actions:  # The options hang on a secret.
            return turn.rng.choice(actions)
        tried = actions if len(actions) <= MOST_TRIED else turn.rng.sample(actions, MOST_TRIED)
        return best_of(tried, [_outcome(guess.copy(), turn.player, action) for action in tried], turn.rng)


def _outcome(game: Game, player: str, action: Action) -> tuple[int, int]:
    """Whether the step wins or loses, and then the score that it leaves."""
    game.apply(player, action)
    scores = inspect(game).scores()
    own = scores.pop(player)
    if game.rules.plays_for_score:
        return 0, own
    winners = game.result.winners if game.result else ()
    verdict = 1 if player in winners else -1 if winners else 0
    return verdict, own * max(1, len(scores)) - sum(scores.values())
