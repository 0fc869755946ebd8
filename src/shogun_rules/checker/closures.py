"""Defs that the checker makes of a rule's own expressions. The locals that one reads are its arguments."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from shogun_rules.checker import effects, typed
from shogun_rules.checker.context import CheckContext
from shogun_rules.checker.conversions import convert, read
from shogun_rules.checker.types import Type
from shogun_rules.syntax.source import Position


class Closure(NamedTuple):
    function: typed.Function
    captured: tuple[typed.Local, ...]
    """The last parameters, which the caller's own locals fill."""

    def call(self, at: Position, *arguments: typed.Expression) -> typed.Expression:
        function = self.function
        assert function.result
        given = (
            convert(value, local.type) for value, local in zip(arguments, function.parameters, strict=False)
        )
        return typed.Apply(
            at, function.result, function, (*given, *(read(local, at) for local in self.captured))
        )


def of_value(
    context: CheckContext, name: str, parameters: Sequence[typed.Local], value: typed.Expression
) -> Closure:
    return of_lines(context, name, value.at, parameters, value.type, (typed.Return(value.at, value),))


def of_lines(
    context: CheckContext,
    name: str,
    at: Position,
    parameters: Sequence[typed.Local],
    result: Type,
    body: typed.Block,
) -> Closure:
    nodes = list(typed.walk(*body))
    context.spend(len(nodes) / 4, at)
    own = {*parameters, *(node.local for node in nodes if isinstance(node, typed.Loop))}
    own.update(
        n.target.local for n in nodes if isinstance(n, typed.Assign) and isinstance(n.target, typed.Read)
    )
    captured = tuple(
        dict.fromkeys(n.local for n in nodes if isinstance(n, typed.Read) and n.local not in own)
    )
    function = typed.Function(name, at, "def", (*parameters, *captured), result, body, implicit=True)
    effects.summarise(context, function)
    context.functions.append(function)
    return Closure(function, captured)
