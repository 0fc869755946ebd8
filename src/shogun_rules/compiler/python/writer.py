"""Builds Python syntax trees from the compiler's own patterns. No rule text is ever parsed as Python."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from shogun_rules.checker.types import MAX_ITEMS, MAX_NUMBER
from shogun_rules.compiler import limits, program

Gap = ast.expr | str | int | None
"""What fills a gap in a pattern: a tree, the name of a Python variable, or a constant."""

_Build = Callable[[dict[str, Gap], int], Any]
_NUMBERS = {
    name: value
    for name, value in (vars(program) | vars(limits)).items()
    if name.isupper() and type(value) is int
} | {"MAX_ITEMS": MAX_ITEMS, "MAX_NUMBER": MAX_NUMBER}
"""A pattern may name a register or a limit."""


class Writer:
    def __init__(self) -> None:
        self.out: list[ast.stmt] = []
        self.line_number = 1

    def expression(self, pattern: str, /, **gaps: Gap) -> ast.expr:
        built: ast.expr = _pattern(pattern, "eval")(gaps, self.line_number)
        return built

    def write(self, pattern: str, /, **gaps: Gap) -> None:
        self.out += _pattern(pattern, "exec")(gaps, self.line_number)

    def constant(self, value: Any) -> ast.expr:
        return ast.Constant(value, lineno=self.line_number, col_offset=0)

    def tuple_of(self, gaps: Iterable[Gap], context: type[ast.expr_context] = ast.Load) -> ast.Tuple:
        items = [_filled(gap, context(), self.line_number) for gap in gaps]
        return ast.Tuple(items, context(), lineno=self.line_number, col_offset=0)

    def call(self, function: str, *arguments: Gap) -> ast.expr:
        callee, *given = self.tuple_of([function, *arguments]).elts
        return ast.Call(callee, given, [], lineno=self.line_number, col_offset=0)

    @contextmanager
    def into(self, body: list[ast.stmt]) -> Iterator[list[ast.stmt]]:
        outer, self.out = self.out, body
        try:
            yield body
        finally:
            self.out = outer

    @contextmanager
    def block(self, header: str, /, **gaps: Gap) -> Iterator[None]:
        self.write(f"{header}: pass", **gaps)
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


def _filled(gap: Gap, context: ast.expr_context, line: int) -> ast.expr:
    if isinstance(gap, ast.expr):
        return gap
    if isinstance(gap, str):
        return ast.Name(gap, context, lineno=line, col_offset=0)
    return ast.Constant(gap, lineno=line, col_offset=0)


@cache
def _pattern(text: str, mode: str) -> _Build:
    parsed: Any = ast.parse(text, mode=mode)
    return _builder(parsed.body)


def _builder(node: Any) -> _Build:
    """A function that makes a copy of the node, with its gaps filled and on the given line."""
    if isinstance(node, list):
        builders = [_builder(item) for item in node]
        return lambda gaps, line: [build(gaps, line) for build in builders]
    if isinstance(node, ast.Name):
        name, context, unfilled = node.id, node.ctx, _NUMBERS.get(node.id, node.id)
        return lambda gaps, line: _filled(gaps.get(name, unfilled), context, line)
    if not isinstance(node, ast.AST) or not node._fields:
        return lambda gaps, line: node
    kind: Any = type(node)
    fields = _builder([getattr(node, name, None) for name in node._fields])
    if "lineno" in node._attributes:
        return lambda gaps, line: kind(*fields(gaps, line), lineno=line, col_offset=0)
    return lambda gaps, line: kind(*fields(gaps, line))
