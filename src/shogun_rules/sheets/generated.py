"""Edits to a table whose rows are made by loops or a grid, and so follow from the other sheets."""

from __future__ import annotations

from attrs import evolve

from shogun_rules.engine.api import Rules
from shogun_rules.sheets.edits import Edits
from shogun_rules.sheets.grid import Remark, SheetError


def beyond_what_follows(edits: Edits, rules: Rules) -> Edits:
    """What is left to say under `rules`, which hold the edits of the other sheets.

    An owner who adds a suit may type its cards too, although the loops now make them.
    """
    rows = rules.tables[edits.sheet.name]
    if lost := [new for new in edits.changed if new.row not in rows]:
        raise SheetError(Remark(new.place, f"your other edits remove the row '{new.row}'") for new in lost)
    typed = [cell for row in edits.added_rows if row.name in rows for cell in row.cells]
    differing = [cell for cell in typed if not cell.is_default and cell.value != rows[cell.row][cell.column]]
    return evolve(
        edits,
        changed=[*edits.changed, *differing],
        added_rows=[row for row in edits.added_rows if row.name not in rows],
        removed_rows=[name for name in edits.removed_rows if name in rows],
    )
