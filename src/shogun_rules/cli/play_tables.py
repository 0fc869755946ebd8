"""A player's view of any game, as tables for a terminal.

State that shares an index shares a table. What is empty, or hidden without a size, is left out.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

from rich import box
from rich.cells import cell_len
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from shogun_rules.compiler.program import VariableInfo
from shogun_rules.engine import inspection
from shogun_rules.engine.rules import Rules
from shogun_rules.engine.wording import Json, spaced
from shogun_rules.errors import printable
from shogun_rules.ruleset.types import Type

_WIDEST_COLUMN = 24
_GAP = 2


def safe(text: str, style: str = "") -> Text:
    """Neither markup nor an escape sequence takes effect."""
    return Text(printable(text), style)


def two_columns(pairs: Collection[tuple[str, str]], width: int) -> Table:
    table = Table.grid(padding=(0, _GAP))
    left = min(_WIDEST_COLUMN, max((cell_len(label) for label, _ in pairs), default=0))
    table.add_column(style="bold", overflow="fold", max_width=left)
    table.add_column(overflow="fold")
    for label, text in pairs:
        table.add_row(safe(label), safe(_broken_between_items(text, width - left - _GAP)))
    return table


def _broken_between_items(text: str, width: int) -> str:
    first, *items = re.split(r"(?<=[,;]) ", text)
    lines = [first]
    for item in items:
        if cell_len(lines[-1]) > width or cell_len(item) > width or cell_len(f"{lines[-1]} {item}") <= width:
            lines[-1] += f" {item}"
        else:
            lines.append(item)
    return "\n".join(lines)


class _Cell(NamedTuple):
    text: str
    """Empty if there is nothing to tell."""
    brief: str = ""
    """For where the text does not fit."""
    blank: str = ""
    """For where an empty cell stands beside full ones."""


class Vocabulary:
    """A game's values in words."""

    def __init__(self, rules: Rules) -> None:
        self.program = inspection.program_of(rules)
        self.tables = rules.tables
        self._graphs = rules.graphs

    def title(self, table: str, row: str) -> str:
        title = self.tables[table][row].get("title")
        return title if title and isinstance(title, str) else spaced(row)

    def names(self) -> dict[str, str]:
        """The name behind each thing that a person may call a constant, a table or a row."""
        rows = [(table, row) for table, rows in self.tables.items() for row in rows]
        plain = [*self.program.constants, *self.tables, *(row for _, row in rows)]
        return {self.title(table, row): row for table, row in rows} | {name: name for name in plain}

    def constant(self, name: str, value: Json) -> str:
        cell = self.cell(value, self.program.constants[name].type)
        return cell.text or cell.blank or "none"

    def cells(self, table: str, row: str) -> str:
        """A row's printed values, and its neighbours."""
        columns = self.program.tables[table].columns
        parts = [
            f"{spaced(column)}: {text}"
            for column, value in self.tables[table][row].items()
            if column != "title" and (text := self.cell(value, columns[column].type.items).text)
        ]
        parts += [
            f"{spaced(name)}: {', '.join(self.title(table, other) for other in links[row])}"
            for name, links in self._graphs.items()
            if self.program.graphs[name].type.items.items.table == table and links[row]
        ]
        return "; ".join(parts)

    def cell(self, value: Json, type_: Type) -> _Cell:
        if isinstance(value, dict) and value.get("hidden") is True:
            if not value.get("size"):
                return _Cell("", blank="" if "size" in value else "?")
            return (
                _Cell(f"{value['size']} hidden", str(value["size"])) if type_.item else _Cell("hidden", "?")
            )
        if value is None:
            return _Cell("")
        if type_.item and type_.kind == "bag":
            items = [(self._item(name, type_.item), count) for name, count in value["items"].items()]
            alone = all(count == 1 for _, count in items)
            times = " " if type_.item.kind == "row" else " × "
            text = ", ".join(name if alone else f"{count}{times}{name}" for name, count in items)
            return _Cell(text, str(value["size"]))
        if type_.item:
            cells = [self.cell(item, type_.item) for item in value]
            return _Cell(", ".join(cell.text or cell.blank or "none" for cell in cells), str(len(value)))
        if type_.kind == "bool":
            return _Cell("yes" if value else "", blank="no")
        if value == 0 and not type_.optional:
            return _Cell("", blank="0")
        return _Cell(self._item(value, type_))

    def _item(self, value: Json, type_: Type) -> str:
        return (
            self.title(type_.table, value)
            if type_.kind == "row" and value in self.tables[type_.table]
            else str(value)
        )


_Group = dict[str, dict[str, _Cell]]
"""By the variable's label, and then by the row's."""


class Sections:
    def __init__(self, words: Vocabulary, view: Mapping[str, Any], width: int) -> None:
        self._words, self._width = words, width
        self._players = [words.title(words.program.player_table, player) for player in view["players"]]
        self._facts: dict[str, str] = {}
        self._grids: dict[str, list[list[str]]] = {}
        groups: dict[str, _Group] = {}
        for variable in words.program.variables:
            self._sort(variable, view["state"][variable.name], groups)
        if of_players := groups.pop(words.program.player_table, None):
            self._by_player(of_players)
        for table, group in groups.items():
            self._by_row(table, group)

    def drawn(self, before: Mapping[str, object]) -> tuple[list[RenderableType], dict[str, object]]:
        """The drawings of what differs from `before`, and the next `before`."""
        now: dict[str, object] = {f"fact {label}": text for label, text in self._facts.items()}
        drawings: list[RenderableType] = []
        for name, (head, *rows) in self._grids.items():
            now |= {f"row {name} {row[0]}": (head, row) for row in rows}
            if changed := [row for row in rows if before.get(f"row {name} {row[0]}") != (head, row)]:
                drawings.append(_grid(head, changed))
        if facts := [fact for fact in self._facts.items() if before.get(f"fact {fact[0]}") != fact[1]]:
            drawings.append(two_columns(facts, self._width))
        return drawings, now

    def _sort(self, variable: VariableInfo, value: Json, groups: dict[str, _Group]) -> None:
        """A variable goes by its first index that is not a player, if it has one."""
        words, tables, label = self._words, variable.index_tables, spaced(variable.name)
        cells = {keys: words.cell(leaf, variable.type) for keys, leaf in self._leaves(tables, value)}
        if not any(cell.text for cell in cells.values()) and variable.name != words.program.score_name:
            return
        others = [n for n, table in enumerate(tables) if table != words.program.player_table]
        if len(tables) == 1:
            rows = {keys[0]: cell for keys, cell in cells.items()}
            groups.setdefault(tables[0], {})[label] = rows
        elif others:
            axis, parts = others[0], dict[str, list[str]]()
            for keys, cell in cells.items():
                rest = " ".join(keys[:axis] + keys[axis + 1 :])
                parts.setdefault(keys[axis], []).extend([f"{rest}: {cell.text}"] if cell.text else [])
            joined = {row: _Cell("; ".join(texts)) for row, texts in parts.items()}
            groups.setdefault(tables[axis], {})[label] = joined
        elif tables:
            rows = {", ".join(keys): cell for keys, cell in cells.items()}
            groups.setdefault(", ".join(["player"] * len(tables)), {})[label] = rows
        else:
            self._facts[label] = cells[()].text

    def _leaves(self, tables: tuple[str, ...], value: Json) -> Iterator[tuple[tuple[str, ...], Json]]:
        if not tables:
            yield (), value
            return
        titles = [self._words.title(tables[0], row) for row in value]
        # Rows may share a title.
        names = titles if len(set(titles)) == len(titles) else list(value)
        for name, inner in zip(names, value.values(), strict=True):
            for keys, leaf in self._leaves(tables[1:], inner):
                yield (name, *keys), leaf

    def _by_player(self, group: _Group) -> None:
        """A column for each player. What does not fit in one is told below the table."""
        room = (self._width - min(_WIDEST_COLUMN, max(map(cell_len, group)))) // len(self._players) - _GAP
        if room < 5:
            self._by_row(self._words.program.player_table, group)
            return
        rows = []
        for label, cells in group.items():
            row = [label]
            for name in self._players:
                cell = cells.get(name, _Cell(""))
                if cell_len(cell.text) > room and cell.brief:
                    if not cell.text.endswith(" hidden"):
                        self._facts[f"{label} ({name})"] = cell.text
                    cell = _Cell(cell.brief)
                row.append(cell.text or cell.blank)
            rows += [row] if any(row[1:]) else []
            if absent := _listing({name: cell for name, cell in cells.items() if name not in self._players}):
                self._facts[f"{label} (others)"] = absent
        self._grids[""] = [["", *self._players], *rows]

    def _by_row(self, table: str, group: _Group) -> None:
        """A line for each row, in as many tables as the width calls for."""
        names = list(dict.fromkeys(name for cells in group.values() for name in cells))
        for batch in self._batches(group, max(map(cell_len, [table, *names]))):
            if len(batch) == 1:
                self._facts[batch[0]] = _listing(group[batch[0]])
                continue
            rows = [(name, [group[label].get(name, _Cell("")) for label in batch]) for name in names]
            self._grids[f"{table} {batch[0]}"] = [
                [spaced(table), *batch],
                *(
                    [name, *(c.text or c.blank for c in cells)]
                    for name, cells in rows
                    if any(c.text for c in cells)
                ),
            ]

    def _batches(self, group: _Group, first: int) -> list[list[str]]:
        batches: list[list[str]] = []
        used = self._width
        for label, cells in group.items():
            needed = _GAP + min(
                _WIDEST_COLUMN, max(map(cell_len, [label, *(c.text for c in cells.values())]))
            )
            if used + needed > self._width:
                batches.append([])
                used = min(_WIDEST_COLUMN, first)
            batches[-1].append(label)
            used += needed
        return batches


def _listing(cells: Mapping[str, _Cell]) -> str:
    return "; ".join(f"{name}: {cell.text}" for name, cell in cells.items() if cell.text)


def _grid(head: list[str], rows: list[list[str]]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for number, title in enumerate(head):
        table.add_column(safe(title), overflow="fold", style="" if number else "bold")
    for row in rows:
        table.add_row(*map(safe, row))
    return table
