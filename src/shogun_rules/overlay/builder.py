"""A ruleset while its layers are being applied: what it holds, and who has changed what."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal, NamedTuple

from attrs import Factory, define

from shogun_rules.errors import Diagnostic, RulesError
from shogun_rules.overlay.budget import WorkBudget
from shogun_rules.overlay.merged import Change
from shogun_rules.overlay.names import Layers
from shogun_rules.sources.bundle import Bundle
from shogun_rules.syntax import tree
from shogun_rules.syntax.naming import Key, kind_of, label, name_of, with_article
from shogun_rules.syntax.pasted import misread_row
from shogun_rules.syntax.source import Position, SourceError
from shogun_rules.syntax.suggest import did_you_mean

MOST_FAULTS = 100
_MOST_SUGGESTIONS = 20

Verb = Literal["set", "add", "replace", "remove"]
Order = tuple[int, ...]


@define(eq=False)
class Item:
    """A declaration. A replacement takes over the item, and so its place in the order."""

    node: tree.Declaration
    layer: int
    home: int
    """The layer that the name belongs to. It is an earlier one if the name was removed and declared again."""
    order: Order
    key: Key | None
    owner: RowItem | None = None
    alive: bool = True
    columns: dict[str, tree.Column] = Factory(dict)
    rows: dict[str, RowItem] = Factory(dict)
    actions: dict[str, list[Action]] = Factory(dict)
    links: list[tree.Links] = Factory(list)
    linked: set[frozenset[str]] = Factory(set)
    cuts: dict[frozenset[str], int] = Factory(dict)
    """For each removed link, how many of `links` had been written by then."""
    holders: list[tree.Name] = Factory(list)
    positional: tuple[tree.Column, ...] = ()
    """The columns that a row lists in order. Those that an extension adds are not among them."""
    loop_columns: tuple[tree.Column, ...] = ()
    """Of a table that is declared by loops or as a grid, those that the loops fill."""
    generated: dict[str, dict[str, tree.TableCell]] = Factory(dict)
    """The cells that the loops give, for each row that they have made."""
    given: dict[str, tree.Row] = Factory(dict)
    """The lines under such a table, which give some of its rows their own cells."""
    source: tree.Table | None = None
    """Such a table, as it is written."""


@define(eq=False)
class RowItem:
    node: tree.Row
    table: Item
    order: Order
    cells: dict[str, tree.TableCell]
    members: list[Item | Action] = Factory(list)

    @property
    def key(self) -> Key:
        return ("name", name_of(self.table.node), self.node.name.text)


@define(eq=False)
class Action:
    """An option of a rule, or one of its `chooses` lines."""

    node: tree.Option | tree.Choose
    name: str
    rule: Item
    written_at: Position
    added: Order | None = None
    """The order of an option that was declared outside its rule."""
    private: bool = False
    owner: RowItem | None = None
    alive: bool = True

    @property
    def key(self) -> Key:
        return ("name", name_of(self.rule.node), self.name)


class Claim(NamedTuple):
    layer: int
    verb: Verb
    what: str
    at: Position


class Removal(NamedTuple):
    layer: int
    at: Position
    by_name: bool
    """False if it only went along with something else that was removed or replaced."""
    private_to: int | None


class OverlayBuilder:
    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self.layer = 0
        self.layers = Layers(bundle)
        self.items: list[Item] = []
        self.named: dict[Key, dict[int, Item]] = defaultdict(dict)
        self.tables_with_row: dict[str, dict[Item, None]] = defaultdict(dict)
        self.rules_with_action: dict[str, dict[Item, None]] = defaultdict(dict)
        self.hooks_on: dict[str, list[Item]] = defaultdict(list)
        self.namesakes: list[tuple[Item, Item]] = []
        self.former_homes: dict[Key, int] = {}
        self.placed: list[tree.Routine] = []
        self.generated_tables: dict[Item, None] = {}
        self.sizing_constants: set[str] = set()
        """The constants that decide which rows those have."""
        self.confirmations: list[tree.Confirm] = []
        self.removals: dict[Key, list[Removal]] = defaultdict(list)
        self.changes: list[tuple[Order, Change]] = []
        self.order: Order = ()
        """The order of the declaration that is being applied."""
        self.cell_count = 0
        self.warnings: list[Diagnostic] = []
        self.budget = WorkBudget(bundle)
        self._files = bundle.files
        self._claims: dict[Key, dict[int, Claim]] = defaultdict(dict)
        self._claims_inside: dict[Key, dict[int, Claim]] = defaultdict(dict)
        self._faults: dict[tuple[Position, str], None] = {}

    # Faults.

    def fault(self, at: Position, message: str) -> None:
        self._faults[at, message] = None
        if len(self._faults) >= MOST_FAULTS:
            self.raise_faults()

    def report(self, error: SourceError) -> None:
        self.fault(error.at, error.message)

    def raise_faults(self) -> None:
        if self._faults:
            rank = {name: n for n, name in enumerate(self._files)}
            faults = sorted(self._faults, key=lambda fault: (rank[fault[0].file], fault[0]))
            errors = [self._files[at.file].diagnostic(at, message) for at, message in faults]
            raise RulesError(errors + self.warnings)

    def warn_if_misread(self, row: tree.Row, columns: int) -> None:
        file = self._files[row.at.file]
        if len(self.warnings) < MOST_FAULTS and (warning := misread_row(file, row, columns)):
            self.warnings.append(file.diagnostic(warning.at, warning.message, "warning"))

    def place(self, at: Position) -> str:
        return f"{self._files[at.file].path}:{at.line}"

    def suggest(self, name: str, known: Iterable[str]) -> str:
        # Each suggestion reads every known name, so a file full of faults would be slow to refuse.
        return did_you_mean(name, known) if len(self._faults) < _MOST_SUGGESTIONS else ""

    def duplicate(self, what: str, at: Position, first: Position) -> SourceError:
        other = self.layers.of(first)
        if other == self.layers.of(at):
            return SourceError(at, f"{what} is declared twice: here and at {self.place(first)}")
        if other in self.layers.lineages[self.layers.of(at)]:
            return SourceError(
                at, f"{what} already exists, at {self.place(first)}; use 'replace' to change it"
            )
        return SourceError(
            at,
            f"{what} is added here and by variant '{self.layers.name(other)}' at {self.place(first)}; "
            "rename one of them",
        )

    def conflict(self, mine: Claim, theirs: Claim) -> SourceError:
        name, other = self.layers.name(mine.layer), self.layers.name(theirs.layer)
        return SourceError(
            mine.at,
            f"variant '{name}' {mine.verb}s {mine.what}, but variant '{other}' {theirs.verb}s "
            f"{'it' if theirs.what == mine.what else theirs.what} at {self.place(theirs.at)}; "
            f"use only one of them, or write 'builds on {other}' in '{name}'",
        )

    def missing(self, key: Key, what: str, at: Position, suggestion: str) -> SourceError:
        if removals := self.removals.get(key):
            last = removals[-1]
            remover = self.layers.name(last.layer)
            return SourceError(at, f"{what} was removed by variant '{remover}' at {self.place(last.at)}")
        for length in range(2, len(key)):
            for theirs in self._claims.get(key[:length], {}).values():
                if theirs.layer not in self.layers.lineages[self.layer] and theirs.verb != "add":
                    change = f"variant '{self.layers.name(theirs.layer)}' {theirs.verb}s {theirs.what}"
                    return SourceError(at, f"there is no {what} once {change} at {self.place(theirs.at)}")
        return SourceError(at, f"there is no {what}{suggestion}")

    def private(self, what: str, at: Position, declared: Position) -> SourceError:
        owner = self.layers.name(self.layers.of(declared))
        return SourceError(
            at, f"{what} is private to '{owner}' ({self.place(declared)}), so a variant cannot change it"
        )

    # Names.

    def find(self, key: Key, layer: int) -> Item | None:
        """The nearest declaration that the layer sees; else an unrelated variant's, to report the clash."""
        items = sorted(self.named.get(key, {}).values(), key=lambda item: -item.layer)
        seen = (item for item in items if self.layers.sees(layer, item.layer, item.node.private))
        return next(seen, None) or next((item for item in items if not item.node.private), None)

    def visible(self, namespace: str) -> Iterable[Item]:
        found = (self.find(key, self.layer) for key in self.named if key[0] == namespace)
        return (item for item in found if item)

    def target(self, key: Key, kind: str, at: Position, also_known: Iterable[str] = ()) -> Item:
        """The declaration that the current layer wants to change."""
        if item := self.find(key, self.layer):
            return item
        for hidden in self.named.get(key, {}).values():
            raise self.private(label(kind_of(hidden.node), key[1]), at, hidden.node.at)
        for other_key, items in self.named.items():
            if key[1] and other_key[1] == key[1] and items and not self.removals.get(key):
                actual = with_article(kind_of(next(iter(items.values())).node))
                raise SourceError(at, f"there is no {label(kind, key[1])}; that is the name of {actual}")
        others = list(self.visible(key[0]))
        same_kind = [name_of(item.node) for item in others if kind_of(item.node) == kind]
        suggestion = self.suggest(key[1], [*same_kind, *also_known]) or self.suggest(
            key[1], [name_of(item.node) for item in others]
        )
        raise self.missing(key, label(kind, key[1]), at, suggestion)

    # Who changed what.

    def claim(self, key: Key, verb: Verb, what: str, at: Position, owner: RowItem | None = None) -> None:
        """Refuse a change if another variant changes the same thing, a part of it, or what holds it."""
        if self.layer == 0:
            return
        mine = Claim(self.layer, verb, what, at)
        containers = [key[:length] for length in range(2, len(key))]
        if owner:
            containers += [owner.key[:2], owner.key]
        for claims in (self._claims_inside.get(key), *map(self._claims.get, (key, *containers))):
            for theirs in (claims or {}).values():
                if theirs.layer not in self.layers.lineages[self.layer]:
                    raise self.conflict(mine, theirs)
        earlier = self._claims[key].get(self.layer)
        if earlier and earlier.verb == verb and verb in ("set", "replace") and earlier.at != at:
            raise SourceError(at, f"{what} is changed twice: here and at {self.place(earlier.at)}")
        self._claims[key][self.layer] = mine
        for container in containers:
            self._claims_inside[container].setdefault(self.layer, mine)

    def record(
        self,
        verb: Verb,
        kind: str,
        name: str,
        at: Position,
        before: tree.Node | None,
        after: tree.Node | None,
    ) -> None:
        if self.layer:
            change = Change(self.layers.name(self.layer), verb, kind, name, at, before, after)
            self.changes.append((self.order, change))

    def note_removal(self, key: Key, at: Position, *, by_name: bool, private_to: int | None = None) -> None:
        self.removals[key].append(Removal(self.layer, at, by_name, private_to))

    def undo_removal(self, key: Key) -> bool:
        """A part that a replacement declares again was never gone, so what refers to it stays."""
        removals = self.removals.get(key)
        if removals and removals[-1].layer == self.layer and not removals[-1].by_name:
            removals.pop()
            return True
        return False

    def removal_unknown_to(self, key: Key, user: int) -> Removal | None:
        """The removal that took away what a layer meant by this name, unless the layer knew of it."""
        own = self.named.get(key[:2], {}).get(user)
        for removal in self.removals.get(key, ()):
            if removal.layer in self.layers.lineages[user] or removal.private_to not in (None, user):
                continue
            if len(key) == 2 and own:
                continue
            if own and own.node.private and removal.private_to is None:
                continue
            return removal
        return None

    def drop(self, gone: Item | RowItem | Action, at: Position, *, by_name: bool) -> None:
        """Take something out, with everything that it holds."""
        match gone:
            case RowItem():
                del gone.table.rows[gone.node.name.text]
                del self.tables_with_row[gone.node.name.text][gone.table]
                self.note_removal(gone.key, at, by_name=by_name)
                self.drop_members(gone, at)
            case Action():
                gone.alive = False
                self.note_removal(gone.key, at, by_name=by_name)
            case Item():
                gone.alive = False
                for row in list(gone.rows.values()):
                    self.drop(row, at, by_name=by_name)
                if gone.key:
                    del self.named[gone.key][gone.layer]
                    private_to = gone.layer if gone.node.private else None
                    if private_to is None:
                        self.former_homes[gone.key] = gone.home
                    self.note_removal(gone.key, at, by_name=by_name, private_to=private_to)

    def drop_members(self, row: RowItem, at: Position) -> None:
        members, row.members = row.members, []
        for member in members:
            if not member.alive:
                continue
            self.drop(member, at, by_name=False)
            if isinstance(member, Item):
                self.record("remove", kind_of(member.node), name_of(member.node), at, member.node, None)
            else:
                self.record("remove", "option", ".".join(member.key[1:]), at, member.node, None)
