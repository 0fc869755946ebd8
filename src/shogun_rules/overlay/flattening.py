"""From a builder to flat declarations, leaving out those that depend on something that a variant removed."""

from __future__ import annotations

from attrs import evolve

from shogun_rules.overlay import options, tables
from shogun_rules.overlay.builder import Claim, Item, OverlayBuilder
from shogun_rules.overlay.schedules import built_schedules
from shogun_rules.syntax import tree
from shogun_rules.syntax.naming import Key, kind_of, label, name_of
from shogun_rules.syntax.source import Position
from shogun_rules.syntax.walk import edited


def flatten(builder: OverlayBuilder) -> tuple[tree.Declaration, ...]:
    schedules = built_schedules(builder)
    declarations = []
    for item in sorted((item for item in builder.items if item.alive), key=lambda item: item.order):
        node = schedules[item.node.part] if isinstance(item.node, tree.Schedule) else _built(builder, item)
        if node is None:
            continue
        if builder.removals and kind_of(node) != "scenario":
            node = edited(node, lambda step: None if _calls_removed(builder, step) else step)
        options.check_menus(builder, node)
        declarations.append(node)
    return tuple(declarations)


def removed_names(builder: OverlayBuilder) -> dict[str, Position]:
    """Dotted where they were part of something else. A row is there under its bare name too."""
    removed = {}
    for key, removals in builder.removals.items():
        if not removals or not key[1] or _is_declared_again(builder, key):
            continue
        removed[".".join(key[1:])] = removals[-1].at
        if len(key) == 3 and key[2] in builder.tables_with_row and not builder.tables_with_row[key[2]]:
            removed.setdefault(key[2], removals[-1].at)
    return removed


def _is_declared_again(builder: OverlayBuilder, key: Key) -> bool:
    items = builder.named.get(key[:2], {}).values()
    if len(key) != 3:
        return len(key) == 2 and bool(items)
    return any(key[2] in item.rows or any(a.alive for a in item.actions.get(key[2], ())) for item in items)


def _built(builder: OverlayBuilder, item: Item) -> tree.Declaration | None:
    match node := item.node:
        case tree.Table():
            return tables.built_table(item)
        case tree.Graph():
            return _built_graph(builder, item, node)
        case tree.Pool():
            holders = tuple(name for name in item.holders if not _is_removed(builder, name))
            return evolve(node, holders=holders) if holders else None
        case tree.Routine():
            return options.built_routine(builder, item)
        case tree.Hook():
            target = tuple(name.text for name in node.target)
        case tree.Adjust(target=name) | tree.Its(name=name):
            target = (name.text,)
        case _:
            return node
    what = label(kind_of(node), name_of(node))
    keys = dict.fromkeys([("name", target[0]), ("name", *target)])
    return None if any(_removed_with(builder, key, what, node.at) for key in keys) else node


def _built_graph(builder: OverlayBuilder, item: Item, graph: tree.Graph) -> tree.Graph:
    table = _table_under(builder, graph.table)

    def gone(row: tree.Name) -> bool:
        return _removed_with(builder, ("name", table, row.text), f"a link to '{row.text}'", row.at)

    kept = []
    for number, links in enumerate(item.links):
        if gone(links.start):
            continue
        ends = tuple(
            end
            for end in links.ends
            if item.cuts.get(frozenset((links.start.text, end.text)), 0) <= number and not gone(end)
        )
        if ends or not links.ends:
            kept.append(evolve(links, ends=ends))
    return evolve(graph, links=tuple(kept))


def _table_under(builder: OverlayBuilder, name: tree.Name) -> str:
    seen = set()
    while name.text not in seen:
        seen.add(name.text)
        builder.budget.spend(1, name.at)
        item = builder.find(("name", name.text), builder.layers.of(name.at))
        if item and isinstance(item.node, tree.Subset):
            name = item.node.table
    return name.text


def _removed_with(builder: OverlayBuilder, key: Key, what: str, at: Position) -> bool:
    """Whether its target was removed, so that it goes too. Between unrelated variants that is a conflict."""
    user = builder.layers.of(at)
    removal = builder.removal_unknown_to(key, user)
    if removal and user not in builder.layers.lineages[removal.layer]:
        removing = Claim(removal.layer, "remove", f"'{'.'.join(key[1:])}'", removal.at)
        builder.report(builder.conflict(removing, Claim(user, "add", what, at)))
    return removal is not None


def _is_removed(builder: OverlayBuilder, name: tree.Name) -> bool:
    return builder.removal_unknown_to(("name", name.text), builder.layers.of(name.at)) is not None


def _calls_removed(builder: OverlayBuilder, step: tree.Node) -> bool:
    return isinstance(step, tree.Run) and _is_removed(builder, step.call.name)
