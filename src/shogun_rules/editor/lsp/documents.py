"""Between the protocol's positions and the rule language's."""

from __future__ import annotations

import re
from bisect import bisect_left
from pathlib import Path

from lsprotocol import types
from pygls.workspace import PositionCodec

from shogun_rules.errors import RulesError
from shogun_rules.syntax import limits
from shogun_rules.syntax.reading import clean, encoding_of, read_source
from shogun_rules.syntax.source import Span


class Document:
    """A file's text as the editor has it.

    The editor counts from 0, in the code units agreed on. The language counts from 1, in the characters of
    the cleaned text, where an accent and its letter are one. Only CR and LF end a line, for both.
    """

    def __init__(self, uri: str, written: str, codec: PositionCodec) -> None:
        self.uri, self.written, self._codec = uri, written, codec
        self.text = clean(written)
        self._written_lines = re.split("\r\n?|\n", written)
        self._lines = self.text.split("\n")

    def line(self, number: int) -> str:
        return self._lines[number - 1] if number <= len(self._lines) else ""

    def locate(self, position: types.Position) -> tuple[int, int]:
        """The language's line and column. What lies past an end counts as that end."""
        if position.line >= len(self._lines):
            return len(self._lines), len(self._lines[-1]) + 1
        line, units = self._written_lines[position.line], self._codec.client_num_units
        offset = bisect_left(range(len(line)), position.character, key=lambda n: units(line[:n]))
        return position.line + 1, min(len(clean(line[:offset])), len(self._lines[position.line])) + 1

    def position(self, number: int, column: int) -> types.Position:
        number = min(number, len(self._lines))
        line = self._written_lines[number - 1]
        offset = column - 1
        if line != self._lines[number - 1]:
            offset = bisect_left(range(len(line) + 1), column, key=lambda n: len(clean(line[:n]))) - 1
        return types.Position(number - 1, self._codec.client_num_units(line[:offset]))

    def range(self, span: Span) -> types.Range:
        return types.Range(self.position(*span[:2]), self.position(*span[2:]))

    def stretch(self, line: int, column: int, length: int) -> types.Range:
        return self.range(Span(line, column, line, column + length))

    def whole(self) -> types.Range:
        return types.Range(types.Position(0, 0), self.position(len(self._lines), limits.FILE_BYTES))


def text_on_disk(path: Path) -> str:
    """As an editor would show it, or nothing if it cannot be read."""
    try:
        read_source(path, path.name)
        data = path.read_bytes()
    except (OSError, RulesError):
        return ""
    mark, encoding = encoding_of(data)
    return data[len(mark) :].decode(encoding, "replace")
