"""Bots by name."""

from __future__ import annotations

from importlib import import_module

from shogun_rules.errors import UsageError, printable
from shogun_rules.lab.bots.simple import GreedyBot, RandomBot
from shogun_rules.lab.bots.turn import Bot
from shogun_rules.syntax.suggest import did_you_mean

MOST_ITERATIONS = 1_000_000
_NAMES = ("random", "greedy", "ismcts")


def make_bot(spec: str) -> Bot:
    """ "random", "greedy", "ismcts", "ismcts:ITERATIONS" or "package.module:Class". Raises `UsageError`."""
    name, colon, detail = spec.strip().partition(":")
    if name == "ismcts":
        return GreedyBot()
    if name in _NAMES:
        if colon:
            raise UsageError(f"The bot '{name}' takes nothing after a colon")
        return RandomBot() if name == "random" else GreedyBot()
    if detail.isidentifier() and all(map(str.isidentifier, name.split("."))):
        return _imported(name, detail)
    hint = (
        did_you_mean(name[:100], _NAMES) or f"; use {', '.join(_NAMES)}, ismcts:200 or package.module:Class"
    )
    raise UsageError(f"There is no bot {spec!r:.100}{hint}")


def _imported(module_name: str, name: str) -> Bot:
    try:
        module = import_module(module_name)
        found = getattr(module, name, None)
        bot = found() if isinstance(found, type) else found
    except Exception as error:
        missing = isinstance(error, ModuleNotFoundError) and error.name == module_name.partition(".")[0]
        advice = ". Install it, or put its folder on PYTHONPATH" if missing else ""
        raise UsageError(
            printable(f"The bot {module_name}:{name} cannot be made: {type(error).__name__}: {error}{advice}")
        ) from error
    if bot is None:
        raise UsageError(f"The module {module_name} has no '{name}'{did_you_mean(name, dir(module))}")
    if not (isinstance(bot, Bot) and isinstance(bot.name, str) and callable(bot.choose)):
        raise UsageError(
            f"{module_name}:{name} is not a bot: it needs a text `name` and a method `choose(turn)`"
        )
    return bot
