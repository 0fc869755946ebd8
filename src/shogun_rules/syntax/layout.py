"""Reading a file's blocks: from its lines to the terminals of the grammar, or to its faults."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from shogun_rules.syntax import limits
from shogun_rules.syntax.automaton import DEDENT, END_OF_LINE, INDENT, Automaton, Stack
from shogun_rules.syntax.lexer import NAME, Line, Token
from shogun_rules.syntax.line import Failure, read_line
from shogun_rules.syntax.source import SourceError
from shogun_rules.syntax.syntax_errors import (
    close_keywords,
    explain,
    last_bracketed_line,
    mistyped,
    respelled,
)


class _TooManyFaults(Exception):
    pass


class Layout:
    """After `read`, either `faults` is empty and the grammar accepts `tokens`, or they say why not."""

    def __init__(self, automaton: Automaton, lines: Sequence[Line]) -> None:
        self._automaton, self._lines = automaton, lines
        self._row = 0
        self.tokens: list[Token] = []
        self.faults: list[SourceError] = []
        self.last_failure: Failure | None = None
        """Where the last unreadable line stopped, and so what could have come next there."""

    def read(self) -> Layout:
        with suppress(_TooManyFaults):
            if self._lines:
                self._block(self._automaton.start, -1, 0)
        return self

    def _block(self, stack: Stack, outer_indent: int, depth: int) -> Stack:
        """Read the lines that are deeper than `outer_indent`. A line with a fault is left out."""
        lines = self._lines
        model = lines[self._row] if depth else min(lines, key=lambda line: line.indent)
        after_fault = False
        while self._row < len(lines) and (line := lines[self._row]).indent > outer_indent:
            first, faults = self._row, len(self.faults)
            if line.margin != model.margin:
                self._report(SourceError(line.tokens[0].at, _misaligned(line, model)))
                if depth and line.indent < model.indent:
                    model = line
                self._skip(first, line.indent)
                after_fault = True
            elif after_fault and line.tokens[0].text == "else":
                self._skip(first, line.indent)
            else:
                after = self._line(stack, depth)
                stack, after_fault = after or stack, after is None
                if not depth and len(self.faults) > faults:
                    self._report_misspelt_keyword(first, faults)
        return stack

    def _line(self, stack: Stack, depth: int) -> Stack | None:
        first, line = self._row, self._lines[self._row]
        reading = read_line(self._automaton, self._lines, first, stack)
        if isinstance(reading, Failure):
            self.last_failure = reading
            self._report(explain(self._automaton, self._lines, first, stack, reading))
            self._skip(last_bracketed_line(self._lines, first), line.indent)
            return None
        at = line.tokens[0].at
        self._row = reading.following
        self.tokens += reading.tokens
        self.tokens.append(Token(END_OF_LINE, "", at))
        if not reading.has_block:
            return reading.stack
        inner = self._lines[self._row]
        if depth == limits.BLOCK_DEPTH:
            self._report(SourceError(inner.tokens[0].at, f"blocks are nested more than {depth} deep here"))
        elif not inner.margin.startswith(line.margin):
            self._report(SourceError(inner.tokens[0].at, _misaligned(inner, line)))
        else:
            self.tokens.append(Token(INDENT, "", at))
            stack = self._block(reading.stack, line.indent, depth + 1)
            self.tokens.append(Token(DEDENT, "", at))
            return self._automaton.advance(stack, DEDENT)
        self._skip(self._row, line.indent)
        return None

    def _skip(self, last: int, indent: int) -> None:
        self._row = last + 1
        while self._row < len(self._lines) and self._lines[self._row].indent > indent:
            self._row += 1

    def _report_misspelt_keyword(self, first: int, faults: int) -> None:
        """`rul tax` reads as an entry of a table `rul`, and so all its lines seem to be wrong."""
        word = self._lines[first].tokens[0]
        if word.type != NAME or self.faults[faults].at.line == word.at.line:
            return
        for keyword in close_keywords(self._automaton, word):
            trial = Layout(self._automaton, respelled(self._lines[first : self._row], 0, 0, keyword))
            with suppress(_TooManyFaults):
                trial._line(self._automaton.start, 0)
            if not trial.faults:
                self.faults[faults:] = [mistyped(word, keyword)]
                return

    def _report(self, fault: SourceError) -> None:
        self.faults.append(fault)
        if len(self.faults) >= limits.FAULTS:
            raise _TooManyFaults


def _misaligned(line: Line, model: Line) -> str:
    other = model.tokens[0].at.line
    if not (line.margin.startswith(model.margin) or model.margin.startswith(line.margin)):
        return f"this line and line {other} mix tabs and spaces; indent with only one of them"
    return f"this line's indentation matches no block: it does not line up with line {other}"
