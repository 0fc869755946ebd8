"""Writes the edits as a variant, and proves that the rules under it equal the sheets."""

from __future__ import annotations

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from shogun_rules.checker.types import TEXT
from shogun_rules.editor.formatter import format_text
from shogun_rules.engine.api import Rules, from_bundle, inspect
from shogun_rules.errors import RulesError
from shogun_rules.sheets.edits import Edits, Link, NewRow
from shogun_rules.sheets.grid import Place, Remark, SheetError
from shogun_rules.sheets.layout import Layout, Value
from shogun_rules.sheets.values import shown, written
from shogun_rules.sources.bundle import Layer
from shogun_rules.syntax import tree
from shogun_rules.syntax.printer import show
from shogun_rules.syntax.reading import clean
from shogun_rules.syntax.source import SourceFile
from shogun_rules.words import listed

_COLUMN_CHANGES = {("column", "add"), ("table", "replace")}
_STAMP = "# Written by 'sheets import', which replaces this file until you edit it ({digest}).\n"


class VariantLine(NamedTuple):
    text: str
    place: Place
    """The cell that it comes from."""


def variant_lines(layout: Layout, edits: Sequence[Edits], name: str, source: Place) -> list[VariantLine]:
    """The variant. It has nothing after its heading if the sheets equal the rules."""
    rules = layout.rules
    heading = [f'variant {name} of {rules.name} "The values in my sheets"']
    heading += [f"builds on {', '.join(rules.variants)}"] * bool(rules.variants)
    lines = [VariantLine(text, source) for text in heading]
    for each in edits:
        if section := list(_section(layout, each)):
            lines += [VariantLine("", each.place), *section]
    return lines


def stamped(lines: Iterable[VariantLine]) -> str:
    body = format_text("".join(f"{line.text}\n" for line in lines))
    return _stamp(body) + body


def is_unedited(text: str) -> bool:
    """Whether this is a variant just as `import_sheets` wrote it, so that nothing is lost by replacing it."""
    text = clean(text)
    return text.startswith(_stamp(text.partition("\n")[2]))


def _stamp(body: str) -> str:
    return _STAMP.format(digest=hashlib.sha256(body.encode("utf-8", "replace")).hexdigest()[:8])


def _section(layout: Layout, edits: Edits) -> Iterator[VariantLine]:
    node = edits.sheet.node
    for new in edits.changed:
        yield VariantLine(f"set {new.path} = {new.text}", new.place)
    if isinstance(node, tree.Table):
        yield from _rows(layout, edits, node)
    elif isinstance(node, tree.Graph):
        yield from _links(edits, node)
    if node and len(edits.confirmed) > 1 and _confirms_all(edits):
        yield VariantLine(f"confirm table {node.name.text}", edits.place)
    else:
        yield from (VariantLine(f"confirm {found.subject}", found.place) for found in edits.confirmed)


def _confirms_all(edits: Edits) -> bool:
    sheet = edits.sheet
    subjects, removed = {found.subject for found in edits.confirmed}, set(edits.removed_rows)
    marked = [line.name for line in sheet.lines if line.cells[sheet.label("assumed")]]
    return all(f"{sheet.name} {name}" in subjects for name in marked if name not in removed)


def _rows(layout: Layout, edits: Edits, table: tree.Table) -> Iterator[VariantLine]:
    name = table.name.text
    # A row can list its cells in order only in a plain table that has the columns it was declared with.
    in_order = not edits.sheet.is_generated and not any(
        change.name.partition(".")[0] == name and (change.kind, change.verb) in _COLUMN_CHANGES
        for change in layout.ruleset.changes
    )
    replaces = in_order and len(edits.removed_rows) == len(table.rows) > 1
    if not replaces:
        yield from (VariantLine(f"remove {name} {row}", edits.place) for row in edits.removed_rows)
    if not in_order:
        for row in edits.added_rows:
            yield VariantLine(f"{name} {row.name} {_description(row)}".rstrip(), row.place)
            typed = [cell for cell in row.cells if not cell.is_default]
            yield from (VariantLine(f"  {cell.column} {cell.text}", cell.place) for cell in typed)
    elif replaces or edits.added_rows:
        head = f"replace table {name}{_about(table)}" if replaces else f"extend table {name}"
        yield VariantLine(head, edits.place)
        for row in edits.added_rows:
            texts = ["", row.name, *(cell.text for cell in row.cells), _description(row)]
            yield VariantLine("  ".join(texts).rstrip(), row.place)


def _description(row: NewRow) -> str:
    return written(row.description, TEXT) if row.description else ""


def _about(node: tree.Declaration) -> str:
    """A replacement has only the description that it repeats."""
    return f" {show(node.description)}" if node.description else ""


def _links(edits: Edits, graph: tree.Graph) -> Iterator[VariantLine]:
    name, added = graph.name.text, edits.added_links
    if len(edits.removed_links) > len(edits.kept_links) + 1 or (len(added) > 1 and not edits.kept_links):
        added = [*edits.kept_links, *added]
        yield VariantLine(f"replace graph {name} of {graph.table.text}{_about(graph)}", edits.place)
    else:
        for link in edits.removed_links:
            yield VariantLine(f"remove link {name}.{link.start}.{link.end}", link.place)
        if added:
            yield VariantLine(f"extend graph {name}", edits.place)
    by_start: dict[str, list[Link]] = defaultdict(list)
    for link in added:
        by_start[link.start].append(link)
    for start, links in by_start.items():
        yield VariantLine(f"  {start}: {', '.join(link.end for link in links)}", links[0].place)


def verified(
    layout: Layout, edits: Sequence[Edits], name: str, lines: Sequence[VariantLine], notes: list[Remark]
) -> Rules:
    """The rules under the variant. Raises `SheetError` unless they load, and hold every edit."""
    after = Layout(rules := loaded(layout, name, lines))
    problems = [problem for each in edits for problem in _unmet(each, after)]
    if problems:
        raise SheetError(problems)
    notes += _side_effects(layout, after, edits, lines[0].place)
    return rules


def loaded(layout: Layout, name: str, lines: Sequence[VariantLine]) -> Rules:
    """The rules with these lines laid over them. Raises `SheetError`."""
    bundle = inspect(layout.rules).bundle
    file = SourceFile(f"<{name}>", f"<{name}>", "".join(f"{line.text}\n" for line in lines))
    try:
        return from_bundle(bundle._replace(layers=(*bundle.layers, Layer(name, (file,)))))
    except RulesError as error:
        raise SheetError(_located(error, file, lines)) from None


def _located(error: RulesError, file: SourceFile, lines: Sequence[VariantLine]) -> Iterator[Remark]:
    """Each fault at the cell that caused it, since the variant is not written."""
    mention = re.compile(rf"{re.escape(file.name)}:([0-9]+)")
    for fault in error.diagnostics:
        if fault.severity != "error":
            continue
        message = mention.sub(lambda found: f"'{lines[int(found[1]) - 1].text}'", fault.message)
        if fault.path == file.path:
            yield Remark(lines[min(fault.line, len(lines)) - 1].place, message)
        else:
            cause = mention.search(fault.message)
            place = lines[int(cause[1]) - 1 if cause else 0].place
            yield Remark(place, f"the rules would not load: {fault.path}:{fault.line}: {message}")


def _values(layout: Layout) -> dict[str, Value]:
    cells = (cell for sheet in layout.sheets for line in sheet.lines for cell in line.cells.values())
    return {cell.path: cell for cell in cells if isinstance(cell, Value)}


def _unmet(edits: Edits, after: Layout) -> Iterator[Remark]:
    """The edits that the language reads otherwise, as it does a name that something else has too."""
    sheet = next((s for s in after.sheets if (s.kind, s.name) == (edits.sheet.kind, edits.sheet.name)), None)
    lines = {line.name: line for line in sheet.lines} if sheet else {}
    for new in [*edits.changed, *(cell for row in edits.added_rows for cell in row.cells)]:
        found = lines[new.row].cells[new.column] if new.row in lines else None
        if not (isinstance(found, Value) and (new.is_default or found.value == new.value)):
            yield Remark(new.place, f"a variant cannot give {new.path} this value, as its name means more")
    if sheet and sheet.kind == "graph":
        wanted = {frozenset((link.start, link.end)) for link in (*edits.kept_links, *edits.added_links)}
        if wanted != {frozenset((line.name, str(line.cells["to"]))) for line in sheet.lines}:
            yield Remark(edits.place, "a variant cannot give the graph these links")


def _side_effects(before: Layout, after: Layout, edits: Sequence[Edits], source: Place) -> Iterator[Remark]:
    """What changes although nobody typed it."""
    typed = {new.path for each in edits for new in each.changed}
    old = _values(before)
    for path, value in _values(after).items():
        if path in old and path not in typed and old[path].value != value.value:
            now = shown(value.value, value.type)
            yield Remark(source, f"{path} follows {show(value.expression)}, and so becomes {now}")
    for table, rows in after.tables.items():
        own = [each for each in edits if (each.sheet.kind, each.sheet.name) == ("table", table)]
        expected = {*before.tables.get(table, ()), *(row.name for each in own for row in each.added_rows)}
        expected -= {row for each in own for row in each.removed_rows}
        if rows.keys() != expected:
            yield Remark(
                source, f"the rows of '{table}' follow from your edits, and it now has {len(rows):,}"
            )
    yield from (note for each in edits for note in _lost_with_rows(before, each))
    yield from (note for each in edits for note in _unlinked_rows(after, each))


def _unlinked_rows(after: Layout, edits: Edits) -> Iterator[Remark]:
    """New rows that a graph leaves out, as when a place is renamed in its table alone."""
    for name, table in inspect(after.rules).graph_tables.items():
        if table == edits.sheet.name:
            rows = [row.name for row in edits.added_rows if not after.graphs[name].get(row.name)]
            if rows:
                yield Remark(edits.place, f"no link in '{name}' leads to {listed(rows)}")


def _lost_with_rows(before: Layout, edits: Edits) -> Iterator[Remark]:
    table = edits.sheet.name
    graphs = [before.graphs[name] for name, of in inspect(before.rules).graph_tables.items() if of == table]
    owners = {node.owner for node in before.ruleset.declarations}
    lost = {
        "links": [row for row in edits.removed_rows if any(graph[row] for graph in graphs)],
        "rules": [row for row in edits.removed_rows if (table, row) in owners],
    }
    for what, rows in lost.items():
        if rows:
            whose = "its" if len(rows) == 1 else "their"
            yield Remark(edits.place, f"removing {listed(rows)} also removes {whose} {what}")
