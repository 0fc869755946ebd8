"""What there is to draw."""

from __future__ import annotations

from typing import NamedTuple

from shogun_rules.render.drawing.art import Livery, Token
from shogun_rules.words import spaced

MAX_SHAPES = 5_000
"""The most that one `show` draws."""
MAX_PLACES = 500
MAX_LOTS = 100


class Spot(NamedTuple):
    """Which place is meant. Rows of two tables may share a name."""

    table: str
    value: object
    words: str


class Place(NamedTuple):
    at: Spot
    shape: str
    position: tuple[int, int] | None
    label: str
    note: str
    owner: Livery | None
    colour: str
    closed: bool
    icon: str
    lots: int


class Link(NamedTuple):
    start: Spot
    end: Spot
    style: str


class Piece(NamedTuple):
    at: Spot
    lot: int
    token: Token


class Fact(NamedTuple):
    """A labelled value, or cards, in a player's panel or one with a heading."""

    panel: Livery | str
    label: str
    value: str
    cards: tuple[Token, ...] = ()


class Drawn(NamedTuple):
    """What one `show` comes to."""

    places: tuple[Place, ...] = ()
    links: tuple[Link, ...] = ()
    pieces: tuple[Piece, ...] = ()
    facts: tuple[Fact, ...] = ()


def trouble(name: str, message: str) -> Fact:
    """A fault in a drawing is told in the picture: a broken game is the one that most needs looking at."""
    return Fact("Not drawn", spaced(name), message)
