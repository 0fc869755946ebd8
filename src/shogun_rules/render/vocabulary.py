"""The JSON values of views and tables, as short text for the cells of a table."""

from __future__ import annotations

from typing import NamedTuple

from shogun_rules.checker.types import Type
from shogun_rules.engine.api import Json, Rules, inspect
from shogun_rules.words import spaced


class ValueText(NamedTuple):
    """One value as text."""

    text: str
    """Empty if there is nothing to tell."""
    brief: str = ""
    """For where the text does not fit."""
    blank: str = ""
    """For where an empty cell stands beside full ones."""


class Vocabulary:
    def __init__(self, rules: Rules) -> None:
        self.declared = inspect(rules)
        self.tables = rules.tables
        self.graphs = rules.graphs
        self.mapped = set(self.declared.graph_tables.values())
        """The tables whose rows are places on a map."""

    def title(self, table: str, row: str) -> str:
        return self.declared.row_titles[table][row]

    def names(self) -> dict[str, str]:
        """The name behind each thing that a person may call a constant, a table or a row."""
        rows = [(table, row) for table, rows in self.tables.items() for row in rows]
        plain = [*self.declared.constant_types, *self.tables, *(row for _, row in rows)]
        return {self.title(table, row): row for table, row in rows} | {name: name for name in plain}

    def constant(self, name: str, value: Json) -> str:
        cell = self.cell(value, self.declared.constant_types[name], counted=True)
        return cell.text or cell.blank or "none"

    def cells(self, table: str, row: str) -> str:
        """A row's printed values, and its neighbours."""
        columns = self.declared.tables[table].columns
        hidden = ("title", "x", "y") if table in self.mapped else ("title",)
        parts = [
            f"{spaced(column)}: {text}"
            for column, value in self.tables[table][row].items()
            if column not in hidden and (text := self.cell(value, columns[column], counted=True).text)
        ]
        parts += [
            f"{spaced(name)}: {', '.join(self.title(table, other) for other in links[row])}"
            for name, links in self.graphs.items()
            if self.declared.graph_tables[name] == table and links[row]
        ]
        return "; ".join(parts)

    def cell(self, value: Json, type_: Type, *, counted: bool = False, gap: str = "none") -> ValueText:
        """A bag of single things is told without its counts, unless it is `counted`, as a price is.

        `gap` stands for `none` in a list.
        """
        if isinstance(value, dict) and value.get("hidden") is True:
            if not value.get("size"):
                return ValueText("", blank="" if "size" in value else "?")
            return (
                ValueText(f"{value['size']} hidden", str(value["size"]))
                if type_.item
                else ValueText("hidden", "?")
            )
        if value is None:
            return ValueText("")
        if type_.item and type_.kind == "bag":
            items = [(self._item(name, type_.item), count) for name, count in value["items"].items()]
            alone = not counted and all(count == 1 for _, count in items)
            times = " " if type_.item.kind == "row" else " × "
            text = ", ".join(name if alone else f"{count}{times}{name}" for name, count in items)
            return ValueText(text, str(value["size"]))
        if type_.item:
            cells = [self.cell(item, type_.item) for item in value]
            return ValueText(", ".join(cell.text or cell.blank or gap for cell in cells), str(len(value)))
        if type_.kind == "bool":
            return ValueText("yes" if value else "", blank="no")
        if value == 0 and not type_.optional:
            return ValueText("", blank="0")
        return ValueText(self._item(value, type_))

    def _item(self, value: Json, type_: Type) -> str:
        return (
            self.title(type_.table, value)
            if type_.kind == "row" and value in self.tables[type_.table]
            else str(value)
        )
