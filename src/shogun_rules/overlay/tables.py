"""Adding and changing tables, their rows and their cells."""

from __future__ import annotations

from attrs import evolve

from shogun_rules.overlay import products
from shogun_rules.overlay.builder import Item, OverlayBuilder, RowItem
from shogun_rules.syntax import limits, tree
from shogun_rules.syntax.naming import NAMESPACES, dotted, kind_of, label, name_of
from shogun_rules.syntax.source import Position, SourceError
from shogun_rules.syntax.walk import rewrite, substituted, walk

MOST_CELLS = 500_000
"""In all tables together. Defaults count, since a short file can ask for very many of them."""


def find_table(builder: OverlayBuilder, name: tree.Name) -> Item:
    # A misspelt first word reads as a table's name.
    item = builder.target(("name", name.text), "table", name.at, [*NAMESPACES, "option", "link", "require"])
    if not isinstance(item.node, tree.Table):
        raise SourceError(name.at, f"{label(kind_of(item.node), name.text)} is not a table")
    return item


def built_row(row: RowItem) -> tree.Row:
    return evolve(row.node, cells=tuple(row.cells.values()))


def built_table(item: Item) -> tree.Table:
    assert isinstance(item.node, tree.Table)
    return evolve(item.node, rows=tuple(map(built_row, item.rows.values())))


def fill_table(builder: OverlayBuilder, item: Item, table: tree.Table) -> None:
    """Give a new or replaced table its columns and rows. A row that remains keeps its members."""
    is_generated = bool(table.loops or table.grid)
    item.source, item.generated, item.given = table if is_generated else None, {}, {}
    if is_generated:
        builder.generated_tables[item] = None
        kept = table.columns or [c for c in item.positional[len(item.loop_columns) :] if c.default]
        item.loop_columns = products.columns_of(table)
        for written in table.rows:
            if (twin := item.given.setdefault(written.name.text, written)) is not written:
                builder.report(builder.duplicate(label(table.name.text, twin.name.text), written.at, twin.at))
        table = evolve(table, columns=(*item.loop_columns, *kept), loops=(), rows=())
    else:
        builder.generated_tables.pop(item, None)
        item.loop_columns = () if table.columns else item.loop_columns
    item.positional = table.columns or tuple(evolve(column, assumed=False) for column in item.positional)
    # A replacement keeps the columns that have defaults, so that the base may gain some.
    given = {column.name.text for column in item.positional}
    optional = [column for name, column in item.columns.items() if column.default and name not in given]
    item.node = table = evolve(table, columns=(*item.positional, *optional))
    item.columns = {}
    for column in table.columns:
        first = item.columns.setdefault(column.name.text, column)
        if first is not column:
            builder.report(builder.duplicate(label("column", column.name.text), column.at, first.at))
    if not is_generated:  # Otherwise the rows wait for the constants and tables that they follow from.
        _fill_rows(builder, item, table)


def _fill_rows(builder: OverlayBuilder, item: Item, table: tree.Table) -> None:
    remaining = {row.name.text for row in table.rows}
    for row in [row for name, row in item.rows.items() if name not in remaining]:
        builder.drop(row, table.at, by_name=False)
    old, item.rows = item.rows, {}
    for written in table.rows:
        try:
            row = _new_row(builder, item, written)
        except SourceError as error:
            builder.report(error)
            continue
        if kept := old.get(written.name.text):
            _inherit(row, kept)


def _inherit(row: RowItem, old: RowItem) -> None:
    row.order, row.members = old.order, old.members
    for member in row.members:
        member.owner = row
    if row.members and row.node.description is None:
        row.node = evolve(row.node, description=old.node.description)


def generate_rows(builder: OverlayBuilder) -> None:
    """Make the rows of each table with loops match the constants and tables as they now stand."""
    finished: dict[Item, bool] = {}

    def rows_of(item: Item) -> list[str]:
        if item.source and not finished.get(item):
            if item in finished or sum(not done for done in finished.values()) > limits.TABLE_LOOPS:
                raise SourceError(
                    item.source.at, "this table's rows depend on themselves, or on too many others"
                )
            finished[item] = False
            try:
                _match_rows(builder, item, products.Combinations(builder, item.source, rows_of).by_name())
            finally:
                finished[item] = True
        return list(item.rows)

    for item in builder.generated_tables:
        try:
            if item.alive:
                rows_of(item)
        except SourceError as error:
            builder.report(error)


def _match_rows(builder: OverlayBuilder, item: Item, wanted: dict[str, products.Values]) -> None:
    """Rows that were made before stay as variants have left them, or removed."""
    source, made = item.source, item.generated
    assert source
    is_new = builder.layers.of(source.at) == builder.layer
    for name, row in list(item.rows.items()):
        if name not in wanted and (name in made or is_new):
            builder.drop(row, source.at, by_name=False)
    item.generated = {name: made.get(name) or _loop_cells(item, values) for name, values in wanted.items()}
    for name in (name for name in wanted if name not in made):
        old = item.rows.pop(name, None)
        row = _new_row(
            builder, item, item.given.get(name) or tree.Row(source.at, tree.Name(source.at, name), ())
        )
        if old:
            _inherit(row, old)
        builder.removals.pop(row.key, None)
    item.rows = {name: item.rows[name] for name in wanted if name in item.rows} | item.rows
    for name, written in item.given.items():
        if is_new and name not in wanted:
            suggestion = builder.suggest(name, wanted) or "; 'extend table' adds other rows"
            builder.fault(written.at, f"'{source.name.text}' has no row '{name}'{suggestion}")


def _loop_cells(item: Item, values: products.Values) -> dict[str, tree.TableCell]:
    cells = {}
    for column in item.loop_columns:
        at, value = column.at, values[column.name.text]
        written: tree.Expression = (
            tree.Name(at, value) if isinstance(value, str) else tree.Number(at, abs(value))
        )
        if isinstance(value, int) and value < 0:
            written = tree.Unary(at, "-", written)
        cells[column.name.text] = tree.TableCell(at, column.name, written, False)
    return cells


def _default(
    builder: OverlayBuilder, table: Item, default: tree.Expression, cells: dict[str, tree.TableCell]
) -> tree.Expression:
    """In a table with loops, a default may use the loops' names for the row's own values."""
    values: dict[str, tree.Expression] = {}
    for column in table.loop_columns:
        if cell := cells.get(column.name.text):
            values[column.name.text] = value = cell.value
            if isinstance(value, tree.Name) and column.type.name.text != "Int":
                values[column.name.text] = tree.Member(value.at, column.type.name, value)
    if values:
        builder.budget.spend(sum(1 for _ in walk(default)), default.at)
    return substituted(default, values) if values else default


def add_columns(builder: OverlayBuilder, table: Item, addition: tree.Table) -> None:
    """Every row gets the defaults. `cells_of` gives the rest."""
    for column in addition.columns:
        name = f"{addition.name.text}.{column.name.text}"
        if first := table.columns.get(column.name.text):
            advice = f"table '{addition.name.text}' already has this column, at {builder.place(first.at)}"
            raise SourceError(column.at, f"{advice}; 'set' changes its cells")
        if column.default is None:
            raise SourceError(
                column.at, "an added column needs a default for the other rows, as in 'Int = 0'"
            )
        key = ("name", addition.name.text, f"+{column.name.text}")
        builder.claim(key, "add", label("column", name), column.at, table.owner)
        _count_cells(builder, len(table.rows), column.at)
        builder.budget.spend(len(table.columns) / 500, column.at)
        table.columns[column.name.text] = column
        for row in table.rows.values():
            marked = column.assumed or addition.assumed
            default = _default(builder, table, column.default, row.cells)
            row.cells[column.name.text] = tree.TableCell(column.at, column.name, default, marked)
        assert isinstance(table.node, tree.Table)
        table.node = evolve(table.node, columns=(*table.node.columns, column))
        builder.record("add", "column", name, column.at, None, column)


def cells_of(builder: OverlayBuilder, addition: tree.Table) -> list[tree.Set]:
    """The rows under added columns, as the `set` lines that they stand for."""
    changes = []
    for row in addition.rows:
        builder.warn_if_misread(row, len(addition.columns))
        if len(row.cells) > len(addition.columns):
            message = (
                f"this gives only the {_counted(len(addition.columns), 'new column')} of an existing row"
            )
            builder.fault(row.cells[len(addition.columns)].at, message)
        for column, cell in zip(addition.columns, row.cells, strict=False):
            marked = row.assumed or column.assumed or addition.assumed
            changes.append(
                tree.Set(cell.at, (addition.name, row.name, column.name), cell.value, assumed=marked)
            )
    return changes


def add_row(builder: OverlayBuilder, table: Item, written: tree.Row) -> RowItem:
    kind, name = name_of(table.node), written.name.text
    made = table.rows.get(name) if name in table.generated else None
    if made and made.node.at == table.node.at and builder.layers.of(made.node.at) == builder.layer:
        # An entry fills in one of the rows that its own game's loops make.
        made.node, made.cells = _read_row(builder, table, written)
        made.order = builder.order
        return made
    if name not in table.rows:
        builder.claim(("name", kind, name), "add", label(kind, name), written.at, table.owner)
    row = _new_row(builder, table, written)
    builder.record("add", kind, name, written.at, None, built_row(row))
    return row


def replace_row(builder: OverlayBuilder, table: Item, written: tree.Row) -> RowItem:
    kind, name = name_of(table.node), written.name.text
    if name not in table.rows and builder.undo_removal(("name", kind, name)):
        return add_row(builder, table, written)
    row = _find_row(builder, table, written.name)
    builder.claim(row.key, "replace", label(kind, name), written.at, table.owner)
    before = built_row(row)
    builder.drop_members(row, written.at)
    row.node, row.cells = _read_row(builder, table, written)
    builder.record("replace", kind, name, written.at, before, built_row(row))
    return row


def remove_row(builder: OverlayBuilder, remove: tree.Remove) -> None:
    table = find_table(builder, remove.kind)
    kind, name = remove.kind.text, dotted(remove.target)
    row = _find_row(builder, table, tree.Name(remove.target[0].at, name))
    builder.claim(row.key, "remove", label(kind, name), remove.at, table.owner)
    builder.record("remove", kind, name, remove.at, built_row(row), None)
    builder.drop(row, remove.at, by_name=True)


def set_cell(builder: OverlayBuilder, change: tree.Set) -> None:
    *table_name, row_name, column = change.target
    if len(table_name) > 1:
        raise SourceError(change.target[0].at, "'set' takes NAME, ROW.COLUMN or TABLE.ROW.COLUMN")
    table = find_table(builder, table_name[0]) if table_name else _table_with(builder, row_name, column)
    row = _find_row(builder, table, row_name)
    if column.text not in table.columns:
        raise _no_column(builder, table, column)
    key = (*row.key, column.text)
    name = ".".join(key[1:])
    builder.claim(key, "set", label("cell", name), change.at, table.owner)
    before = row.cells.get(column.text)
    cell = tree.TableCell(
        change.at,
        column,
        new_value(builder, change, before.value) if before else change.value,
        change.assumed,
    )
    builder.record("set", "cell", name, change.at, before, cell)
    row.cells[column.text] = cell
    row.node = evolve(row.node, assumed=row.node.assumed and change.assumed)


def new_value(builder: OverlayBuilder, change: tree.Set, old: tree.Expression) -> tree.Expression:
    """In `set limit = limit + 1`, the target on the right stands for its old value."""
    target: tree.Expression = change.target[0]
    for name in change.target[1:]:
        target = tree.Member(name.at, target, name)
    declared = [
        node.name for node in walk(change.value) if isinstance(node, tree.Loop | tree.Call | tree.Member)
    ]
    if target in declared:
        return change.value
    if uses := sum(node == target for node in walk(change.value)):
        builder.budget.spend(uses * sum(1 for _ in walk(old)), change.at)
    return rewrite(change.value, lambda node: old if node == target else node)


def _table_with(builder: OverlayBuilder, row: tree.Name, column: tree.Name) -> Item:
    holding = list(builder.tables_with_row.get(row.text, ()))
    builder.budget.spend(len(holding) / 20, row.at)
    visible = [table for table in holding if not table.node.private or table.layer == builder.layer]
    fitting = [table for table in visible if column.text in table.columns]
    if len(fitting) > 1:
        choices = " or ".join(f"'{name_of(table.node)}.{row.text}.{column.text}'" for table in fitting[:5])
        raise SourceError(row.at, f"more than one table has a row '{row.text}'; write {choices}")
    if visible:
        return (fitting or visible)[0]
    if holding:
        raise builder.private(label("table", name_of(holding[0].node)), row.at, holding[0].node.at)
    tables = [item for item in builder.visible("name") if isinstance(item.node, tree.Table)]
    for table in tables:
        if name_of(table.node) == row.text:
            raise SourceError(row.at, f"'{row.text}' is a table; write 'set {row.text}.ROW.COLUMN = VALUE'")
        if builder.removals.get(("name", name_of(table.node), row.text)):
            return table
    known = (name for table in tables for name in table.rows)
    raise SourceError(row.at, f"no table has a row '{row.text}'{builder.suggest(row.text, known)}")


def _find_row(builder: OverlayBuilder, table: Item, name: tree.Name) -> RowItem:
    kind = name_of(table.node)
    row = table.rows.get(name.text)
    if row is None:
        suggestion = builder.suggest(name.text, table.rows)
        raise builder.missing(("name", kind, name.text), label(kind, name.text), name.at, suggestion)
    if row.node.private and builder.layers.of(row.node.at) != builder.layer:
        raise builder.private(label(kind, name.text), name.at, row.node.at)
    return row


def _no_column(builder: OverlayBuilder, table: Item, column: tree.Name) -> SourceError:
    suggestion = builder.suggest(column.text, table.columns)
    return SourceError(column.at, f"table '{name_of(table.node)}' has no column '{column.text}'{suggestion}")


def _new_row(builder: OverlayBuilder, table: Item, written: tree.Row) -> RowItem:
    name = written.name.text
    if first := table.rows.get(name):
        raise builder.duplicate(label(name_of(table.node), name), written.at, first.node.at)
    node, cells = _read_row(builder, table, written)
    row = table.rows[name] = RowItem(node, table, builder.order, cells)
    builder.tables_with_row[name][table] = None
    builder.undo_removal(row.key)
    return row


def _read_row(
    builder: OverlayBuilder, table: Item, row: tree.Row
) -> tuple[tree.Row, dict[str, tree.TableCell]]:
    """Name the cells, fill in the defaults, and pass the `assumed` marks down."""
    _count_cells(builder, len(table.columns), row.at)
    if all(cell.column is None for cell in row.cells):
        row, written = _cells_by_position(builder, table, row)
    else:
        written = _cells_by_name(builder, table, row)
    written |= table.generated.get(row.name.text, {})
    # A table's marks speak of its own author's values, not of those that a variant writes into it.
    same_author = builder.layers.of(row.at) == builder.layers.of(table.node.at)
    assumed = row.assumed or (same_author and table.node.assumed)
    cells, lacking = {}, []
    for name, column in table.columns.items():
        if cell := written.get(name):
            marked = assumed or cell.assumed or (same_author and column.assumed)
            cells[name] = tree.TableCell(cell.at, cell.column or column.name, cell.value, marked)
        elif column.default is not None:
            marked = assumed or column.assumed or table.node.assumed
            default = _default(builder, table, column.default, written)
            cells[name] = tree.TableCell(row.at, column.name, default, marked)
        else:
            lacking.append(f"'{name}'")
    if lacking and written.keys() <= table.columns.keys():
        what = label(name_of(table.node), row.name.text)
        builder.fault(row.at, f"{what} has no value for {', '.join(lacking[:10])}")
    return evolve(row, assumed=assumed), cells


def _cells_by_position(
    builder: OverlayBuilder, table: Item, row: tree.Row
) -> tuple[tree.Row, dict[str, tree.TableCell]]:
    cells, columns = row.cells, table.positional
    if row.name.text in table.generated:
        columns = columns[len(table.loop_columns) :]
    if cells and row.description is None and isinstance(text := cells[-1].value, tree.Text):
        type_ = columns[len(cells) - 1].type if len(cells) <= len(columns) else None
        if type_ is None or type_.container or type_.name.text != "Text":
            row = evolve(row, description=text, assumed=row.assumed or cells[-1].assumed)
            cells = cells[:-1]
    builder.warn_if_misread(evolve(row, cells=cells), len(columns))
    if len(cells) > len(columns):
        names = ", ".join(column.name.text for column in columns[:10])
        builder.fault(
            cells[len(columns)].at,
            f"{label(name_of(table.node), row.name.text)} has {_counted(len(cells), 'cell')}, "
            f"but its table has {_counted(len(columns), 'column')}{f' ({names})' if names else ''}",
        )
    return row, {column.name.text: cell for column, cell in zip(columns, cells, strict=False)}


def _cells_by_name(builder: OverlayBuilder, table: Item, row: tree.Row) -> dict[str, tree.TableCell]:
    written: dict[str, tree.TableCell] = {}
    for cell in row.cells:
        assert cell.column is not None
        name = cell.column.text
        if name not in table.columns:
            builder.report(_no_column(builder, table, cell.column))
        elif name in table.generated.get(row.name.text, ()):
            builder.fault(cell.at, f"the table's loops give '{row.name.text}' its '{name}'")
        elif name in written:
            builder.report(builder.duplicate(label("cell", name), cell.at, written[name].at))
        written.setdefault(name, cell)
    return written


def _count_cells(builder: OverlayBuilder, more: int, at: Position) -> None:
    builder.cell_count += more
    if builder.cell_count > MOST_CELLS:
        builder.fault(at, f"the tables hold more than {MOST_CELLS:,} cells, which is the limit")
        builder.raise_faults()


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
