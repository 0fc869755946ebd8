"""What colour each part of a rule file takes, for the language server and the manual alike.

No word is reserved, so a word is a keyword where the parser takes it for one.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from enum import Enum
from typing import NamedTuple

from shogun_rules.editor.lexemes import KEYWORD, TEXT, Lexeme, WrittenLine, written_lines
from shogun_rules.syntax.lexer import NAME, NUMBER, PLURAL

_VALUES = ("true", "false", "none", "nobody")
_TYPES = ("Int", "Bool", "Text")
_BEFORE_ROUTINE = ("def", "rule", "phase", "fixture", "its", "adjust", "before", "after")
_PUNCTUATION = ("(", ")", "[", "]", "{", "}", ",", ":", ".")


class Style(Enum):
    """Each value is the Language Server Protocol's name for it."""

    KEYWORD = "keyword"
    COMMENT = "comment"
    TEXT = "string"
    NUMBER = "number"
    OPERATOR = "operator"
    ROUTINE = "function"
    TYPE = "type"
    COLUMN = "property"
    NAME = "variable"


class Highlight(NamedTuple):
    line: int
    column: int
    end: int
    style: Style


def highlights(text: str) -> list[Highlight]:
    """In reading order, and never overlapping. The text need not parse."""
    return [found for line in written_lines(text) for found in sorted(_in_line(line), key=lambda h: h.column)]


def _in_line(line: WrittenLine) -> Iterator[Highlight]:
    yield from _styled([lexeme for lexeme in line.lexemes if lexeme.kind != TEXT])
    code = [lexeme for lexeme in line.placeholders if lexeme.kind != TEXT]
    yield from _styled(code)
    for text in (lexeme for lexeme in line.lexemes if lexeme.kind == TEXT):
        start = text.column
        for lexeme in (lexeme for lexeme in code if text.column < lexeme.column < text.end):
            if line.text[start - 1 : lexeme.column - 1].strip():
                yield Highlight(line.number, start, lexeme.column, Style.TEXT)
            start = lexeme.end
        if start < text.end:
            yield Highlight(line.number, start, text.end, Style.TEXT)
    if line.comment:
        end = len(line.text.rstrip()) + 1
        yield Highlight(line.number, end - len(line.comment), end, Style.COMMENT)


def _styled(lexemes: Sequence[Lexeme]) -> Iterator[Highlight]:
    for before, lexeme, after in zip([None, *lexemes], lexemes, [*lexemes[1:], None], strict=False):
        if not lexeme.is_symbol(*_PUNCTUATION):
            yield Highlight(lexeme.line, lexeme.column, lexeme.end, _style(before, lexeme, after))


def _style(before: Lexeme | None, lexeme: Lexeme, after: Lexeme | None) -> Style:
    if lexeme.kind != NAME:
        return {KEYWORD: Style.KEYWORD, NUMBER: Style.NUMBER, PLURAL: Style.TEXT}.get(
            lexeme.kind, Style.OPERATOR
        )
    if before and before.is_symbol("."):
        return Style.COLUMN
    if lexeme.text in _VALUES:
        return Style.KEYWORD
    if lexeme.text in _TYPES:
        return Style.TYPE
    is_called = after and after.is_symbol("(") and after.column == lexeme.end
    if is_called or (before and before.kind == KEYWORD and before.text in _BEFORE_ROUTINE):
        return Style.ROUTINE
    return Style.NAME
