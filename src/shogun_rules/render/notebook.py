"""How a notebook shows a game."""

from __future__ import annotations

from shogun_rules.engine.api import Game
from shogun_rules.render import board


def picture(game: Game) -> str:
    """The spectator's board as HTML, no wider than its cell."""
    return board(game).replace("<svg ", '<svg style="max-width:100%;height:auto" ', 1)
