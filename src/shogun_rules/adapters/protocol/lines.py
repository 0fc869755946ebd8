"""From bytes to JSON values, in bounded memory whatever arrives."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from math import isfinite
from typing import IO, Any

MAX_LINE_BYTES = 16_000_000
MAX_DEPTH = 20
MAX_TOKENS = 10_000
"""Strings, brackets and commas. A line of nothing else would take 25 times its size once parsed."""

_TOKEN = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?|[\[\]{},]')
_LEADING_ID = re.compile(rb'\s*\{\s*"id"\s*:\s*(-?\d+|"[^"\\]*")\s*[,}]')


class ProtocolError(Exception):
    """A request that never reaches the library. `kind` is the reply's."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind


def read_lines(stream: IO[bytes]) -> Iterator[bytes]:
    """Each line without its end. Of one that is too long, only enough is kept to tell that it is."""
    while line := stream.readline(MAX_LINE_BYTES + 1):
        rest = line
        while rest and not rest.endswith(b"\n"):
            rest = stream.readline(1 << 16)
        yield line.removesuffix(b"\n")


def parse(line: bytes) -> Any:
    if len(line) > MAX_LINE_BYTES:
        raise ProtocolError("too_large", f"a line holds at most {MAX_LINE_BYTES:,} bytes")
    try:
        text = line.decode().removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise ProtocolError("bad_json", f"byte {error.start + 1} of this line is not UTF-8") from None
    _check_shape(text)
    try:
        return json.loads(text, object_pairs_hook=_object, parse_float=_finite, parse_constant=_finite)
    except json.JSONDecodeError as error:
        raise ProtocolError("bad_json", f"this line's JSON breaks at column {error.colno}") from None
    except ValueError:
        raise ProtocolError("bad_json", "a number in this line is too large, or not a number") from None


def leading_id(line: bytes) -> Any:
    """The id of a line that cannot be read, if it comes first, so that no client waits for ever."""
    if found := _LEADING_ID.match(line[:1000]):
        with suppress(ValueError):
            return json.loads(found[1].decode())
    return None


def _check_shape(text: str) -> None:
    depth = 0
    for count, token in enumerate(_TOKEN.finditer(text), 1):
        mark = text[token.start()]
        depth += (mark in "[{") - (mark in "]}")
        if depth > MAX_DEPTH:
            raise ProtocolError("too_large", f"a line nests at most {MAX_DEPTH} deep")
        if count > MAX_TOKENS:
            raise ProtocolError(
                "too_large", f"a line holds at most {MAX_TOKENS:,} strings, brackets and commas"
            )


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Parsers differ on which of two equal keys counts, so a proxy could check one player and we another."""
    found = {}
    for key, value in pairs:
        if key in found:
            raise ProtocolError("bad_json", f"the key {key!r:.100} stands twice in one object")
        found[key] = value
    return found


def _finite(text: str) -> float:
    if not isfinite(number := float(text)):
        raise ValueError(text)
    return number
