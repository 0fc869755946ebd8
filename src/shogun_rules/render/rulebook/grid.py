"""How a table's rows are best set out."""

from __future__ import annotations

from rich.cells import cell_len

from shogun_rules.render.rulebook.book import LabelledValue, Passage

_MOST_COLUMNS = 8


class Grid:
    def __init__(self, table: Passage) -> None:
        self.rows = [part for part in table.parts if part.kind == "row"]
        self.notes = [part for part in table.parts if part.kind != "row"]
        telling = {cell.label for row in self.rows for cell in row.cells if is_telling(row, cell)}
        labels = (cell.label for row in self.rows for cell in row.cells)
        self.labels = [label for label in dict.fromkeys(labels) if label in telling]
        self.as_cards = len(self.labels) > _MOST_COLUMNS or sum(map(has_note, self.rows)) * 2 > len(self.rows)
        """Rows with words of their own need more room than a line."""
        self.all_assumed = all(row.assumed for row in self.rows)

    @property
    def width(self) -> int:
        """The characters across, if headings wrap and cells do not."""
        heads = ["", *(max(label.split(), key=len, default="") for label in self.labels)]
        lines = [heads, *([row.title, *(cell.text for cell in self.cells(row))] for row in self.rows)]
        return sum(max(map(cell_len, column)) + 1 for column in zip(*lines, strict=True))

    def cells(self, row: Passage) -> list[LabelledValue]:
        found = {cell.label: cell for cell in row.cells}
        return [found.get(label, LabelledValue(label, "")) for label in self.labels]


def has_note(row: Passage) -> bool:
    return bool(row.prose or row.parts or row.unexplained or (row.before and row.before.prose))


def is_telling(row: Passage, cell: LabelledValue) -> bool:
    return (
        bool(row.former(cell)) or (bool(cell.text) and not cell.usual) or (cell.assumed and not row.assumed)
    )
