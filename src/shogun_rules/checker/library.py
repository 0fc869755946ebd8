"""Makes defs from `library.rules`, so that those built-in functions need nothing of a back end."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache, partial
from importlib.resources import files

from attrs import evolve

from shogun_rules.checker import closures, typed
from shogun_rules.checker.context import CheckContext
from shogun_rules.checker.scope import Scope
from shogun_rules.checker.statements import block
from shogun_rules.checker.types import Type
from shogun_rules.syntax import tree
from shogun_rules.syntax.parser import parse
from shogun_rules.syntax.source import Position, SourceFile
from shogun_rules.syntax.walk import rewrite


@cache
def _defs() -> dict[str, tree.Routine]:
    name = "library.rules"
    text = files("shogun_rules.checker").joinpath(name).read_text(encoding="utf-8")
    return {
        node.name.text: node for node in parse(SourceFile(name, name, text)) if isinstance(node, tree.Routine)
    }


def call(
    context: CheckContext,
    name: str,
    at: Position,
    result: Type,
    *arguments: typed.Expression,
    supplied: Mapping[str, closures.Closure] | None = None,
) -> typed.Expression:
    """The value of a library def. Its lines count as written `at` the use, so that faults show there."""
    node = rewrite(_defs()[name], lambda part: evolve(part, at=at))
    scope = Scope(
        context, result=result, supplied={n: partial(c.call, at) for n, c in (supplied or {}).items()}
    )
    parameters = [
        scope.declare(p.name, given.type) for p, given in zip(node.parameters, arguments, strict=True)
    ]
    return closures.of_lines(context, name, at, parameters, result, block(scope, node.body)).call(
        at, *arguments
    )
