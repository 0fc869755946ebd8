"""Sheets as one .xlsx workbook. This is the only module that needs openpyxl."""

from __future__ import annotations

import io
import math
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from typing import Any

from shogun_rules.checker.types import Type
from shogun_rules.errors import Error, UsageError, printable
from shogun_rules.sheets import grid
from shogun_rules.sheets.grid import Cell, CellBudget, Grid, Place, Unreadable, column_letters, refusal
from shogun_rules.sheets.layout import Layout, Sheet, Value

try:
    import openpyxl
    from openpyxl.comments import Comment
    from openpyxl.styles import Alignment, Font, PatternFill
    from openpyxl.utils import quote_sheetname
    from openpyxl.worksheet.datavalidation import DataValidation
    from openpyxl.worksheet.hyperlink import Hyperlink
    from openpyxl.worksheet.worksheet import Worksheet
except ImportError as error:
    raise UsageError(
        f'A workbook needs {error.name}. Install it with: pip install ".[sheets]"\n'
        "A folder of CSV files needs nothing more."
    ) from None

_LONGEST_TEXT = 32_767
_SPARE_ROWS = 500
"""The lists to pick from reach this far below the last row, for new ones."""
_WIDEST_COLUMN = 70
_LINE_POINTS = 15
_ASSUMED = PatternFill("solid", fgColor="FFF2B3")
_HEADER = PatternFill("solid", fgColor="33415C")
_FOR_READING = Font(name="Calibri", size=11, color="666666")
_GUIDE = (
    "Each sheet is a table or a graph of the game. Hold the pointer over a heading to see what it takes.",
    "Yellow cells are assumed: no source gives them. Type over those that differ from your box.",
    "Where your box agrees, write yes under 'confirmed'.",
    "Add rows at the end of a sheet, and delete the rows that your box does not have.",
    "Then save the workbook, and give it to 'shogun-rules sheets import'.",
)


def workbook_bytes(layout: Layout) -> bytes:
    book = openpyxl.Workbook()
    book.remove(book.worksheets[0])
    _write_guide(book.create_sheet(layout.guide_tab), layout)
    tables = {sheet.name: sheet for sheet in layout.sheets if sheet.kind == "table"}
    for sheet in layout.sheets:
        page = book.create_sheet(sheet.tab)
        _write_sheet(page, sheet)
        _offer_choices(page, sheet, tables, layout)
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


def _put(page: Worksheet, row: int, column: int, value: str | int) -> Any:
    """Write one cell. Text stays text, whatever it starts with."""
    cell: Any = page.cell(row, column)
    if isinstance(value, int):
        cell.value, cell.number_format = value, "0"
    elif value:
        text = re.sub("_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", printable(value))
        if len(text) > _LONGEST_TEXT:
            message = f"a workbook's cell holds at most {_LONGEST_TEXT:,} characters; export to a folder"
            raise refusal(Place(page.title, row, column), message)
        cell.value = text
        cell.data_type, cell.number_format = "s", "@"
    cell.alignment = Alignment("left", "top", wrap_text=len(str(value)) > _WIDEST_COLUMN)
    return cell


def _write_header(page: Worksheet, row: int, labels: list[str]) -> None:
    for column, label in enumerate(labels, 1):
        cell = _put(page, row, column, label)
        cell.font, cell.fill = Font(name="Calibri", size=11, bold=True, color="FFFFFF"), _HEADER


def _fit(page: Worksheet, first_row: int) -> None:
    """Give each cell the room that its text needs, and print the sheet on one page's width."""
    for column, values in enumerate(page.iter_cols(min_row=first_row, values_only=True), 1):
        widest = max(len(str(value or "")) for value in values)
        page.column_dimensions[column_letters(column)].width = min(widest, _WIDEST_COLUMN) + 5
    for row, values in enumerate(page.iter_rows(min_row=first_row, values_only=True), first_row):
        if (lines := math.ceil(max(len(str(value or "")) for value in values) / _WIDEST_COLUMN)) > 1:
            page.row_dimensions[row].height = min(lines, 20) * _LINE_POINTS
    page.print_options.gridLines = True
    page.sheet_properties.pageSetUpPr.fitToPage = True  # type: ignore[union-attr]
    page.page_setup.fitToHeight = 0


def _write_guide(page: Worksheet, layout: Layout) -> None:
    title = " + ".join([layout.rules.title, *layout.rules.variants])
    for row, text in enumerate([title, "", *_GUIDE], 1):
        _put(page, row, 1, text).alignment = Alignment(wrap_text=False)
    page["A1"].font = Font(name="Calibri", size=16, bold=True)
    top = len(_GUIDE) + 4
    _write_header(page, top, ["sheet", "rows", "to check", "what it holds"])
    for row, sheet in enumerate(layout.sheets, top + 1):
        link = _put(page, row, 1, sheet.tab)
        link.hyperlink = Hyperlink(link.coordinate, location=f"{quote_sheetname(sheet.tab)}!A1")
        link.font = Font(name="Calibri", size=11, color="1155CC", underline="single")
        marked = sum(bool(line.cells.get(sheet.label("assumed"))) for line in sheet.lines)
        to_check = len(sheet.lines) if sheet.is_assumed else marked
        for column, value in enumerate([len(sheet.lines), to_check or "", sheet.description], 2):
            _put(page, row, column, value)
    _fit(page, top)


def _write_sheet(page: Worksheet, sheet: Sheet) -> None:
    _write_header(page, 1, [heading.label for heading in sheet.headings])
    for column, heading in enumerate(sheet.headings, 1):
        about = f"{sheet.description}\n" * (column == 1 and bool(sheet.description))
        page.cell(1, column).comment = Comment(printable(about + heading.help), "shogun-rules", 110, 320)
        for row, line in enumerate(sheet.lines, 2):
            content = line.name if column == 1 else line.cells.get(heading.label, "")
            cell = _put(page, row, column, content.shown if isinstance(content, Value) else content)
            if content.assumed if isinstance(content, Value) else sheet.is_assumed and heading.type:
                cell.fill = _ASSUMED
            if heading.role in ("assumed", "description"):
                cell.font = _FOR_READING
        if heading.type and heading.type.kind != "int":
            # Or the program would turn a new row's "3, 4" into a date or a fraction.
            page.column_dimensions[column_letters(column)].number_format = "@"
    page.freeze_panes = "B2"
    page.print_title_rows = "1:1"
    _fit(page, 1)


def _offer_choices(page: Worksheet, sheet: Sheet, tables: dict[str, Sheet], layout: Layout) -> None:
    def choices(type_: Type | None) -> str:
        if type_ is None or type_.kind not in ("bool", "row"):
            return ""
        if type_.kind == "bool":
            return '"yes,no"'
        if table := tables.get(type_.table):
            return f"{quote_sheetname(table.tab)}!$A$2:$A${len(table.lines) + _SPARE_ROWS}"
        return f'"{",".join(layout.tables[type_.table])}"'  # The players have no sheet.

    def offer(formula: str, cells: str) -> None:
        if formula:
            # It refuses nothing, since a title may stand for a name.
            validation = DataValidation("list", formula1=formula, allow_blank=True, showErrorMessage=False)
            validation.add(cells)
            page.add_data_validation(validation)

    for column, heading in enumerate(sheet.headings, 1):
        letter = column_letters(column)
        formula = '"yes"' if heading.role == "confirmed" else choices(heading.type)
        offer(formula, f"{letter}2:{letter}{len(sheet.lines) + _SPARE_ROWS}")
        for row, line in enumerate(sheet.lines, 2):
            if heading.type is None and isinstance(value := line.cells.get(heading.label), Value):
                offer(choices(value.type), f"{letter}{row}")


def read_workbook(data: bytes, label: str, budget: CellBudget) -> list[Grid]:
    try:
        _require_harmless(data, label)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # They are about features that hold no values.
            return list(_grids(data, label, budget))
    except Error:
        raise
    except Exception as error:  # openpyxl lets out whatever a damaged file makes it run into.
        message = f"this cannot be read as a workbook ({error!s:.100}); save it again as .xlsx"
        raise refusal(Place(label), message) from None


def _require_harmless(data: bytes, label: str) -> None:
    """Refuse a small file that would unpack to a huge one, as a zip or through XML entities."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        # zipfile reads no more of a member than its stated size.
        if sum(member.file_size for member in archive.infolist()) > grid.MOST_UNPACKED_BYTES:
            limit = f"{grid.MOST_UNPACKED_BYTES:,} bytes"
            raise refusal(Place(label), f"unzipped, this workbook is over the limit of {limit}")
        tags = 0
        for member in archive.infolist():
            with archive.open(member) as part:
                content = part.read(member.file_size)
            if b"<!ENTITY" in content.replace(b"\0", b""):
                raise refusal(Place(label), "this workbook declares XML entities, which none needs")
            if (tags := tags + content.count(b"<")) > grid.MOST_XML_TAGS:
                raise refusal(Place(label), f"this is over the limit of {grid.MOST_XML_TAGS:,} XML tags")


def _grids(data: bytes, label: str, budget: CellBudget) -> Iterator[Grid]:
    # One reading gives each formula's last result, and the other tells which cells are formulas.
    results, formulas = (
        openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=only, keep_links=False)
        for only in (True, False)
    )
    if len(results.worksheets) > grid.MOST_SHEETS:
        raise refusal(Place(label), f"this is over the limit of {grid.MOST_SHEETS:,} sheets")
    pages: list[tuple[Any, Any]] = list(zip(results.worksheets, formulas.worksheets, strict=True))
    for page, twin in pages:
        sheet_label = f"{label}, sheet {page.title}"
        page.reset_dimensions()  # Some programs state a wrong size.
        twin.reset_dimensions()
        rows: list[Sequence[Cell]] = []
        for cells, written in zip(page.rows, twin.rows, strict=True):
            rows.append(tuple(map(_cell, cells, written)))
            budget.spend(rows[-1], sheet_label)
        yield Grid(page.title, sheet_label, grid.trimmed(rows))


def _cell(result: Any, written: Any) -> Cell:
    value = result.value
    if value is None:
        if written.data_type == "f" and result.data_type != "str":
            return Unreadable("this formula has no result; open the workbook and save it, or type the value")
        return ""
    if result.data_type == "e":
        return Unreadable(f"this shows the error {value}")
    if isinstance(value, str):
        return re.sub("_x(000D|005F)_", lambda found: chr(int(found[1], 16)), value)
    if isinstance(value, bool):
        return "true" if value else "false"
    if not isinstance(value, int | float):
        return Unreadable("this has become a date or a time; format the cell as text, and type it again")
    if "%" in result.number_format:
        return Unreadable("this is formatted as a percentage; type a plain number")
    # A spreadsheet counts to 15 digits, and its sums may be off beyond them.
    text = f"{value:.15g}"
    return str(int(float(text))) if float(text).is_integer() else text
