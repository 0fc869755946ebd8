"""What a save holds: the rule sources, a starting point, and every input as text."""

from __future__ import annotations

import hashlib
import json
from typing import Any

import cattrs
from attrs import frozen

from shogun_rules.compiler.program import ROUND, State
from shogun_rules.engine.machine import Machine
from shogun_rules.engine.saves import snapshots
from shogun_rules.engine.secrecy.views import declared_state
from shogun_rules.errors import SaveError
from shogun_rules.sources.bundle import SAVE_FORMAT

MAX_SAVE_LENGTH = 64_000_000
"""In characters, where one that is not ASCII counts as its escape does."""
MAX_VALUES = 4_000_000
"""Commas and opening brackets. Each takes far more memory to read than to write."""
MAX_WORK = 6_000_000
"""The steps of a game, beyond each decision's free ones."""


@frozen
class File:
    name: str
    text: str


@frozen
class Layer:
    name: str
    files: list[File]


@frozen
class Finding:
    """What is wrong with a game that `playtest` saved."""

    message: str
    input: tuple[str, str] | None
    """The next input, if it is that one which meets a fault."""


@frozen
class Save:
    format: int
    game: str
    variants: list[str]
    players: int
    seed: str | None
    """Decimal text, since many JSON readers round long numbers. `None` where chance is manual."""
    snapshot: snapshots.Snapshot | None
    inputs: list[tuple[str, str]]
    finding: Finding | None
    digest: str
    sources: list[Layer]


_converter = cattrs.Converter(forbid_extra_keys=True, detailed_validation=False)


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def state_digest(machine: Machine, s: State) -> str:
    return _digest({"round": s[ROUND], "state": declared_state(machine, s, {})})


def as_text(save: Save) -> str:
    fields = _converter.unstructure(save)
    return json.dumps(fields | {"checksum": _digest(fields)}, separators=(",", ":"))


def over_limit(what: str) -> SaveError:
    return SaveError(f"{what}. For a save that you trust, trusted=True or --trusted lifts this limit")


def check_size(text: str) -> None:
    escaped = 0 if text.isascii() else len(text) - len(text.encode("ascii", "ignore"))
    if len(text) + 5 * escaped > MAX_SAVE_LENGTH:
        raise over_limit(f"a save holds at most {MAX_SAVE_LENGTH:,} characters")
    if sum(map(text.count, ",[{")) > MAX_VALUES:
        raise over_limit(f"a save holds at most {MAX_VALUES:,} commas and opening brackets")


def read_json(text: str | bytes, trusted: bool) -> Any:
    """The JSON value in the text, within a save's limits."""
    if not isinstance(text, str | bytes):
        raise SaveError(f"a save is text, not {type(text).__name__}")
    if len(text) > MAX_SAVE_LENGTH and not trusted:
        raise over_limit(f"a save holds at most {MAX_SAVE_LENGTH:,} characters")
    try:
        text = (
            text.removeprefix("\ufeff") if isinstance(text, str) else text.decode(json.detect_encoding(text))
        )
        if not trusted:
            check_size(text)
        return json.loads(text)
    except json.JSONDecodeError as error:
        what = (
            "the save is cut off or damaged"
            if error.doc.lstrip().startswith("{")
            else "this is not a saved game"
        )
        raise SaveError(f"{what}: its JSON breaks at line {error.lineno}, column {error.colno}") from None
    except (ValueError, RecursionError):
        raise SaveError("this is not a saved game: it cannot be read as JSON") from None


def parsed(text: str | bytes, trusted: bool) -> Save:
    fields = read_json(text, trusted)
    if not isinstance(fields, dict) or type(fields.get("format")) is not int or fields["format"] < 1:
        raise SaveError("this is not a saved game: it has no format version")
    if fields["format"] > SAVE_FORMAT:
        raise SaveError(
            f"this save has the newer format {fields['format']}, "
            f"and this release reads {SAVE_FORMAT}: upgrade"
        )
    try:
        if fields.pop("checksum", None) != _digest(fields):
            raise SaveError("the save has been altered or damaged: its checksum does not match")
        return _converter.structure(fields, Save)
    except (
        KeyError,
        TypeError,
        ValueError,
        AttributeError,
        OverflowError,
        RecursionError,
        cattrs.ForbiddenExtraKeysError,
    ) as error:
        raise SaveError(f"the save is not in format {fields['format']}: {error!r:.200}") from None
