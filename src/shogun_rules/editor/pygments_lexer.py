"""Highlighting for Pygments, which colours the manual's `rules` blocks."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from pygments import token
from pygments.lexer import Lexer

from shogun_rules.editor.highlighting import Style, highlights

_TOKENS = {
    Style.KEYWORD: token.Keyword,
    Style.COMMENT: token.Comment.Single,
    Style.TEXT: token.String,
    Style.NUMBER: token.Number.Integer,
    Style.OPERATOR: token.Operator,
    Style.ROUTINE: token.Name.Function,
    Style.TYPE: token.Keyword.Type,
    Style.COLUMN: token.Name.Attribute,
    Style.NAME: token.Name,
}


class RulesLexer(Lexer):
    name = "shogun-rules"
    aliases = ["rules"]  # noqa: RUF012
    filenames = ["*.rules"]  # noqa: RUF012

    def get_tokens_unprocessed(self, text: str) -> Iterator[tuple[int, Any, str]]:
        line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        done = 0
        for found in highlights(text):
            start, end = (line_starts[found.line - 1] + column - 1 for column in (found.column, found.end))
            if done < start:
                yield done, token.Text, text[done:start]
            yield start, _TOKENS[found.style], text[start:end]
            done = end
        if done < len(text):
            yield done, token.Text, text[done:]
