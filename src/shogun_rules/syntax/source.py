"""Rule files as text, and places in them."""

from __future__ import annotations

import unicodedata
from functools import lru_cache
from typing import Literal, NamedTuple

from shogun_rules.errors import Diagnostic

_EXCERPT_WIDTH = 160


class Position(NamedTuple):
    """A place in a rule file. `file` is a `SourceFile.name`; lines and columns count from 1."""

    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Span(NamedTuple):
    """A stretch of a file. It counts characters as `Position` does, and ends just past its last one."""

    line: int
    column: int
    end_line: int
    end_column: int


class SourceError(Exception):
    """An error at one place. Each pass catches it and goes on, so that one run reports every error."""

    def __init__(self, at: Position, message: str) -> None:
        self.at = at
        self.message = message


class SourceFile(NamedTuple):
    name: str
    """The same on every machine, as in "tic_tac_toe/game.rules". Events and saves use this."""
    path: str
    """Where it was read from. Diagnostics use this."""
    text: str
    original: str = ""
    """The text with its no-break spaces, where it had any. In `text` they are plain spaces."""

    def line(self, number: int) -> str:
        lines = _lines(self.text)
        return lines[number - 1] if number <= len(lines) else ""

    def text_of(self, span: Span) -> str:
        lines = _lines(self.text)[span.line - 1 : span.end_line]
        lines[-1] = lines[-1][: span.end_column - 1]
        return "\n".join(lines)[span.column - 1 :]

    def diagnostic(
        self, at: Position, message: str, severity: Literal["error", "warning"] = "error"
    ) -> Diagnostic:
        line = self.line(at.line)
        start = max(0, at.column - _EXCERPT_WIDTH // 2) if len(line) > _EXCERPT_WIDTH else 0
        shown = _visible(line[start : start + _EXCERPT_WIDTH])
        caret = " " * display_width(_visible(line[start : at.column - 1])) + "^"
        return Diagnostic(self.path, at.line, at.column, message, severity, f"  {shown}\n  {caret}")


@lru_cache(maxsize=16)
def _lines(text: str) -> list[str]:
    return text.split("\n")


def _visible(text: str) -> str:
    """Stricter than `printable`: an invisible character may be the very error that is being shown."""
    text = text.replace("\xa0", " ").expandtabs(4)
    return "".join(c if c.isprintable() or c == "\u3000" else repr(c)[1:-1] for c in text)


def display_width(text: str) -> int:
    """How many cells of a terminal the text fills."""
    return len(text) if text.isascii() else sum(map(_width, text))


def _width(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1
