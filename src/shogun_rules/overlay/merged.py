"""One ruleset: a game with its variants applied."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Literal, TypeVar

from attrs import field, frozen

from shogun_rules.errors import Diagnostic
from shogun_rules.overlay.names import Layers, Names
from shogun_rules.sources.bundle import Bundle
from shogun_rules.syntax import tree
from shogun_rules.syntax.source import Position

_Kind = TypeVar("_Kind", bound=tree.Declaration)


@frozen
class Change:
    """One thing that a variant did."""

    variant: str
    verb: Literal["set", "add", "replace", "remove"]
    kind: str
    """A declaration's first word, "cell", or a table's name for a row."""
    name: str
    """Dotted where it is part of something else."""
    at: Position
    before: tree.Node | None
    after: tree.Node | None


@frozen
class Ruleset:
    """Flat declarations, in the order in which they apply.

    Nothing that only a variant says is left, and no `Entry`, `Include` or `AddedOption`:

    - A `Table` holds all its rows. Each row has one named `TableCell` for each column, in the columns' order,
      with defaults filled in and the table's, column's and row's `assumed` marks passed down to it.
      Its `loops` have become columns and rows.
    - An entry's members stand where the entry stood, with `owner` set.
    - An added option stands at the end of its rule's `Menu`.
    - There is at most one `Players`, `Score` and `Goal`, and one `Schedule` for each part, which lists the
      phases that placed themselves.
    - A name is unique within a layer, apart from fixtures. Layers may share one: see `namesakes`, and
      any private declaration.
    """

    name: str
    title: str
    variants: tuple[tree.VariantHeader, ...]
    at: Position
    declarations: tuple[tree.Declaration, ...]
    changes: tuple[Change, ...]
    removed: Mapping[str, Position]
    """Each name that a variant took away, and where it did."""
    bundle: Bundle
    layers: Layers = field(eq=False)
    homes: Mapping[Position, int]
    """For each declaration that took an earlier one's place, the layer that the name belongs to."""
    namesakes: tuple[tuple[tree.Declaration, tree.Declaration], ...]
    """What a variant declares under a public name that it can already see, and what else has that name."""
    warnings: tuple[Diagnostic, ...] = ()
    sizing_constants: frozenset[str] = frozenset()
    """The constants that decide which rows a table or grid has."""

    @cached_property
    def names(self) -> Names:
        return Names(self.declarations, self.layers, self.homes)

    def all(self, kind: type[_Kind]) -> list[_Kind]:
        return [declaration for declaration in self.declarations if isinstance(declaration, kind)]
