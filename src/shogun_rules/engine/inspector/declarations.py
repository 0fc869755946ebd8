"""The things that a ruleset declares, as the inspector describes them."""

from __future__ import annotations

from collections.abc import Mapping

from attrs import field, frozen

from shogun_rules.checker.types import Type
from shogun_rules.engine.actions import Action
from shogun_rules.syntax.source import Position


@frozen
class StateVariable:
    name: str
    at: Position
    type: Type
    index_tables: tuple[str, ...]
    """The table of each index: `("player",)` for `hand[player]`."""
    secret: bool
    """Whether some of it may be hidden from somebody."""


@frozen
class Table:
    name: str
    rows: tuple[str, ...]
    columns: Mapping[str, Type] = field(hash=False)
    """The type of one cell of each column."""


@frozen
class EventShape:
    """What one place in the rules tells. An automatic event is the engine's own, such as a draw."""

    kind: str
    is_automatic: bool
    keys: tuple[str, ...]
    types: tuple[Type, ...]


@frozen
class Parameter:
    name: str
    type: Type


@frozen
class ActionKind:
    """The actions that share a name and parameters, and differ only in their arguments."""

    name: str
    parameters: tuple[Parameter, ...]
    ids: range
    """The `Action.id` of each."""


@frozen(eq=False)
class Decision:
    """A place in the rules where a player chooses. Decisions compare by identity, which is quick."""

    rule: str
    at: Position
    prompt_types: Mapping[str, Type]
    """The type of each value in `Prompt.data`."""
    action_kinds: tuple[ActionKind, ...]
    """One for each option."""
    option_positions: tuple[Position, ...]
    """Where each option is written."""

    def kind_of(self, action: Action) -> ActionKind:
        """The kind of an action that this decision can offer."""
        return next(kind for kind in self.action_kinds if action.id in kind.ids)
