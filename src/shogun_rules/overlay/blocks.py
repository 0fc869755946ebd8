"""Reading and editing the statements of a block without visiting its expressions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from attrs import evolve

from shogun_rules.syntax import tree

_Node = TypeVar("_Node", bound=tree.Node)

_INNER: dict[type[tree.Node], tuple[str, ...]] = {
    tree.If: ("then", "otherwise"),
    tree.Menu: ("options",),
    **dict.fromkeys((tree.For, tree.While, tree.Repeat, tree.Together, tree.Section), ("body",)),
    **dict.fromkeys((tree.Choose, tree.Option, tree.Routine, tree.Its, tree.Hook, tree.Scenario), ("body",)),
}


def inner_steps(node: tree.Node) -> list[tree.Node]:
    """The statements and options directly inside the node."""
    return [step for block in _INNER.get(type(node), ()) for step in getattr(node, block)]


def steps(node: tree.Node, *, into_options: bool = True) -> Iterator[tree.Node]:
    """The node, then every statement and option inside it, in reading order."""
    pending = [node]
    while pending:
        step = pending.pop()
        yield step
        if into_options or not isinstance(step, tree.Option):
            pending += reversed(inner_steps(step))


def edited(node: _Node, edit: Callable[[tree.Node], tree.Node | None]) -> _Node:
    """Pass each statement and option inside the node through `edit`, outermost first. None drops one."""
    changed: dict[str, Any] = {}
    for block in _INNER.get(type(node), ()):
        old = getattr(node, block)
        new = []
        for step in map(edit, old):
            if step is not None:
                new.append(edited(step, edit))
        if not _same_objects(old, new):
            changed[block] = tuple(new)
    return evolve(node, **changed) if changed else node


def _same_objects(old: Iterable[tree.Node], new: Iterable[tree.Node]) -> bool:
    return list(map(id, old)) == list(map(id, new))
