"""The scene: the places, links, pieces and facts to draw, before any layout."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from shogun_rules.checker.shows import STYLES
from shogun_rules.render.drawing.art import PlayerStyle, Token
from shogun_rules.words import spaced

MAX_PLACES = 500
MAX_LOTS = 100


def name_of(table: str, value: object) -> str:
    """A row's or a number's name in a scene: an action's argument after its type, such as "square:a1"."""
    return f"{table or ('Int' if isinstance(value, int) else 'Text')}:{value}"


class PlaceId(NamedTuple):
    """Identifies a place. It has the table too, since rows of two tables may share a name."""

    table: str
    value: object
    words: str

    @property
    def name(self) -> str:
        return name_of(self.table, self.value)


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
    picks: str = ""
    """A second name by which an option may name it, such as the number of its column."""

    @property
    def names(self) -> list[str]:
        return [self.at.name, self.picks] if self.picks else [self.at.name]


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
    names: tuple[str, ...] = ()
    """The rows that the value stands for."""


class Layer(NamedTuple):
    """The part of the scene that one `show` gives."""

    places: tuple[Place, ...] = ()
    links: tuple[Link, ...] = ()
    pieces: tuple[Piece, ...] = ()
    facts: tuple[Fact, ...] = ()


class Map(NamedTuple):
    places: tuple[Place, ...] = ()
    links: tuple[Link, ...] = ()
    pieces: tuple[Piece, ...] = ()


class Panel(NamedTuple):
    """The facts of one player, or those under one heading. Facts with one label are joined."""

    owner: PlayerStyle | str
    facts: tuple[Fact, ...]


Grid = tuple[tuple[str, ...], ...]
"""A table's heading, and then its rows."""


class Scene(NamedTuple):
    map: Map
    panels: tuple[Panel, ...]
    """Each player's, in seat order, and then the others."""
    scores: tuple[int | None, ...]
    grids: tuple[Grid, ...]
    """The view as tables, for rules that have no `show`."""

    @property
    def key(self) -> tuple[KeyEntry, ...]:
        """What the icons on the map mean."""
        tokens = (piece.token for piece in self.map.pieces)
        entries = (KeyEntry(t.icon or t.key, t.key) for t in tokens if t.key and (t.icon or not t.owner))
        return tuple(dict.fromkeys(entries))


class KeyEntry(NamedTuple):
    icon: str
    text: str


def not_drawn(name: str, message: str) -> Fact:
    """A fact that reports a fault in a drawing. It is no error, so that a broken game can still be seen."""
    return Fact("Not drawn", spaced(name), message)


def numbered_links(places: Sequence[Place], links: Sequence[Link]) -> dict[tuple[int, int], str]:
    """Each link once, between places that are drawn. Of two styles, the later one holds."""
    numbers, found = {place.at: n for n, place in enumerate(places)}, dict[tuple[int, int], str]()
    for start, end, style in links:
        if start in numbers and end in numbers and start != end:
            pair = min(numbers[start], numbers[end]), max(numbers[start], numbers[end])
            found[pair] = style if style in STYLES else found.get(pair, "road")
    return found
