"""A game's values in words."""

from __future__ import annotations

from typing import NamedTuple

from shogun_rules.checker.types import Type
from shogun_rules.engine import inspection
from shogun_rules.engine.rules import Rules
from shogun_rules.engine.wording import Json
from shogun_rules.words import spaced


class Cell(NamedTuple):
    text: str
    """Empty if there is nothing to tell."""
    brief: str = ""
    """For where the text does not fit."""
    blank: str = ""
    """For where an empty cell stands beside full ones."""


class Vocabulary:
    def __init__(self, rules: Rules) -> None:
        self.program = inspection.program_of(rules)
        self.tables = rules.tables
        self.graphs = rules.graphs
        self.mapped = {graph.type.items.items.table for graph in self.program.graphs.values()}
        """The tables whose rows are places on a map."""

    def title(self, table: str, row: str) -> str:
        title = self.tables[table][row].get("title")
        return title if title and isinstance(title, str) else spaced(row)

    def names(self) -> dict[str, str]:
        """The name behind each thing that a person may call a constant, a table or a row."""
        rows = [(table, row) for table, rows in self.tables.items() for row in rows]
        plain = [*self.program.constants, *self.tables, *(row for _, row in rows)]
        return {self.title(table, row): row for table, row in rows} | {name: name for name in plain}

    def constant(self, name: str, value: Json) -> str:
        cell = self.cell(value, self.program.constants[name].type, counted=True)
        return cell.text or cell.blank or "none"

    def cells(self, table: str, row: str) -> str:
        """A row's printed values, and its neighbours."""
        columns = self.program.tables[table].columns
        hidden = ("title", "x", "y") if table in self.mapped else ("title",)
        parts = [
            f"{spaced(column)}: {text}"
            for column, value in self.tables[table][row].items()
            if column not in hidden
            and (text := self.cell(value, columns[column].type.items, counted=True).text)
        ]
        parts += [
            f"{spaced(name)}: {', '.join(self.title(table, other) for other in links[row])}"
            for name, links in self.graphs.items()
            if self.program.graphs[name].type.items.items.table == table and links[row]
        ]
        return "; ".join(parts)

    def cell(self, value: Json, type_: Type, *, counted: bool = False) -> Cell:
        """A bag of single things is told without its counts, unless it is `counted`, as a price is."""
        if isinstance(value, dict) and value.get("hidden") is True:
            if not value.get("size"):
                return Cell("", blank="" if "size" in value else "?")
            return Cell(f"{value['size']} hidden", str(value["size"])) if type_.item else Cell("hidden", "?")
        if value is None:
            return Cell("")
        if type_.item and type_.kind == "bag":
            items = [(self._item(name, type_.item), count) for name, count in value["items"].items()]
            alone = not counted and all(count == 1 for _, count in items)
            times = " " if type_.item.kind == "row" else " × "
            text = ", ".join(name if alone else f"{count}{times}{name}" for name, count in items)
            return Cell(text, str(value["size"]))
        if type_.item:
            cells = [self.cell(item, type_.item) for item in value]
            return Cell(", ".join(cell.text or cell.blank or "none" for cell in cells), str(len(value)))
        if type_.kind == "bool":
            return Cell("yes" if value else "", blank="no")
        if value == 0 and not type_.optional:
            return Cell("", blank="0")
        return Cell(self._item(value, type_))

    def _item(self, value: Json, type_: Type) -> str:
        return (
            self.title(type_.table, value)
            if type_.kind == "row" and value in self.tables[type_.table]
            else str(value)
        )
