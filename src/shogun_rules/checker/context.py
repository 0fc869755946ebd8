"""What the checker knows of a whole ruleset: its names, and the faults found so far."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

from attrs import define, field

from shogun_rules.checker import typed
from shogun_rules.checker.types import BOOL, INT, TEXT, Type, bag_of, list_of, row_of
from shogun_rules.errors import Diagnostic
from shogun_rules.overlay.merged import Ruleset
from shogun_rules.syntax import tree
from shogun_rules.syntax.naming import kind_of, with_article
from shogun_rules.syntax.source import Position
from shogun_rules.syntax.suggest import did_you_mean

MAX_CHAIN = 50
"""The longest chain of constants and defs that each use the next."""
_MOST_SUGGESTIONS = 50
_PLAIN_TYPES = {"Int": INT, "Bool": BOOL, "Text": TEXT}

_T = TypeVar("_T")


class Mistake(Exception):
    """Abandons the line being checked."""

    def __init__(self, at: Position, message: str) -> None:
        self.at = at
        self.message = message


class Reported(Exception):
    """Abandons a line because it uses something whose own fault is already reported."""


class Lazy(Generic[_T]):
    """Something checked when it is first used, so that declarations may stand in any order."""

    def __init__(self, context: CheckContext, name: str, at: Position, check: Callable[[], _T]) -> None:
        self.name = name
        self._world = context
        self._at = at
        self._check = check
        self._values: list[_T] = []
        self._faults: list[Diagnostic] | None = None

    def get(self, at: Position) -> _T:
        context = self._world
        if self._faults is None:
            if self in context.chain:
                names = [f"'{link.name}'" for link in context.chain[context.chain.index(self) :]]
                circle = (
                    f": {' uses '.join([*names, names[0]])}"
                    if names[1:]
                    else "; 'adjust' can build on a def's value"
                )
                raise Mistake(at, f"'{self.name}' depends on itself{circle}")
            if len(context.chain) > MAX_CHAIN:
                raise Mistake(at, f"more than {MAX_CHAIN} constants and defs each use the next")
            context.chain.append(self)
            with context.collecting() as faults, context.line(self._at):
                self._values.append(self._check())
            context.chain.pop()
            self._faults = faults
        context.faults.update(dict.fromkeys(self._faults))
        if self._faults or not self._values:
            raise Reported
        return self._values[0]


@define(eq=False)
class Symbol:
    """A name at the top level."""

    name: str
    """Unique in the ruleset: of several namesakes, all but one carry their own layer's name."""
    declaration: tree.Declaration
    home: int
    """The layer that the name belongs to, even if a later one replaced the declaration."""
    is_fixture: bool
    meaning: Lazy[Any] = field(init=False)
    used: bool = False

    @property
    def has_value(self) -> bool:
        """Whether its bare name is an expression."""
        match self.declaration:
            case tree.State(indexes=indexes):
                return not indexes
            case tree.Routine(kind=kind, parameters=parameters, formula=formula):
                return not parameters and (kind == "def" or (kind == "fixture" and formula))
        return True


@define(eq=False)
class TableInfo:
    table: typed.Table
    declaration: tree.Table
    indexes: dict[str, int]
    columns: dict[str, Lazy[typed.Static]]
    cells: dict[tuple[int, str], Lazy[typed.Expression]]
    rows_named: bool = False


class CheckContext:
    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset = ruleset
        self.files = ruleset.bundle.files
        layers = ruleset.bundle.layers
        self.layers = {file.name: depth for depth, layer in enumerate(layers) for file in layer.files}
        self.faults: dict[Diagnostic, None] = {}
        replaced = (change.before for change in reversed(ruleset.changes) if change.verb == "set")
        self.set_constants = {node.at: node for node in replaced if isinstance(node, tree.Const)}
        self.chain: list[Lazy[Any]] = []
        self.symbols: defaultdict[str, list[Symbol]] = defaultdict(list)
        """Namesakes stand in the order of their layers, a fixture last in its own."""
        self._suggestions = 0
        self.fixed_items = 0
        self.tables: dict[str, TableInfo] = {}
        self.rows: defaultdict[str, list[TableInfo]] = defaultdict(list)
        self.player = row_of("player")
        self.players: Lazy[typed.Static]
        self.schedules: dict[str, typed.Function] = {}

        self.statics: list[typed.Static] = []
        self.per_player_count: set[typed.Static] = set()
        self.functions: list[typed.Function] = []
        self.families: dict[object, typed.Family] = {}
        self.descriptions: list[typed.Description] = []

        # Hooks and hints wait here, by their target's path, until that is checked.
        self.hooks: defaultdict[tuple[str, ...], list[tree.Hook]] = defaultdict(list)
        self.hints: dict[tuple[str, ...], tree.Hint] = {}
        self.option_paths: set[tuple[str, ...]] = set()
        self.condition_names: set[str] = set()
        self.event_kinds = {
            "phase",
            "drew",
            "rolled",
            "scored",
            "ended",
            "chose",
            "clock_started",
            "time_ran_out",
        }

    def report(self, at: Position, message: str) -> None:
        self.faults[self.files[at.file].diagnostic(at, message)] = None

    @contextmanager
    def line(self, at: Position) -> Iterator[None]:
        """Report a mistake in one line, and go on with the next."""
        try:
            yield
        except Mistake as mistake:
            self.report(mistake.at, mistake.message)
        except Reported:
            pass
        except RecursionError:
            self.report(at, "this is nested too deeply, with the defs that it uses")

    @contextmanager
    def collecting(self) -> Iterator[list[Diagnostic]]:
        """Keep the faults found meanwhile apart from the ruleset's own."""
        found: list[Diagnostic] = []
        outer, self.faults = self.faults, {}
        try:
            yield found
        finally:
            found += self.faults
            self.faults = outer

    @contextmanager
    def dispensable(self, at: Position) -> Iterator[None]:
        """Check a hint or a drawing, whose faults do not count if a later variant may have caused them."""
        with self.collecting() as faults, self.line(at):
            yield
        if self.layers[at.file] == len(self.ruleset.bundle.layers) - 1:
            self.faults.update(dict.fromkeys(faults))

    def sees(self, at: Position, layer: int, private: bool = False) -> bool:
        """Whether what is written at that place may use a name of that layer."""
        own = self.layers[at.file]
        return layer == own or (not private and layer in self.ruleset.lineages[own])

    def find(self, name: tree.Name, fixtures: bool = False) -> Symbol | None:
        """The declaration that a name means where it is written: that of the nearest layer."""
        found = None
        for symbol in self.symbols.get(name.text, ()):
            if (fixtures or not symbol.is_fixture) and self.sees(
                name.at, symbol.home, symbol.declaration.private
            ):
                found = symbol
        if found:
            found.used = True
        return found

    def layer_name(self, layer: int) -> str:
        return self.ruleset.bundle.layers[layer].name

    def place(self, at: Position) -> str:
        return f"{self.files[at.file].path}:{at.line}"

    def unknown(self, name: tree.Name, what: str, known: Iterable[str]) -> Mistake:
        if removed_at := self.ruleset.removed.get(name.text):
            return Mistake(
                name.at, f"'{name.text}' is still used here, but {self.place(removed_at)} removes it"
            )
        if symbol := self.find(name, fixtures=True):
            kind = kind_of(symbol.declaration)
            why = (
                "which only scenarios can use"
                if symbol.is_fixture
                else f"but {with_article(what)} is needed here"
            )
            if symbol.is_fixture or not what.endswith("named"):
                return Mistake(name.at, f"'{name.text}' is a {kind}, {why}")
        else:
            for symbol in self.symbols.get(name.text, ()):
                owner = self.layer_name(symbol.home)
                if symbol.declaration.private:
                    return Mistake(name.at, f"'{name.text}' is private to {owner}")
                if self.layers[name.at.file]:
                    return Mistake(name.at, f"'{name.text}' belongs to '{owner}'; write 'builds on {owner}'")
        # Each suggestion reads every name, so a file of nothing but faults would take quadratic time.
        self._suggestions += 1
        usable = (text for text in known if self._is_usable(tree.Name(name.at, text)))
        hint = did_you_mean(name.text, usable) if self._suggestions <= _MOST_SUGGESTIONS else ""
        return Mistake(name.at, f"there is no {what} '{name.text}'{hint}")

    def _is_usable(self, name: tree.Name) -> bool:
        symbols = self.symbols.get(name.text)
        return not symbols or any(self.sees(name.at, s.home, s.declaration.private) for s in symbols)

    def names(self, *kinds: type[tree.Declaration], fixtures: bool = False) -> list[str]:
        """Those to suggest from."""
        if self._suggestions >= _MOST_SUGGESTIONS:
            return []
        return [
            name
            for name, found in self.symbols.items()
            if any(isinstance(s.declaration, kinds) and (fixtures or not s.is_fixture) for s in found)
        ]

    def table(self, name: tree.Name) -> TableInfo:
        """The table that a table's or subset's name stands for."""
        symbol = self.find(name)
        if symbol and isinstance(symbol.declaration, tree.Subset):
            name = symbol.declaration.table
            symbol = self.find(name)
        if symbol and isinstance(symbol.declaration, tree.Table):
            return self.tables[symbol.name]
        if name.text == "player":
            return self.tables[self.player.table]
        raise self.unknown(name, "table or type", [*self.names(tree.Table, tree.Subset), *_PLAIN_TYPES])

    def type(self, written: tree.TypeName) -> Type:
        found = _PLAIN_TYPES.get(written.name.text) or row_of(self.table(written.name).table.name)
        if written.container == "bag":
            if written.optional:
                raise Mistake(written.at, "a bag is never none and holds no none; it can be empty")
            return bag_of(found)
        found = found.or_none if written.optional else found
        return list_of(found) if written.container else found

    def static(
        self, name: str, value: typed.Expression, *, distinct: bool = False, per_player_count: bool = False
    ) -> typed.Static:
        static = typed.Static(name, value.at, value, distinct)
        self.statics.append(static)
        if per_player_count:
            self.per_player_count.add(static)
        return static
