"""Finds the header in a grid of cells, and reads the rows below it by the sheet's headings."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from shogun_rules.sheets.grid import Cell, Grid, Place, Remark, SheetError, Unreadable, folded, refusal
from shogun_rules.sheets.layout import Heading, Sheet
from shogun_rules.syntax.reading import clean
from shogun_rules.syntax.suggest import did_you_mean

HEADER_ROWS = 100
"""The header is looked for in this many rows."""


class Entry(NamedTuple):
    """What one cell holds."""

    text: str
    place: Place


class Record(NamedTuple):
    name: Entry
    cells: Mapping[str, Entry]
    """By the label of the heading. A column that the sheet lacks is not here."""


def text_of(cell: Cell) -> str:
    """A cell's text, without the space around it."""
    return clean(cell).strip().strip("\u200b\ufeff") if isinstance(cell, str) else ""


def _headings_in(row: Sequence[Cell], sheet: Sheet) -> dict[int, Heading]:
    """The heading that each cell of a row names, by its index."""
    exact = {heading.label: heading for heading in sheet.headings}
    loose = {folded(label): heading for label, heading in exact.items()}
    found = {
        index: exact.get(text) or loose.get(folded(text)) for index, text in enumerate(map(text_of, row))
    }
    return {index: heading for index, heading in found.items() if heading}


def header_of(grid: Grid, sheet: Sheet) -> tuple[int, dict[int, Heading]]:
    """The index of the row that names most of the sheet's headings, and those headings."""
    candidates = [_headings_in(row, sheet) for row in grid.rows[:HEADER_ROWS]]
    best = max(candidates, key=lambda found: len(set(found.values())), default={})
    return (candidates.index(best) if best else 0), best


def records(grid: Grid, sheet: Sheet, notes: list[Remark]) -> list[Record]:
    """The rows below the header, without the empty ones. Raises `SheetError`."""
    top, headings = header_of(grid, sheet)
    if not headings:
        labels = ", ".join(heading.label for heading in sheet.headings)
        raise refusal(Place(grid.label), f"no row names the columns; the first should be: {labels}")
    header = list(map(text_of, grid.rows[top]))
    name_index = _name_index(grid, sheet, top, headings)
    headings[name_index] = sheet.headings[0]
    problems = _check_header(grid, sheet, top, headings, notes)
    names = {folded(line.name) for line in sheet.lines}
    for number, row in enumerate(grid.rows[:top], 1):
        texts = list(map(text_of, row))
        if folded("".join(texts[name_index : name_index + 1])) in names and sum(map(bool, texts)) > 1:
            problems.append(
                Remark(Place(grid.label, number, name_index + 1), "move this row below the header")
            )
    found = []
    for number, row in enumerate(grid.rows[top + 1 :], top + 2):
        texts = list(map(text_of, row))
        filled = [index for index, cell in enumerate(row) if texts[index] or isinstance(cell, Unreadable)]
        if not filled or texts == header or (len(filled) == 1 and texts[filled[0]].startswith("#")):
            continue
        for index in filled:
            place = Place(grid.label, number, index + 1)
            if index in headings and isinstance(cell := row[index], Unreadable):
                problems.append(Remark(place, cell.reason))
            elif index not in headings and not "".join(header[index : index + 1]):
                message = "this stands under no heading; give its column one, or put a list in quotes"
                problems.append(Remark(place, message))
        cells = {
            heading.label: Entry("".join(texts[index : index + 1]), Place(grid.label, number, index + 1))
            for index, heading in headings.items()
        }
        if any(entry.text for entry in cells.values()):
            found.append(Record(cells.pop(sheet.headings[0].label), cells))
    if problems:
        raise SheetError(problems)
    return found


def _name_index(grid: Grid, sheet: Sheet, top: int, headings: Mapping[int, Heading]) -> int:
    """The column of the rows' names: the one headed so, or else the first that has no other meaning."""
    for index, heading in headings.items():
        if heading.role == "name":
            return index
    header = [folded(text_of(cell)) for cell in grid.rows[top]]
    for index, label in enumerate(header):
        if index not in headings and label in (folded(sheet.name), "id", "row"):
            return index
    for index in range(min(headings)):
        if any(index < len(row) and text_of(row[index]) for row in grid.rows[top:]):
            return index
    raise refusal(Place(grid.label, top + 1, 1), f"there is no column '{sheet.headings[0].label}'")


def _check_header(
    grid: Grid, sheet: Sheet, top: int, headings: Mapping[int, Heading], notes: list[Remark]
) -> list[Remark]:
    problems, seen = [], set()
    present = {heading.label for heading in headings.values()}
    absent = [heading.label for heading in sheet.headings if heading.label not in present]
    lacking = [heading.label for heading in sheet.values if heading.label in absent]
    for index, text in enumerate(map(text_of, grid.rows[top])):
        place = Place(grid.label, top + 1, index + 1)
        if heading := headings.get(index):
            if heading.label in seen:
                problems.append(Remark(place, f"there is a second column '{heading.label}'; delete one"))
            seen.add(heading.label)
        elif text:
            # Beside a missing column, an unknown one may well hold its values.
            guess = did_you_mean(text[:100], absent) or (lacking and f", and '{lacking[0]}' is missing")
            if guess:
                problems.append(Remark(place, f"'{sheet.name}' has no column '{text:.100}'{guess}"))
            else:
                notes.append(Remark(place, f"the rules have no column '{text:.100}', so it is not read"))
    for label in lacking:
        place = Place(grid.label, top + 1, 1)
        if sheet.kind == "table":
            notes.append(Remark(place, f"there is no column '{label}', so its values stay as they are"))
        elif not problems:
            problems.append(Remark(place, f"there is no column '{label}'"))
    return problems
