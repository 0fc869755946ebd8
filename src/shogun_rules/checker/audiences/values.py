"""Abstract values: what is known of a value without playing, and the secrets that it depends on."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from enum import IntEnum
from itertools import count
from types import MappingProxyType
from typing import NamedTuple, NewType

from attrs import define

from shogun_rules.checker import typed
from shogun_rules.syntax.source import Position

MAX_STEPS = 500_000
"""The expressions and lines that are followed. A rule counts each time that a line runs it."""

Symbol = NewType("Symbol", int)
"""Stands for a value. Two values with one symbol are equal."""
EVERYONE = Symbol(-1)
"""In an audience, all players and spectators."""


class TooLong(Exception):
    """The rules take more than `MAX_STEPS` to follow."""


class Symbols:
    """Hands out symbols, and counts the steps taken."""

    def __init__(self) -> None:
        self._numbers = count(1)
        self._known: dict[Hashable, Symbol] = {}
        self._steps = 0

    def fresh(self) -> Symbol:
        return Symbol(next(self._numbers))

    def of(self, *parts: Hashable) -> Symbol:
        """The same symbol whenever the parts are the same."""
        if parts not in self._known:
            self._known[parts] = self.fresh()
        return self._known[parts]

    def spend(self, steps: int = 1) -> None:
        self._steps += steps
        if self._steps > MAX_STEPS:
            raise TooLong


class Share(IntEnum):
    """How much of a secret a value tells."""

    TRACE = 0
    """The outcome of weighing it against something else, such as who bid most."""
    PART = 1
    """A fact about the secret alone, such as a card's rank."""
    WHOLE = 2


class Stored(NamedTuple):
    """What a cell of secret state held after one change to its variable."""

    variable: typed.Variable
    indexes: tuple[Symbol, ...]
    version: int


@define(eq=False)
class Choice:
    """A player's answer to one question. Only they are told it."""

    name: str
    at: Position
    chooser: Symbol
    symbol: Symbol
    """Stands for what was chosen."""
    among_secrets: bool = False
    """Whether it is an item of a secret bag."""


Secret = Stored | Choice
Secrets = Mapping[Secret, Share]


class Value(NamedTuple):
    symbol: Symbol
    secrets: Secrets = MappingProxyType({})
    size_is_public: bool = False
    """Whether everyone may know how many items it has, or whether it is none."""
    at: Position | None = None
    """For a local's value, the line that gave it."""


def merged(*parts: Secrets) -> Secrets:
    """Every secret, with its greatest share."""
    found: dict[Secret, Share] = {}
    for part in parts:
        for secret, share in part.items():
            found[secret] = max(share, found.get(secret, share))
    return found


def at_most(most: Share, secrets: Secrets) -> Secrets:
    return {secret: min(share, most) for secret, share in secrets.items()}


def at_least(least: Share, secrets: Secrets) -> list[Secret]:
    return [secret for secret, share in secrets.items() if share >= least]
