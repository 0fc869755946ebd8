"""The bots that do not search. `native/library/bots.c` does the same, draw for draw."""

from __future__ import annotations

from attrs import frozen

from shogun_rules.engine.api import Action, Game, Imagination, any_of, best_of, inspect, next_seed, shuffle
from shogun_rules.errors import ResampleError
from shogun_rules.lab.bots.loop_breaker import should_stray
from shogun_rules.lab.bots.turn import Turn

MOST_TRIED = 200
"""At a decision with no hints, greedy tries a sample of at most this many actions."""


@frozen
class RandomBot:
    name = "random"

    def choose(self, turn: Turn) -> Action:
        return any_of(turn.rng, turn.actions)


@frozen
class GreedyBot:
    """Takes what the hints rate highest or, where there are none, what does best at once."""

    looks_ahead: bool = True
    """Without this, it plays at random where there are no hints."""
    always: str | None = None
    """An option, named as in the lab's figures, that it takes whenever it can."""
    never: str | None = None
    """An option that it takes only if it has no other."""
    randomness: float = 0.0
    """The share of its decisions that it makes at random."""
    name: str = "greedy"

    def choose(self, turn: Turn) -> Action:
        actions, rng = turn.actions, turn.rng
        if len(actions) == 1:
            return actions[0]
        if should_stray(turn):
            return any_of(rng, actions)
        allowed = _narrowed(turn, _narrowed(turn, actions, self.always, True), self.never, False)
        if len(allowed) == 1:
            return allowed[0]
        if self.randomness > 0 and rng.random() < self.randomness:
            return any_of(rng, allowed)
        ratings = turn.ratings
        if ratings is None:
            return _look_ahead(turn, allowed) if self.looks_ahead else any_of(rng, allowed)
        if allowed is not actions:
            ratings = [rating for action, rating in zip(actions, ratings, strict=True) if action in allowed]
        return best_of(allowed, ratings, rng)


def _narrowed(
    turn: Turn, actions: tuple[Action, ...], option: str | None, wanted: bool
) -> tuple[Action, ...]:
    """The actions that are, or are not, of this option; or else all of them."""
    if option is None:
        return actions
    counters, decision = inspect(turn.rules).counters, inspect(turn._game).question(turn.player).decision
    counter = counters.numbers.get(option)
    return tuple(a for a in actions if (counter in counters.of_action(decision, a.id)) == wanted) or actions


def _look_ahead(turn: Turn, allowed: tuple[Action, ...]) -> Action:
    try:
        guess = Imagination(turn._game, turn.player, remembers=False).deal(next_seed(turn.rng))
    except ResampleError:
        return any_of(turn.rng, allowed)
    if guess.actions(turn.player) != turn.actions:  # The options hang on a secret.
        return any_of(turn.rng, allowed)
    tried = list(allowed)
    if len(tried) > MOST_TRIED:
        shuffle(turn.rng, tried)
        del tried[MOST_TRIED:]
    return best_of(tried, [_outcome(guess.copy(), turn.player, action) for action in tried], turn.rng)


def _outcome(game: Game, player: str, action: Action) -> tuple[int, int]:
    """Whether the step wins or loses, and then the score that it leaves."""
    game.apply(player, action)
    scores = inspect(game).scores()
    own = scores.pop(player)
    if game.rules.plays_for_score:
        return 0, own
    winners = game.result.winners if game.result else ()
    if inspect(game.rules).has_one_side(len(game.players)):
        return 1 if player in winners else -1 if game.over else 0, own
    return 1 if player in winners else -1 if winners else 0, own * len(scores) - sum(scores.values())
