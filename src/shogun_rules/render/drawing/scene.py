"""The scene: the places, links, pieces and facts to draw, before any layout."""

from __future__ import annotations

from typing import NamedTuple

from shogun_rules.render.drawing.art import PlayerStyle, Token
from shogun_rules.words import spaced

MAX_PLACES = 500
MAX_LOTS = 100


class PlaceId(NamedTuple):
    """Identifies a place. It has the table too, since rows of two tables may share a name."""

    table: str
    value: object
    words: str


class Place(NamedTuple):
    at: PlaceId
    shape: str
    position: tuple[int, int] | None
    label: str
    note: str
    owner: PlayerStyle | None
    colour: str
    closed: bool
    icon: str
    lots: int


class Link(NamedTuple):
    start: PlaceId
    end: PlaceId
    style: str


class Piece(NamedTuple):
    at: PlaceId
    lot: int
    token: Token


class Fact(NamedTuple):
    """A labelled value, or cards, in a player's panel or one with a heading."""

    panel: PlayerStyle | str
    label: str
    value: str
    cards: tuple[Token, ...] = ()


class Layer(NamedTuple):
    """The part of the scene that one `show` gives."""

    places: tuple[Place, ...] = ()
    links: tuple[Link, ...] = ()
    pieces: tuple[Piece, ...] = ()
    facts: tuple[Fact, ...] = ()


def not_drawn(name: str, message: str) -> Fact:
    """A fact that reports a fault in a drawing. It is no error, so that a broken game can still be seen."""
    return Fact("Not drawn", spaced(name), message)
