"""Turns the shapes of an evaluated `show` into the places, links, pieces and facts of a scene."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from shogun_rules.checker.shows import LOOP_KEY
from shogun_rules.engine.api import EvaluatedShow, Shape, ShownValue
from shogun_rules.render.drawing.art import COLOURS, PlayerStyle, Token
from shogun_rules.render.drawing.scene import (
    MAX_LOTS,
    Fact,
    Layer,
    Link,
    Piece,
    Place,
    PlaceId,
    name_of,
    not_drawn,
)
from shogun_rules.words import spaced

Styles = Mapping[object, PlayerStyle]
"""By the player's name."""

_NOT_GIVEN = ShownValue()
_FIELDS = {"link": "links", "piece": "pieces", "fact": "facts", "card": "facts"}
"""Where in a layer each kind of shape goes. The rest are places."""


def player_styles(table: str, titles: Mapping[str, str], seats: Iterable[EvaluatedShow]) -> Styles:
    """A player has the colour that a `seat` gives, or the colour of their name, or else the next free one."""
    chosen: dict[object, str] = {name: COLOURS[name] for name in titles if name in COLOURS}
    chosen |= {shape["owner"].data: _colour(shape) for show in seats for shape in show.shapes}
    free = [colour for colour in COLOURS.values() if colour not in chosen.values()] or [COLOURS["grey"]]
    others = [name for name in titles if not chosen.get(name)]
    chosen |= {name: free[number % len(free)] for number, name in enumerate(others)}
    return {
        name: PlayerStyle(titles[name], number, chosen[name], name, table)
        for number, name in enumerate(titles)
    }


class LayerMaker:
    """Most of a show's shapes are the same objects as last time, and then so are their parts of the layer."""

    def __init__(self, styles: Styles) -> None:
        self._styles = styles
        self._latest: dict[str, dict[int, tuple[Shape, Any]]] = {}
        """By show, and by the `id` of a shape: that shape, and its part."""

    def layer(self, show: EvaluatedShow) -> Layer:
        if show.fault:
            return Layer(facts=(not_drawn(show.name, show.fault),))
        earlier = self._latest.get(show.name, {})
        pairs = [earlier.get(id(shape)) or (shape, self._part(show, shape)) for shape in show.shapes]
        self._latest[show.name] = {id(pair[0]): pair for pair in pairs}
        parts: tuple[Any, ...] = tuple([part for _, part in pairs if part])
        return Layer(**{_FIELDS.get(show.kind, "places"): parts})

    def _part(self, show: EvaluatedShow, shape: Shape) -> Place | Link | Piece | Fact | None:
        if show.kind == "link":
            start, end = _place_id(shape["from"]), _place_id(shape["to"])
            return Link(start, end, _name(shape, "style")) if start and end else None
        if show.kind in ("fact", "card"):
            return _fact(shape, self._styles)
        if (at := _place_id(shape["at"])) is None:
            return None
        if show.kind != "piece":
            return _place(show.kind, at, shape, self._styles)
        token = _token(shape, self._styles, _words(shape, "label"), _words(shape, "key", spaced(show.name)))
        return Piece(at, _number(shape, "lot") or 0, token) if token.copies != 0 else None


def _place(kind: str, at: PlaceId, shape: Shape, styles: Styles) -> Place:
    x, y = _number(shape, "x"), _number(shape, "y")
    picked = _place_id(shape.get("picks", _NOT_GIVEN))
    return Place(
        at,
        kind,
        position=None if x is None or y is None else (x, y),
        label=_words(shape, "label", at.words),
        note=_words(shape, "note"),
        owner=styles.get(_name(shape, "owner")),
        colour=_colour(shape),
        closed=shape.get("closed", _NOT_GIVEN).data is True,
        icon=_name(shape, "icon"),
        lots=max(0, min(MAX_LOTS, _number(shape, "lots") or 0)),
        picks=picked.name if picked else "",
    )


def _fact(shape: Shape, styles: Styles) -> Fact | None:
    given, label, value = shape["panel"], _words(shape, "label"), shape.get("value")
    if given.data is None:
        return None
    panel = styles[given.data] if given.table else given.words
    if value is None:
        card = _token(shape, styles, _words(shape, "face"))
        return Fact(panel, label, "", (card,)) if card.label and card.copies != 0 else None
    if value.data is True:
        return Fact(panel, label, "")
    if value.items:
        return Fact(panel, label, "", tuple(_cards(value)))
    return Fact(panel, label, value.words, names=_names(shape, styles)) if value.words else None


def _cards(value: ShownValue) -> Iterator[Token]:
    for item in value.items:
        names = (name_of(value.table, item.row),) if item.row else ()
        yield Token(copies=item.copies, label=item.words, names=names)


def _names(shape: Shape, styles: Styles) -> tuple[str, ...]:
    """The row that a shape shows in words, and where its loops are, less its place and players."""
    loops = {key.removeprefix(LOOP_KEY): value for key, value in shape.items() if key.startswith(LOOP_KEY)}
    rows = [shape.get("face") or shape.get("value") or shape.get("label", _NOT_GIVEN)]
    rows += [value for value in loops.values() if value != shape.get("at") and not _is_player(value, styles)]
    names = dict.fromkeys(name_of(row.table, row.data) for row in rows if row.table and row.data)
    # A bare number could mean anything, so it goes with the name of its loop.
    return (*names, *(f"{loop}={value.data}" for loop, value in loops.items() if type(value.data) is int))


def _is_player(value: ShownValue, styles: Styles) -> bool:
    return value.data in styles and styles[value.data].table == value.table


def _token(shape: Shape, styles: Styles, label: str, key: str = "") -> Token:
    owner = styles.get(_name(shape, "owner"))
    icon, count = _name(shape, "icon"), _number(shape, "count")
    return Token(owner, _colour(shape), icon, count, label, key, _names(shape, styles))


def _place_id(value: ShownValue) -> PlaceId | None:
    return None if value.data is None else PlaceId(value.table, value.data, value.words)


def _words(shape: Shape, key: str, default: str = "") -> str:
    return shape[key].words if key in shape else default


def _name(shape: Shape, key: str) -> str:
    return str(shape.get(key, _NOT_GIVEN).data or "")


def _number(shape: Shape, key: str) -> int | None:
    data = shape.get(key, _NOT_GIVEN).data
    return data if isinstance(data, int) else None


def _colour(shape: Shape) -> str:
    name = _name(shape, "colour")
    return name if re.fullmatch("#[0-9a-fA-F]{6}", name) else COLOURS.get(name, "")
