"""A player's view of any game, as plain tables.

State that shares an index shares a table. What is empty, or hidden without a size, is left out.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from rich.cells import cell_len

from shogun_rules.engine.api import Json, StateVariable
from shogun_rules.render.vocabulary import ValueText, Vocabulary
from shogun_rules.words import spaced

WIDEST_COLUMN = 24
GAP = 2

_Group = dict[str, dict[str, ValueText]]
"""By the variable's label, and then by the row's."""


class ViewTables:
    """`grids` holds each table as its heading and then its rows; `facts` holds the rest, by label.

    All of it is plain text, not escaped. `width` is the characters that fit across, and `you` the
    player whose view it is.
    """

    def __init__(
        self, words: Vocabulary, view: Mapping[str, Any], width: int, you: str | None = None
    ) -> None:
        self._words, self._width = words, width
        self._you = you and words.title(words.declared.player_table, you)
        self._shapes = Counter(variable.index_tables for variable in words.declared.variables.values())
        self._players = [words.title(words.declared.player_table, player) for player in view["players"]]
        self.facts: dict[str, str] = {}
        self.grids: dict[str, list[list[str]]] = {}
        groups: dict[str, _Group] = {}
        for variable in words.declared.variables.values():
            self._sort(variable, view["state"][variable.name], groups)
        for variable in words.declared.variables.values():
            self._place_pieces(variable, view["state"][variable.name], groups)
        if of_players := groups.pop(words.declared.player_table, None):
            self._by_player(of_players)
        for table, group in groups.items():
            self._by_row(table, group)
        # The viewer's own things come last, next to their question.
        self.facts = dict(sorted(self.facts.items(), key=lambda fact: fact[0].startswith("your ")))

    def _place_pieces(self, variable: StateVariable, value: Json, groups: dict[str, _Group]) -> None:
        """State that tells where each thing stands is turned round, to tell what stands in each place."""
        tables, place, label = variable.index_tables, variable.type.table, spaced(variable.name)
        if len(tables) != 1 or place not in groups or self._words.declared.player_table in (place, *tables):
            return
        if place != tables[0] and list(groups.get(tables[0], ())) == [label] and place in self._words.mapped:
            standing: dict[str, list[str]] = {}
            for name, cell in groups[tables[0]][label].items():
                if cell.text == "hidden":
                    return
                standing.setdefault(cell.text, []).append(name)
            standing.pop("", None)
            del groups[tables[0]]
            groups[place][spaced(tables[0])] = {
                at: ValueText(", ".join(names)) for at, names in standing.items()
            }

    def _sort(self, variable: StateVariable, value: Json, groups: dict[str, _Group]) -> None:
        """Variables with the same indexes share a table. A lone one goes by an index that is no player."""
        words, tables, label = self._words, variable.index_tables, _label(variable.name)
        gap = "?" if variable.name.endswith(".known") else "none"
        cells = {keys: words.cell(leaf, variable.type, gap=gap) for keys, leaf in self._leaves(tables, value)}
        if not any(cell.text for cell in cells.values()) and variable.name != words.declared.score_name:
            return
        others = [n for n, table in enumerate(tables) if table != words.declared.player_table]
        if len(tables) == 1:
            rows = {keys[0]: cell for keys, cell in cells.items()}
            groups.setdefault(tables[0], {})[label] = rows
        elif others and self._shapes[tables] == 1:
            axis, parts = others[0], dict[str, list[str]]()
            for keys, cell in cells.items():
                rest = " ".join(keys[:axis] + keys[axis + 1 :])
                parts.setdefault(keys[axis], []).extend([f"{rest}: {cell.text}"] if cell.text else [])
            joined = {row: ValueText("; ".join(texts)) for row, texts in parts.items()}
            groups.setdefault(tables[axis], {})[label] = joined
        elif tables:
            rows = {", ".join(keys): cell for keys, cell in cells.items()}
            kinds = ("player" if table == words.declared.player_table else table for table in tables)
            groups.setdefault(", ".join(kinds), {})[label] = rows
        else:
            # The name of one card or tile means little without what is printed on it.
            table = variable.type.table if isinstance(value, str) else ""
            plain = table in ("", words.declared.player_table, *words.mapped)
            printed = "" if plain else words.cells(table, value)
            self.facts[label] = cells[()].text + (f" ({printed})" if printed else "")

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
        room = (self._width - min(WIDEST_COLUMN, max(map(cell_len, group)))) // len(self._players) - GAP
        if room < 5:
            self._by_row(self._words.declared.player_table, group)
            return
        rows = []
        for label, cells in group.items():
            row = [label]
            for name in self._players:
                cell = cells.get(name, ValueText(""))
                if cell_len(cell.text) > room and cell.brief:
                    if not cell.text.endswith(" hidden"):
                        self.facts[f"your {label}" if name == self._you else f"{label} ({name})"] = cell.text
                    cell = ValueText(cell.brief)
                row.append(cell.text or cell.blank)
            rows += [row] if any(row[1:]) else []
            if absent := _listing({name: cell for name, cell in cells.items() if name not in self._players}):
                self.facts[f"{label} (others)"] = absent
        self.grids[""] = [["", *self._players], *rows]

    def _by_row(self, table: str, group: _Group) -> None:
        """A line for each row, in as many tables as the width calls for."""
        names = list(dict.fromkeys(name for cells in group.values() for name in cells))
        for batch in self._batches(group, max(map(cell_len, [table, *names]))):
            if len(batch) == 1:
                self.facts[batch[0]] = _listing(group[batch[0]])
                continue
            rows = [(name, [group[label].get(name, ValueText("")) for label in batch]) for name in names]
            self.grids[f"{table} {batch[0]}"] = [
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
            needed = GAP + min(WIDEST_COLUMN, max(map(cell_len, [label, *(c.text for c in cells.values())])))
            if used + needed > self._width:
                batches.append([])
                used = min(WIDEST_COLUMN, first)
            batches[-1].append(label)
            used += needed
        return batches


def _label(name: str) -> str:
    """State that the engine adds has a dot in its name, and a pile's gets words of its own."""
    pile, _, part = name.rpartition(".")
    words = {"order": "{} from the top", "known": "{} as known, from the top"}
    return words[part].format(spaced(pile)) if pile and part in words else spaced(name)


def _listing(cells: Mapping[str, ValueText]) -> str:
    return "; ".join(f"{name}: {cell.text}" for name, cell in cells.items() if cell.text)
