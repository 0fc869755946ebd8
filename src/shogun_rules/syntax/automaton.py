"""The LALR parser that Lark makes of the grammar."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from importlib.resources import files
from itertools import chain
from typing import Any, Optional

import lark
from lark.parsers.lalr_analysis import Shift

from shogun_rules.cache import cached
from shogun_rules.syntax.lexer import Token
from shogun_rules.syntax.source import Position, Span
from shogun_rules.syntax.tree import Node

Stack = tuple[int, Optional["Stack"]]
"""A parser state and those below it. It never changes, so keeping one is all that backtracking takes."""

END_OF_LINE, INDENT, DEDENT = "_NL", "_INDENT", "_DEDENT"
_PREFIXES = ("add", "private", "replace", "state")
"""Rules that put a word before declarations. On the same line, it joins the first one's span."""


class Automaton:
    """Says which terminals may come next, and builds the tree once they are all chosen."""

    def __init__(self, parser: lark.Lark, builders: Mapping[str, Callable[..., Any]]) -> None:
        self.terminals = {terminal.pattern.value: terminal.name for terminal in parser.terminals}
        """The terminal for each keyword and symbol."""
        setup: Any = parser.parse_interactive("").parser_state.parse_conf
        self.start: Stack = (setup.start_state, None)
        self._states: dict[int, dict[str, Any]] = {
            state: {str(symbol): step for symbol, step in steps.items()}
            for state, steps in setup.states.items()
        }
        # By identity, since Lark's rules are slow to hash.
        self._reductions = {
            id(rule): (len(rule.expansion), str(rule.origin.name)) for rule in setup.callbacks
        }
        self._callbacks = {
            id(rule): _callback(rule, shape, builders) for rule, shape in setup.callbacks.items()
        }
        self._end: int = setup.end_state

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
        """The tree of tokens that `advance` has accepted."""
        states, reductions, callbacks = self._states, self._reductions, self._callbacks
        path, values = [self.start[0]], list[Any]()
        starts: list[Position] = []  # Where the text of each value starts.
        last = Token(END_OF_LINE, "", Position("", 1, 1))  # The latest token that has any text.
        for token in chain(tokens, [None]):
            terminal, here = (token.type, token.at) if token else ("$END", last.at)
            while path[-1] != self._end:
                action, argument = states[path[-1]][terminal]
                if action is Shift:
                    path.append(argument)
                    values.append(token)
                    starts.append(here)
                    last = token if token and token.end else last
                    break
                size, origin = reductions[id(argument)]
                first = len(values) - size
                if callback := callbacks[id(argument)]:
                    start = starts[first] if size else here
                    values[first:] = [callback(values[first:], start, last)]
                    starts[first:] = [start]
                del path[first + 1 :]
                path.append(states[path[-1]][origin][1])
        return values[0]


def _callback(rule: Any, shape: Callable[[Any], Any], builders: Mapping[str, Callable[..., Any]]) -> Any:
    """Call the rule's builder with the place of its first token, which Lark's own `shape` may drop."""
    name = str(rule.alias or rule.origin.name)
    if name not in builders:
        passes_on = rule.options.expand1 and len(rule.expansion) == 1
        return None if passes_on else lambda parts, start, last: shape(parts)
    builder = builders[name]

    def build(parts: list[Any], start: Position, last: Token) -> Any:
        built = builder(getattr(parts[0], "at", None) if parts else None, *shape(parts).children)
        if isinstance(built, Node) and not (name == "keys" and built.span):  # A lone key has its own.
            set_span(built, Span(start.line, start.column, last.at.line, last.end))
        elif name in _PREFIXES and built[0].at.line == start.line:
            set_span(built[0], built[0].span._replace(column=start.column))
        return built

    return build


def set_span(node: Node, span: Span | None) -> None:
    """Only for a node that is still being built: everywhere else, nodes never change."""
    object.__setattr__(node, "span", span)


@cache
def load_parser() -> lark.Lark:
    made: list[lark.Lark] = []

    def analyse() -> bytes:
        grammar = files("shogun_rules.grammar").joinpath("rules.lark").read_text(encoding="utf-8")
        made.append(lark.Lark(grammar, parser="lalr", lexer="basic"))
        saved = io.BytesIO()
        made[0].save(saved)
        return saved.getvalue()

    saved = cached("grammar", lark.__version__, analyse)
    return made[0] if made else lark.Lark.load(io.BytesIO(saved))
