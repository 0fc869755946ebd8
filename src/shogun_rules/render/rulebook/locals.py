"""What to call a rule's local names in English."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from itertools import chain

from shogun_rules.render.rulebook.context import BookContext
from shogun_rules.syntax import tree
from shogun_rules.syntax.printer import show
from shogun_rules.syntax.walk import walk
from shogun_rules.words import spaced

_POINTING = {"here": "this", "there": "that"}
_KEEP_THE_KIND = ("distinct", "reversed", "sorted", "highest", "lowest")
_NOUNS = {"Int": "number", "Bool": "answer", "Text": "text"}


def local_phrases(kinds: Mapping[str, str]) -> dict[str, str]:
    """Each local as a phrase, such as "the player". A letter says less than its type does."""
    nouns = {
        name: _NOUNS.get(kind, spaced(kind)) if len(name) == 1 or name in _POINTING else spaced(name)
        for name, kind in kinds.items()
        if name != "it"
    }
    uses = Counter(nouns.values())

    def phrase(name: str, noun: str) -> str:
        if noun and uses[noun] == 1:
            return f"the {noun}"
        if name in _POINTING:
            return f"{_POINTING[name]} {noun or 'place'}"
        return f"{noun} {name.upper()}".strip() if len(name) == 1 else f"the {noun}"

    return {name: phrase(name, noun) for name, noun in nouns.items()}


def noun_of(phrase: str) -> str:
    """A local's phrase without its article."""
    first, _, rest = phrase.partition(" ")
    return rest if first in ("the", *_POINTING.values()) else phrase


def local_kinds(context: BookContext, node: tree.Node, signature: tree.Routine | None) -> dict[str, str]:
    """Each local name, with the name of its type where that is plain to see."""
    if isinstance(node, tree.Subset | tree.Players) and node.table:
        return {node.table.text: node.table.text}
    own = node.indexes if isinstance(node, tree.State) else signature.parameters if signature else ()
    kinds = {parameter.name.text: parameter.type.name.text for parameter in own}
    if isinstance(node, tree.Its | tree.Hook | tree.Adjust) and node.parameters:
        renamed = zip(node.parameters, own[isinstance(node, tree.Its) :], strict=False)
        kinds = {name.text: parameter.type.name.text for name, parameter in renamed}
    if isinstance(node, tree.Adjust) and signature and signature.result:
        kinds["it"] = signature.result.name.text
    # An option sees the locals of its rule.
    for inner in chain(walk(node), walk(signature) if signature and isinstance(node, tree.Option) else ()):
        if isinstance(inner, tree.Loop):
            kinds.setdefault(inner.name.text, _kind_of_items(context, inner.items, kinds))
        elif isinstance(inner, tree.Let):
            kinds.setdefault(inner.name.text, inner.type.name.text if inner.type else "")
        elif isinstance(inner, tree.Choose | tree.Roll) and isinstance(inner.target, tree.Name):
            items = inner.items if isinstance(inner, tree.Choose) else inner.faces
            if not isinstance(context.names.find(inner.target), tree.State):
                kinds.setdefault(inner.target.text, _kind_of_items(context, items, kinds))
    return kinds


def _kind_of_items(context: BookContext, items: tree.Expression, kinds: Mapping[str, str]) -> str:
    source = items.subject if isinstance(items, tree.Index) else items
    name = source.name if isinstance(source, tree.Call) else source
    if show(name) in kinds:
        return kinds[show(name)]
    match context.names.find(name), items:
        case tree.Routine(result=tree.TypeName() as declared) | tree.State(type=declared), _:
            return declared.name.text
        case tree.Table() | tree.Subset(), _:
            return show(name)
        case tree.Graph(table=table), _:
            return table.text
        case _, tree.Binary(operator=".."):
            return "Int"
        case _, tree.Comprehension(value=value, loops=(loop,)) if value == loop.name:
            return _kind_of_items(context, loop.items, kinds)
        case None, tree.Call(arguments=(inner,)) if show(name) in _KEEP_THE_KIND:
            return _kind_of_items(context, inner, kinds)
    return "player" if show(name) in ("players", "clockwise") else ""
