"""A file's table of contents."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from shogun_rules.editor.describing import heading
from shogun_rules.syntax import tree
from shogun_rules.syntax.naming import dotted, kind_of, name_of, plain
from shogun_rules.syntax.source import Span
from shogun_rules.syntax.walk import children, steps


class Item(NamedTuple):
    name: str
    kind: str
    """A declaration's first word, or "row" or "option"."""
    description: str
    span: Span
    name_span: Span
    parts: list[Item]


def outline(nodes: Iterable[tree.Declaration | tree.Option]) -> list[Item]:
    return [_item(node, node.span) for node in nodes if node.span and not isinstance(node, tree.Ruling)]


def _item(node: tree.Declaration | tree.Option, span: Span) -> Item:
    match node:
        case tree.Replace(replacement=inner) | tree.Extend(addition=inner):
            item = _item(inner, span)
            return item._replace(name=f"{kind_of(node)} {item.name}")
        case tree.AddedOption():
            return _item(node.option, span)
        case tree.Option():
            name, kind = node.name.text, "option"
        case tree.Entry() | tree.Row():
            name, kind = node.name.text, "row"
        case tree.Set():
            name, kind = f"set {dotted(node.target)}", "const"
        case tree.Hook(name=None) | tree.Adjust(name=None) | tree.Hint():
            name, kind = f"{kind_of(node).replace('instead', 'instead of')} {name_of(node)}", kind_of(node)
        case tree.Its():
            name, kind = f"its {node.name.text}", "its"
        case _:
            name, kind = name_of(node) or heading(node), kind_of(node)
    own = getattr(node, "name", None)
    name_span = own.span if isinstance(own, tree.Name) and own.span else span
    return Item(name, kind, plain(node.description), span, name_span, outline(_parts(node)))


def _parts(node: tree.Node) -> Iterator[tree.Declaration | tree.Option]:
    yield from (child for child in children(node) if isinstance(child, tree.Declaration))
    if not isinstance(node, tree.Option):
        yield from (step for step in steps(node) if isinstance(step, tree.Option))
