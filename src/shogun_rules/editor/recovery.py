"""Making a half-typed file usable, by blanking the lines at fault. Every other line keeps its place."""

from __future__ import annotations

from collections.abc import Iterable

from shogun_rules.errors import RulesError
from shogun_rules.syntax import tree
from shogun_rules.syntax.parser import parse
from shogun_rules.syntax.source import SourceFile

MOST_REPAIRS = 8
"""Blanking a line can leave another at fault, such as the `if` whose only line it was."""


def blanked(text: str, numbers: Iterable[int]) -> str:
    """The text without these lines, and without those that are indented under them."""
    lines = text.split("\n")
    for number in (number for number in numbers if number <= len(lines) and lines[number - 1].strip()):
        depth = indent_of(lines[number - 1])
        lines[number - 1] = ""
        for below in range(number, len(lines)):
            if holds_code(lines[below]) and indent_of(lines[below]) <= depth:
                break
            lines[below] = ""
    return "\n".join(lines)


def readable_declarations(text: str) -> tuple[tree.Declaration, ...]:
    """The declarations of a text, less the lines that do not parse."""
    for _ in range(MOST_REPAIRS):
        try:
            return parse(SourceFile("", "", text))
        except RulesError as error:
            text = blanked(text, (diagnostic.line for diagnostic in error.diagnostics))
    return ()


def holds_code(line: str) -> bool:
    return line.lstrip()[:1] not in ("", "#")


def indent_of(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].replace("\u3000", "  ").expandtabs())
