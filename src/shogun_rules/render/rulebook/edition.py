"""One ruleset, as a rulebook reads it: its declarations, and its texts with their numbers filled in."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from shogun_rules.checker.check import check
from shogun_rules.checker.types import Plural, Template, Type
from shogun_rules.engine import inspection
from shogun_rules.engine.rules import Rules
from shogun_rules.overlay.layering import overlay
from shogun_rules.render.rulebook.book import Prose, Span, words
from shogun_rules.render.rulebook.names import Names
from shogun_rules.render.vocabulary import Vocabulary
from shogun_rules.syntax import tree
from shogun_rules.syntax.naming import plain
from shogun_rules.syntax.printer import show
from shogun_rules.syntax.walk import walk
from shogun_rules.words import spaced

_UNKNOWNS = "XYZ"


class Printed(NamedTuple):
    text: str
    assumed: bool


class Edition:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.words = Vocabulary(rules)
        self.ruleset = overlay(inspection.bundle_of(rules))
        self.names = Names(self.ruleset)
        self._values = rules.constants
        self._filled = inspection.described(rules)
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

    def cell(self, table: tree.Table, row: str, column: str) -> str:
        name = self.names.compiled(table)
        type_ = self.words.program.tables[name].columns[column].type.items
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
        """`kinds` tells what each local name stands for."""
        if text is None:
            return ()
        filled, template = self._filled.get(text.at, plain(text)), self._templates.get(text.at)
        pieces = template and _pieces(template, filled)
        if not (template and pieces):
            return words(filled)
        spans: list[Span] = []
        numbers: list[int] = []
        for written, part, piece in zip(text.parts, template.parts, pieces, strict=True):
            if not (isinstance(part, int) and isinstance(written, tree.Placeholder)):
                spans.append(Span(piece, "plural" if isinstance(part, Plural) else "words"))
            elif piece != _unknown(template, part):
                assumed = any((found := self.printed(n)) and found.assumed for n in walk(written.value))
                spans.append(Span(piece, "value", assumed, show(written.value)))
            elif template.types[part].kind == "int":
                numbers += [part] * (part not in numbers)
                spans.append(Span(_UNKNOWNS[numbers.index(part) % len(_UNKNOWNS)], "slot"))
            else:
                spans.append(self._slot(written, template.keys[part], template.types[part], kinds or {}))
        return tuple(spans)

    def _slot(self, gap: tree.Placeholder, key: str, type_: Type, kinds: Mapping[str, str]) -> Span:
        """What kind of thing it is says more than the name that a rule gives it."""
        kind = kinds.get(show(gap.value), "")
        if kind in self.words.program.subsets:
            key = kind
        elif type_.kind == "row" and type_.table != self.words.program.player_table:
            key = gap.key or type_.table
        elif type_.kind == "row" and len(key) == 1:
            key = "player"
        return Span(spaced(key), "slot")


def _unknown(template: Template, value: int) -> str:
    return f"‹{spaced(template.keys[value])}›"


def _pieces(template: Template, filled: str) -> list[str] | None:
    """The engine gives a text whole, so each value is what lies between the fixed words around it."""
    pieces, rest = [], filled
    for part, following in zip(template.parts, (*template.parts[1:], None), strict=False):
        if isinstance(part, Plural):
            piece = max(
                (form for form in (part.one, part.many) if rest.startswith(form)), key=len, default=""
            )
        elif isinstance(part, str):
            piece = part
        elif rest.startswith(_unknown(template, part)):
            piece = _unknown(template, part)
        elif isinstance(following, str):
            piece = rest[: max(0, rest.find(following, 1))]
        else:
            piece = rest
        pieces.append(piece)
        rest = rest[len(piece) :]
    return pieces if "".join(pieces) == filled else None
