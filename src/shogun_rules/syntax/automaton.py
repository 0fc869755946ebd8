"""The LALR parser that Lark makes of the grammar."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from importlib.resources import files
from operator import itemgetter
from typing import Any, Optional

import lark
from lark.parsers.lalr_analysis import Shift

from shogun_rules.cache import cached
from shogun_rules.syntax.lexer import Token

Stack = tuple[int, Optional["Stack"]]
"""A parser state and those below it. It never changes, so keeping one is all that backtracking takes."""

END_OF_LINE, INDENT, DEDENT = "_NL", "_INDENT", "_DEDENT"


class Automaton:
    """Says which terminals may come next, and has Lark build the tree once they are all chosen."""

    def __init__(self, parser: lark.Lark, builders: Mapping[str, Callable[..., Any]]) -> None:
        self._lark = parser
        self.terminals = {terminal.pattern.value: terminal.name for terminal in parser.terminals}
        """The terminal for each keyword and symbol."""
        setup: Any = parser.parse_interactive("").parser_state.parse_conf
        self.start: Stack = (setup.start_state, None)
        self._states: dict[int, dict[str, Any]] = setup.states
        self._callbacks = {rule: _callback(rule, shape, builders) for rule, shape in setup.callbacks.items()}
        self._reductions = {id(rule): (len(rule.expansion), rule.origin.name) for rule in setup.callbacks}

    def advance(self, stack: Stack, terminal: str) -> Stack | None:
        """The stack after this terminal, or None if it cannot come next."""
        states, reductions = self._states, self._reductions
        top: Any = stack
        while step := states[top[0]].get(terminal):
            if step[0] is Shift:
                return step[1], top
            size, origin = reductions[id(step[1])]
            while size:
                top = top[1]
                size -= 1
            top = states[top[0]][origin][1], top
        return None

    def accepted(self, stack: Stack) -> set[str]:
        terminals = (name for name in self._states[stack[0]] if name.isupper() and name != "$END")
        return {terminal for terminal in terminals if self.advance(stack, terminal)}

    def needs_block(self, stack: Stack) -> bool:
        state = self._states[stack[0]]
        return len(state) == 1 and INDENT in state

    def build(self, tokens: Iterable[Token]) -> Any:
        state: Any = self._lark.parse_interactive("").parser_state
        state.parse_conf.callbacks = self._callbacks
        for token in tokens:
            state.feed_token(token)
        return state.feed_token(lark.Token("$END", ""), True)


def _callback(rule: Any, shape: Callable[[Any], Any], builders: Mapping[str, Callable[..., Any]]) -> Any:
    """Call the rule's builder with the place of its first token, which Lark's own `shape` may drop."""
    name = str(rule.alias or rule.origin.name)
    if name not in builders:
        passes_on = rule.options.expand1 and len(rule.expansion) == 1
        return itemgetter(0) if passes_on else shape
    builder = builders[name]
    return lambda parts: builder(getattr(parts[0], "at", None) if parts else None, *shape(parts).children)


@cache
def load_parser() -> lark.Lark:
    return lark.Lark.load(io.BytesIO(cached("grammar", lark.__version__, _analyse)))


def _analyse() -> bytes:
    grammar = files("shogun_rules.grammar").joinpath("rules.lark").read_text(encoding="utf-8")
    saved = io.BytesIO()
    lark.Lark(grammar, parser="lalr", lexer="basic").save(saved)
    return saved.getvalue()
