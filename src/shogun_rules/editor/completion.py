"""What may be typed at a place: keywords by the grammar, and names by what the line has said so far."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from shogun_rules.checker.functions import BUILT_IN
from shogun_rules.checker.names import BUILT_IN_NAMES
from shogun_rules.editor.cursor import Cursor
from shogun_rules.editor.describing import heading
from shogun_rules.editor.hooks import actions_of, with_parameters
from shogun_rules.editor.index import Index
from shogun_rules.editor.recovery import readable_declarations
from shogun_rules.overlay.names import Named
from shogun_rules.sources.catalogue import first_files_in, shipped_folders
from shogun_rules.syntax import tree
from shogun_rules.syntax.lexer import NAME
from shogun_rules.syntax.naming import NAMESPACES, kind_of, name_of, plain
from shogun_rules.syntax.printer import show
from shogun_rules.syntax.source import Position

_RUNNABLE = ("rule", "phase")


class Suggestion(NamedTuple):
    label: str
    kind: str
    """A declaration's first word, or "row", "column", "option", "local", "built-in", "keyword" or "game"."""
    detail: str = ""
    description: str = ""
    inserted: str = ""
    """Where that is more than the label."""


def complete(cursor: Cursor, index: Index | None, file: str | None) -> list[Suggestion]:
    """`index` may be some edits old, and `file` is this file's name in it. The file itself is read anew."""
    keywords = [Suggestion(word, "keyword") for word in cursor.keywords]
    names = _Completer(cursor, index, file).names() if NAME in cursor.accepted else ()
    return list({(each.label, each.kind): each for each in (*names, *keywords)}.values())


class _Completer:
    def __init__(self, cursor: Cursor, index: Index | None, file: str | None) -> None:
        self._cursor, self._index, self._file = cursor, index, file
        self._named: dict[str, Named] = {}
        self._others: list[tree.Declaration] = []
        if index and file:
            ruleset, here = index.checked.ruleset, Position(file, 1, 1)
            found = (
                ruleset.names.find(tree.Name(here, name), cursor.in_scenario)
                for name in ruleset.names.declared
            )
            self._named = {node.name.text: node for node in found if node}
            self._others = [node for node in ruleset.declarations if not isinstance(node, Named)]
        own = readable_declarations(cursor.other_lines)
        self._entries = [node for node in own if isinstance(node, tree.Entry)]
        for node in (*own, *(member for entry in self._entries for member in entry.members)):
            if isinstance(node, Named) and (cursor.in_scenario or kind_of(node) != "fixture"):
                known = self._named.get(node.name.text)
                if known is None or kind_of(known) != kind_of(node) or isinstance(node, tree.Routine):
                    self._named[node.name.text] = node

    def names(self) -> Iterable[Suggestion]:
        words, path = self._cursor.words, self._cursor.path
        while words[:1] in (["private"], ["add"]):
            words = words[1:]
        match words:
            case ["before" | "after"] | ["instead", "of"]:
                return self._targets(path, options=words != ["instead", "of"])
            case ["hint"] | ["remove", "option" | "require" | "hint"]:
                return self._actions(path, bare=words != ["hint"])
            case ["adjust"]:
                return (self._target(node) for node in self._routines("def"))
            case ["its"]:
                return (
                    self._target(node, skip=1) for node in self._routines("def", "rule") if node.parameters
                )
            case ["set"]:
                return self._settable(path)
            case ["variant", _, "of"]:
                folders = map(first_files_in, shipped_folders())
                return (Suggestion(name, "game") for folder in folders for name in folder)
            case ["replace" | "remove" | "extend" | "confirm", kind] if kind in NAMESPACES:
                return self._declared(kind)
            case ["replace" | "remove" | "confirm", table]:
                return self._rows(self._table(table))
            case [*_, "once" | "times" | "reset", "each"]:
                return (*self._declared(*_RUNNABLE), Suggestion("round", "phase"))
            case ["retire"]:
                return self._declared("scenario")
            case ["phase", _, "before" | "after"]:
                return self._declared("phase")
            case ["option", *_, "in"] | ["replace", "option", *_, "in"] if words.count("(") == words.count(
                ")"
            ):
                return self._declared(*_RUNNABLE)
            case [*_, "plays"] | [*_, "can" | "cannot", "play"]:
                return (
                    each._replace(inserted="")
                    for rule in self._routines(*_RUNNABLE)
                    for each in self._of(rule)
                )
        return self._parts(path) if path else self._anything(words)

    def _anything(self, words: list[str]) -> Iterator[Suggestion]:
        cursor = self._cursor
        if "bag" in cursor.keywords or words[-2:] in (["bag", "of"], ["list", "of"]):
            yield from self._declared("table", "subset")
            yield from (Suggestion(name, "built-in") for name in ("Int", "Bool", "Text", "player"))
        elif "variant" in cursor.keywords:  # An entry starts with its table's name.
            yield from self._declared("table")
        elif "its" in cursor.keywords or (words[-1:] == [","] and cursor.is_in_entry):
            yield from self._columns(
                self._table(cursor.enclosing[0].split()[0]) if cursor.enclosing else None
            )
        elif not (
            words and words[-1] in (*NAMESPACES, "let", "option", "require", "announce", "variant", "game")
        ):
            yield from (Suggestion(name, "local") for name in self._locals())
            starts_statement = "let" in cursor.keywords
            shown = (node for node in self._named.values() if starts_statement or kind_of(node) != "phase")
            yield from map(self._suggestion, shown)
            yield from (Suggestion(name, "built-in") for name in (*BUILT_IN, *BUILT_IN_NAMES))
            yield from (row for table in self._tables() for row in self._rows(table))

    def _locals(self) -> list[str]:
        names = list(self._cursor.locals)
        for rule_name, action_name in self._cursor.hooked:
            if isinstance(rule := self._named.get(rule_name), tree.Routine):
                names += [parameter.name.text for parameter in rule.parameters]
                written = (action.written for action in actions_of(rule) if action.name == action_name)
                names += [name for text in written for name in re.findall(r"\w+", text)[1:]]
        return names

    def _targets(self, path: Sequence[str], *, options: bool) -> Iterator[Suggestion]:
        if not path:
            yield from (self._target(node) for node in self._routines(*_RUNNABLE))
            yield from (Suggestion(part, "phase") for part in ("setup", "round"))
        if options:
            yield from self._actions(path)

    def _actions(self, path: Sequence[str], *, bare: bool = False) -> Iterator[Suggestion]:
        for rule in self._routines(*_RUNNABLE):
            prefix = "" if path else f"{rule.name.text}."
            for each in self._of(rule) if list(path) in ([], [rule.name.text]) else ():
                inserted = each.label if bare else each.inserted
                yield each._replace(label=prefix + each.label, inserted=prefix + inserted)

    def _of(self, rule: tree.Routine) -> Iterator[Suggestion]:
        for action in actions_of(rule):
            detail = f"option {action.written} in {rule.name.text}"
            yield Suggestion(action.name, "option", detail, self._words(action.description), action.written)

    def _target(self, node: tree.Routine, skip: int = 0) -> Suggestion:
        return self._suggestion(node)._replace(
            inserted=with_parameters(node.name.text, node.parameters[skip:])
        )

    def _settable(self, path: Sequence[str]) -> Iterator[Suggestion]:
        if path:
            yield from self._parts(path)
            return
        yield from self._declared("const")
        for table in (table for table in self._tables() if table.columns):
            yield self._suggestion(table)
            yield from self._rows(table)

    def _parts(self, path: Sequence[str]) -> Iterator[Suggestion]:
        """What may follow a dot: a table's rows, or a row's columns."""
        last = path[-1]
        is_local = len(path) == 1 and last in self._locals()
        if len(path) == 1 and not is_local and (table := self._table(last)):
            yield from self._rows(table)
            return
        tables = self._tables()
        rows = [] if is_local else [(t, row) for t in tables for row in t.rows if row.name.text == last]
        for table, row in rows:
            for cell in (cell for cell in row.cells if cell.column):
                name = cell.column.text if cell.column else ""
                yield Suggestion(name, "column", f"{table.name.text}.{last}.{name} = {show(cell.value)}")
        if not rows:
            typed = [table for table in map(self._table, self._types_of(last)) if table]
            yield from (column for table in typed[:1] or tables for column in self._columns(table))

    def _types_of(self, name: str) -> Iterator[str]:
        """Names of the table that a value of this name is from, the likeliest first."""
        yield self._cursor.locals.get(name, "")
        if isinstance(node := self._named.get(name), tree.State):
            yield node.type.name.text
        if self._index:
            line = self._cursor.line
            others = self._index.locals.get(name, [])
            nearest = sorted(
                others, key=lambda local: (local.at.file != self._file, abs(local.at.line - line))
            )
            yield from (local.type.table for local in nearest[:1])
        yield from (
            c.type.name.text for table in self._tables() for c in table.columns if c.name.text == name
        )
        yield from (entry.table.text for entry in self._entries if entry.name.text == name)

    def _rows(self, table: tree.Table | None) -> Iterator[Suggestion]:
        if table:
            rows: list[tree.Row | tree.Entry] = [e for e in self._entries if e.table == table.name]
            for row in (*rows, *table.rows):
                if not row.private or row.at.file in ("", self._file):
                    yield Suggestion(row.name.text, "row", table.name.text, self._words(row.description))

    def _columns(self, table: tree.Table | None) -> Iterator[Suggestion]:
        return (Suggestion(c.name.text, "column", show(c)) for c in (table.columns if table else ()))

    def _declared(self, *kinds: str) -> Iterator[Suggestion]:
        nodes = (*self._named.values(), *(node for node in self._others if not node.private))
        return (self._suggestion(node) for node in nodes if kind_of(node) in kinds and name_of(node))

    def _routines(self, *kinds: str) -> list[tree.Routine]:
        return [
            node for node in self._named.values() if isinstance(node, tree.Routine) and node.kind in kinds
        ]

    def _tables(self) -> list[tree.Table]:
        return [node for node in self._named.values() if isinstance(node, tree.Table)]

    def _table(self, name: str) -> tree.Table | None:
        if name == "player" and self._index:
            name = self._index.checked.context.player.table
        node = self._named.get(name)
        node = self._named.get(node.table.text) if isinstance(node, tree.Subset) else node
        return node if isinstance(node, tree.Table) else None

    def _suggestion(self, node: tree.Declaration) -> Suggestion:
        return Suggestion(name_of(node), kind_of(node), heading(node), self._words(node.description))

    def _words(self, text: tree.Text | None) -> str:
        return self._index.checked.words(text) if self._index else plain(text)
