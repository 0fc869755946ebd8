"""Let bots play many games, and measure what happens: `simulate` one ruleset, or `compare` two."""

from shogun_rules.lab.bots import Bot, BotError, Turn, make_bot
from shogun_rules.lab.experiments import compare, playouts, simulate
from shogun_rules.lab.results import (
    Adaptation,
    Comparison,
    Difference,
    Estimate,
    FailedGame,
    GameRow,
    Playouts,
    Report,
    WorkersLost,
)

Mishap = FailedGame
"""The name under which `FailedGame` was first released."""

__all__ = [
    "Adaptation",
    "Bot",
    "BotError",
    "Comparison",
    "Difference",
    "Estimate",
    "FailedGame",
    "GameRow",
    "Mishap",
    "Playouts",
    "Report",
    "Turn",
    "WorkersLost",
    "compare",
    "make_bot",
    "playouts",
    "simulate",
]
