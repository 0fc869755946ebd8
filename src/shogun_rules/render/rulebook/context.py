"""What a rulebook needs of one ruleset: its declarations, and its texts with their numbers filled in."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from shogun_rules.checker.check import check
from shogun_rules.checker.types import Plural, Type
from shogun_rules.engine.api import Rules, inspect
from shogun_rules.overlay.layering import overlay
from shogun_rules.render.rulebook.book import Prose, Span, words
from shogun_rules.render.vocabulary import Vocabulary
from shogun_rules.syntax import tree
from shogun_rules.syntax.naming import plain
from shogun_rules.syntax.printer import show
from shogun_rules.syntax.walk import walk
from shogun_rules.words import spaced

_UNKNOWNS = "XYZ"


class Printed(NamedTuple):
    """A value in words, and whether it is marked `assumed`."""

    text: str
    assumed: bool


class BookContext:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.words = Vocabulary(rules)
        self._declared = inspect(rules)
        self.ruleset = overlay(self._declared.bundle)
        self.names = self.ruleset.names
        self._values = rules.constants
        self._templates = {d.at: d.text.template for d in check(self.ruleset).descriptions}
        self._rows: dict[str, list[tuple[tree.Table, tree.Row]]] = {}
        for table in self.ruleset.all(tree.Table):
            for row in table.rows:
                self._rows.setdefault(row.name.text, []).append((table, row))

    def constant(self, node: tree.Const) -> str:
        name = self.names.compiled(node)
        return self.words.constant(name, self._values[name])

    def title(self, row: str) -> str | None:
        """A row's name as people read it, if there is such a row."""
        titles = {self.words.title(self.names.compiled(table), row) for table, _ in self._rows.get(row, ())}
        return spaced(row) if len(titles) > 1 else min(titles, default=None)

    def row_prose(self, owner: tuple[str, str]) -> Prose:
        """The description of the row that an entry's members belong to."""
        table_name, name = owner
        rows = (row for table, row in self._rows.get(name, ()) if table.name.text == table_name)
        return next((self.prose(row.description) for row in rows), ())

    def cell(self, table: tree.Table, row: str, column: str) -> str:
        name = self.names.compiled(table)
        type_ = self._declared.tables[name].columns[column]
        cell = self.words.cell(self.words.tables[name][row][column], type_, counted=True)
        return cell.text or cell.blank

    def printed(self, node: tree.Node) -> Printed | None:
        """The value of a constant, or of `row.column` where only one table has such a cell."""
        if isinstance(constant := self.names.find(node), tree.Const):
            return Printed(self.constant(constant), constant.assumed)
        if isinstance(node, tree.Member) and isinstance(node.subject, tree.Name):
            found = [
                Printed(self.cell(table, row.name.text, node.name.text), cell.assumed)
                for table, row in self._rows.get(node.subject.text, ())
                for cell in row.cells
                if cell.column == node.name
            ]
            return found[0] if len(found) == 1 else None
        return None

    def prose(self, text: tree.Text | None, kinds: Mapping[str, str] | None = None) -> Prose:
        """A text as spans of words and values. `kinds` gives the table or subset of each local name."""
        if text is None:
            return ()
        template = self._templates.get(text.at)
        if template is None:
            return words(plain(text))
        values = self._declared.text_values[text.at]
        pieces = template.filled([value or "" for value in values])
        spans: list[Span] = []
        numbers: list[int] = []
        for written, part, piece in zip(text.parts, template.parts, pieces, strict=True):
            if not (isinstance(part, int) and isinstance(written, tree.Placeholder)):
                spans.append(Span(piece, "plural" if isinstance(part, Plural) else "words"))
            elif values[part] is not None:
                assumed = any((found := self.printed(n)) and found.assumed for n in walk(written.value))
                spans.append(Span(piece, "value", assumed, show(written.value)))
            elif template.types[part].kind == "int":
                numbers += [part] * (part not in numbers)
                spans.append(Span(_UNKNOWNS[numbers.index(part) % len(_UNKNOWNS)], "slot"))
            else:
                spans.append(self._slot(written, template.keys[part], template.types[part], kinds or {}))
        return tuple(spans)

    def _slot(self, gap: tree.Placeholder, key: str, type_: Type, kinds: Mapping[str, str]) -> Span:
        """A value that is known only in play. Its kind tells a reader more than its name in the rule."""
        kind = kinds.get(show(gap.value), "")
        if kind in self._declared.subset_tables:
            key = kind
        elif type_.kind == "row" and type_.table != self._declared.player_table:
            key = gap.key or type_.table
        elif type_.kind == "row" and len(key) == 1:
            key = "player"
        return Span(spaced(key), "slot")
