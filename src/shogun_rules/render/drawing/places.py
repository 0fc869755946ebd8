"""A place's name and what stands there, kept inside the place's own room."""

from __future__ import annotations

from functools import lru_cache
from math import ceil

from shogun_rules.render.drawing.art import COLOURS, TOKEN, emblem, glyph, ink_on, mixed, token
from shogun_rules.render.drawing.scene import Piece, Place
from shogun_rules.render.drawing.svg import (
    FAINT,
    INK,
    PAPER,
    Box,
    Mark,
    column,
    named,
    packed,
    rectangle,
    row,
    shrunk,
    text,
    within,
)

SQUARE = 120
_LOT = TOKEN + 1
_TRAY = 34
"""The height that a site keeps above itself for one line of pieces."""
_SEA_INK = "#2f5a70"


def wanted_room(place: Place) -> Box:
    """How far the place would like to reach each way. It rests only on what never changes in a game."""
    if place.shape != "site":
        across, down = {"region": (74, 60), "water": (190, 70), "square": (SQUARE / 2 - 4,) * 2}[place.shape]
        return Box(-across, -down, across, down)
    if place.lots:
        plaque = _plaque(place._replace(label="", note=""), ())
        across, down = max(66, plaque.width / 2), (plaque.height + 36) / 2
        return Box(-across, -down - _TRAY, across, down)
    return Box(-62, -_radius(place) - _TRAY - 8, 62, _radius(place) + (34 if place.icon else 18))


@lru_cache(maxsize=2048)
def contents(place: Place, pieces: tuple[Piece, ...], x: float, y: float, room: Box) -> str:
    """The place as one group. Its first part is its room, which is unseen, for a frontend to light up."""
    corner = f'x="{room.left:.0f}" y="{room.top:.0f}"'
    size = f'width="{room.right - room.left:.0f}" height="{room.bottom - room.top:.0f}"'
    outline = f'<rect class="room {place.shape}" {corner} {size} rx="10" fill="none"/>'
    return named(outline + _contents(place, pieces, x, y, room), "place", place.names)


def _contents(place: Place, pieces: tuple[Piece, ...], x: float, y: float, room: Box) -> str:
    width, height = room.right - room.left, room.bottom - room.top
    in_lots = {piece.lot: piece for piece in pieces if 1 <= piece.lot <= place.lots}
    marks = [token(piece.token) for piece in pieces if in_lots.get(piece.lot) is not piece]
    if place.owner and all(piece.token.owner != place.owner for piece in pieces):
        marks.insert(0, emblem(place.owner))
    if place.shape == "site":
        return _site(place, tuple(in_lots.values()), marks, x, y, room)
    if place.shape == "square":
        name = shrunk(row([text(place.label, 12, FAINT), text(_note(place), 12, FAINT, "italic")]), width - 4)
        tray = packed(marks, width - 10, height - 2 * name.height - 4, most=2.6)
        return name.at(room.left + 2, room.top) + within(tray, room, x, y)
    head = shrunk(column([_heading(place), text(_note(place), 12, INK, "italic")], 0), width, height / 2)
    return within(column([head, packed(marks, width, height - head.height - 2)]), room, x, y)


def _note(place: Place) -> str:
    return place.note or ("closed" if place.closed else "")


def _heading(place: Place) -> Mark:
    if place.shape == "water":
        return text(place.label, 21, _SEA_INK, "serif italic spaced")
    return text(place.label.upper(), 14, FAINT if place.closed else INK, "serif bold spaced")


def _radius(place: Place) -> float:
    return 17 if place.icon else 7


def _site(place: Place, in_lots: tuple[Piece, ...], marks: list[Mark], x: float, y: float, room: Box) -> str:
    """The site stays put, and its pieces gather above it."""
    width = room.right - room.left
    if place.lots:
        plaque = shrunk(_plaque(place, in_lots), width, (room.bottom - room.top) * 0.78)
        top = max(
            min(y - plaque.height / 2, room.bottom - plaque.height),
            room.top + (room.bottom - room.top) * 0.22,
        )
        drawn = within(plaque, room, x, top + plaque.height / 2)
    else:
        radius = min(_radius(place), (y - room.top) / 2, (room.bottom - y) / 2)
        top, below = y - radius, room._replace(top=y + radius + 1)
        name = (
            text(place.label, 13, INK, "bold halo") if place.icon else text(place.label, 11.5, FAINT, "halo")
        )
        caption = shrunk(
            column([name, text(_note(place), 12, INK, "italic halo")], 0), width, below.bottom - below.top
        )
        drawn = _medallion(place, radius).at(x, y) + within(caption, below, x, y)
    above = room._replace(bottom=top - 1)
    return drawn + within(packed(marks, width, above.bottom - above.top), above, x, y)


def _medallion(place: Place, radius: float) -> Mark:
    colour = "#a9a294" if place.closed else place.colour or (COLOURS["brown"] if place.icon else PAPER)
    edge = PAPER if place.icon else "#7a5c36"
    drawn = f'<circle r="{radius:.1f}" fill="{colour}" stroke="{edge}" stroke-width="2.5"/>'
    drawn += glyph(place.icon, ink_on(colour), round(radius / 13.5, 2))
    if place.closed:
        reach = round(radius * 0.75)
        drawn += f'<path d="M-{reach} {reach} {reach}-{reach}" stroke="{INK}" stroke-width="2.5"/>'
    return Mark(0, 0, drawn)


def _plaque(place: Place, pieces: tuple[Piece, ...]) -> Mark:
    across = ceil(place.lots / ceil((place.lots / 3) ** 0.5)) if place.lots > 3 else place.lots
    filled = {piece.lot: shrunk(token(piece.token), TOKEN, TOKEN) for piece in pieces}
    empty = Mark(
        0, 0, rectangle(TOKEN - 4, TOKEN - 4, "#d8d2c4" if place.closed else "#efe6d0", "#cdbf9f", 3)
    )
    drawn = ""
    for lot in range(place.lots):
        x, y = lot % across * _LOT, lot // across * _LOT
        piece = filled.get(lot + 1)
        drawn += (
            within(piece, Box(x, y, x + TOKEN, y + TOKEN), x + TOKEN / 2, y + TOKEN / 2)
            if piece
            else empty.at(x + 2, y + 2)
        )
    lots = Mark(across * _LOT - 1, ceil(place.lots / across) * _LOT - 1, drawn)
    colour = "#8b857a" if place.closed else place.colour or COLOURS["brown"]
    width, ink = max(lots.width + 10, 122), ink_on(colour)
    badge = [emblem(None, place.icon, 16, ink)] if place.icon else []
    name = shrunk(row([*badge, text(place.label.upper(), 13, ink, "serif bold spaced")]), width - 10)
    body = column([lots, shrunk(text(_note(place), 12, INK, "italic"), width - 8)], 1)
    height = 23 + body.height + 7 if place.label or place.note else body.height + 10
    drawn = Mark(0, 0, rectangle(width, height, "#0003", corner=6)).at(1.5, 2)
    drawn += rectangle(width, height, "#e9e5db" if place.closed else PAPER, mixed(colour, INK, 0.7), 6)
    drawn += f'<path d="M0 23V6q0-6 6-6H{width - 6:.1f}q6 0 6 6V23Z" fill="{colour}"/>'
    drawn += name.at((width - name.width) / 2, (23 - name.height) / 2) + body.at((width - body.width) / 2, 27)
    return Mark(width, height, drawn)
