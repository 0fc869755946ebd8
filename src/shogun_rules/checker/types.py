"""The types of the rule language, and text with typed gaps."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

MAX_NUMBER = 10**15
"""Numbers stay exact in JSON readers that hold them as floats."""
MAX_ITEMS = 5_000
"""The most items in one bag or list."""


class Type(NamedTuple):
    """At run time a row is its index, a list is a tuple, and a bag is a sorted tuple."""

    kind: Literal["int", "bool", "text", "row", "bag", "list", "unknown"]
    table: str = ""
    item: Type | None = None
    optional: bool = False

    @property
    def collection(self) -> bool:
        return self.item is not None

    @property
    def items(self) -> Type:
        """What it holds: a collection's items, or its own one value."""
        return self.item or self.required

    @property
    def required(self) -> Type:
        return self._replace(optional=False) if self.optional else self

    @property
    def or_none(self) -> Type:
        return self._replace(optional=True)

    def __str__(self) -> str:
        if self.kind == "unknown":
            return "none" if self.optional else "anything"
        if self.item:
            return f"{self.kind} of {self.item}"
        return (self.table or self.kind.capitalize()) + "?" * self.optional


INT = Type("int")
BOOL = Type("bool")
TEXT = Type("text")
UNKNOWN = Type("unknown")
"""The items of `{}` and `[]`, which fit any type."""
NONE = UNKNOWN.or_none


def row_of(table: str) -> Type:
    return Type("row", table)


def bag_of(item: Type) -> Type:
    return Type("bag", item=item)


def list_of(item: Type) -> Type:
    return Type("list", item=item)


def default_of(type_: Type) -> object:
    if type_.optional:
        return None
    return () if type_.collection else {"int": 0, "bool": False}.get(type_.kind)


class Shape(NamedTuple):
    """All that native code knows of a type: how many lists deep it is, and whether it ends in text."""

    depth: int
    text: bool


def shape_of(type_: Type) -> Shape:
    depth = 0
    while type_.item:
        type_, depth = type_.item, depth + 1
    return Shape(depth, type_.kind == "text")


class Plural(NamedTuple):
    """A word that agrees with one of a template's values."""

    value: int
    one: str
    many: str


class Template(NamedTuple):
    """Text to fill in. A number among the parts stands for the value with that key and type."""

    parts: tuple[str | int | Plural, ...]
    keys: tuple[str, ...] = ()
    types: tuple[Type, ...] = ()

    def filled(self, words: Sequence[str]) -> list[str]:
        """The pieces of the text, given each value in words."""
        pieces = []
        for part in self.parts:
            if isinstance(part, Plural):
                part = part.one if words[part.value] == "1" else part.many
            pieces.append(part if isinstance(part, str) else words[part])
        return pieces


class Domain(NamedTuple):
    """Every value that one parameter of an action can take: `size` of them, from `lowest`."""

    name: str
    type: Type
    lowest: int
    size: int


class Goal(NamedTuple):
    """What the players aim at."""

    for_score: bool = False
    """Whether each plays for their score, rather than to win."""
    sides: Literal["alone", "teams", "together"] = "alone"
    total: int | None = None
    """What the final scores are declared to add up to."""
