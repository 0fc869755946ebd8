"""Turns the shapes of an evaluated `show` into the places, links, pieces and facts of a scene."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping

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


def layer_of(show: EvaluatedShow, styles: Styles) -> Layer:
    if show.fault:
        return Layer(facts=(not_drawn(show.name, show.fault),))
    if show.kind == "link":
        return Layer(links=tuple(_links(show.shapes)))
    if show.kind in ("fact", "card"):
        return Layer(facts=tuple(_facts(show.shapes, styles)))
    placed = [(at, shape) for shape in show.shapes if (at := _place_id(shape["at"]))]
    if show.kind != "piece":
        return Layer(places=tuple(_place(show.kind, at, shape, styles) for at, shape in placed))
    pieces = []
    for at, shape in placed:
        token = _token(shape, styles, _words(shape, "label"), _words(shape, "key", spaced(show.name)))
        if token.copies != 0:
            pieces.append(Piece(at, _number(shape, "lot") or 0, token))
    return Layer(pieces=tuple(pieces))


def _links(shapes: Iterable[Shape]) -> Iterator[Link]:
    for shape in shapes:
        if (start := _place_id(shape["from"])) and (end := _place_id(shape["to"])):
            yield Link(start, end, _name(shape, "style"))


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


def _facts(shapes: Iterable[Shape], styles: Styles) -> Iterator[Fact]:
    for shape in shapes:
        given, label, value = shape["panel"], _words(shape, "label"), shape.get("value")
        if given.data is None:
            continue
        panel = styles[given.data] if given.table else given.words
        if value is None:
            card = _token(shape, styles, _words(shape, "face"))
            if card.label and card.copies != 0:
                yield Fact(panel, label, "", (card,))
        elif value.data is True:
            yield Fact(panel, label, "")
        elif value.items:
            yield Fact(panel, label, "", tuple(_cards(value)))
        elif value.words:
            yield Fact(panel, label, value.words, names=_names(shape, styles))


def _cards(value: ShownValue) -> Iterator[Token]:
    for item in value.items:
        names = (name_of(value.table, item.row),) if item.row else ()
        yield Token(copies=item.copies, label=item.words, names=names)


def _names(shape: Shape, styles: Styles) -> tuple[str, ...]:
    """The row that a shape shows in words, and those that its loops are at, less its place and players."""
    rows = [shape.get("face") or shape.get("value") or shape.get("label", _NOT_GIVEN)]
    rows += [
        value
        for key, value in shape.items()
        if key.startswith(LOOP_KEY) and value != shape.get("at") and not _is_player(value, styles)
    ]
    return tuple(dict.fromkeys(name_of(row.table, row.data) for row in rows if row.table and row.data))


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
