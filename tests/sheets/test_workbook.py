import datetime
import sys
import zipfile

import openpyxl
import pytest

from shogun_rules.errors import UsageError
from shogun_rules.sheets import SheetError, export_sheets, files, grid, import_sheets
from support.sheets import MARKET, changes, rules_of


@pytest.fixture
def path(tmp_path):
    export_sheets(rules_of(MARKET), tmp_path / "box.xlsx")
    return tmp_path / "box.xlsx"


def with_cell(path, sheet, cell, value):
    book = openpyxl.load_workbook(path)
    book[sheet][cell] = value
    book.save(path)
    return import_sheets(rules_of(MARKET), path)


def test_the_workbook_explains_itself(path):
    book = openpyxl.load_workbook(path)
    good = book["good"]

    assert book.sheetnames == ["Read me", "good", "town", "road", "constants", "rulings"]
    assert list(good.values) == [
        ("name", "price", "rare", "assumed", "confirmed", "description"),
        ("fish", 2, "no", "price", None, None),
        ("salt", 3, "yes", "price", None, "Kept dry."),
    ]
    assert [cell.fill.fill_type for cell in good[2][:3]] == [None, "solid", None]
    assert "What is sold." in good["A1"].comment.text
    assert "a whole number" in good["B1"].comment.text
    offers = {str(v.sqref)[:2]: v.formula1 for v in book["town"].data_validations.dataValidation}
    assert offers["C2"].startswith("'good'!$A$2:")


@pytest.mark.parametrize(("value", "written"), [(5, "5"), (5.0, "5"), ("5", "5"), (0.1 * 3 * 10 + 2, "5")])
def test_a_number_is_read_however_it_is_stored(path, value, written):
    assert changes(with_cell(path, "good", "B2", value)) == [f"set good.fish.price = {written}"]


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (datetime.date(2026, 3, 1), "this has become a date"),
        ("=1+1", "this formula has no result"),
        ("#REF!", "this shows the error #REF!"),
        (3.1, "'3.1' is not a whole number"),
    ],
)
def test_what_a_spreadsheet_made_of_a_list_is_refused(path, value, message):
    with pytest.raises(SheetError, match=f"box.xlsx, sheet town, cell E2: {message}"):
        with_cell(path, "town", "E2", value)


def test_a_cell_far_down_the_sheet_meets_the_limit(path, monkeypatch):
    monkeypatch.setattr(grid, "MOST_CELLS", 1000)
    with pytest.raises(SheetError, match="over the limit of 1,000 cells"):
        with_cell(path, "good", "A1048576", "tea")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"<c/>" * 20_000, "XML tags"),
        (b" " * 300_000, "unzipped, this workbook is over"),
        ('<!DOCTYPE a [<!ENTITY b "c">]>'.encode("utf-16"), "entities"),
    ],
    ids=["tags", "zip", "entities"],
)
def test_a_bomb_is_refused(path, content, message, monkeypatch):
    monkeypatch.setattr(grid, "MOST_UNPACKED_BYTES", 200_000)
    monkeypatch.setattr(grid, "MOST_XML_TAGS", 10_000)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/extra.xml", content)
    with pytest.raises(SheetError, match=message):
        import_sheets(rules_of(MARKET), path)


def test_a_large_a_cut_and_an_old_workbook_are_refused(path, monkeypatch):
    for data, message in [
        (path.read_bytes()[:900], "cannot be read as a workbook"),
        (b"\xd0\xcf\x11\xe0", "as .xlsx"),
    ]:
        path.write_bytes(data)
        with pytest.raises(SheetError, match=message):
            import_sheets(rules_of(MARKET), path)
    monkeypatch.setattr(files, "MOST_BYTES", 3)
    with pytest.raises(SheetError, match="over the limit of 3 bytes"):
        import_sheets(rules_of(MARKET), path)


def test_without_the_extra_a_workbook_names_it_and_csv_works(tmp_path, monkeypatch):
    monkeypatch.delitem(sys.modules, "shogun_rules.sheets.workbook", raising=False)
    monkeypatch.setitem(sys.modules, "openpyxl", None)

    with pytest.raises(UsageError, match=r'pip install "\.\[sheets\]"'):
        export_sheets(rules_of(MARKET), tmp_path / "box.xlsx")
    assert len(export_sheets(rules_of(MARKET), tmp_path / "box")) == 5
