"""One difference between two rulesets, and how it reads."""

from __future__ import annotations

import difflib
from typing import Literal

from attrs import frozen

from shogun_rules.errors import printable
from shogun_rules.syntax.naming import NAMESPACES
from shogun_rules.syntax.source import Position

_SHORT_KINDS = ("const", "pool", "players", "score", "play", "setup", "round")
_WRITTEN_OUT = {*NAMESPACES, "option"} - {*_SHORT_KINDS}
"""The kinds whose `before` and `after` are rule text. For the others they are a value."""

_MARKS = {
    "assumed": "now assumed",
    "confirmed": "no longer assumed",
    "hidden": "now private",
    "exposed": "no longer private",
}


@frozen
class Difference:
    verb: Literal[
        "added", "removed", "changed", "reordered", "described", "assumed", "confirmed", "hidden", "exposed"
    ]
    """The last five are a new description, and the `assumed` and `private` marks being set and cleared."""
    kind: str
    """A declaration's first word, a table's name for a row, or one of: cell, column, link, ruling, title."""
    name: str
    """Dotted where it is part of something else."""
    before: str | None
    after: str | None
    place: Position
    """In the second ruleset, or in the first for something that is removed."""

    @property
    def headline(self) -> str:
        """The first line of its text."""
        return str(self).partition("\n")[0]

    @property
    def is_to_a_cell(self) -> bool:
        """A table may itself be called `cell`, but the name of its row has no dots."""
        return self.kind == "cell" and "." in self.name

    @property
    def is_to_a_value(self) -> bool:
        """Whether it changes a number, a row or the like, and no lines that run."""
        return self.kind not in _WRITTEN_OUT or self.kind in ("table", "state", "subset", "graph")

    def __str__(self) -> str:
        before, after = self.before or "", self.after or ""
        subject = self.name if self.kind in ("const", "cell") else f"{self.kind} {self.name}".strip()
        match self.verb:
            case "added" | "removed":
                sentence = self._added_or_removed(after or before)
            case "changed" if self.kind in _WRITTEN_OUT or "\n" in before + after:
                sentence = "\n  ".join([f"{self.kind} changed: {self.name}", *_changed_lines(before, after)])
            case "changed":
                sentence = f"{subject}: {before} → {after}"
            case "reordered":
                sentence = f"order changed in {subject}: {before} → {after}"
            case "described":
                sentence = f'description changed: {subject}: "{before}" → "{after}"'
            case _:
                sentence = f"{subject}: {_MARKS[self.verb]}"
        return printable(sentence)

    def _added_or_removed(self, text: str) -> str:
        head = f"{self.kind} {self.verb}: {self.name}"
        if self.kind in _WRITTEN_OUT:
            # A scenario's steps, and the text of what is gone, would bury the news.
            shown = text.splitlines() if self.verb == "added" and self.kind != "scenario" else []
            return "\n  + ".join([head, *shown])
        if not self.name or not text:
            return head + text
        return f"{head} = {text}" if self.kind == "const" else f"{head} ({text})"


def _changed_lines(before: str, after: str) -> list[str]:
    # The first three lines name the two files and the first hunk.
    lines = list(difflib.unified_diff(before.splitlines(), after.splitlines(), n=1, lineterm=""))[3:]
    return ["..." if line.startswith("@@") else f"{line[0]} {line[1:]}" for line in lines]
