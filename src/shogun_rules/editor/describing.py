"""What to tell an author about a name: how it is declared, its description and its value."""

from __future__ import annotations

from textwrap import shorten
from typing import Any, NamedTuple

from attrs import evolve

from shogun_rules.checker import typed
from shogun_rules.editor.checked import Checked
from shogun_rules.editor.index import Index, Occurrence
from shogun_rules.syntax import tree
from shogun_rules.syntax.printer import show

_LONGEST_HEADING = 400
_LEFT_OUT: dict[str, Any] = {"description": None, "body": (), "rows": (), "links": (), "properties": ()}


class About(NamedTuple):
    code: str
    description: str = ""


def heading(node: tree.Node) -> str:
    """A declaration's first line, without its description."""
    left_out = {field: empty for field, empty in _LEFT_OUT.items() if hasattr(node, field)}
    return _short(show(evolve(node, **left_out)).partition("\n")[0])


def about(index: Index, occurrence: Occurrence) -> About | None:
    subject, checked = occurrence.subject, index.checked
    if subject.kind == "local":
        return _local(index, occurrence)
    if table := index.table_of(subject):
        if subject.kind == "column":
            return _column(index, table, occurrence)
        rows = (row for row in table.rows if row.name.text == subject.name)
        return next((about_row(checked, table, row) for row in rows), None)
    written = [found.declaration for found in index.declarations(subject)]
    node = index.merged(subject) or occurrence.declaration or (written[-1] if written else None)
    return about_declaration(checked, node) if node else None


def about_declaration(checked: Checked, node: tree.Node) -> About:
    code = heading(node)
    if isinstance(node, tree.Const) and not isinstance(node.value, tree.Text):
        value = checked.value(node)
        code += f"  # {value}" if value and value != show(node.value) else ""
    elif isinstance(node, tree.Routine) and node.formula:
        code = _short(show(evolve(node, description=None)))
    return About(code, checked.words(getattr(node, "description", None)))


def about_row(checked: Checked, table: tree.Table, row: tree.Row) -> About:
    cells = _short(", ".join(map(show, row.cells)))
    return About(f"{table.name.text} {row.name.text}\n  {cells}".rstrip(), checked.words(row.description))


def _column(index: Index, table: tree.Table, occurrence: Occurrence) -> About | None:
    """With the cell's value, where the name follows a row's and a dot."""
    name = occurrence.name
    before = index.at(name.at._replace(column=name.at.column - 1))
    if before and before.subject.kind == "row" and index.table_of(before.subject) is table:
        for row in (row for row in table.rows if row.name.text == before.name.text):
            for cell in (cell for cell in row.cells if cell.column == name):
                code = f"{row.name.text}.{name.text} = {show(cell.value)}{' assumed' * cell.assumed}"
                return About(_short(code), index.checked.words(row.description))
    columns = (column for column in table.columns if column.name == name)
    description = index.checked.words(table.description)
    return next((About(f"table {table.name.text}({show(column)})", description) for column in columns), None)


def _local(index: Index, occurrence: Occurrence) -> About:
    name = occurrence.name.text
    for use in (occurrence, *index.occurrences(occurrence.subject)):
        if isinstance(local := index.checked.meanings.get((use.name.at, name)), typed.Local):
            return About(f"{name}: {local.type}")
    return About(show(occurrence.declaration) if isinstance(occurrence.declaration, tree.Parameter) else name)


def _short(code: str) -> str:
    return code if len(code) <= _LONGEST_HEADING else shorten(code, _LONGEST_HEADING, placeholder=" ...")
