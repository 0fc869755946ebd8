"""Builds Python syntax trees from the compiler's own patterns. No rule text is ever parsed as Python."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from shogun_rules.compiler import program
from shogun_rules.compiler.program import Line
from shogun_rules.syntax.source import Position

Piece = ast.expr | str | int | None
"""What fills a gap in a pattern: a tree, the name of a Python variable, or a constant."""

_Build = Callable[[dict[str, Piece], int], Any]
_REGISTERS = {name: value for name, value in vars(program).items() if name.isupper() and type(value) is int}


class Writer:
    def __init__(self) -> None:
        self.out: list[ast.stmt] = []
        self.rule = ""
        self.lines: dict[Line, int] = {}
        self.line_number = 1
        self._temporaries = 0

    def at(self, position: Position) -> Line:
        """Give what is written next a line number that stands for this place."""
        line = Line(position, self.rule)
        self.line_number = self.lines.setdefault(line, len(self.lines) + 1)
        return line

    def fresh(self, prefix: str = "t") -> str:
        self._temporaries += 1
        return f"{prefix}{self._temporaries}"

    def expression(self, pattern: str, /, **pieces: Piece) -> ast.expr:
        built: ast.expr = _pattern(pattern, "eval")(pieces, self.line_number)
        return built

    def write(self, pattern: str, /, **pieces: Piece) -> None:
        self.out += _pattern(pattern, "exec")(pieces, self.line_number)

    def constant(self, value: Any) -> ast.expr:
        return ast.Constant(value, lineno=self.line_number, col_offset=0)

    def tuple_of(self, pieces: Iterable[Piece], context: type[ast.expr_context] = ast.Load) -> ast.Tuple:
        items = [_filled(piece, context(), self.line_number) for piece in pieces]
        return ast.Tuple(items, context(), lineno=self.line_number, col_offset=0)

    def call(self, function: str, *arguments: Piece) -> ast.expr:
        callee, *given = self.tuple_of([function, *arguments]).elts
        return ast.Call(callee, given, [], lineno=self.line_number, col_offset=0)

    def keep(self, value: ast.expr) -> ast.expr:
        """The value in a form that is cheap to use twice."""
        return value if isinstance(value, ast.Name | ast.Constant) else self.named(value)

    def named(self, value: ast.expr) -> ast.expr:
        name = self.fresh()
        self.write("x = value", x=name, value=value)
        return self.expression("x", x=name)

    @contextmanager
    def into(self, body: list[ast.stmt]) -> Iterator[list[ast.stmt]]:
        outer, self.out = self.out, body
        try:
            yield body
        finally:
            self.out = outer

    @contextmanager
    def block(self, header: str, /, **pieces: Piece) -> Iterator[None]:
        self.write(f"{header}: pass", **pieces)
        statement: Any = self.out[-1]
        with self.into([]) as body:
            yield
        statement.body = body or statement.body

    @contextmanager
    def otherwise(self) -> Iterator[None]:
        """The `else` of the statement just written."""
        statement: Any = self.out[-1]
        with self.into(statement.orelse):
            yield

    def define(self, name: str, parameters: Iterable[str]) -> ast.FunctionDef:
        """A function with an empty body, not yet placed anywhere."""
        (function,) = _pattern("def f(): pass", "exec")({}, self.line_number)
        assert isinstance(function, ast.FunctionDef)
        function.name, function.body = name, []
        function.args.args = [ast.arg(p, lineno=self.line_number, col_offset=0) for p in parameters]
        return function


def _filled(piece: Piece, context: ast.expr_context, line: int) -> ast.expr:
    if isinstance(piece, ast.expr):
        return piece
    if isinstance(piece, str):
        return ast.Name(piece, context, lineno=line, col_offset=0)
    return ast.Constant(piece, lineno=line, col_offset=0)


@cache
def _pattern(text: str, mode: str) -> _Build:
    parsed: Any = ast.parse(text, mode=mode)
    return _builder(parsed.body)


def _builder(node: Any) -> _Build:
    """A function that makes a copy of the node, with its gaps filled and on the given line."""
    if isinstance(node, list):
        builders = [_builder(item) for item in node]
        return lambda pieces, line: [build(pieces, line) for build in builders]
    if isinstance(node, ast.Name):
        name, context, unfilled = node.id, node.ctx, _REGISTERS.get(node.id, node.id)
        return lambda pieces, line: _filled(pieces.get(name, unfilled), context, line)
    if not isinstance(node, ast.AST) or not node._fields:
        return lambda pieces, line: node
    kind: Any = type(node)
    fields = _builder([getattr(node, name, None) for name in node._fields])
    if "lineno" in node._attributes:
        return lambda pieces, line: kind(*fields(pieces, line), lineno=line, col_offset=0)
    return lambda pieces, line: kind(*fields(pieces, line))
