"""What the checker knows of a whole ruleset: its names, and the faults found so far."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from attrs import define, field

from shogun_rules.checker import typed
from shogun_rules.checker.types import BOOL, INT, TEXT, Type, bag_of, list_of, row_of
from shogun_rules.errors import Diagnostic
from shogun_rules.overlay.budget import WorkBudget
from shogun_rules.overlay.merged import Ruleset
from shogun_rules.syntax import tree
from shogun_rules.syntax.naming import kind_of, with_article
from shogun_rules.syntax.source import Position, SourceError
from shogun_rules.syntax.suggest import did_you_mean

MAX_CHAIN = 51
"""The longest chain of constants, cells or defs that each use the next before it is declared."""
_MOST_SUGGESTIONS = 50
_PLAIN_TYPES = {"Int": INT, "Bool": BOOL, "Text": TEXT}

_T = TypeVar("_T")


class Reported(Exception):
    """Abandons a line because it uses something whose own fault is already reported."""


class Lazy(Generic[_T]):
    """Something checked when it is first used, so that declarations may stand in any order."""

    def __init__(self, context: CheckContext, name: str, at: Position, check: Callable[[], _T]) -> None:
        self.name = name
        self._context = context
        self._at = at
        self._check = check
        self._values: list[_T] = []
        self._faults: list[Diagnostic] | None = None

    def get(self, at: Position) -> _T:
        context = self._context
        if self._faults is None:
            if self in context.chain:
                names = [f"'{link.name}'" for link in context.chain[context.chain.index(self) :]]
                circle = (
                    f": {' uses '.join([*names, names[0]])}"
                    if names[1:]
                    else "; 'adjust' can build on a def's value"
                )
                raise SourceError(at, f"'{self.name}' depends on itself{circle}")
            if len(context.chain) >= MAX_CHAIN:
                message = f"more than {MAX_CHAIN} constants and defs each use the next"
                raise SourceError(at, f"{message}; declare each of them above its first use")
            context.chain.append(self)
            with context.collecting() as faults, context.line(self._at):
                self._values.append(self._check())
            context.chain.pop()
            self._faults = faults
        if self._faults:
            context.spend(len(self._faults) / 5, at)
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

    @cached_property
    def row_numbers(self) -> tuple[int, ...]:
        return tuple(range(len(self.table.rows)))


class TablePart(NamedTuple):
    kind: Literal["row", "column"]
    table: TableInfo


Meaning = Symbol | typed.Local | TablePart


class CheckContext:
    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset = ruleset
        self.meanings: dict[tuple[Position, str], Meaning] | None = None
        """For an editor: what each name was taken to mean, by its place and text. `None` keeps no record."""
        self.files = ruleset.bundle.files
        self.layers = ruleset.layers
        self.faults: dict[Diagnostic, None] = {}
        replaced = (change.before for change in reversed(ruleset.changes) if change.verb == "set")
        self.set_constants = {node.at: node for node in replaced if isinstance(node, tree.Const)}
        self.chain: list[Lazy[Any]] = []
        self.symbols: dict[int, Symbol] = {}
        """By the `id` of their declarations."""
        self._suggestions = 0
        self.fixed_items = 0
        self.may_fail = False
        """Whether any operation on fixed values fails when it runs."""
        self.optional_defs: set[typed.Function] = set()
        """Private defs of earlier layers, whose faults count only where a rule uses them."""
        self.spend = WorkBudget(ruleset.bundle).spend
        self.tables: dict[str, TableInfo] = {}
        self.rows: defaultdict[str, list[TableInfo]] = defaultdict(list)
        self.player = row_of("player")
        self.players: Lazy[typed.Static]
        self.schedules: dict[str, typed.Function] = {}

        self.library: Callable[..., typed.Expression]
        """`library.call`, which needs the whole checker and so cannot be imported by its parts."""
        self.grids: dict[str, Any] = {}
        """Each grid's `grids.Geometry`, once it is used."""
        self.number_ranges: dict[str, typed.Static] = {}
        """The numbers that the rows stand for, in each table that was made for an index such as `1..7`."""
        self.implicit_state: dict[object, typed.Variable] = {}
        """What the checker adds for `once each` and the like, by what it serves."""
        self.resets: list[tuple[typed.Variable, tree.Period]] = []
        self.has_piles = any(node.type.container == "pile" for node in ruleset.all(tree.State))
        self.turned_up: dict[int, typed.Expression | None] = {}
        """For the `id` of each `top of ...` that its statement has fixed, who chooses among its cards."""
        self.read_as_they_lie: list[tuple[Position, typed.Variable]] = []
        """Each `top of ...` of a face-up pile that no statement has fixed."""
        self.restarts: dict[typed.Ask, Callable[[], typed.Option]] = {}
        """For each choice of several, what makes its option `start_again`."""

        self.statics: list[typed.Static] = []
        self.per_player_count: set[typed.Static] = set()
        self.functions: list[typed.Function] = []
        self.families: dict[object, typed.Family] = {}
        self.state_clauses: list[typed.Expression] = []
        self.descriptions: list[typed.Description] = []

        # Hooks and hints wait here, by their target's path, until that is checked.
        self.hooks: defaultdict[tuple[str, ...], list[tree.Hook]] = defaultdict(list)
        self.hints: dict[tuple[str, ...], tree.Hint] = {}
        self.option_paths: set[tuple[str, ...]] = set()
        self.condition_names: set[str] = set()
        self.event_kinds = {
            "phase",
            "drew",
            "refilled",
            "looked",
            "saw",
            "rolled",
            "scored",
            "ended",
            "chose",
            "clock_started",
            "time_ran_out",
        }

    def report(self, at: Position, message: str) -> None:
        self.spend(30, at)
        self.faults[self.files[at.file].diagnostic(at, message)] = None

    @contextmanager
    def line(self, at: Position) -> Iterator[None]:
        """Report an error in one line, and go on with the next."""
        try:
            yield
        except SourceError as error:
            self.report(error.at, error.message)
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
    def optional_part(self, at: Position) -> Iterator[None]:
        """Check a hint or a drawing, whose faults do not count if a later variant may have caused them."""
        with self.collecting() as faults, self.line(at):
            yield
        if self.in_last_layer(at):
            self.faults.update(dict.fromkeys(faults))

    def in_last_layer(self, at: Position) -> bool:
        return self.layers.of(at) == len(self.ruleset.bundle.layers) - 1

    def sees(self, at: Position, layer: int, private: bool = False) -> bool:
        """Whether what is written at that place may use a name of that layer."""
        return self.layers.sees(self.layers.of(at), layer, private)

    def find(self, name: tree.Name, fixtures: bool = False) -> Symbol | None:
        """What a name means where it is written. This marks the symbol as used."""
        if (node := self.ruleset.names.find(name, fixtures)) is None:
            return None
        symbol = self.symbols[id(node)]
        symbol.used = True
        if self.meanings is not None:  # A local or a row may yet be preferred.
            self.meanings.setdefault((name.at, name.text), symbol)
        return symbol

    def note(self, name: tree.Name, meaning: Meaning) -> None:
        """Record what a name means, for an editor."""
        if self.meanings is not None:
            self.meanings[name.at, name.text] = meaning

    def namesakes(self, name: str) -> list[Symbol]:
        """Every symbol with this name, in any layer."""
        return [self.symbols[id(node)] for node in self.ruleset.names.declared.get(name, ())]

    def place(self, at: Position) -> str:
        return f"{self.files[at.file].path}:{at.line}"

    def unknown(self, name: tree.Name, what: str, known: Iterable[str]) -> SourceError:
        # Each suggestion reads every name, so a file of nothing but faults would take quadratic time.
        self._suggestions += 1
        if removed_at := self.ruleset.removed.get(name.text):
            return SourceError(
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
                return SourceError(name.at, f"'{name.text}' is a {kind}, {why}")
        else:
            for symbol in self.namesakes(name.text):
                owner = self.layers.name(symbol.home)
                if symbol.declaration.private:
                    return SourceError(name.at, f"'{name.text}' is private to {owner}")
                if self.layers.of(name.at):
                    return SourceError(
                        name.at, f"'{name.text}' belongs to '{owner}'; write 'builds on {owner}'"
                    )
        usable = (text for text in known if self._is_usable(tree.Name(name.at, text)))
        hint = did_you_mean(name.text, usable) if self._suggestions <= _MOST_SUGGESTIONS else ""
        return SourceError(name.at, f"there is no {what} '{name.text}'{hint}")

    def _is_usable(self, name: tree.Name) -> bool:
        symbols = self.namesakes(name.text)
        return not symbols or any(self.sees(name.at, s.home, s.declaration.private) for s in symbols)

    def names(self, *kinds: type[tree.Declaration], fixtures: bool = False) -> list[str]:
        """The declared names of these kinds, for "did you mean"."""
        if self._suggestions >= _MOST_SUGGESTIONS:
            return []
        return [
            name
            for name, found in self.ruleset.names.declared.items()
            if any(isinstance(node, kinds) and (fixtures or kind_of(node) != "fixture") for node in found)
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
        if written.container == "pile":
            raise SourceError(written.at, "only state can be a pile; write 'bag of' or 'list of' here")
        if written.container == "bag":
            if written.optional:
                raise SourceError(written.at, "a bag is never none and holds no none; it can be empty")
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

    def add_state(self, purpose: object, variable: typed.Variable) -> typed.Variable:
        """State that no line declares. Its name holds a dot, and so no rule can write it."""
        if purpose not in self.implicit_state:
            self.spend(len(self.implicit_state) / 20, variable.at)
            taken, name = {other.name for other in self.implicit_state.values()}, variable.name
            if name in taken:
                variable.name = f"{name}.{len(taken)}"
            self.implicit_state[purpose] = variable
        return self.implicit_state[purpose]
