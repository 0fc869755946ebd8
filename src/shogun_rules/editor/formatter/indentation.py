"""How far each line is indented."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from shogun_rules.editor.formatter.spacing import Spacing
from shogun_rules.editor.lexemes import Lexeme, WrittenLine
from shogun_rules.syntax.lexer import NAME, SYMBOL
from shogun_rules.syntax.line import BRACKETS

STEP = 2
_OPERATORS = {"and", "or", "+", "-", "*", "/", "mod", "==", "!=", "<", "<=", ">", ">=", "contains"}


def indents(lines: Sequence[WrittenLine], spacing: Spacing) -> dict[int, int]:
    """For each line that holds code or a comment, by its number."""
    found: dict[int, int] = {}
    enclosing: list[int] = []  # The written indent of the last statement, and of those that it stands in.
    comments: list[WrittenLine] = []
    statement: _Statement | None = None
    for line in (*lines, None):
        if line and not line.lexemes:
            comments += [line] * bool(line.comment)
        elif line and line.depth is None:
            assert statement
            margin = statement.continue_with(line)
            found |= {each.number: margin for each in (*comments, line)}
            comments = []
        else:
            found |= {comment.number: STEP * _depth(comment, enclosing, line) for comment in comments}
            comments = []
            if line and line.depth is not None:
                enclosing[line.depth :] = [line.indent]
                statement = _Statement(line, STEP * line.depth, spacing)
                found[line.number] = STEP * line.depth
    return found


def _depth(comment: WrittenLine, enclosing: list[int], following: WrittenLine | None) -> int:
    """A comment stays in the block that it was written in. It goes no less deep than the next line."""
    depth = min(sum(indent < comment.indent for indent in enclosing), max(1, len(enclosing) - 1))
    is_switched_off = comment.indent == 0  # As a line of code is, by a `#` in the first column.
    return 0 if is_switched_off else max(depth, (following.depth or 0) if following else 0)


class _Bracket(NamedTuple):
    line_indent: int
    item_indent: int
    """For a line that starts a new item."""


class _Statement:
    """A statement or a declaration's heading, which may run over several lines."""

    def __init__(self, first: WrittenLine, indent: int, spacing: Spacing) -> None:
        self._spacing = spacing
        # Above a block, continued lines go twice as deep, so that they stand apart from it.
        self._hanging = indent + STEP * (2 if first.opens_block else 1)
        self._value_indent = indent  # Of the line on which the latest value began.
        self._brackets: list[_Bracket] = []
        self._last = first.lexemes[-1]
        self._read(first, indent)

    def continue_with(self, line: WrittenLine) -> int:
        """Take in the next line, and return its indent."""
        first = line.lexemes[0]
        if self._brackets and first.is_symbol(")", "]", "}"):
            indent = self._brackets[-1].line_indent
        elif (_is_operator(first) or _is_operator(self._last)) and not self._last.is_symbol(",", *"([{"):
            indent = max(self._hanging, self._value_indent + STEP)
        else:
            indent = self._value_indent = self._brackets[-1].item_indent if self._brackets else self._hanging
        self._read(line, indent)
        return indent

    def _read(self, line: WrittenLine, indent: int) -> None:
        opened: list[int] = []
        for index, lexeme in enumerate(line.lexemes):
            change = BRACKETS.get(lexeme.text, 0) if lexeme.kind == SYMBOL else 0
            if change > 0:
                opened.append(index)
            elif change < 0:
                (opened or self._brackets).pop()
        for index in opened:
            under_first_item = indent + len(self._spacing.joined(line, line.lexemes[: index + 1]))
            hangs = index == len(line.lexemes) - 1
            self._brackets.append(
                _Bracket(indent, max(self._hanging, indent + STEP) if hangs else under_first_item)
            )
        self._last = line.lexemes[-1]


def _is_operator(lexeme: Lexeme) -> bool:
    return lexeme.kind != NAME and lexeme.text in _OPERATORS
