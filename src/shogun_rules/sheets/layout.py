"""Which sheets a ruleset has, and what stands in each."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from attrs import define, frozen

from shogun_rules.checker.types import Type, row_of
from shogun_rules.engine.api import Json, Rules, inspect
from shogun_rules.overlay.layering import overlay
from shogun_rules.sheets.grid import folded
from shogun_rules.sheets.values import described, shown
from shogun_rules.syntax import tree
from shogun_rules.syntax.naming import plain
from shogun_rules.syntax.printer import show
from shogun_rules.syntax.walk import walk
from shogun_rules.validation.assumptions import grouped

_LONGEST_TAB = 31
"""A workbook allows no longer name for a sheet."""
_ROLES = ("name", "assumed", "confirmed", "description")
_TO_CONFIRM = "Write yes where your box agrees. What you correct needs no confirming."


@frozen
class Heading:
    label: str
    help: str
    role: Literal["name", "value", "assumed", "confirmed", "description"] = "value"
    type: Type | None = None


@frozen
class Value:
    """A constant, or a cell of a table."""

    value: Json
    type: Type
    assumed: bool
    expression: tree.Expression
    path: str
    """As `set` names it."""

    @property
    def shown(self) -> str | int:
        return shown(self.value, self.type)


@frozen
class Line:
    """One row of a sheet."""

    name: str
    cells: Mapping[str, Value | str]
    """By the label of the heading. A plain text is there to be read, or names a row."""


@define
class Sheet:
    kind: Literal["table", "graph", "constants", "rulings"]
    name: str
    """In the loaded rules."""
    description: str
    headings: Sequence[Heading]
    """The first is that of the rows' names."""
    lines: Sequence[Line]
    node: tree.Table | tree.Graph | None = None
    file: str = ""
    """Its name in a folder, without the suffix."""
    tab: str = ""
    """Its name in a workbook."""

    @property
    def values(self) -> list[Heading]:
        return [heading for heading in self.headings if heading.role == "value"]

    @property
    def is_assumed(self) -> bool:
        """Whether its rows are assumed all together, and carry no marks of their own."""
        return self.kind == "rulings" or (isinstance(self.node, tree.Graph) and self.node.assumed)

    @property
    def is_generated(self) -> bool:
        """Whether loops or a grid make its rows. The columns of those stand for no text in a file."""
        return isinstance(self.node, tree.Table) and any(column.span is None for column in self.node.columns)

    def label(self, role: str) -> str:
        """The label of the heading with this role, or nothing."""
        return next((heading.label for heading in self.headings if heading.role == role), "")


class Layout:
    """The sheets of these rules: tables and graphs as they are declared, the constants, then the rulings."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._declared = inspect(rules)
        self.ruleset = overlay(self._declared.bundle)
        self.tables, self.graphs = rules.tables, rules.graphs
        self.sheets = [
            self._table(node) if isinstance(node, tree.Table) else self._graph(node)
            for node in self.ruleset.declarations
            if isinstance(node, tree.Table | tree.Graph)
        ]
        self.sheets += [sheet for sheet in (self._constants(), self._rulings()) if sheet.lines]
        # Excel keeps the name "History" for itself.
        files: set[str] = set()
        tabs = {"history"}
        for sheet in self.sheets:
            sheet.file = _unused(sheet.name, files)
            sheet.tab = _unused(sheet.name, tabs, _LONGEST_TAB)
        self.guide_tab = _unused("Read me", tabs)

    def _text(self, text: tree.Text | None) -> str:
        return self._declared.texts.get(text.at, plain(text)) if text else ""

    def _table(self, node: tree.Table) -> Sheet:
        name = self.ruleset.names.compiled(node)
        types = self._declared.tables[name].columns
        taken = set(map(folded, types))
        label = {role: f"({role})" if role in taken else role for role in _ROLES}
        lines = []
        for row in node.rows:
            values = {
                column: Value(
                    self.tables[name][row.name.text][column],
                    types[column],
                    cell.assumed,
                    cell.value,
                    f"{node.name.text}.{row.name.text}.{column}",
                )
                for column, cell in zip((c.name.text for c in node.columns), row.cells, strict=True)
            }
            marked = [column for column, value in values.items() if value.assumed]
            whole = len(marked) == len(values) and (row.assumed or bool(marked))
            notes = {
                label["assumed"]: "all" if whole else ", ".join(marked),
                label["description"]: self._text(row.description),
            }
            lines.append(Line(row.name.text, values | notes))
        headings = [
            Heading(label["name"], "Add a row with a new name, or delete a row to remove it.", "name"),
            *(_column_heading(column, types[column.name.text]) for column in node.columns),
        ]
        if any(line.cells[label["assumed"]] for line in lines):
            headings += [
                Heading(label["assumed"], "The cells of this row that no source gives.", "assumed"),
                Heading(label["confirmed"], f"{_TO_CONFIRM} Or list the columns that agree.", "confirmed"),
            ]
        if any(row.description for row in node.rows):
            headings.append(Heading(label["description"], "Only a new row's is imported.", "description"))
        return Sheet("table", name, self._text(node.description), headings, lines, node)

    def _graph(self, node: tree.Graph) -> Sheet:
        name = self.ruleset.names.compiled(node)
        type_ = row_of(self._declared.graph_tables[name])
        headings = [
            Heading("from", "One link to a row. Add a row, or delete one.", "name", type_),
            Heading("to", "A link runs both ways, and needs writing only once.", type=type_),
        ]
        lines = [Line(start, {"to": end}) for start, end in links_of(self.graphs[name])]
        return Sheet("graph", name, self._text(node.description), headings, lines, node)

    def _constants(self) -> Sheet:
        values, lines = self.rules.constants, []
        for node in self.ruleset.all(tree.Const):
            name = self.ruleset.names.compiled(node)
            type_ = self._declared.constant_types[name]
            told = [
                self._text(node.description),
                f"It follows {show(node.value)}." * self._is_derived(node.value),
                "It is private, and cannot be changed." * node.private,
            ]
            cells: dict[str, Value | str] = {
                "value": Value(values[name], type_, node.assumed, node.value, node.name.text),
                "assumed": "yes" * node.assumed,
                "description": " ".join(filter(None, told)),
            }
            lines.append(Line(name, cells))
        headings = [
            Heading("name", "A constant of the rules.", "name"),
            Heading("value", "Type the value that you play with."),
            Heading("assumed", "Whether no source gives the value.", "assumed"),
            Heading("confirmed", _TO_CONFIRM, "confirmed"),
            Heading("description", "It is not imported.", "description"),
        ]
        return Sheet("constants", "constants", "The numbers of the rules.", headings, lines)

    def _is_derived(self, expression: tree.Expression) -> bool:
        return any(
            isinstance(node, tree.Member) or isinstance(self.ruleset.names.find(node), tree.Const)
            for node in walk(expression)
        )

    def _rulings(self) -> Sheet:
        lines = {
            found.confirmation: Line(
                found.confirmation.removeprefix("confirm "),
                {"description": self._text(found.ruling) or found.text},
            )
            for group in grouped(self.ruleset)
            if group.kind in ("graph", "rulings")
            for found in group.assumptions
        }
        headings = [
            Heading("name", "What a variant would confirm.", "name"),
            Heading("confirmed", "Write yes where your rulebook or board agrees.", "confirmed"),
            Heading("description", "To change a ruling, write a house rule.", "description"),
        ]
        description = "The rulings and graphs that no source gives."
        return Sheet("rulings", "rulings", description, headings, list(lines.values()))


def links_of(neighbours: Mapping[str, Sequence[str]]) -> Iterator[tuple[str, str]]:
    """Each link of a graph once, from the earlier row."""
    passed = set()
    for start, ends in neighbours.items():
        passed.add(start)
        yield from ((start, end) for end in ends if end not in passed)


def _column_heading(column: tree.Column, type_: Type) -> Heading:
    has_default = column.default and not (type_.optional or type_.collection)
    usual = f" An empty cell means {show(column.default)}." if has_default and column.default else ""
    return Heading(column.name.text, f"Type {described(type_)}.{usual}", type=type_)


def _unused(name: str, taken: set[str], longest: int | None = None) -> str:
    """The name, or one like it that is not yet taken in any letter case. It is then taken."""
    found, number = name[:longest], 1
    while found.casefold() in taken:
        number += 1
        found = f"{name[: longest and longest - 6]}~{number}"
    taken.add(found.casefold())
    return found
