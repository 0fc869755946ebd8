"""Let bots play many games, and measure what happens: `simulate` one ruleset, or `compare` two."""

from shogun_rules.lab.bots import Bot, BotError, Turn, make_bot
from shogun_rules.lab.experiments import compare, simulate
from shogun_rules.lab.results import (
    Comparison,
    Difference,
    Estimate,
    FailedGame,
    GameRow,
    Report,
    WorkersLost,
)

Mishap = FailedGame
"""The name under which `FailedGame` was first released."""

__all__ = [
    "Bot",
    "BotError",
    "Comparison",
    "Difference",
    "Estimate",
    "FailedGame",
    "GameRow",
    "Mishap",
    "Report",
    "Turn",
    "WorkersLost",
    "compare",
    "make_bot",
    "simulate",
]
