"""The spaces between the lexemes of one line."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise

from shogun_rules.editor.lexemes import Lexeme, WrittenLine
from shogun_rules.syntax import limits, tree
from shogun_rules.syntax.lexer import NAME
from shogun_rules.syntax.pasted import misread_row, misreadings
from shogun_rules.syntax.source import SourceFile
from shogun_rules.syntax.walk import walk

Place = tuple[int, int]
"""A line and a column."""


def start_of(node: tree.Node) -> Place:
    return (node.span.line, node.span.column) if node.span else (node.at.line, node.at.column)


class Spacing:
    def __init__(self, source: SourceFile, declarations: Iterable[tree.Declaration]) -> None:
        self._signed: set[Place] = set()
        self._cells: set[Place] = set()
        self.doubtful = {warning.line for warning in misreadings(source)}
        """Lines whose spacing `check` warns of, such as `[1,000]`. To tidy them would hide the mistake."""
        for node in (node for declaration in declarations for node in walk(declaration)):
            if isinstance(node, tree.Unary) and node.operator != "not":
                self._signed.add(start_of(node.operand))
            elif isinstance(node, tree.TableCell):
                self._cells.add(start_of(node.value))
            elif isinstance(node, tree.Table):
                columns = len(node.columns) or limits.LINE_CHARACTERS  # An extension does not say.
                self.doubtful |= {row.at.line for row in node.rows if misread_row(source, row, columns)}

    def joined(self, line: WrittenLine, lexemes: Sequence[Lexeme] | None = None) -> str:
        """The line's code, or a part of it, in the standard spacing."""
        lexemes = line.lexemes if lexemes is None else lexemes
        if not lexemes:
            return ""
        rest = (" " * self._is_apart(left, right) + right.text for left, right in pairwise(lexemes))
        return lexemes[0].text + "".join(rest)

    def _is_apart(self, left: Lexeme, right: Lexeme) -> bool:
        place = (right.line, right.column)
        if place in self._cells:
            return True
        if place in self._signed or left.is_symbol("(", "[", "{", ".", ".."):
            return False
        if right.is_symbol("(", "["):
            return not (left.kind == NAME or left.is_symbol(")", "]", "}"))
        return not right.is_symbol(")", "]", "}", ",", ":", "?", ".", "..")
