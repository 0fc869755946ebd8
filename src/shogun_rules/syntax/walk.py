"""Going over the nodes of a tree: the syntax tree, or the checker's typed one."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any, Generic, TypeVar, cast

import attrs

from shogun_rules.syntax import tree

N = TypeVar("N")
Root = TypeVar("Root", bound=tree.Node)


class Walker(Generic[N]):
    """Visits the attrs nodes of one base class, through the fields whose annotations `follows` accepts."""

    def __init__(self, base: type[N], follows: Callable[[str], bool]) -> None:
        self._base = base
        self._fields: Callable[[type], list[str]] = cache(
            lambda kind: [field.name for field in attrs.fields(kind) if follows(str(field.type))]
        )

    def children(self, node: N) -> list[N]:
        """The nodes directly below this one, in the order of its fields."""
        base = self._base
        found: list[N] = []
        for name in self._fields(type(node)):
            value = getattr(node, name)
            if isinstance(value, base):
                found.append(value)
            elif type(value) is tuple:
                found += [item for item in value if isinstance(item, base)]
        return found

    def walk(self, node: N, skip_inside: type | tuple[type, ...] = ()) -> Iterator[N]:
        """The node and all below it, in reading order."""
        pending = [node]
        while pending:
            node = pending.pop()
            yield node
            if not isinstance(node, skip_inside):
                pending += reversed(self.children(node))

    def walk_unordered(self, *roots: N) -> Iterator[N]:
        """The nodes and all below them, each before its children."""
        pending = list(roots)
        while pending:
            node = pending.pop()
            yield node
            pending += self.children(node)

    def with_children(self, node: N, change: Callable[[N], N | None]) -> N:
        """The node with each child passed through `change`. None drops one. Unchanged parts are shared."""
        changed: dict[str, Any] = {}
        for name in self._fields(type(node)):
            old = getattr(node, name)
            if isinstance(old, self._base):
                if (new := change(old)) is not old:
                    changed[name] = new
            elif type(old) is tuple:
                items = [change(item) if isinstance(item, self._base) else item for item in old]
                if any(after is not before for after, before in zip(items, old, strict=True)):
                    changed[name] = tuple(item for item in items if item is not None)
        return attrs.evolve(cast(Any, node), **changed) if changed else node


def holds_nodes(annotation: str) -> bool:
    return annotation not in ("Position", "Span | None", "Type", "Template", "str", "int", "bool", "object")


def holds_statements(annotation: str) -> bool:
    return annotation in ("Block", "tuple[Option, ...]")


_NODES = Walker(tree.Node, holds_nodes)
children, walk = _NODES.children, _NODES.walk

# Steps are statements and options. These two leave out expressions, and so are much quicker.
_STEPS = Walker(tree.Node, holds_statements)
inner_steps, steps, with_steps = _STEPS.children, _STEPS.walk, _STEPS.with_children


def rewrite(node: Root, change: Callable[[tree.Node], tree.Node]) -> Root:
    """Pass every node through `change`, children first."""
    return cast(Root, change(_NODES.with_children(node, lambda child: rewrite(child, change))))


def edited(node: Root, edit: Callable[[tree.Node], tree.Node | None]) -> Root:
    """Pass each statement and option inside the node through `edit`, outermost first. None drops one."""
    return cast(Root, _STEPS.with_children(node, lambda step: (new := edit(step)) and edited(new, edit)))


def substituted(node: tree.Expression, values: Mapping[str, tree.Expression]) -> tree.Expression:
    """The expression with these values in place of their names, unless a loop of its own takes the name."""
    hidden = {inner.name.text for inner in walk(node) if isinstance(inner, tree.Loop)}

    def change(part: tree.Node) -> tree.Node:
        if isinstance(part, tree.Name) and part.text in values and part.text not in hidden:
            return attrs.evolve(values[part.text], at=part.at)
        name = part.name if isinstance(part, tree.Member | tree.Call) else None
        return _NODES.with_children(part, lambda child: child if child is name else change(child))

    return cast(tree.Expression, change(node))
