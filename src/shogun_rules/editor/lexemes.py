"""A file's lines as they were written, with what the grammar made of each word."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from shogun_rules.editor.recovery import indent_of
from shogun_rules.syntax.automaton import DEDENT, END_OF_LINE, INDENT
from shogun_rules.syntax.layout import Layout
from shogun_rules.syntax.lexer import BAD, NAME, QUOTE, SYMBOL, UNQUOTE, Scanner, Token, read_lines
from shogun_rules.syntax.parser import rules_automaton

KEYWORD, TEXT = "keyword", "text"


class Lexeme(NamedTuple):
    """A word, a number, a symbol, or a whole text in quotes."""

    kind: str
    """`KEYWORD`, `TEXT`, or the lexer's `NAME`, `NUMBER` or `SYMBOL`."""
    text: str
    line: int
    column: int

    @property
    def end(self) -> int:
        return self.column + len(self.text)

    def is_symbol(self, *symbols: str) -> bool:
        return self.kind == SYMBOL and self.text in symbols


class WrittenLine(NamedTuple):
    number: int
    text: str
    lexemes: list[Lexeme]
    placeholders: list[Lexeme]
    """The lexemes between braces, within its texts."""
    comment: str
    depth: int | None
    """How many blocks it stands in. `None` if it continues the line above, or cannot be read."""
    opens_block: bool

    @property
    def indent(self) -> int:
        return indent_of(self.text)


def written_lines(text: str) -> list[WrittenLine]:
    """Every line of the text, which need not parse."""
    layout = Layout(rules_automaton(), read_lines("", text)[0]).read()
    depths: dict[int, int] = {}
    openers: set[int] = set()
    is_keyword: dict[tuple[int, int], bool] = {}
    depth = 0
    for token in layout.tokens:
        if token.type == END_OF_LINE:
            depths[token.at.line] = depth
        elif token.type == INDENT:
            openers.add(token.at.line)
            depth += 1
        elif token.type == DEDENT:
            depth -= 1
        elif token.kind == NAME:
            is_keyword[token.at.line, token.at.column] = token.type != NAME

    lines = []
    for number, line in enumerate(text.split("\n"), 1):
        scanner = Scanner("", number, line)
        outer: list[Lexeme] = []
        inner: list[Lexeme] = []
        for lexeme, in_text in _lexemes(line, scanner.scan(), is_keyword):
            (inner if in_text else outer).append(lexeme)
        comment = scanner.comment.text if scanner.comment else ""
        lines.append(WrittenLine(number, line, outer, inner, comment, depths.get(number), number in openers))
    return lines


def _lexemes(
    line: str, tokens: list[Token], is_keyword: dict[tuple[int, int], bool]
) -> Iterator[tuple[Lexeme, bool]]:
    """Each lexeme, and whether it stands within a text."""
    quotes: list[Token] = []
    for token in tokens:
        number, column = token.at.line, token.at.column
        written = line[column - 1 : token.end - 1]
        if token.kind == QUOTE:
            quotes.append(token)
        elif token.kind == UNQUOTE:
            start = quotes.pop().at.column
            yield Lexeme(TEXT, line[start - 1 : token.end - 1], number, start), bool(quotes)
        elif token.kind == BAD:
            start = quotes[0].at.column if quotes else column
            if quotes or line[start - 1 : start] == '"':
                yield Lexeme(TEXT, line[start - 1 :], number, start), False
        elif token.kind == NAME:
            keyword = is_keyword.get((number, column))
            if keyword is None:  # On a line that cannot be read, the word's looks must do.
                called = line[token.end - 1 : token.end] in ("(", "[", ".", ":")
                keyword = token.text in rules_automaton().terminals and not called
            yield Lexeme(KEYWORD if keyword else NAME, written, number, column), bool(quotes)
        elif token.end:
            yield Lexeme(token.kind, written, number, column), bool(quotes)
