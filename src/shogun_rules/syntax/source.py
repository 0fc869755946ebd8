"""Rule files as text, and places in them."""

from __future__ import annotations

import unicodedata
from functools import lru_cache
from typing import Literal, NamedTuple

from shogun_rules.errors import Diagnostic, printable

_EXCERPT_WIDTH = 160


class Position(NamedTuple):
    """A place in a rule file. `file` is a `SourceFile.name`; lines and columns count from 1."""

    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class SourceFile(NamedTuple):
    name: str
    """The same on every machine, as in "tic_tac_toe/game.rules". Events and saves use this."""
    path: str
    """Where it was read from. Diagnostics use this."""
    text: str

    def diagnostic(
        self, at: Position, message: str, severity: Literal["error", "warning"] = "error"
    ) -> Diagnostic:
        lines = _lines(self.text)
        line = lines[at.line - 1] if at.line <= len(lines) else ""
        start = max(0, at.column - _EXCERPT_WIDTH // 2) if len(line) > _EXCERPT_WIDTH else 0
        shown = _visible(line[start : start + _EXCERPT_WIDTH])
        caret = " " * sum(map(_width, _visible(line[start : at.column - 1]))) + "^"
        return Diagnostic(self.path, at.line, at.column, message, severity, f"  {shown}\n  {caret}")


@lru_cache(maxsize=8)
def _lines(text: str) -> list[str]:
    return text.split("\n")


def _visible(text: str) -> str:
    return printable(text.replace("\xa0", " ").expandtabs(4))


def _width(character: str) -> int:
    """How many cells of a terminal the character fills."""
    if unicodedata.category(character) in ("Mn", "Me"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1
