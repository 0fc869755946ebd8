"""What differs between two rulesets, by meaning."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeVar

from attrs import evolve

from shogun_rules.overlay.merged import Ruleset
from shogun_rules.syntax import tree
from shogun_rules.syntax.naming import Key, dotted, key_of, kind_of, name_of, plain
from shogun_rules.syntax.printer import show
from shogun_rules.syntax.source import Position
from shogun_rules.syntax.walk import edited, steps
from shogun_rules.validation.difference import Difference

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")

__all__ = ["Difference", "diff"]


def diff(before: Ruleset, after: Ruleset) -> list[Difference]:
    """Comments, layout, files and the spelling of a row as an entry make no difference."""
    found = []
    for kind, old, new in (("game", before.name, after.name), ("title", before.title, after.title)):
        if old != new:
            found.append(Difference("changed", kind, "", old, new, after.at))
    for old_node, new_node in _pairs(_named(before), _named(after)):
        found += _declaration(old_node, new_node)
    for old_run, new_run in _pairs(_runs(before), _runs(after)):
        found += _run(old_run or [], new_run or [])
    return found


def _pairs(
    before: Mapping[_Key, _Value], after: Mapping[_Key, _Value]
) -> Iterator[tuple[_Value | None, _Value | None]]:
    return ((before.get(key), after.get(key)) for key in {**before, **after})


def _numbered(things: Iterable[tuple[_Key, _Value]]) -> dict[tuple[_Key, int], _Value]:
    """Keeps apart things of one name, such as a private declaration and its namesake."""
    seen: Counter[_Key] = Counter()
    numbered = {}
    for key, value in things:
        numbered[key, seen[key]] = value
        seen[key] += 1
    return numbered


def _named(ruleset: Ruleset) -> dict[tuple[Key, int], tree.Declaration]:
    return _numbered((key, node) for node in ruleset.declarations if (key := key_of(node)))


def _declaration(old: tree.Declaration | None, new: tree.Declaration | None) -> Iterator[Difference]:
    if old is None or new is None:
        yield _whole(old, new)
        return
    kind, name = kind_of(new), name_of(new)
    if isinstance(old, tree.Table) and isinstance(new, tree.Table):
        yield from _table(old, new)
    elif isinstance(old, tree.Graph) and isinstance(new, tree.Graph):
        yield from _graph(old, new)
    elif _meaning(old) != _meaning(new):
        texts = map(_text, (old, new)) if kind_of(old) == kind else map(show, (old, new))
        at = new.value.at if isinstance(new, tree.Const) else new.at
        yield Difference("changed", kind, name, next(texts), next(texts), at)
    if isinstance(old, tree.Routine) and isinstance(new, tree.Routine):
        yield from _options(old, new)
    yield from _inner_marks(old, new)
    yield from _description(kind, name, old.description, new.description, new.at)
    if not isinstance(new, tree.Table):
        yield from _mark(kind, name, old.assumed, new.assumed, new.at)
    if old.private != new.private and kind != "fixture":
        yield Difference("hidden" if new.private else "exposed", kind, name, None, None, new.at)


def _whole(old: tree.Declaration | None, new: tree.Declaration | None) -> Difference:
    node = old or new
    assert node is not None
    if isinstance(node, tree.Ruling):
        return _one_sided(new is not None, "ruling", "", plain(node.description), node.at)
    return _one_sided(new is not None, kind_of(node), name_of(node), _text(node), node.at)


def _one_sided(added: bool, kind: str, name: str, text: str, at: Position) -> Difference:
    if added:
        return Difference("added", kind, name, None, text, at)
    return Difference("removed", kind, name, text, None, at)


def _description(
    kind: str, name: str, old: tree.Text | None, new: tree.Text | None, at: Position
) -> Iterator[Difference]:
    if plain(old) != plain(new):
        yield Difference("described", kind, name, plain(old), plain(new), at)


def _mark(kind: str, name: str, old: bool, new: bool, at: Position) -> Iterator[Difference]:
    if old != new:
        yield Difference("assumed" if new else "confirmed", kind, name, None, None, at)


def _inner_marks(old: tree.Declaration, new: tree.Declaration) -> Iterator[Difference]:
    """The rulings and conditions inside a declaration that were confirmed, or are now assumed."""

    def marked(node: tree.Declaration) -> dict[tuple[tree.Node, int], tree.Node]:
        return _numbered((s, s) for s in steps(node) if isinstance(s, tree.Assumed | tree.Require))

    for was, now in _pairs(marked(old), marked(new)):
        if isinstance(was, tree.Assumed) and isinstance(now, tree.Assumed):
            yield from _mark("ruling", name_of(new), not was.confirmed, not now.confirmed, now.at)
        elif isinstance(was, tree.Require) and isinstance(now, tree.Require):
            yield from _mark("require", f"{name_of(new)}.{now.name.text}", was.assumed, now.assumed, now.at)


def _text(node: tree.Declaration) -> str:
    match node:
        case tree.Const():
            return show(node.value) + (f" ({show(node.type)})" if node.type else "")
        case tree.Schedule():
            return ", ".join(name.text for name in node.phases)
        case tree.Pool():
            return ", ".join(name.text for name in node.holders)
        case tree.Players() | tree.Score() | tree.Goal():
            return show(_meaning(node)).removeprefix(f"{kind_of(node)} ")
    return show(node)


def _meaning(node: tree.Declaration) -> tree.Declaration:
    """The declaration without its spelling, and without the parts that are compared on their own."""
    node = evolve(node, description=None, assumed=False, private=False, owner=None)
    match node:
        case tree.Const():
            return evolve(node, value=_value(node.value))
        case tree.Pool():
            return evolve(node, holders=tuple(sorted(node.holders, key=lambda name: name.text)))
        case tree.Routine():
            # Its place shows in the set-up or the round.
            bare = evolve(node, formula=False, placed=None)
            return edited(bare, lambda step: None if isinstance(step, tree.Option) else step)
    return node


def _value(value: tree.Expression) -> tree.Expression:
    """A bag's items have no order."""
    if isinstance(value, tree.BagOf):
        return evolve(value, items=tuple(sorted(value.items, key=lambda entry: show(entry.item))))
    return value


def _options(old: tree.Routine, new: tree.Routine) -> Iterator[Difference]:
    def by_name(rule: tree.Routine) -> dict[tuple[int, str], tree.Option]:
        menus = (step for step in steps(rule, skip_inside=tree.Option) if isinstance(step, tree.Menu))
        return {(n, option.name.text): option for n, menu in enumerate(menus) for option in menu.options}

    for was, now in _pairs(by_name(old), by_name(new)):
        option = now or was
        assert option is not None
        name = f"{new.name.text}.{option.name.text}"
        if was is None or now is None:
            yield _one_sided(was is None, "option", name, show(option), option.at)
            continue
        if (was.parameters, was.body) != (now.parameters, now.body):
            yield Difference("changed", "option", name, show(was), show(now), now.at)
        yield from _description("option", name, was.description, now.description, now.at)
        yield from _mark("option", name, was.assumed, now.assumed, now.at)


def _table(old: tree.Table, new: tree.Table) -> Iterator[Difference]:
    table = new.name.text
    shapes = ["a table" if not t.grid else "a hex grid" if t.grid.hexagonal else "a grid" for t in (old, new)]
    if shapes[0] != shapes[1]:
        yield Difference("changed", "table", table, shapes[0], shapes[1], new.at)
    columns = ({c.name.text: c for c in side.columns} for side in (old, new))
    for was, now in _pairs(*columns):
        column = now or was
        assert column is not None
        name = f"{table}.{column.name.text}"
        if was is None or now is None:
            yield _one_sided(was is None, "column", name, _column_text(column), column.at)
        elif (was.type, was.default) != (now.type, now.default):
            yield Difference("changed", "column", name, _column_text(was), _column_text(now), now.at)
    old_rows, new_rows = ({row.name.text: row for row in side.rows} for side in (old, new))
    defaults = {column.name.text: column.default for column in new.columns}
    for old_row, new_row in _pairs(old_rows, new_rows):
        yield from _row(table, old_row, new_row, defaults)
    old_order, new_order = [n for n in old_rows if n in new_rows], [n for n in new_rows if n in old_rows]
    if old_order != new_order:
        yield Difference("reordered", "table", table, ", ".join(old_order), ", ".join(new_order), new.at)


def _column_text(column: tree.Column) -> str:
    return show(column.type) + (f" = {show(column.default)}" if column.default else "")


def _row(
    table: str, old: tree.Row | None, new: tree.Row | None, defaults: Mapping[str, tree.Expression | None]
) -> Iterator[Difference]:
    def cells(row: tree.Row) -> dict[str, tree.TableCell]:
        return {cell.column.text: cell for cell in row.cells if cell.column}

    row = new or old
    assert row is not None
    if old is None or new is None:
        text = ", ".join(f"{column} {show(cell.value)}" for column, cell in cells(row).items())
        yield _one_sided(old is None, table, row.name.text, text, row.at)
        return
    old_cells = cells(old)
    for column, now in cells(new).items():
        name = f"{table}.{row.name.text}.{column}"
        if was := old_cells.get(column):
            if _value(was.value) != _value(now.value):
                yield Difference("changed", "cell", name, show(was.value), show(now.value), now.at)
            yield from _mark("cell", name, was.assumed, now.assumed, now.at)
        elif now.value != defaults[column]:
            yield _one_sided(True, "cell", name, show(now.value), now.at)
    yield from _description(table, row.name.text, old.description, new.description, new.at)
    if not new.cells:
        yield from _mark(table, row.name.text, old.assumed, new.assumed, new.at)
    if old.private != new.private:
        yield Difference("hidden" if new.private else "exposed", table, row.name.text, None, None, new.at)


def _graph(old: tree.Graph, new: tree.Graph) -> Iterator[Difference]:
    def links(graph: tree.Graph) -> dict[frozenset[str], tuple[tree.Name, tree.Name]]:
        pairs = ((line.start, end) for line in graph.links for end in line.ends)
        return {frozenset((start.text, end.text)): (start, end) for start, end in pairs}

    if old.table != new.table:
        yield Difference(
            "changed", "graph", new.name.text, f"of {old.table.text}", f"of {new.table.text}", new.at
        )
    for was, now in _pairs(links(old), links(new)):
        if link := (now if was is None else was if now is None else None):
            yield _one_sided(was is None, "link", dotted((new.name, *link)), "", link[1].at)


def _runs(ruleset: Ruleset) -> dict[tuple[str, str], list[tree.Declaration]]:
    """Hooks and adjustments by their target, in the order in which they apply; and the rulings."""
    runs: dict[tuple[str, str], list[tree.Declaration]] = defaultdict(list)
    for node in ruleset.declarations:
        if isinstance(node, tree.Hook | tree.Adjust):
            runs[kind_of(node), name_of(evolve(node, name=None))].append(node)
        elif isinstance(node, tree.Ruling):
            runs["ruling", ""].append(node)
    return runs


def _run(old: list[tree.Declaration], new: list[tree.Declaration]) -> Iterator[Difference]:
    """Those with a name are compared elsewhere. Those without are told apart by what they say."""

    def identified(run: list[tree.Declaration]) -> dict[tuple[object, int], tree.Declaration]:
        return _numbered(
            (node.description if isinstance(node, tree.Ruling) else key_of(node) or _meaning(node), node)
            for node in run
        )

    before, after = identified(old), identified(new)
    gone = [node for key, node in before.items() if key not in after and not key_of(node)]
    come = [node for key, node in after.items() if key not in before and not key_of(node)]
    if isinstance((old or new)[0], tree.Ruling):
        yield from (_whole(node, None) for node in gone)
        yield from (_whole(None, node) for node in come)
        for key, node in after.items():
            if key in before:
                yield from _mark(
                    "ruling", ".".join(node.owner or ()), before[key].assumed, node.assumed, node.at
                )
        return
    if len(gone) == len(come) == 1:
        yield from _declaration(gone[0], come[0])
    else:
        yield from (_whole(node, None) for node in gone)
        yield from (_whole(None, node) for node in come)
    old_order, new_order = [key for key in before if key in after], [key for key in after if key in before]
    for key in new_order:
        if not key_of(after[key]):
            yield from _declaration(before[key], after[key])
    if old_order != new_order:
        names = {key: _step_name(after[key], n) for n, key in enumerate(old_order, 1)}
        first = after[new_order[0]]
        assert isinstance(first, tree.Hook | tree.Adjust)
        texts = (", ".join(names[key] for key in order) for order in (old_order, new_order))
        target = name_of(evolve(first, name=None))
        yield Difference("reordered", kind_of(first), target, next(texts), next(texts), first.at)


def _step_name(node: tree.Declaration, number: int) -> str:
    if key_of(node):
        return name_of(node)
    return f"#{number} ({node.owner[1]})" if node.owner else f"#{number}"
