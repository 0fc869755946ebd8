"""A game's tables, graphs and constants as spreadsheets, and edited spreadsheets as a variant."""

from __future__ import annotations

import os
from pathlib import Path

from attrs import frozen

from shogun_rules.engine.api import Rules
from shogun_rules.errors import UsageError, require_type
from shogun_rules.sheets import variant
from shogun_rules.sheets.edits import ReadSheet, find_edits
from shogun_rules.sheets.files import read_sheets, write_sheets
from shogun_rules.sheets.generated import beyond_what_follows
from shogun_rules.sheets.grid import Place, Remark, SheetError
from shogun_rules.sheets.layout import Layout
from shogun_rules.sheets.records import records

__all__ = ["Imported", "SheetError", "export_sheets", "import_sheets"]


@frozen
class Imported:
    text: str
    """The variant, to be saved as a rule file."""
    rules: Rules
    """The rules under that variant."""
    counts: dict[str, int]
    """How many of each kind of edit there are, such as "rows added". Kinds with none are left out."""
    notes: tuple[Remark, ...]
    """What was not read, was guessed, or changes as a side effect. Each has a `place` and a `message`."""


def export_sheets(rules: Rules, target: str | os.PathLike[str]) -> list[Path]:
    """Write a workbook if `target` ends in .xlsx, or else a folder of CSV files. Returns the files.

    An existing file is never replaced: that raises `OSError`.
    """
    require_type("rules", rules, Rules)
    require_type("target", target, (str, os.PathLike))
    return write_sheets(Layout(rules), Path(target))


def import_sheets(
    rules: Rules, source: str | os.PathLike[str], name: str = "my_box", encoding: str | None = None
) -> Imported:
    """The variant `name`, under which the rules equal a workbook, a folder of CSV files, or one such file.

    `encoding` is that of CSV files without a byte-order mark. Raises `SheetError` or `OSError`.
    """
    require_type("rules", rules, Rules)
    require_type("source", source, (str, os.PathLike))
    require_type("name", name, str)
    require_type("encoding", encoding, (str, type(None)))
    if not name.isidentifier() or name in (rules.name, *rules.variants):
        raise UsageError(f"'{name}' cannot name a new variant of these rules; choose another")
    layout = Layout(rules)
    notes: list[Remark] = []
    sheets, problems = [], list[Remark]()
    for sheet, grid in read_sheets(layout, Path(source), encoding, notes):
        try:
            sheets.append(ReadSheet(sheet, Place(grid.label), records(grid, sheet, notes)))
        except SheetError as error:
            problems += error.problems
    if problems:
        raise SheetError(problems)
    edits = find_edits(layout, sheets, notes)
    place = Place(str(source))
    if any(e.sheet.is_generated and (e.changed or e.added_rows or e.removed_rows) for e in edits):
        plain = [each for each in edits if not each.sheet.is_generated]
        followed = variant.loaded(layout, name, variant.variant_lines(layout, plain, name, place))
        edits = [beyond_what_follows(e, followed) if e.sheet.is_generated else e for e in edits]
    lines = variant.variant_lines(layout, edits, name, place)
    changed = variant.verified(layout, edits, name, lines, notes)
    counts = {
        "values changed": sum(len(each.changed) for each in edits),
        "rows added": sum(len(each.added_rows) for each in edits),
        "rows removed": sum(len(each.removed_rows) for each in edits),
        "links added": sum(len(each.added_links) for each in edits),
        "links removed": sum(len(each.removed_links) for each in edits),
        "confirmations": sum(len(each.confirmed) for each in edits),
    }
    return Imported(variant.stamped(lines), changed, {k: n for k, n in counts.items() if n}, tuple(notes))
