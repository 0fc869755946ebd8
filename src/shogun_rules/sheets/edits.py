"""Compares the rows of the sheets with the rules, and lists what an owner changed."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from attrs import Factory, define, frozen

from shogun_rules.checker.types import Type, list_of
from shogun_rules.engine.api import Json
from shogun_rules.errors import printable
from shogun_rules.sheets import values
from shogun_rules.sheets.grid import Place, Remark, SheetError, folded
from shogun_rules.sheets.layout import Layout, Line, Sheet, Value
from shogun_rules.sheets.records import Entry, Record, text_of
from shogun_rules.sheets.values import BadValue, RowNames
from shogun_rules.syntax import limits, tree
from shogun_rules.syntax.printer import show
from shogun_rules.syntax.reading import clean
from shogun_rules.syntax.suggest import did_you_mean
from shogun_rules.words import counted

_SUMS = ("total", "totals", "sum", "subtotal", "grand_total", "average")


@frozen
class NewValue:
    row: str
    column: str
    path: str
    """As `set` names it."""
    text: str
    """In the rule language."""
    place: Place
    value: Json = None
    is_default: bool = False
    """The cell was left empty, so `text` is its column's default and `value` is not known."""


@frozen
class NewRow:
    name: str
    cells: Sequence[NewValue]
    description: str
    place: Place


@frozen
class Link:
    start: str
    end: str
    place: Place


@frozen
class Confirmation:
    subject: str
    """What follows `confirm`."""
    place: Place


@define
class Edits:
    """All that differs in one sheet."""

    sheet: Sheet
    place: Place
    changed: list[NewValue] = Factory(list)
    added_rows: list[NewRow] = Factory(list)
    removed_rows: list[str] = Factory(list)
    added_links: list[Link] = Factory(list)
    removed_links: list[Link] = Factory(list)
    kept_links: list[Link] = Factory(list)
    confirmed: list[Confirmation] = Factory(list)


@frozen
class ReadSheet:
    sheet: Sheet
    place: Place
    records: Sequence[Record]


def find_edits(layout: Layout, sheets: Sequence[ReadSheet], notes: list[Remark]) -> list[Edits]:
    """Raises `SheetError` with every cell that cannot be understood."""
    return _Comparison(layout, notes).edits(sheets)


class _Comparison:
    def __init__(self, layout: Layout, notes: list[Remark]) -> None:
        self._notes = notes
        self._problems: list[Remark] = []
        self._old = {
            table: RowNames(table, {name: _title(cells.get("title")) for name, cells in rows.items()})
            for table, rows in layout.tables.items()
        }
        self._new = dict(self._old)
        """Each table's rows as the sheets have them."""

    def edits(self, sheets: Sequence[ReadSheet]) -> list[Edits]:
        # A cell may name a new row of any table, so all rows are named first.
        named = {read.sheet.file: self._named_rows(read) for read in sheets if read.sheet.kind == "table"}
        found = []
        for read in sheets:
            found.append(edits := Edits(read.sheet, read.place))
            match read.sheet.kind:
                case "table":
                    self._compare_table(edits, named[read.sheet.file])
                case "graph":
                    self._compare_graph(edits, read.records)
                case "constants":
                    self._compare_constants(edits, read.records)
                case "rulings":
                    self._compare_rulings(edits, read.records)
        if self._problems:
            raise SheetError(self._problems)
        return found

    @contextmanager
    def _at(self, place: Place) -> Iterator[None]:
        """Record a bad value as a problem of this cell, and go on after the block."""
        try:
            yield
        except BadValue as fault:
            self._problems.append(Remark(place, str(fault)))

    def _note(self, place: Place, message: str) -> None:
        self._notes.append(Remark(place, message))

    # Tables

    def _named_rows(self, read: ReadSheet) -> dict[str, Record]:
        old = self._old[read.sheet.name]
        texts = {record.name.text for record in read.records}
        given = {
            name for text in texts for name in old.by_name(text) if text == name or not old.is_title(text)
        }
        rows: dict[str, Record] = {}
        for record in read.records:
            with self._at(record.name.place):
                name = _row_name(record, old, given)
                if first := rows.get(name):
                    raise BadValue(f"'{name}' is in row {first.name.place.row} already; delete or rename one")
                rows[name] = record
        titles = {
            name: _title_in(record) or old.titles.get(name, record.name.text) for name, record in rows.items()
        }
        self._new[read.sheet.name] = RowNames(read.sheet.name, titles)
        return rows

    def _compare_table(self, edits: Edits, rows: Mapping[str, Record]) -> None:
        sheet = edits.sheet
        assert isinstance(sheet.node, tree.Table)
        lines = {line.name: line for line in sheet.lines}
        defaults = {column.name.text: column.default for column in sheet.node.columns}
        edits.removed_rows = [name for name in lines if name not in rows]
        for name, record in rows.items():
            if line := lines.get(name):
                # A generated row's default may use the loops' names, which `set` cannot.
                self._compare_line(edits, line, record, {} if sheet.is_generated else defaults)
            else:
                edits.added_rows.append(self._new_row(sheet, name, record, defaults))
        order = [*(name for name in lines if name in rows), *(row.name for row in edits.added_rows)]
        if list(rows) != order:
            self._note(
                edits.place, "the order of rows is not imported: old rows keep theirs, new ones follow"
            )

    def _new_row(
        self, sheet: Sheet, name: str, record: Record, defaults: Mapping[str, tree.Expression | None]
    ) -> NewRow:
        assert sheet.node
        cells = []
        for heading in sheet.values:
            assert heading.type
            column, default = heading.label, defaults[heading.label]
            entry = record.cells.get(column)
            path = f"{sheet.node.name.text}.{name}.{column}"
            if column == "title" and heading.type.kind == "text" and not (entry and entry.text):
                entry = record.name if record.name.text != name else entry
            with self._at((entry or record.name).place):
                if default and (entry is None or _means_default(entry, heading.type)):
                    text = show(tree.TableCell(default.at, None, default, False))
                    cells.append(NewValue(name, column, path, text, record.name.place, is_default=True))
                elif entry is None or _means_default(entry, heading.type):
                    raise BadValue(
                        f"the new row '{name}' needs {values.described(heading.type)} for '{column}'"
                    )
                else:
                    value = values.parsed(entry.text, heading.type, self._new)
                    text = values.written(value, heading.type)
                    cells.append(NewValue(name, column, path, text, entry.place, value))
        description = ""
        if entry := record.cells.get(sheet.label("description")):
            with self._at(entry.place):
                description = values.checked_text(entry.text)
        return NewRow(name, cells, description, record.name.place)

    # The values of a table's row, or of a constant

    def _compare_line(
        self, edits: Edits, line: Line, record: Record, defaults: Mapping[str, tree.Expression | None]
    ) -> None:
        sheet = edits.sheet
        old = {column: value for column, value in line.cells.items() if isinstance(value, Value)}
        changed = set()
        for column, value in old.items():
            if entry := record.cells.get(column):
                with self._at(entry.place):
                    if new := self._new_value(line.name, column, value, entry, defaults.get(column)):
                        edits.changed.append(new)
                        changed.add(column)
                        if not entry.text:
                            self._note(
                                entry.place, f"this is now empty, so '{value.shown}' becomes {new.text}"
                            )
        if (entry := record.cells.get(sheet.label("confirmed"))) and entry.text:
            with self._at(entry.place):
                columns = _confirmed_columns(entry.text, list(old))
                if columns is not None and line.cells[sheet.label("assumed")]:
                    subjects = _subjects(sheet, line, old, set(columns), changed)
                    edits.confirmed += [Confirmation(subject, entry.place) for subject in subjects]
        elif not changed and (entry := _retyped(line, record, sheet.label("assumed"))):
            self._note(entry.place, "this is not imported; to confirm a row, write yes under 'confirmed'")
        if entry := _retyped(line, record, sheet.label("description")):
            self._note(entry.place, "a changed description is not imported")

    def _new_value(
        self, row: str, column: str, old: Value, entry: Entry, default: tree.Expression | None
    ) -> NewValue | None:
        was = str(old.shown)
        # An untouched cell is looked up again, as the row that it names may be gone.
        if _reads_as(entry.text, was) and (old.type.items.kind != "row" or old.expression.span is None):
            return None
        if old.type.kind == "text" and _lost_letters(entry.text, was):
            self._note(entry.place, f"'{entry.text}' is taken for '{was}', saved without its letters")
            return None
        if default and _means_default(entry, old.type):
            new = NewValue(row, column, old.path, show(default), entry.place, is_default=True)
            return None if default == old.expression else new
        value = values.parsed(entry.text, old.type, self._new)
        if value == old.value:
            return None
        return NewValue(row, column, old.path, values.written(value, old.type), entry.place, value)

    # The other sheets

    def _compare_constants(self, edits: Edits, records: Sequence[Record]) -> None:
        for line, record in self._lines_of(edits.sheet, records, "constant"):
            self._compare_line(edits, line, record, {})
        if (missing := len(edits.sheet.lines) - len(records)) > 0:
            self._note(edits.place, f"it leaves out {counted(missing, 'constant')}, which the rules keep")

    def _compare_rulings(self, edits: Edits, records: Sequence[Record]) -> None:
        marked = [record for record in records if record.cells.get("confirmed", Entry("", edits.place)).text]
        known = {folded(line.name) for line in edits.sheet.lines}
        for record in [record for record in marked if folded(record.name.text) not in known]:
            # A workbook outlives a ruling that a variant has confirmed, or that a release has reworded.
            self._note(record.name.place, "the rules assume nothing in these words, so it is not confirmed")
            marked.remove(record)
        for line, record in self._lines_of(edits.sheet, marked, "ruling"):
            with self._at(place := record.cells["confirmed"].place):
                if values.yes_or_no(record.cells["confirmed"].text):
                    edits.confirmed.append(Confirmation(line.name, place))

    def _lines_of(self, sheet: Sheet, records: Sequence[Record], noun: str) -> Iterator[tuple[Line, Record]]:
        """Each record with its line, in a sheet that cannot gain rows."""
        lines = {line.name: line for line in sheet.lines}
        names = RowNames(sheet.name, dict.fromkeys(lines))
        first: dict[str, Record] = {}
        for record in records:
            with self._at(record.name.place):
                text = record.name.text
                if not names.candidates(text):
                    raise BadValue(f"there is no {noun} '{text:.100}'{did_you_mean(text[:100], lines)}")
                if (other := first.setdefault(names.find(text), record)) is not record:
                    raise BadValue(f"'{text:.100}' is in row {other.name.place.row} already; delete one")
        return ((lines[name], record) for name, record in first.items())

    def _compare_graph(self, edits: Edits, records: Sequence[Record]) -> None:
        type_ = edits.sheet.headings[0].type
        assert type_
        rows = self._new[type_.table].titles
        # A link may still name a row that was removed.
        places = RowNames(type_.table, {**self._old[type_.table].titles, **rows})
        old = {frozenset((line.name, str(line.cells["to"]))): line for line in edits.sheet.lines}
        links: dict[frozenset[str], Link] = {}
        for record in records:
            ends = record.cells["to"]
            with self._at(record.name.place):
                start = values.parsed(record.name.text, type_, {type_.table: places})
                with self._at(ends.place):
                    if not ends.text:
                        raise BadValue(
                            f"this link from '{start}' leads nowhere; fill it in, or delete the row"
                        )
                    for end in values.parsed(ends.text, list_of(type_), {type_.table: places}):
                        pair = frozenset((start, end))
                        if start == end:
                            raise BadValue(f"this links '{end}' to itself")
                        if pair <= rows.keys():
                            links.setdefault(pair, Link(start, end, ends.place))
                        elif pair not in old:
                            raise BadValue(f"'{min(pair - rows.keys())}' is no longer in '{type_.table}'")
        for pair, link in links.items():
            (edits.kept_links if pair in old else edits.added_links).append(link)
        edits.removed_links = [
            Link(line.name, str(line.cells["to"]), edits.place)
            for pair, line in old.items()
            if pair not in links and pair <= rows.keys()
        ]


def _title(value: Json) -> str | None:
    return value if isinstance(value, str) else None


def _title_in(record: Record) -> str:
    return record.cells["title"].text if "title" in record.cells else ""


def _row_name(record: Record, old: RowNames, given: set[str]) -> str:
    """The row that a record stands for, old or new. `given` are the rows that the sheet calls by name."""
    text = record.name.text or _title_in(record)
    if not text:
        raise BadValue("this row has no name")
    found = old.candidates(text)
    free = [name for name in found if name not in given]
    if len(free) > 1:
        raise BadValue(old.ambiguity(text, free))
    is_name = text.isidentifier() and text == text.lower()
    if free or (found and (not is_name or old.by_name(text))):
        return (free or found)[0]
    if not is_name and folded(text) in _SUMS:
        raise BadValue(f"'{text}' looks like a sum; delete the row, or write '{folded(text)}' if it is one")
    name = text if is_name else "_".join(re.findall(r"\w+", re.sub("['’]", "", _unaccented(text).lower())))
    if not name.isidentifier() or len(name) > limits.NAME_CHARACTERS:
        raise BadValue(
            f"'{text:.100}' cannot name a row: start with a letter, and use at most "
            f"{limits.NAME_CHARACTERS} letters, digits and underscores"
        )
    return name


def _unaccented(text: str) -> str:
    """Without the accents on Latin letters, so that a name is easy to type."""
    return clean(re.sub("(?<=[A-Za-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFD", text)))


def _means_default(entry: Entry, type_: Type) -> bool:
    """An empty cell is `none`, or an empty list or bag, where it can be."""
    return not (entry.text or type_.optional or type_.collection)


def _reads_as(text: str, exported: str) -> bool:
    return text == text_of(printable(exported))


def _retyped(line: Line, record: Record, label: str) -> Entry | None:
    """The cell, if it is there only to be read and somebody has changed it."""
    entry = record.cells.get(label)
    return (
        entry if entry and folded(entry.text) != folded(text_of(printable(str(line.cells[label])))) else None
    )


def _lost_letters(text: str, exported: str) -> bool:
    """Whether a program that saved the text put a ? for each letter that its encoding lacks."""
    return len(text) == len(exported) and all(
        new == old or (new == "?" and not old.isascii()) for new, old in zip(text, exported, strict=True)
    )


def _confirmed_columns(text: str, columns: list[str]) -> list[str] | None:
    """None if the cell says no."""
    names = RowNames("", dict.fromkeys(columns))
    words = [word.strip() for word in re.split("[,;]", text) if word.strip()]
    if words and all(len(names.candidates(word)) == 1 for word in words):
        return list(map(names.find, words))
    with suppress(BadValue):
        return columns if text.casefold() == "all" or values.yes_or_no(text) else None
    raise BadValue(f"'{text:.100}' is not yes, no, or a list of this sheet's columns")


def _subjects(
    sheet: Sheet, line: Line, old: Mapping[str, Value], confirmed: set[str], changed: set[str]
) -> list[str]:
    """What `confirm` must name. A changed value has lost its mark already."""
    marked = [column for column, value in old.items() if value.assumed and column not in changed]
    wanted = [column for column in marked if column in confirmed]
    if sheet.node is None:
        return [f"const {old[column].path}" for column in wanted]
    if wanted == marked and (wanted or not old):
        return [f"{sheet.node.name.text} {line.name}"]
    return [f"cell {old[column].path}" for column in wanted]
