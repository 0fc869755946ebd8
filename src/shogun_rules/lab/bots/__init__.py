"""Players that a program controls: `make_bot` names one, and `decide` asks it for an action."""

from shogun_rules.lab.bots.factory import bot_files, is_built_in, make_bot
from shogun_rules.lab.bots.turn import Bot, BotError, Turn, decide

__all__ = ["Bot", "BotError", "Turn", "bot_files", "decide", "is_built_in", "make_bot"]
