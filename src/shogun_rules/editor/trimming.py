"""Leaving out those files of a base game in which a variant can cause no error, so that checking is quicker.

A scenario, a hint, a drawing or a private def that a variant makes faulty never stops the game from loading.
"""

from __future__ import annotations

from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from shogun_rules.sources.bundle import Bundle
from shogun_rules.syntax import tree
from shogun_rules.syntax.naming import kind_of, name_of
from shogun_rules.syntax.parser import parse
from shogun_rules.syntax.source import SourceFile
from shogun_rules.syntax.walk import walk


class _Summary(NamedTuple):
    is_optional: bool
    offers: frozenset[str]
    """The names that it declares, and "hint" or "show" if it has such, since these bear on each other."""
    uses: frozenset[str]


def trimmed(bundle: Bundle, open_files: Collection[str]) -> Bundle:
    """Without the base's optional files that are closed, and that no remaining file refers to."""
    base, *variants = bundle.layers
    if not variants:
        return bundle
    spare = {file for file in base.files if file.name not in open_files and _summary(file).is_optional}
    pending = [file for file in bundle.files.values() if file not in spare]
    while pending:
        uses = _summary(pending.pop()).uses
        needed = [file for file in spare if not uses.isdisjoint(_summary(file).offers)]
        spare.difference_update(needed)
        pending += needed
    kept = base._replace(files=tuple(file for file in base.files if file not in spare))
    return bundle._replace(layers=(kept, *variants))


@lru_cache(maxsize=256)
def _summary(file: SourceFile) -> _Summary:
    declarations = parse(file)
    nodes = [node for declaration in declarations for node in walk(declaration)]
    kinds = {kind_of(node) for node in nodes if isinstance(node, tree.Hint | tree.Show)}
    names = {node.text for node in nodes if isinstance(node, tree.Name)}
    declared = {name_of(node) for node in declarations if not isinstance(node, tree.Hint | tree.Show)}
    return _Summary(
        all(map(_is_optional, declarations)), frozenset(declared | kinds), frozenset(names | kinds)
    )


def _is_optional(node: tree.Declaration) -> bool:
    return kind_of(node) in ("scenario", "fixture", "hint", "show") or (
        node.private and kind_of(node) == "def"
    )
