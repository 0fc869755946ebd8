"""The names and permissions in force at one line."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Literal

from attrs import Factory, define, evolve

from shogun_rules.checker import typed
from shogun_rules.checker.context import CheckContext, Symbol
from shogun_rules.checker.types import Type
from shogun_rules.syntax import tree
from shogun_rules.syntax.source import Position, SourceError

MAX_LOOP_DEPTH = 16


@define
class Scope:
    context: CheckContext
    mode: Literal["def", "rule", "scenario"] = "def"
    routine: str = ""
    result: Type | None = None
    for_scenarios: bool = False
    for_drawing: bool = False
    locals: dict[str, typed.Local | None] = Factory(dict)
    """`None` marks a local whose declaration had a fault."""
    changeable: frozenset[typed.Local] = frozenset()
    adjustable: frozenset[typed.Local] = frozenset()
    """The parameters that a `before` hook may give new values."""
    loop_depth: int = 0
    can_stop: bool = False
    supplied: Mapping[str, Callable[..., typed.Expression]] | None = None
    """Set in a def of the library, which sees these functions and none of the game's names."""

    def find(self, name: tree.Name) -> Symbol | None:
        return None if self.supplied is not None else self.context.find(name, self.for_scenarios)

    def has_local(self, name: tree.Name) -> bool:
        """A variant's own declaration outranks a `let` of the rule that it adds to, which may be newer."""
        if name.text not in self.locals:
            return False
        local = self.locals[name.text]
        if local is None or local.at.file == name.at.file or local not in self.changeable:
            return True
        symbol = self.find(name)
        return symbol is None or symbol.home <= self.context.layers.of(local.at) or not symbol.has_value

    def inner(self) -> Scope:
        return evolve(self, locals=dict(self.locals))

    def looping(self, at: Position) -> Scope:
        if self.loop_depth >= MAX_LOOP_DEPTH:
            raise SourceError(
                at, f"more than {MAX_LOOP_DEPTH} loops stand within each other; move some to a rule"
            )
        self.context.spend(len(self.locals) / 300, at)
        return evolve(self, locals=dict(self.locals), loop_depth=self.loop_depth + 1, can_stop=True)

    def declare(self, name: tree.Name, type_: Type, *, changeable: bool = False) -> typed.Local:
        local = self.locals[name.text] = typed.Local(name.text, type_, name.at)
        self.context.note(name, local)
        if changeable:
            self.changeable |= {local}
        return local

    def renamed(
        self, parameters: tuple[typed.Local, ...], names: tuple[tree.Name, ...] | None, at: Position
    ) -> Scope:
        """A scope in which a hook or adjustment sees its target's parameters."""
        self.context.spend(len(parameters) + len(self.locals) / 300, at)
        scope = self.inner()
        if names is not None and len(names) != len(parameters):
            listed = ", ".join(local.name for local in parameters)
            due = f"the parameters are ({listed}); name each, or" if listed else "there are no parameters;"
            raise SourceError(at, f"{due} leave out the brackets")
        texts = [local.name for local in parameters] if names is None else [name.text for name in names]
        scope.locals.update(zip(texts, parameters, strict=True))
        return scope
