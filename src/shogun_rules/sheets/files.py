"""Writes the sheets to a workbook or a folder, and finds them again in what people hand back."""

from __future__ import annotations

import errno
import os
import re
from collections.abc import Iterator
from pathlib import Path

from shogun_rules.engine.api import inspect
from shogun_rules.errors import UsageError
from shogun_rules.sheets import csv_files
from shogun_rules.sheets.grid import MOST_BYTES, MOST_SHEETS, CellBudget, Grid, Place, Remark, folded, refusal
from shogun_rules.sheets.layout import Layout, Sheet
from shogun_rules.sheets.records import header_of
from shogun_rules.syntax.suggest import did_you_mean

_OTHER_SPREADSHEETS = (".xls", ".xlsb", ".xlsm", ".ods", ".numbers")
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def write_sheets(layout: Layout, target: Path) -> list[Path]:
    suffix = target.suffix.lower()
    if suffix in (*_OTHER_SPREADSHEETS, *csv_files.SUFFIXES):
        raise UsageError(f"{target} should end in .xlsx for a workbook, or name a folder for CSV files")
    if suffix == ".xlsx":
        from shogun_rules.sheets.workbook import workbook_bytes

        contents = {target: workbook_bytes(layout)}
    else:
        contents = {target / f"{sheet.file}.csv": csv_files.csv_bytes(sheet) for sheet in layout.sheets}
        target.mkdir(parents=True, exist_ok=True)
    if taken := next(filter(os.path.lexists, contents), None):
        reason = "this file already exists, and may hold your edits; choose another name, or delete it"
        raise OSError(errno.EEXIST, reason, str(taken))
    made = []
    try:
        for path, data in contents.items():
            with path.open("xb") as file:
                made.append(path)
                file.write(data)
    except BaseException:  # Half a sheet would import as one whose last rows are removed.
        for path in made:
            path.unlink()
        raise
    return made


def read_sheets(
    layout: Layout, source: Path, encoding: str | None, notes: list[Remark]
) -> list[tuple[Sheet, Grid]]:
    """Each sheet of the rules that the source holds, with its cells. Raises `SheetError` or `OSError`."""
    grids = [g for g in _grids(layout, source, encoding, notes) if folded(g.name) != folded(layout.guide_tab)]
    found: dict[str, Grid] = {}
    strangers = []
    for grid in grids:
        sheet = _named(layout, grid.name) or (_by_columns(layout, grid) if len(grids) == 1 else None)
        if sheet is None:
            strangers.append(grid)
        elif (first := found.setdefault(sheet.file, grid)) is not grid:
            raise refusal(Place(grid.label), f"this and {first.label} are both '{sheet.name}'; remove one")
    absent = [sheet.file for sheet in layout.sheets if sheet.file not in found]
    for grid in strangers:
        if guess := did_you_mean(grid.name, absent):
            raise refusal(Place(grid.label), f"the rules have no sheet '{grid.name}'{guess}")
        if any(map(any, grid.rows)):
            notes.append(Remark(Place(grid.label), "the rules have nothing of this name, so it is not read"))
    if not found and (layout.sheets or strangers):
        message = f"no sheet here is named after one of the rules' own: {', '.join(absent[:20])}"
        raise refusal(Place(str(source)), message)
    return [(sheet, found[sheet.file]) for sheet in layout.sheets if sheet.file in found]


def _named(layout: Layout, name: str) -> Sheet | None:
    """Programs save the sheet `card` of `box` as "box - card.csv", and browsers add a "(1)"."""
    for sheet in layout.sheets:
        if name in (sheet.file, sheet.tab):
            return sheet
    bare = re.sub(r" ?\([0-9]+\)$", "", name)
    for key in (folded(bare), folded(bare.rpartition("-")[2])):
        if len(found := [s for s in layout.sheets if key in (folded(s.file), folded(s.tab))]) == 1:
            return found[0]
    return None


def _by_columns(layout: Layout, grid: Grid) -> Sheet | None:
    """The one sheet that has all its columns in the grid, and one of its rows."""
    texts = {folded(cell) for row in grid.rows for cell in row if isinstance(cell, str)}
    fitting = [
        sheet
        for sheet in layout.sheets
        if any(folded(line.name) in texts for line in sheet.lines)
        and set(sheet.values or sheet.headings) <= set(header_of(grid, sheet)[1].values())
    ]
    return fitting[0] if len(fitting) == 1 else None


def _grids(layout: Layout, source: Path, encoding: str | None, notes: list[Remark]) -> Iterator[Grid]:
    budget = CellBudget()
    labels = {folded(heading.label) for sheet in layout.sheets for heading in sheet.headings}
    files = inspect(layout.rules).bundle.files.values()
    known = {word for file in files for word in csv_files.foreign_words(file.text)}
    for path in _csv_files_in(source, notes) if source.is_dir() else [source]:
        data, label = _read(path), str(path)
        if data.startswith(_OLD_OFFICE) or path.suffix.lower() in (".ods", ".numbers"):
            raise refusal(Place(label), "this kind of file is not read; save it as .xlsx, with no password")
        if data.startswith(_ZIP):
            from shogun_rules.sheets.workbook import read_workbook

            yield from read_workbook(data, label, budget)
        else:
            text = csv_files.decoded(data, label, encoding, known, notes.append)
            yield csv_files.read_csv(text, path.stem, label, labels, budget)


def _csv_files_in(folder: Path, notes: list[Remark]) -> list[Path]:
    found = []
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$")):  # Lock files and the like.
            continue
        if path.suffix.lower() in csv_files.SUFFIXES:
            found.append(path)
        elif path.suffix.lower() in (".xlsx", *_OTHER_SPREADSHEETS):
            notes.append(Remark(Place(str(path)), "a workbook in a folder is not read; import it by itself"))
    if len(found) > MOST_SHEETS:
        raise refusal(Place(str(folder)), f"this is over the limit of {MOST_SHEETS:,} sheets")
    return found


def _read(path: Path) -> bytes:
    size = path.stat().st_size
    if not path.is_file():  # Opening a pipe or a device could wait for ever.
        raise OSError(errno.EINVAL, "Not an ordinary file", str(path))
    if size > MOST_BYTES:
        raise refusal(Place(str(path)), f"this file is over the limit of {MOST_BYTES:,} bytes")
    return path.read_bytes()
