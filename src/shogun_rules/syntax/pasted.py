"""Warnings about text, mostly pasted from documents and spreadsheets, that is not read as it looks.

Saved games hold their rules as text, so how such text is read can never change.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import TYPE_CHECKING

from shogun_rules.errors import Diagnostic
from shogun_rules.syntax import limits
from shogun_rules.syntax.source import Position, SourceError, SourceFile

if TYPE_CHECKING:
    from shogun_rules.syntax import tree

_LINE_BREAKS = "\v\f\x1c\x1d\x1e\x85\u2028\u2029"
_ODD_SPACES = "\x1f\u1680\u2000-\u2006\u2008-\u200a\u205f"
"""Each indents by one place, however wide it looks."""
_MARKS = rf",.'’ʼ_·٬，\xa0\u2007\u202f\u3000{_ODD_SPACES} "
"""What may stand between the thousands of a number."""

_SUSPECT = re.compile(rf"[{_LINE_BREAKS}{_ODD_SPACES}]|[0-9][{_MARKS}][0-9]")
_LINE_BREAK = re.compile(rf"[{_LINE_BREAKS}](?=[^\S{_LINE_BREAKS}]*[^\s#])")
_ODD_MARGIN = re.compile(rf"[^\S{_ODD_SPACES}]*([{_ODD_SPACES}])\s*[^\s#]")
_DIGIT_GROUPS = re.compile(rf"(?<!\w)[0-9]+(?:([{_MARKS[:-1]}])[0-9]+(?:\1[0-9]+)*|( )(?=[0-9]{{3}}\b))")
_SPACED_GROUPS = re.compile(r"[0-9]+(?: [0-9]{3}\b)+")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?:\D[0-9]{3})+|[1-9][0-9]?(?:,[0-9]{2})*,0[0-9],[0-9]{3}")


def misreadings(source: SourceFile) -> list[Diagnostic]:
    """The warnings that need only the file's text."""
    found = islice(_in_text(source), limits.FAULTS)
    return [source.diagnostic(warning.at, warning.message, "warning") for warning in found]


def _in_text(source: SourceFile) -> Iterator[SourceError]:
    text = source.original or source.text
    plain_margins = "\n " in text or "\n\t" in text
    for number, line in enumerate(text.split("\n", limits.FILE_LINES)[: limits.FILE_LINES], 1):
        if len(line) > limits.LINE_CHARACTERS or not _SUSPECT.search(line):
            continue
        if found := _LINE_BREAK.search(line):
            yield SourceError(
                Position(source.name, number, found.start() + 1),
                f"{_named(found[0])} looks like a line break, but what follows it is read as part of the "
                "same line; delete it and press Enter instead",
            )
        elif plain_margins and (found := _ODD_MARGIN.match(line)):
            yield SourceError(
                Position(source.name, number, found.start(1) + 1),
                f"{_named(found[1])} indents by one space, however wide it looks; indent with plain spaces",
            )
        yield from _split_numbers(source.name, number, line)


def _split_numbers(file: str, number: int, line: str) -> Iterator[SourceError]:
    has_tabs, has_spaced_commas = "\t" in line.strip(), re.search("[0-9], +[0-9]", line)
    suspects = []
    end = 0
    for found in _DIGIT_GROUPS.finditer(line):
        if found.start() < end:
            continue
        written, mark = (_SPACED_GROUPS.match(line, found.start()) or found)[0], found[1] or found[2]
        end = found.start() + len(written)
        if mark == " ":
            # Plain spaces also part cells, so only a leading zero, or tabs between the others, gives it away.
            is_suspect = " 0" in written or (has_tabs and _THOUSANDS.fullmatch(written))
        else:
            is_suspect = _THOUSANDS.fullmatch(written)
        if is_suspect:
            apart = "put a space after each comma" if mark == "," else "put two plain spaces between them"
            cure = f"write {re.sub('[^0-9]', '', written):.40}, or for separate numbers {apart}"
            suspects.append((found.start(), f"'{written:.40}' is not read as one number; {cure}"))
        elif mark == "," and written.count(",") == 1 and (has_spaced_commas or re.search(",0[0-9]", written)):
            cure = "numbers are whole, so round it, or for two numbers put a space after the comma"
            suspects.append((found.start(), f"'{written:.40}' is read as two numbers; {cure}"))
    if not suspects:
        return
    # Imported here so that checking clean files from the cache does not pay for it.
    from shogun_rules.syntax.lexer import BAD, NUMBER, Scanner

    tokens = Scanner(file, number, line).scan()  # Digits in a text or a comment are not numbers.
    columns = {token.at.column for token in tokens if token.kind in (NUMBER, BAD)}
    for offset, message in suspects:
        if offset + 1 in columns:
            yield SourceError(Position(file, number, offset + 1), message)


def misread_row(source: SourceFile, row: tree.Row, columns: int) -> SourceError | None:
    """A warning about a row that lists its cells in order, for a table with that many columns."""
    line = source.line(row.at.line)
    parts: list[tree.Node] = [row.name, *row.cells]
    spaces = [
        (cell, line[before.span.end_column - 1 : cell.span.column - 1])
        for before, cell in pairwise(parts)
        if before.span and cell.span and cell.span.line == row.at.line
    ]
    # Where there are more tabs than columns, they only line the cells up.
    may_lack_cells = len(row.cells) < columns and sum(space.count("\t") for _, space in spaces) <= columns
    for cell, space in spaces:
        if may_lack_cells and space.count("\t") > 1:
            return SourceError(
                cell.at,
                "an empty cell between tabs is skipped, so this value lands in an earlier column; "
                "fill the empty cell, or if there is none, use one tab or spaces",
            )
        if not space and cell is not row.cells[0]:
            return SourceError(
                cell.at,
                "this is read as a cell of its own, although it touches the one before; put a space between "
                'two cells, round brackets around a sum, and \\" for a quote within a text',
            )
    return None


def _named(character: str) -> str:
    names = {"\v": "vertical tab", "\f": "form feed", "\x85": "next line"}
    name = names.get(character) or unicodedata.name(character, "separator").lower()
    return f"the invisible character U+{ord(character):04X} {name}"
