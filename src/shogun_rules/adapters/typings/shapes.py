"""The shapes of JSON values, apart from any language's way of writing them."""

from __future__ import annotations

from enum import Enum, auto

from attrs import frozen

from shogun_rules.errors import printable


class Scalar(Enum):
    INTEGER = auto()
    NUMBER = auto()
    BOOLEAN = auto()
    STRING = auto()
    NULL = auto()
    ANYTHING = auto()


@frozen
class Named:
    """The shape that a `Definition` gave this name."""

    name: str


@frozen
class Constants:
    """One of these values."""

    values: tuple[str | bool, ...]


@frozen
class Either:
    choices: tuple[Shape, ...]


@frozen
class ListOf:
    item: Shape


@frozen
class MapOf:
    key: Shape
    value: Shape
    is_total: bool = False
    """Whether every key is there."""


Shape = Scalar | Named | Constants | Either | ListOf | MapOf


@frozen
class Field:
    key: str
    shape: Shape
    is_optional: bool = False
    about: str = ""


@frozen
class Record:
    """An object with known keys. It always has a name, since Python can write no other."""

    fields: tuple[Field, ...]


@frozen
class Definition:
    name: str
    shape: Shape | Record


def either(*choices: Shape) -> Shape:
    flat = (one for choice in choices for one in (choice.choices if isinstance(choice, Either) else [choice]))
    distinct = tuple(dict.fromkeys(flat))
    return Either(distinct) if distinct[1:] else distinct[0] if distinct else Constants(())


def comment(text: str) -> str:
    """An author's text as one harmless line."""
    return printable(" ".join(text.split()))


def or_null(shape: Shape) -> Shape:
    return either(shape, Scalar.NULL)
