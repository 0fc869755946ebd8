"""Pictures and pages: boards, replays, rulebooks and reports. `board` and `scene` are the public part."""

from __future__ import annotations

from shogun_rules.engine.api import Game, Json
from shogun_rules.errors import require_type
from shogun_rules.render.drawing.composing import Composer
from shogun_rules.render.drawing.scene_json import scene_json

__all__ = ["board", "scene"]


def board(game: Game, player: str | None = None) -> str:
    """The game as a standalone SVG picture, with only what the player may know. `None` is a spectator."""
    require_type("game", game, Game)
    from shogun_rules.render.drawing.pictures import whole_picture  # It needs NumPy, which is slow to import.

    return whole_picture(game, player)


def scene(game: Game, player: str | None = None) -> dict[str, Json]:
    """What `board` draws, ready for JSON: the places, links, pieces and panels that the player may know."""
    require_type("game", game, Game)
    composer = Composer(game.rules, len(game.players), player)
    return scene_json(composer.scene(game), composer)
