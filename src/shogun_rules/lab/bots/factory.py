"""Bots by name."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from importlib import import_module

from shogun_rules.errors import UsageError, printable, require_type
from shogun_rules.lab.bots.ismcts import IsmctsBot
from shogun_rules.lab.bots.simple import GreedyBot, RandomBot
from shogun_rules.lab.bots.turn import Bot
from shogun_rules.syntax.suggest import did_you_mean

MOST_ITERATIONS = 1_000_000
_NAMES = ("random", "greedy", "ismcts")


def make_bot(spec: str) -> Bot:
    """One of random, greedy, ismcts, ismcts:ITERATIONS and package.module:Class. Raises `UsageError`."""
    require_type("spec", spec, str)
    name, colon, detail = spec.strip().partition(":")
    if name == "ismcts":
        return IsmctsBot(_iterations(detail) if colon else None)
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


def bot_files(specs: str) -> Iterator[str]:
    """The source file of each bot in a list such as "greedy,package.module:Class". Raises `UsageError`."""
    for spec in specs.split(","):
        modules = (spec.strip().partition(":")[0], type(make_bot(spec)).__module__)
        yield from filter(None, (getattr(sys.modules.get(name), "__file__", None) for name in modules))


def is_built_in(bot: Bot) -> bool:
    """Only these bots can play on the native engine."""
    return type(bot) in (RandomBot, GreedyBot, IsmctsBot)


def _iterations(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 20 and 1 <= int(text) <= MOST_ITERATIONS):
        raise UsageError(
            f"ismcts takes 1 to {MOST_ITERATIONS:,} iterations, as in ismcts:200, not {text!r:.40}"
        )
    return int(text)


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
