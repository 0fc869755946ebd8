"""Reading one line: which of its words are keywords, and which lines below continue it.

A word is first tried as a keyword, and a line that may go on is first tried as going on. If the
line then fails, the latest such guess is taken back.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from shogun_rules.syntax import limits
from shogun_rules.syntax.automaton import END_OF_LINE, INDENT, Automaton, Stack
from shogun_rules.syntax.lexer import NAME, QUOTE, SYMBOL, Line, Token

BRACKETS = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
_LAST_WORDS = {"and", "or", "not", "in", "contains", "mod", "then", "else", "where"}
_SCENARIO_WORDS = {"given", "when", "needs"}
_CLAUSE_WORDS = {"when", "seen", "size", "at", "only", "refilled", "reset", "assumed"}
_FIRST_WORDS = {"and", "or", "then", "else", "where", *_CLAUSE_WORDS}
# Taking back guesses may cost this many steps, and as many again for each token, so time stays linear.
_SPARE_STEPS, _STEPS_PER_TOKEN = 1000, 20

_Guess = Literal["any", "keyword", "name", "end"]
_Reason = Literal["token", "too deep", "needs block", "stray block"]


class Reading(NamedTuple):
    tokens: list[Token]
    stack: Stack
    """After the end of the line, and after the start of its block if it has one."""
    following: int
    has_block: bool


class Failure(NamedTuple):
    """The furthest that any reading came. `token` is one past the last for a fault at a line's end."""

    line: int
    token: int
    reason: _Reason
    stack: Stack
    """Of the first reading that came so far, which takes the most words as keywords."""


def read_line(automaton: Automaton, lines: Sequence[Line], first: int, start: Stack) -> Reading | Failure:
    advance, terminals = automaton.advance, automaton.terminals
    indent = lines[first].indent
    read: list[Token] = []
    guesses: list[tuple[int, int, Stack, int, int, _Guess]] = [(first, 0, start, 0, 0, "any")]
    failure = Failure(first, 0, "token", start)
    steps = furthest = 0

    while guesses and steps <= _SPARE_STEPS + _STEPS_PER_TOKEN * furthest:
        row, column, stack, depth, count, guess = guesses.pop()
        del read[count:]
        tokens = lines[row].tokens
        reason: _Reason = "token"
        while True:
            if column == len(tokens):
                below = lines[row + 1] if row + 1 < len(lines) else None
                if below and guess != "end" and (join := "any" if depth else _joins(read, below, indent)):
                    if not depth:
                        guesses.append((row, column, stack, depth, len(read), "end"))
                    row, column, tokens, guess = row + 1, 0, below.tokens, join
                    continue
                if (after := advance(stack, END_OF_LINE)) is None:
                    break
                if below and below.indent > indent:
                    if inside := advance(after, INDENT):
                        return Reading(read, inside, row + 1, True)
                    reason = "stray block"
                elif automaton.needs_block(after):
                    reason = "needs block"
                else:
                    return Reading(read, after, row + 1, False)
                break

            token = tokens[column]
            terminal, after = token.kind, None
            if terminal == NAME:
                if guess != "name" and token.text in terminals:
                    after = advance(stack, terminals[token.text])
                if after and guess == "any" and _looks_like_a_name(tokens, column):
                    guesses.append((row, column, stack, depth, len(read), "keyword"))
                    after = None
                elif after:
                    terminal = terminals[token.text]
                    if guess == "any":
                        guesses.append((row, column, stack, depth, len(read), "name"))
                elif guess == "keyword":
                    break
            elif terminal == SYMBOL:
                terminal = terminals[token.text]
                depth += BRACKETS.get(token.text, 0)
                if depth > limits.BRACKET_DEPTH:
                    return Failure(row, column, "too deep", stack)
            if (after := after or advance(stack, terminal)) is None:
                break
            token.type = terminal
            read.append(token)
            stack, column, guess = after, column + 1, "any"

        steps += len(read) - count + 1
        furthest = max(furthest, len(read))
        # Do not report an error on a line that was only guessed to continue this one.
        if guess == "keyword" or (row > first and not depth and _stands_alone(lines, row, indent)):
            continue
        if (row, column, reason != "token") > (failure.line, failure.token, failure.reason != "token"):
            failure = Failure(row, column, reason, stack)
    return failure


def _looks_like_a_name(tokens: list[Token], column: int) -> bool:
    """`given[p] = 1` and `needs(p)` would also read as lines of a scenario, but no space follows the word."""
    word = tokens[column]
    if word.text not in _SCENARIO_WORDS or column + 1 == len(tokens):
        return False
    following = tokens[column + 1]
    return following.text in ("(", "[") and following.at.column == word.at.column + len(word.text)


def _joins(read: list[Token], below: Line, indent: int) -> _Guess | None:
    """How to take the first word of the line below, if that line may continue the one read so far."""
    last, following = read[-1], below.tokens[0]
    if below.indent < indent:
        return None
    if last.kind == SYMBOL and last.text not in ")]}?.":
        return "any"
    is_keyword = last.kind == NAME and last.type != NAME
    if is_keyword and last.text in _LAST_WORDS and len(read) > 1:
        return "any"
    if below.indent == indent:
        return None
    if following.kind == NAME:
        return "keyword" if following.text in _FIRST_WORDS else None
    return "keyword" if following.kind == QUOTE or following.text in ("+", "-") else None


def _stands_alone(lines: Sequence[Line], row: int, indent: int) -> bool:
    line = lines[row]
    return (
        line.indent <= indent
        and line.tokens[0].text not in BRACKETS
        and lines[row - 1].tokens[-1].text != ","
    )
