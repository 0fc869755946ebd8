"""The rulebook and the replay of a table, each as one page."""

from __future__ import annotations

from functools import lru_cache

from shogun_rules.engine.api import Game, Rules
from shogun_rules.engine.saves import recordings as saves
from shogun_rules.render.replay import Replay, Viewer
from shogun_rules.render.replay_page import replay_page
from shogun_rules.render.rulebook import rulebook
from shogun_rules.render.rulebook.html import as_html


@lru_cache(maxsize=8)
def rulebook_of(rules: Rules) -> str:
    return as_html(rulebook(rules), rules)


def replay_of(game: Game, player: str | None) -> str:
    """The game as the player saw it."""
    return _replay(game.dumps(trusted=True), player)


@lru_cache(maxsize=16)
def _replay(save: str, player: str | None) -> str:
    return replay_page(Replay(saves.read(save, trusted=True), Viewer(player)))
