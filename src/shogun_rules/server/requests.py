"""What clients may send, checked."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

from shogun_rules.adapters.protocol.lines import ProtocolError, parse
from shogun_rules.engine.api import Json
from shogun_rules.server.limits import MAX_MESSAGE_BYTES
from shogun_rules.server.refusals import Refused
from shogun_rules.syntax.suggest import did_you_mean

BOTS = ("greedy", "ismcts", "random")
"""A client picks from these, for any other name could import a module or think for hours."""

Fields = dict[str, Json]


class _Kind(NamedTuple):
    words: str
    fits: Callable[[Json], bool]


def _is_text(value: Json) -> bool:
    return type(value) is str


_TEXT = _Kind("a string", _is_text)
_TEXTS = _Kind("a list of strings", lambda value: type(value) is list and all(map(_is_text, value)))
_COUNT = _Kind("a whole number, 0 or more", lambda value: type(value) is int and value >= 0)
_BOT = _Kind(f"one of {', '.join(BOTS)}", lambda value: value in BOTS)


def _by_player(kind: _Kind) -> _Kind:
    return _Kind(
        f"an object that gives players {kind.words}",
        lambda value: type(value) is dict and all(map(kind.fits, value.values())),
    )


NEW_TABLE = {
    "rules": _TEXT,
    "players": _COUNT,
    "variants": _TEXTS,
    "bots": _by_player(_BOT),
    "names": _by_player(_TEXT),
    "turn_limit": _COUNT,
}
COMMANDS: dict[str, dict[str, _Kind]] = {
    "act": {"token": _TEXT, "tokens": _TEXTS, "undo": _COUNT},
    "preview": {"tokens": _TEXTS, "undo": _COUNT},
    "draft": {},
    "undo": {"token": _TEXT},
    "talk": {"text": _TEXT, "to": _TEXT},
    "rename": {"name": _TEXT},
    "leave": {"bot": _BOT},
    "return": {},
}
_REQUIRED = {"players", "text", "name"}


def parsed(message: bytes) -> Fields:
    if len(message) > MAX_MESSAGE_BYTES:
        raise Refused("too_large", f"A message holds at most {MAX_MESSAGE_BYTES:,} bytes.")
    try:
        fields = parse(message)
    except ProtocolError as error:
        raise Refused("bad_request", f"This is not readable JSON: {error}.") from None
    if type(fields) is not dict:
        raise Refused("bad_request", "A message is a JSON object.")
    return fields


def checked(fields: Fields, kinds: Mapping[str, _Kind]) -> Fields:
    """The fields that are given, and not null."""
    for key in fields:
        if key not in kinds:
            hint = did_you_mean(key[:100], kinds) or f"; it takes {', '.join(kinds) or 'nothing'}."
            raise Refused("bad_request", f"This request takes no {key!r:.100}{hint}")
    given = {key: value for key, value in fields.items() if value is not None}
    for key, kind in kinds.items():
        if not (kind.fits(given[key]) if key in given else key not in _REQUIRED):
            raise Refused("bad_request", f"'{key}' must be {kind.words}.")
    return given
