"""A sheet as plain cells, whichever kind of file it is in, and what can be wrong with one."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from shogun_rules.errors import Error, printable

MOST_BYTES = 20_000_000
"""In one file."""
MOST_UNPACKED_BYTES = 100_000_000
"""In a workbook, once it is unzipped."""
MOST_CELLS = 2_000_000
"""In all the sheets together. An empty cell or row counts as a tenth."""
MOST_XML_TAGS = 5_000_000
"""In a workbook. Memory follows these more than bytes."""
MOST_SHEETS = 2_000
MOST_PROBLEMS = 50
"""How many are reported at once."""


class Unreadable(NamedTuple):
    """A cell that holds nothing that the rules could, such as a date."""

    reason: str


Cell = str | Unreadable


class Place(NamedTuple):
    """A sheet, or a cell of it. Rows and columns count from 1."""

    sheet: str
    row: int = 0
    column: int = 0

    def __str__(self) -> str:
        return f"{self.sheet}, cell {column_letters(self.column)}{self.row}" if self.row else self.sheet


class Remark(NamedTuple):
    place: Place
    message: str

    def __str__(self) -> str:
        return printable(f"{self.place}: {self.message}")


class SheetError(Error):
    """The sheets cannot be imported. Each of `problems` has a `place` and a `message`."""

    def __init__(self, problems: Iterable[Remark]) -> None:
        self.problems = tuple(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        more = len(self.problems) - MOST_PROBLEMS
        return "\n".join(map(str, self.problems[:MOST_PROBLEMS])) + f"\n... and {more:,} more" * (more > 0)


def refusal(place: Place, message: str) -> SheetError:
    return SheetError([Remark(place, message)])


class Grid(NamedTuple):
    name: str
    """The name of a workbook's sheet, or of a file without its suffix."""
    label: str
    """What messages call it."""
    rows: Sequence[Sequence[Cell]]


def trimmed(rows: list[Sequence[Cell]]) -> list[Sequence[Cell]]:
    """Without the empty rows at the end."""
    while rows and not any(rows[-1]):
        rows.pop()
    return rows


class CellBudget:
    """Counts the cells that are read."""

    def __init__(self) -> None:
        self._left = float(MOST_CELLS)

    def spend(self, row: Sequence[Cell], label: str) -> None:
        # A workbook may list all its million rows, only because somebody formatted them.
        full = sum(map(bool, row))
        self._left -= full + max(len(row) - full, 1) / 10
        if self._left < 0:
            raise refusal(Place(label), f"the sheets are over the limit of {MOST_CELLS:,} cells")


def column_letters(column: int) -> str:
    """A for 1, and AA for 27."""
    return column_letters((column - 1) // 26) + chr(ord("A") + (column - 1) % 26) if column else ""


def folded(text: str) -> str:
    """One spelling for words that differ only in letter case, or in what stands between them."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", text).casefold().strip())
