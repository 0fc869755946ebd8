"""Sheets as CSV files, and CSV as people's programs save it."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from itertools import islice

from shogun_rules.errors import UsageError, printable
from shogun_rules.sheets.grid import CellBudget, Grid, Place, Remark, folded, refusal
from shogun_rules.sheets.layout import Sheet, Value
from shogun_rules.sheets.records import HEADER_ROWS

SUFFIXES = (".csv", ".tsv", ".txt")
_DELIMITERS = ",;\t|"
_DECLARED_DELIMITER = re.compile(r'"?sep=(.)"?[\r\n]', re.IGNORECASE)
_LEGACY_ENCODINGS = ("cp1252", "cp1250", "cp1251", "cp932", "gbk", "cp949", "mac_roman", "cp850", "koi8_r")
_WESTERN = re.compile(r"(?:[\x00-\x7f\xa0‘’“”„«»–—…×°€]|(?<![^\W\d])[À-Þ]|[ß-ÿœ](?![À-ÿ]{2}))*+")

# An apostrophe goes where a program would start a formula, even one that splits cells at semicolons, and
# before text that it would turn into a number or a date. Text that looks escaped already gets one more.
_FORMULA = r"""'*[\s"]*[=+\-@＝＋－＠]"""
_NUMBER = r"'*(?:[0-9][0-9.:/%eE-]*|(?i:true|false))$"
_TO_ESCAPE = re.compile(rf"(?:^|(?<=;))(?={_FORMULA})")
_ESCAPE = re.compile(rf"(?:^|(?<=;))'(?={_FORMULA})|^'(?={_NUMBER})")


def csv_bytes(sheet: Sheet) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(heading.label for heading in sheet.headings)
    for line in sheet.lines:
        cells = [line.cells.get(heading.label, "") for heading in sheet.headings[1:]]
        writer.writerow(map(_inert, [line.name, *cells]))
    # Without the mark, Excel reads other scripts in the system's own encoding.
    return text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig")


def _inert(cell: Value | str) -> str | int:
    text = cell.shown if isinstance(cell, Value) else printable(cell)
    if isinstance(text, int):
        return text
    is_text_value = isinstance(cell, Value) and cell.type.kind == "text"
    if (is_text_value or text.startswith("'")) and re.match(_NUMBER, text):
        return f"'{text}"
    return _TO_ESCAPE.sub("'", text)


def decoded(
    data: bytes, label: str, encoding: str | None, known: Collection[str], note: Callable[[Remark], None]
) -> str:
    """The file's text. Where it is not Unicode, the `known` words of the rules help to tell its encoding."""
    marked = json.detect_encoding(data)
    if encoding and marked == "utf-8":
        try:
            return data.decode(encoding)
        except LookupError:
            raise UsageError(f"there is no encoding '{encoding}'") from None
        except UnicodeError:
            raise refusal(Place(label), f"this is not {encoding} text") from None
    with suppress(UnicodeError):
        return data.decode(marked)
    readings = {}
    for name in _LEGACY_ENCODINGS if marked == "utf-8" else ():
        with suppress(UnicodeError):
            readings[name] = data.decode(name)
    familiar = {name: len(foreign_words(text).intersection(known)) for name, text in readings.items()}
    best = max(familiar, key=familiar.__getitem__, default=None)
    if best is None or not (familiar[best] or (best == "cp1252" and _WESTERN.fullmatch(readings[best]))):
        raise refusal(Place(label), "this is not UTF-8; save it as 'CSV UTF-8', or name it with --encoding")
    sample = ", ".join(sorted(foreign_words(readings[best]))[:3])
    note(Remark(Place(label), f"read as {best}; if that garbles {sample or 'it'}, name another --encoding"))
    return readings[best]


def foreign_words(text: str) -> set[str]:
    return {word for word in re.findall(r"\w+", text) if not word.isascii()}


def read_csv(text: str, name: str, label: str, labels: Collection[str], budget: CellBudget) -> Grid:
    """Split the text at the delimiter that shows most of the known column `labels` in one row."""
    if "\0" in text:
        raise refusal(Place(label), "this is not text; save the sheet as .xlsx or as 'CSV UTF-8'")

    def labels_found(delimiter: str) -> int:
        found = 0
        with suppress(csv.Error):
            for row in islice(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter), HEADER_ROWS):
                found = max(found, sum(folded(cell).strip('"') in labels for cell in row[:5000]))
        return found

    declared = _DECLARED_DELIMITER.match(text)
    delimiter = declared[1] if declared and declared[1] in _DELIMITERS else max(_DELIMITERS, key=labels_found)
    # The strict reader refuses spaces after a closing quote, which mean nothing.
    tidy = re.sub(rf'("(?:[^"]|"")*+")( +(?=[{delimiter}\r\n]|$))?', r"\1", text)
    reader = csv.reader(
        io.StringIO(tidy, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    rows: list[list[str]] = []
    try:
        for row in reader:
            budget.spend(row, label)
            rows.append([_ESCAPE.sub("", cell.strip()) for cell in row])
    except csv.Error as error:
        message = f"this row cannot be read ({error}); look for a quote that is not closed"
        raise refusal(Place(label, len(rows) + 1, 1), message) from None
    return Grid(name, label, rows)
