"""Pictures and pages: boards, replays, rulebooks and reports. `board` is the public part."""

from __future__ import annotations

from shogun_rules.engine.api import Game
from shogun_rules.errors import require_type

__all__ = ["board"]


def board(game: Game, player: str | None = None) -> str:
    """The game as a standalone SVG picture, with only what the player may know. `None` is a spectator."""
    require_type("game", game, Game)
    from shogun_rules.render.drawing.pictures import whole_picture  # It needs NumPy, which is slow to import.

    return whole_picture(game, player)
