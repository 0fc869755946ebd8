"""Every name in a ruleset's files, and what it stands for.

The checker says what the names in expressions mean, and `overlay.names` what a top-level name means. This
module adds only what the shape of a line tells, such as that the first word of an entry is a table.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

import attrs

from shogun_rules.checker import typed
from shogun_rules.checker.context import Symbol, TablePart
from shogun_rules.editor.checked import Checked
from shogun_rules.overlay.names import Named
from shogun_rules.syntax import tree
from shogun_rules.syntax.naming import NAMESPACES, kind_of
from shogun_rules.syntax.parser import parse
from shogun_rules.syntax.source import Position, SourceFile
from shogun_rules.syntax.walk import walk


class Subject(NamedTuple):
    """What a name stands for."""

    kind: Literal["name", "fixture", "row", "column", "local", "action", "require", "event", "label"]
    name: str
    within: Subject | Position | int | str | None = None
    """A top-level name's layer; a row's or column's table; where a local is declared; a label's namespace."""


class Occurrence(NamedTuple):
    name: tree.Name
    subject: Subject
    declaration: tree.Node | None = None
    """What this very name declares, if anything."""
    is_guess: bool = False
    """The checker never came to it, as happens after a fault on its line."""


class Index:
    def __init__(self, checked: Checked) -> None:
        self.checked = checked
        self.files = checked.ruleset.bundle.files
        self._names = checked.ruleset.names
        self._by_file: dict[str, dict[Position, Occurrence]] = {}

    def in_file(self, file: str) -> dict[Position, Occurrence]:
        if file not in self._by_file:
            found: dict[Position, Occurrence] = {}
            for declaration in parse(self.files[file]):
                self._read(declaration, found)
            self._by_file[file] = dict(sorted(found.items()))
        return self._by_file[file]

    def at(self, place: Position) -> Occurrence | None:
        """The name that the place is in, or just behind."""
        return next(
            (found for found in self.in_file(place.file).values() if _touches(found.name, place)), None
        )

    def occurrences(self, subject: Subject) -> list[Occurrence]:
        """In the order in which the files apply."""
        files = (name for name, file in self.files.items() if subject.name in file.text)
        return [found for file in files for found in self.in_file(file).values() if found.subject == subject]

    def declarations(self, subject: Subject) -> list[Occurrence]:
        """The first one, and then any that replace it."""
        return [found for found in self.occurrences(subject) if found.declaration]

    def file_meant_at(self, place: Position) -> SourceFile | None:
        """The file that an `include` on that line reads, or the first of the game or variant named there."""
        for node in (node for node in parse(self.files[place.file]) if node.at.line == place.line):
            for layer in self.checked.ruleset.bundle.layers:
                if isinstance(node, tree.Include) and self.files[place.file] in layer.files:
                    wanted = Path(layer.files[0].path).parent / node.path
                    return next(
                        (file for file in layer.files if Path(file.path).is_relative_to(wanted)), None
                    )
                if isinstance(node, tree.VariantHeader | tree.BuildsOn) and any(
                    name.text == layer.name and _touches(name, place) for name in _labels(node)
                ):
                    return layer.files[0]
        return None

    def merged(self, subject: Subject) -> Named | None:
        """A top-level declaration, as the variants leave it."""
        return next((n for n in self._names.declared.get(subject.name, ()) if self._of(n) == subject), None)

    def table_of(self, part: Subject) -> tree.Table | None:
        """The table that a row or column belongs to."""
        table = self.merged(part.within) if isinstance(part.within, Subject) else None
        return table if isinstance(table, tree.Table) else None

    @cached_property
    def locals(self) -> dict[str, list[typed.Local]]:
        """By the name under which they are used."""
        found = defaultdict(list)
        for (_, text), meaning in self.checked.meanings.items():
            if isinstance(meaning, typed.Local):
                found[text].append(meaning)
        return found

    def _read(self, declaration: tree.Declaration, found: dict[Position, Occurrence]) -> None:
        labels: set[Position] = set()
        renamed: dict[Position, tree.Name] = {}  # Each use of a name from a hook's brackets, and that name.
        for node in walk(declaration):
            if not isinstance(node, tree.Name):
                for occurrence in self._told_by_shape(node):
                    found.setdefault(occurrence.name.at, occurrence)
                labels.update(name.at for name in _labels(node))
                renamed |= _renamed(node)
            elif node.span and node.at not in found:
                if subject := self._checked(node, renamed.get(node.at), found):
                    declares = subject.within == node.at
                    found[node.at] = Occurrence(node, subject, node if declares else None)
                elif node.at not in labels and (subject := self._guess(node)):
                    found[node.at] = Occurrence(node, subject, is_guess=True)

    def _checked(
        self,
        name: tree.Name,
        bracketed: tree.Name | None,
        found: dict[Position, Occurrence],
    ) -> Subject | None:
        match self.checked.meanings.get((name.at, name.text)):
            case Symbol(declaration=node) if isinstance(node, Named):
                return self._of(node)
            case TablePart(kind=kind, table=info):
                return Subject(kind, name.text, self._of(info.declaration))
            case typed.Local(at=at) if bracketed and not (
                at.file == name.at.file and bracketed.at < at <= name.at
            ):
                return Subject("local", name.text, bracketed.at)
            case typed.Local(at=at):
                # In `state hand[player]`, the index takes the name of its table.
                namesake = found.get(at)
                is_table = namesake and namesake.name.text == name.text and namesake.subject.kind == "name"
                return namesake.subject if namesake and is_table else Subject("local", name.text, at)
        return None

    def _guess(self, name: tree.Name) -> Subject | None:
        if node := self._names.find(name, fixtures=True):
            return self._of(node)
        tables = self.checked.context.rows.get(name.text, ())
        return Subject("row", name.text, self._of(tables[0].declaration)) if len(tables) == 1 else None

    def _told_by_shape(self, node: tree.Node) -> Iterator[Occurrence]:
        match node:
            case tree.Extend(addition=tree.Table() | tree.Graph() as addition):
                yield self._top(addition.name)
            case tree.TypeName() | tree.Score():
                yield self._top(node.name)
            case tree.Players(table=tree.Name() as name) | tree.AddedOption(rule=name):
                yield self._top(name)
            case tree.Adjust(target=name) | tree.Its(name=name):
                yield self._top(name)
            case tree.Hook() | tree.Hint():
                is_rule = isinstance(self._names.find(node.target[0]), tree.Routine)
                yield from self._path(node.target, is_rule or len(node.target) > 1)
            case tree.Set():
                yield from self._set(node)
            case tree.Remove() | tree.Confirm():
                yield from self._addressed(node)
            case tree.Entry():
                table = self._table(node.table)
                yield self._top(node.table)
                yield Occurrence(node.name, Subject("row", node.name.text, table), node)
                columns = (cell.column for cell in node.cells if cell.column)
                yield from (Occurrence(name, Subject("column", name.text, table)) for name in columns)
            case tree.Parameter() if node.name.at == node.type.name.at:
                pass
            case tree.Parameter() | tree.Loop() | tree.Let():
                yield Occurrence(node.name, Subject("local", node.name.text, node.name.at), node)
            case tree.Option(name=name) | tree.Choose(action=tree.Name() as name):
                yield Occurrence(name, Subject("action", name.text), node)
            case tree.Plays(action=name):
                yield Occurrence(name, Subject("action", name.text))
            case tree.Require(name=name) | tree.CanPlay(because=tree.Name() as name):
                yield Occurrence(name, Subject("require", name.text), node if name is _name(node) else None)
            case tree.Announce(kind=name) | tree.WasTold(kind=name):
                declares = isinstance(node, tree.Announce)
                yield Occurrence(name, Subject("event", name.text), node if declares else None)
            case tree.Call(name=name) if (name.at, name.text) not in self.checked.meanings:
                if called := self._names.find(name, fixtures=True):
                    yield Occurrence(name, self._of(called), is_guess=True)
        if isinstance(node, Named):
            yield from self._named(node)
        elif isinstance(node, tree.Declaration) and kind_of(node) in NAMESPACES and (label := _name(node)):
            yield Occurrence(label, Subject("label", label.text, NAMESPACES[kind_of(node)]), node)
        for name in _bracketed(node):
            yield Occurrence(name, Subject("local", name.text, name.at), name)

    def _named(self, node: Named) -> Iterator[Occurrence]:
        own = self._top(node.name, fixtures=kind_of(node) == "fixture")
        yield own._replace(declaration=node)
        match node:
            case tree.Table():
                yield from (
                    Occurrence(r.name, Subject("row", r.name.text, own.subject), r) for r in node.rows
                )
                columns: list[tree.Column | tree.Loop] = [*node.columns, *node.loops]
                for column in columns:
                    yield Occurrence(column.name, Subject("column", column.name.text, own.subject), column)
                # The overlay reads these as it makes the rows, so the checker never sees them.
                sizes = (node.grid.width, node.grid.height) if node.grid else ()
                parts = (
                    part for value in (*sizes, *(loop.items for loop in node.loops)) for part in walk(value)
                )
                yield from (
                    self._top(part)
                    for part in parts
                    if isinstance(part, tree.Name) and self._names.find(part)
                )
            case tree.Graph():
                yield self._top(node.table)
                table = self._table(node.table)
                for name in (name for links in node.links for name in (links.start, *links.ends)):
                    yield Occurrence(name, Subject("row", name.text, table))
            case tree.Subset(table=name) | tree.Routine(placed=(_, tree.Name() as name)):
                yield self._top(name)

    def _path(self, path: tree.Path, has_rule: bool = True) -> Iterator[Occurrence]:
        """The parts of `rule.option.require`, or of as much of that as is written."""
        if has_rule:
            yield from map(self._top, path[:1])
            path = path[1:]
        yield from (Occurrence(name, Subject("action", name.text)) for name in path[:1])
        yield from (Occurrence(name, Subject("require", name.text)) for name in path[1:])

    def _set(self, node: tree.Set) -> Iterator[Occurrence]:
        """In the value, the target's names stand for its old value, and the checker never sees them."""
        target = list(self._cell(node)) if node.target[1:] else [self._top(node.target[0])]
        yield from target
        for name in (part for part in walk(node.value) if isinstance(part, tree.Name)):
            if (name.at, name.text) not in self.checked.meanings:
                yield from (Occurrence(name, each.subject) for each in target if each.name == name)

    def _cell(self, node: tree.Set) -> Iterator[Occurrence]:
        *tables, row, column = node.target
        yield from map(self._top, tables)
        for change in self.checked.ruleset.changes:
            if change.kind == "cell" and change.at == node.at:
                table = self._table(tree.Name(node.at, change.name.partition(".")[0]))
                yield Occurrence(row, Subject("row", row.text, table))
                yield Occurrence(column, Subject("column", column.text, table))

    def _addressed(self, node: tree.Remove | tree.Confirm) -> Iterator[Occurrence]:
        """The names in `KIND PATH`."""
        kind, path = node.kind.text, node.target
        if len(path) == 1 and isinstance(self._names.find(node.kind), tree.Table):
            yield self._top(node.kind)
            yield from (Occurrence(name, Subject("row", name.text, self._table(node.kind))) for name in path)
        elif kind in ("option", "require"):
            yield from self._path(path, len(path) == (2 if kind == "option" else 3))
        elif kind == "link" and path:
            yield self._top(path[0])
            yield from (
                Occurrence(name, Subject("row", name.text, self._table(path[0]))) for name in path[1:]
            )
        elif kind == "cell" and len(path) > 1:
            *tables, row, column = path
            yield from map(self._top, tables)
            holding = (info.declaration.name for info in self.checked.context.rows.get(row.text, ()))
            for table in map(self._table, (*tables, *holding)[:1]):
                yield Occurrence(row, Subject("row", row.text, table))
                yield Occurrence(column, Subject("column", column.text, table))
        elif kind == "hint":
            yield from self._path(path)
        elif kind == "ruling" or NAMESPACES.get(kind) in ("name", "fixture"):
            yield from (self._top(name, fixtures=kind == "fixture") for name in path)
        elif kind in NAMESPACES:
            yield from (Occurrence(name, Subject("label", name.text, NAMESPACES[kind])) for name in path)

    def _top(self, name: tree.Name, fixtures: bool = False) -> Occurrence:
        node = self._names.find(name, fixtures)
        # What a variant removed is no longer found, and is taken to have been the base's.
        return Occurrence(name, self._of(node) if node else Subject("name", name.text, 0))

    def _table(self, name: tree.Name) -> Subject:
        """The table that a table's, a subset's or a graph's name stands for."""
        for _ in ("graph", "subset"):
            if isinstance(node := self._names.find(name), tree.Graph | tree.Subset):
                name = node.table
        return self._top(name).subject

    def _of(self, node: Named) -> Subject:
        kind: Literal["name", "fixture"] = "fixture" if kind_of(node) == "fixture" else "name"
        return Subject(kind, node.name.text, self._names.home(node))


def _touches(name: tree.Name, place: Position) -> bool:
    return name.at.line == place.line and 0 <= place.column - name.at.column <= len(name.text)


def _name(node: tree.Node) -> tree.Name | None:
    name = getattr(node, "name", None)
    return name if isinstance(name, tree.Name) else None


def _bracketed(node: tree.Node) -> tuple[tree.Name, ...]:
    """The names that a hook or the like gives to its target's parameters."""
    parameters = getattr(node, "parameters", None) or ()
    return tuple(name for name in parameters if isinstance(name, tree.Name))


def _renamed(node: tree.Node) -> dict[Position, tree.Name]:
    names = {name.text: name for name in _bracketed(node)}
    uses = (use for use in walk(node) if isinstance(use, tree.Name)) if names else ()
    return {use.at: names[use.text] for use in uses if use.text in names}


def _labels(node: tree.Node) -> Iterator[tree.Name]:
    """The node's own names that are not expressions, such as the reason in an `end`."""
    for field in (field for field in attrs.fields(type(node)) if "Name" in str(field.type)):
        value = getattr(node, field.name)
        yield from (n for n in (value if isinstance(value, tuple) else (value,)) if isinstance(n, tree.Name))
