"""From the properties of a `show` to the things that it draws."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from shogun_rules.checker.types import Type
from shogun_rules.compiler.program import ShowInfo
from shogun_rules.engine.secrecy.views import Unseen
from shogun_rules.engine.wording import Wording
from shogun_rules.render.drawing.art import COLOURS, Livery, Token
from shogun_rules.render.drawing.scene import MAX_LOTS, Drawn, Fact, Link, Piece, Place, Spot
from shogun_rules.words import spaced


class Properties(NamedTuple):
    """From one pass of a `show`'s loops."""

    wording: Wording
    types: dict[str, Type]
    values: dict[str, Any]

    def words(self, key: str, default: str = "") -> str:
        if key not in self.values:
            return default
        value = self.values[key]
        if isinstance(value, Unseen):
            return f"{len(value)} hidden"
        if value is None or value is False or value == ():
            return ""
        return self.wording.words(value, self.types[key])

    def name(self, key: str) -> str:
        value = self.values.get(key)
        return "" if value is None else str(self.wording.json(value, self.types[key]))

    def colour(self) -> str:
        name = self.name("colour")
        return name if re.fullmatch("#[0-9a-fA-F]{6}", name) else COLOURS.get(name, "")

    def spot(self, key: str) -> Spot | None:
        value = self.values[key]
        return None if value is None else Spot(self.types[key].table, value, self.words(key))

    def owner(self, liveries: Sequence[Livery]) -> Livery | None:
        number: int | None = self.values.get("owner")
        return None if number is None else liveries[number]

    def token(self, liveries: Sequence[Livery], label: str, key: str = "") -> Token:
        return Token(
            self.owner(liveries), self.colour(), self.name("icon"), self.values.get("count"), label, key
        )

    def cards(self, key: str) -> tuple[Token, ...]:
        """A card for each item of a list, or for each kind of item in a bag."""
        items, type_ = self.values[key], self.types[key]
        if not (type_.item and items):
            return ()
        counts = Counter(items).items() if type_.kind == "bag" else [(item, 1) for item in items]
        return tuple(
            Token(copies=count, label=self.wording.words(item, type_.item)) for item, count in counts
        )


def drawn(show: ShowInfo, passes: Sequence[Properties], liveries: Sequence[Livery]) -> Drawn:
    if show.shape == "link":
        ends = ((each.spot("from"), each.spot("to"), each.name("style")) for each in passes)
        return Drawn(links=tuple(Link(start, end, style) for start, end, style in ends if start and end))
    if show.shape in ("fact", "card"):
        return Drawn(facts=tuple(_facts(passes, liveries)))
    placed = [(at, each) for each in passes if (at := each.spot("at"))]
    if show.shape != "piece":
        return Drawn(places=tuple(_place(show.shape, at, each, liveries) for at, each in placed))
    pieces = (
        Piece(
            at,
            each.values.get("lot", 0),
            each.token(liveries, each.words("label"), each.words("key", spaced(show.name))),
        )
        for at, each in placed
    )
    return Drawn(pieces=tuple(piece for piece in pieces if piece.token.copies != 0))


def _place(shape: str, at: Spot, each: Properties, liveries: Sequence[Livery]) -> Place:
    given = each.values
    return Place(
        at,
        shape,
        position=(given["x"], given["y"]) if "x" in given else None,
        label=each.words("label", at.words),
        note=each.words("note"),
        owner=each.owner(liveries),
        colour=each.colour(),
        closed=given.get("closed", False),
        icon=each.name("icon"),
        lots=max(0, min(MAX_LOTS, given.get("lots", 0))),
    )


def _facts(passes: Sequence[Properties], liveries: Sequence[Livery]) -> Iterator[Fact]:
    for each in passes:
        panel, label = each.values["panel"], each.words("label")
        if panel is None:
            continue
        panel = panel if isinstance(panel, str) else liveries[panel]
        if "face" in each.values:
            card = each.token(liveries, each.words("face"))
            if card.label and card.copies != 0:
                yield Fact(panel, label, "", (card,))
        elif each.values["value"] is True:
            yield Fact(panel, label, "")
        elif cards := each.cards("value"):
            yield Fact(panel, label, "", cards)
        elif words := each.words("value"):
            yield Fact(panel, label, words)
