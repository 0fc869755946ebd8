"""Tables drawn for a terminal."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping

from rich import box
from rich.cells import cell_len
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from shogun_rules.errors import printable
from shogun_rules.render.view_tables import GAP, WIDEST_COLUMN, ViewTables


def safe(text: str, style: str = "") -> Text:
    """Neither markup nor an escape sequence takes effect."""
    return Text(printable(text), style)


def two_columns(pairs: Collection[tuple[str, str]], width: int) -> Table:
    table = Table.grid(padding=(0, GAP))
    left = min(WIDEST_COLUMN, max((cell_len(label) for label, _ in pairs), default=0))
    table.add_column(style="bold", overflow="fold", max_width=left)
    table.add_column(overflow="fold")
    for label, text in pairs:
        table.add_row(safe(label), safe(_broken_between_items(text, width - left - GAP)))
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


def drawn(
    tables: ViewTables, before: Mapping[str, object], width: int
) -> tuple[list[RenderableType], dict[str, object]]:
    """The drawings of what differs from `before`, and the next `before`."""
    now: dict[str, object] = {f"fact {label}": text for label, text in tables.facts.items()}
    drawings: list[RenderableType] = []
    for name, (head, *rows) in tables.grids.items():
        now |= {f"row {name} {row[0]}": (head, row) for row in rows}
        if changed := [row for row in rows if before.get(f"row {name} {row[0]}") != (head, row)]:
            drawings.append(_grid(head, changed))
    if facts := [fact for fact in tables.facts.items() if before.get(f"fact {fact[0]}") != fact[1]]:
        drawings.append(two_columns(facts, width))
    return drawings, now


def _grid(head: list[str], rows: list[list[str]]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for number, title in enumerate(head):
        table.add_column(safe(title), overflow="fold", style="" if number else "bold")
    for row in rows:
        table.add_row(*map(safe, row))
    return table
