"""Players that a program controls: `make_bot` names one, and `decide` asks it for an action."""

from shogun_rules.lab.bots.making import make_bot
from shogun_rules.lab.bots.turn import Bot, BotError, Turn, decide

__all__ = ["Bot", "BotError", "Turn", "decide", "make_bot"]
