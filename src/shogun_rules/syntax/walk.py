"""Going over every node of a syntax tree."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, TypeVar, cast

import attrs

from shogun_rules.syntax.tree import Node

N = TypeVar("N", bound=Node)

_PLAIN_TYPES = {"Position", "str", "int", "bool"}


@cache
def _branches(kind: type) -> tuple[str, ...]:
    """The fields that may hold nodes."""
    return tuple(field.name for field in attrs.fields(kind) if str(field.type) not in _PLAIN_TYPES)


def children(node: Node) -> list[Node]:
    """The nodes directly below this one, in the order of its fields."""
    kind: type = type(node)
    found: list[Node] = []
    for name in _branches(kind):
        value = getattr(node, name)
        if isinstance(value, Node):
            found.append(value)
        elif type(value) is tuple:
            found += [item for item in value if isinstance(item, Node)]
    return found


def walk(node: Node) -> Iterator[Node]:
    """The node itself and all below it, each before its children."""
    waiting = [node]
    while waiting:
        node = waiting.pop()
        yield node
        waiting += reversed(children(node))


def rewrite(node: N, change: Callable[[Node], Node]) -> N:
    """Pass every node through `change`, children first. Parts that do not change are shared."""
    kind: type = type(node)
    changed: dict[str, Any] = {}
    for name in _branches(kind):
        old = getattr(node, name)
        if isinstance(old, Node):
            if (new := rewrite(old, change)) is not old:
                changed[name] = new
        elif type(old) is tuple:
            items = [rewrite(item, change) if isinstance(item, Node) else item for item in old]
            if any(after is not before for after, before in zip(items, old, strict=True)):
                changed[name] = tuple(items)
    return cast(N, change(attrs.evolve(node, **changed) if changed else node))
