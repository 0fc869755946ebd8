"""Plays imagined games on, and says what they are worth to each player.

`native/library/search.c` does the same to the last bit, so only + - * / and sqrt are used on fractions.
"""

from __future__ import annotations

from random import Random

from shogun_rules.engine.api import Game, any_of, best_of, inspect

Payoffs = dict[str, float]

# Work is counted and never timed, so that a seed gives the same game on any machine.
# The unit is one step of random play.
RATING_WORK = 12

LONGEST_PLAYOUT = 2_000
STEPS_BEFORE_STANDING = 30
STEPS_BEFORE_SCORE = 200
LONGEST_WITH_STANDING = 400
DECISIVE_LEAD = 0.15
"""A lead of this share of the mean standing is read as odds of about e to 1."""


class Playouts:
    """The playouts of one search. They stop at the same round's end, so that their values compare."""

    def __init__(self, root: Game, player: str) -> None:
        declared = inspect(root.rules)
        self.work = 0
        self._player = player
        self._for_score = root.rules.plays_for_score
        self._longest = LONGEST_WITH_STANDING if declared.has_standing else LONGEST_PLAYOUT
        self._shortest = (
            STEPS_BEFORE_STANDING
            if declared.has_standing
            else STEPS_BEFORE_SCORE
            if declared.score_name
            else self._longest
        )
        self._last_round: int | None = None
        self._together = declared.has_one_side(len(root.players))
        self._opening = _standings(root)
        total = float(sum(map(abs, self._opening.values())))
        self._lead = max(1.0, DECISIVE_LEAD * total / len(root.players))

    def is_finished(self, game: Game) -> bool:
        return game.over or (self._last_round is not None and game.round > self._last_round)

    def mover(self, game: Game, step: int) -> str:
        """Negotiators take turns. Secret choices come in any order, so the searcher's come first."""
        waiting = game.to_act
        if len(waiting) == 1:
            return waiting[0]
        if self._player in waiting and inspect(game).block_kind == "together":
            return self._player
        return waiting[step % len(waiting)]

    def ratings(self, game: Game, player: str) -> list[int] | None:
        ratings = inspect(game).ratings(player, peek=True)
        if ratings is not None:
            self.work += RATING_WORK
        return ratings

    def step(self, game: Game, player: str, rng: Random) -> None:
        actions = game.actions(player)
        self.work += 1
        if len(actions) == 1:
            action = actions[0]
        elif ratings := self.ratings(game, player):
            action = best_of(actions, ratings, rng)
        else:
            action = any_of(rng, actions)
        game.apply(player, action)

    def play(self, game: Game, rng: Random) -> Payoffs:
        for step in range(self._longest):
            if self._last_round is None and step >= self._shortest:
                self._last_round = game.round
            if self.is_finished(game):
                break
            self.step(game, self.mover(game, step), rng)
        return self._payoffs(game)

    def _payoffs(self, game: Game) -> Payoffs:
        """Scores in a game played for score; else each player's chance of winning."""
        result = game.result
        if self._for_score:
            return {player: float(n) for player, n in (result.scores if result else _standings(game)).items()}
        if self._together:
            if result:
                return {player: float(player in result.winners) for player in game.players}
            gains = {
                p: (standing - self._opening[p]) / self._lead for p, standing in _standings(game).items()
            }
            return {player: 0.5 + 0.5 * gain / (1 + abs(gain)) for player, gain in gains.items()}
        if result:
            winners = result.winners or game.players
            return {player: (player in winners) / len(winners) for player in game.players}
        standings = _standings(game)
        top, total = max(standings.values()), 0.0
        odds = {player: _rough_exp((standing - top) / self._lead) for player, standing in standings.items()}
        for share in odds.values():  # `sum` rounds in other ways in other Pythons.
            total += share
        return {player: share / total for player, share in odds.items()}


def _rough_exp(negative: float) -> float:
    power = 1 / (1 - negative / 16)
    for _ in range(4):
        power *= power
    return power


def _standings(game: Game) -> dict[str, int]:
    return inspect(game).standings() or inspect(game).scores()
