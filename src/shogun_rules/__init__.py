"""A rules engine for board games: `load` a game, start one with `new_game`, and play it."""

from __future__ import annotations

from shogun_rules.engine.actions import Action
from shogun_rules.engine.events import Event
from shogun_rules.engine.game import Game, Rules
from shogun_rules.engine.loading import load
from shogun_rules.engine.machine import CHANCE
from shogun_rules.engine.questions import Option, Prompt, Unavailable
from shogun_rules.engine.secrecy.views import Result
from shogun_rules.errors import (
    Diagnostic,
    Error,
    IllegalAction,
    Refusal,
    ResampleError,
    RulesError,
    RulesNotFound,
    SaveError,
    UnknownAction,
    UsageError,
)

__all__ = [
    "CHANCE",
    "Action",
    "Diagnostic",
    "Error",
    "Event",
    "Game",
    "IllegalAction",
    "Option",
    "Prompt",
    "Refusal",
    "ResampleError",
    "Result",
    "Rules",
    "RulesError",
    "RulesNotFound",
    "SaveError",
    "Unavailable",
    "UnknownAction",
    "UsageError",
    "load",
    "loads",
]


def loads(text: str | bytes, rules: Rules | None = None, *, trusted: bool = False) -> Game:
    """Open a saved game under the rules saved with it, or replay it under `rules`. Raises `SaveError`.

    `trusted` lifts the limits on its size, and on the work of playing it again.
    """
    from shogun_rules.engine.saves import recordings  # It needs cattrs, which is slow to import.

    return recordings.loads(text, rules, trusted=trusted)


def _picture(game: Game) -> str:
    from shogun_rules.render.notebook import picture

    return picture(game)


Game._picture = _picture
