"""Keeps a bot from going round in circles, as it would if a house rule made its favourite step endless."""

from __future__ import annotations

from shogun_rules.engine.api import inspect
from shogun_rules.lab.bots.turn import Turn

MOST_REPEATS = 50
MOST_ROUNDS = 500
STRAY_CHANCE = 1 / 8


def should_stray(turn: Turn) -> bool:
    """Now and then, once the player has repeated one action all through a phase, or the game drags on."""
    if turn.rng.random() >= STRAY_CHANCE:
        return False
    game = turn._game
    return game.round > MOST_ROUNDS or inspect(game).history.has_repeated(turn.player, MOST_REPEATS)
