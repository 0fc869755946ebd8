"""What a declaration is called, and which others it may not share that name with."""

from __future__ import annotations

from shogun_rules.syntax import tree

Key = tuple[str, ...]
"""A namespace, a name in it, and then the names of any parts: ("name", table, row, column)."""

NAMESPACES = {
    **dict.fromkeys(("const", "state", "table", "subset", "graph"), "name"),
    **dict.fromkeys(("def", "rule", "phase"), "name"),
    **dict.fromkeys(("before", "after", "instead", "adjust"), "hook"),
    **{kind: kind for kind in ("invariant", "pool", "scenario", "fixture", "show", "hint", "its")},
    **{kind: kind for kind in ("players", "score", "play", "setup", "round")},
}
"""The namespace of each declaration's first word."""

SINGLE = (tree.Players, tree.Score, tree.Goal, tree.Schedule)
"""Declarations that need no name, since a game has one of each at most."""

_WORDS: dict[type[tree.Node], str] = {tree.Goal: "play", tree.Ruling: "assumed", tree.AddedOption: "option"}


def dotted(path: tree.Path) -> str:
    return ".".join(name.text for name in path)


def plain(text: tree.Text | None) -> str:
    """The words of a text, with each value left in its braces."""
    if text is None:
        return ""
    words = [part for part in text.parts if isinstance(part, str)]
    if len(words) == len(text.parts):
        return "".join(words)
    from shogun_rules.syntax.printer import show

    return "".join(part if isinstance(part, str) else f"{{{show(part.value)}}}" for part in text.parts)


def kind_of(declaration: tree.Declaration) -> str:
    """The declaration's first word."""
    match declaration:
        case tree.Routine(kind=word) | tree.Hook(moment=word) | tree.Schedule(part=word):
            return word
    return _WORDS.get(type(declaration), type(declaration).__name__.lower())


def name_of(declaration: tree.Declaration) -> str:
    """Its name; for a hint, or a hook or adjustment without one, its target; else nothing."""
    match declaration:
        case tree.Hook(name=None) | tree.Hint():
            return dotted(declaration.target)
        case tree.Adjust(name=None):
            return declaration.target.text
        case tree.Its():
            return ".".join((*(declaration.owner or ()), declaration.name.text))
        case tree.Score():
            return ""
    name = getattr(declaration, "name", None)
    return name.text if isinstance(name, tree.Name) else ""


def action_name(step: tree.Option | tree.Choose) -> str:
    if isinstance(step, tree.Option):
        return step.name.text
    named = step.action or step.target
    while isinstance(named, tree.Index):
        named = named.subject
    return named.text if isinstance(named, tree.Name) else ""


def key_of(declaration: tree.Declaration) -> Key | None:
    """None for what a variant cannot address: a ruling, or a hook or adjustment without a name."""
    if isinstance(declaration, tree.Hook | tree.Adjust) and declaration.name is None:
        return None
    namespace = NAMESPACES.get(kind_of(declaration))
    return None if namespace is None else (namespace, name_of(declaration))


def with_article(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def label(kind: str, name: str) -> str:
    return f"{kind} '{name}'" if name else f"'{kind}'"
