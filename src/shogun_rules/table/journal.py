"""A table as plain data: how it started, and each step since."""

from __future__ import annotations

from math import isfinite
from typing import Any, Literal, TypeVar

import cattrs
from attrs import field, frozen

from shogun_rules.engine.api import Json
from shogun_rules.engine.saves import recordings as saves
from shogun_rules.errors import Error, SaveError
from shogun_rules.table.seats import Seat

FORMAT = 1

T = TypeVar("T")


@frozen
class Start:
    format: int
    save: str
    undos: dict[str, int]
    """For tokens, since a save does not count them."""
    seats: dict[str, Seat]
    turn_limit: float | None
    timed: bool
    seed: str
    at: float = field(converter=float)


@frozen
class Step:
    kind: Literal["act", "bot", "expire", "overdue", "seat"]
    at: float = field(converter=float)
    player: str = ""
    undo: int = 0
    actions: tuple[str, ...] = ()
    seat: Seat | None = None


def _seconds(value: Any, _type: object) -> float:
    if type(value) not in (int, float) or not isfinite(value):
        raise ValueError(f"{value!r:.40} is not a time")
    return float(value)


_converter = cattrs.Converter(forbid_extra_keys=True, detailed_validation=False, omit_if_default=True)
_converter.register_structure_hook(float, _seconds)
_converter.register_unstructure_hook_func(lambda type_: type_ == tuple[str, ...], list)


def to_json(record: Start | Step) -> dict[str, Json]:
    fields: dict[str, Json] = _converter.unstructure(record)
    return fields


def parsed(text: str | bytes, trusted: bool) -> tuple[Any, Any]:
    """The start and the steps in a table's text."""
    whole = saves.read_json(text, trusted)
    if not (isinstance(whole, dict) and isinstance(whole.get("journal"), list)):
        raise SaveError("this is not a saved table: it has no journal")
    return whole.get("start"), whole["journal"]


def from_json(fields: Any, class_: type[T], what: str) -> T:
    if not isinstance(fields, dict):
        raise SaveError(f"{what} is not a JSON object")
    if class_ is Start and type(fields.get("format")) is int and fields["format"] > FORMAT:
        raise SaveError(
            f"this table has the newer format {fields['format']}, and this release reads {FORMAT}"
        )
    try:
        return _converter.structure(fields, class_)
    except Error as error:
        raise SaveError(f"{what} is damaged: {error}") from None
    except Exception as error:  # cattrs raises a bare `Exception` for an unknown kind.
        raise SaveError(f"{what} is damaged: {error!r:.200}") from None
