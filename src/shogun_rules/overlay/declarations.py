"""Adding, replacing, removing, extending and setting whole declarations."""

from __future__ import annotations

from attrs import evolve

from shogun_rules.overlay import options, tables
from shogun_rules.overlay.builder import Item, Order, OverlayBuilder, RowItem
from shogun_rules.syntax import tree
from shogun_rules.syntax.naming import NAMESPACES, SINGLE, Key, dotted, key_of, kind_of, label, name_of
from shogun_rules.syntax.source import Position, SourceError

_NOT_CONSTANTS = {
    **dict.fromkeys(("players", "player_count"), "change the player counts with 'replace players 2..6'"),
    "setup": "list its phases anew with 'replace setup PHASE, PHASE'",
    "round": "list its phases anew with 'replace round PHASE, PHASE'",
    "score": "name what is scored with 'replace score NAME'",
    "play": "write 'replace play to win' or 'replace play for score'",
}


def add(builder: OverlayBuilder, node: tree.Declaration, order: Order, owner: RowItem | None) -> None:
    if isinstance(node, tree.Its) and owner is None:
        raise SourceError(node.at, "'its' belongs inside an entry, where it gives that row its own version")
    key = key_of(node)
    if key:
        node = _with_unique_name(builder, node, key)
        key = key_of(node)
    item = Item(node, builder.layer, builder.layer, order, key, owner)
    if key and not node.private:
        is_test = kind_of(node) in ("scenario", "fixture")
        if (namesake := builder.find(key, builder.layer)) is None:
            if not is_test:
                builder.claim(key, "add", label(kind_of(node), key[1]), node.at)
            item.home = builder.former_homes.pop(key, item.home)
        elif not is_test and not isinstance(node, tree.Hint):
            builder.namesakes.append((item, namesake))
        builder.undo_removal(key)
    builder.items.append(item)
    if key:
        builder.named[key][builder.layer] = item
    if owner:
        owner.members.append(item)
    _index_parts(builder, item)
    builder.record("add", kind_of(node), name_of(node), node.at, None, _current_form(item))


def replace(builder: OverlayBuilder, node: tree.Declaration, at: Position) -> None:
    kind, key = kind_of(node), key_of(node)
    if key is None:
        if isinstance(node, tree.Hook | tree.Adjust):
            raise SourceError(at, f"say which '{kind}' this replaces: end its first line with 'as NAME'")
        raise SourceError(at, "only a declaration with a name can be replaced")
    if isinstance(node, tree.Its) and node.owner is None:
        raise SourceError(at, "to replace an 'its', replace the entry that holds it")
    if isinstance(node, tree.Scenario):
        key = _scenario_key(builder, key[1])
        if _taken_by_another_variant(builder, key):
            return add(builder, node, builder.order, None)
        node = evolve(node, name=evolve(node.name, text=key[1]))
    if isinstance(node, SINGLE) and not builder.find(key, builder.layer):
        return add(builder, node, builder.order, None)
    item = builder.target(key, kind, _name_position(node))
    old_kind = kind_of(item.node)
    if kind != "scenario":
        builder.claim(key, "replace", label(old_kind, key[1]), at, item.owner)
    before = _current_form(item)
    options.forget_inside(builder, item, item.node, at)
    if not isinstance(node, tree.Table):
        for row in list(item.rows.values()):
            builder.drop(row, at, by_name=False)
    item.node = evolve(node, private=item.node.private, owner=item.node.owner)
    _index_parts(builder, item)
    builder.record("replace", kind, key[1], at, before, _current_form(item))
    return None


def remove(builder: OverlayBuilder, removal: tree.Remove) -> None:
    kind, name = removal.kind.text, dotted(removal.target)
    at = removal.target[0].at if removal.target else removal.at
    key: Key = (NAMESPACES[kind], name)
    if kind in ("players", "score", "play", "setup", "round"):
        key = (kind, "")
    elif kind == "its" and len(removal.target) == 2:
        tables_with_row = builder.tables_with_row.get(removal.target[0].text, ())
        builder.budget.spend(len(tables_with_row) / 4, at)
        keys = ((kind, f"{name_of(table.node)}.{name}") for table in tables_with_row)
        found = [full for full in keys if builder.named.get(full)]
        if len(found) > 1:
            raise SourceError(at, f"more than one table has such a row; write 'remove its {found[0][1]}'")
        key = found[0] if found else key
    elif kind == "scenario":
        key = _scenario_key(builder, name)
        if _taken_by_another_variant(builder, key):
            return
    item = builder.target(key, kind, at)
    actual = kind_of(item.node)
    if actual != kind and (kind, actual) != ("rule", "phase"):
        raise SourceError(
            removal.kind.at, f"'{name}' is declared with '{actual}'; write 'remove {actual} {name}'"
        )
    if kind != "scenario":
        builder.claim(key, "remove", label(actual, key[1]), removal.at, item.owner)
    if actual in ("rule", "phase"):
        builder.claim(("option", name), "remove", label(actual, name), removal.at)
    builder.record("remove", actual, key[1], removal.at, _current_form(item), None)
    builder.drop(item, removal.at, by_name=True)


def set_constant(builder: OverlayBuilder, change: tree.Set) -> None:
    name = change.target[0]
    key = ("name", name.text)
    if name.text in _NOT_CONSTANTS and not builder.named.get(key):
        raise SourceError(name.at, f"'{name.text}' is not a constant; {_NOT_CONSTANTS[name.text]}")
    if not builder.named.get(key):
        for table in builder.visible("name"):
            if name.text in table.rows or name.text in table.columns:
                row, column = (name.text, "COLUMN") if name.text in table.rows else ("ROW", name.text)
                what = f"{'row' if name.text in table.rows else 'column'} of '{name_of(table.node)}'"
                raise SourceError(name.at, f"'{name.text}' is a {what}; write 'set {row}.{column} = VALUE'")
    item = builder.target(key, "const", name.at)
    before = item.node
    if not isinstance(before, tree.Const):
        kind = kind_of(before)
        how = {"def": f"'adjust {name.text} to ...' or ", "state": "'after setup' or "}.get(kind, "")
        raise SourceError(
            name.at, f"{label(kind, name.text)} is not a constant; use {how}'replace {kind}' to change it"
        )
    builder.claim(key, "set", label("const", name.text), change.at, item.owner)
    description = change.description or before.description
    item.node = evolve(
        before,
        value=tables.new_value(builder, change, before.value),
        assumed=change.assumed,
        description=description,
    )
    builder.record("set", "const", name.text, change.at, before, item.node)


def extend(builder: OverlayBuilder, addition: tree.Declaration, at: Position) -> None:
    if not isinstance(addition, tree.Table | tree.Graph | tree.Pool):
        raise SourceError(at, "only a table, a graph or a pool can be extended")
    kind, name = kind_of(addition), addition.name
    item = builder.target((NAMESPACES[kind], name.text), kind, name.at)
    if kind_of(item.node) != kind:
        raise SourceError(name.at, f"{label(kind_of(item.node), name.text)} is not a {kind}")
    if isinstance(addition, tree.Table) and addition.columns:
        tables.add_columns(builder, item, addition)
        return
    if isinstance(addition, tree.Table):
        for row in addition.rows:
            try:
                tables.add_row(builder, item, evolve(row, assumed=row.assumed or addition.assumed))
            except SourceError as error:
                builder.report(error)
        return
    # Extensions never clash with each other, only with a change to the whole.
    part = (NAMESPACES[kind], name.text, f"+{builder.layer}")
    builder.claim(part, "add", f"to {label(kind, name.text)}", at, item.owner)
    if isinstance(addition, tree.Graph):
        _link(item, addition)
    else:
        item.holders += addition.holders
    if addition.assumed:
        item.node = evolve(item.node, assumed=True)
    builder.record("add", kind, name.text, at, None, addition)


def remove_link(builder: OverlayBuilder, removal: tree.Remove) -> None:
    if len(removal.target) != 3:
        raise SourceError(removal.target[0].at, "write 'remove link GRAPH.A.B'")
    graph, start, end = removal.target
    item = builder.target(("name", graph.text), "graph", graph.at)
    if not isinstance(item.node, tree.Graph):
        raise SourceError(graph.at, f"{label(kind_of(item.node), graph.text)} is not a graph")
    pair, name = frozenset((start.text, end.text)), dotted(removal.target)
    key = ("name", graph.text, *sorted((start.text, end.text)))
    if pair not in item.linked:
        near = [other for link in item.linked if start.text in link for other in link - {start.text}]
        wrong, known = (end, near) if near else (start, [other for link in item.linked for other in link])
        raise builder.missing(key, label("link", name), wrong.at, builder.suggest(wrong.text, known))
    builder.claim(key, "remove", label("link", name), removal.at, item.owner)
    item.linked.remove(pair)
    item.cuts[pair] = len(item.links)
    builder.note_removal(key, removal.at, by_name=True)
    builder.record("remove", "link", name, removal.at, tree.Links(removal.at, start, (end,)), None)


def _index_parts(builder: OverlayBuilder, item: Item) -> None:
    """Take a new or replaced declaration apart into the pieces that variants can change."""
    match node := item.node:
        case tree.Table():
            tables.fill_table(builder, item, node)
        case tree.Graph():
            item.links, item.linked, item.cuts = [], set(), {}
            _link(item, node)
        case tree.Pool():
            item.holders = list(node.holders)
        case tree.Hook():
            builder.hooks_on[dotted(node.target)].append(item)
        case tree.Routine():
            options.index_actions(builder, item, node)
            if node.placed:
                builder.placed.append(node)


def _link(item: Item, graph: tree.Graph) -> None:
    item.links += graph.links
    item.linked.update(frozenset((links.start.text, end.text)) for links in graph.links for end in links.ends)


def _current_form(item: Item) -> tree.Declaration:
    return tables.built_table(item) if isinstance(item.node, tree.Table) else item.node


def _name_position(node: tree.Declaration) -> Position:
    name = getattr(node, "name", None)
    return name.at if isinstance(name, tree.Name) else node.at


def _with_unique_name(builder: OverlayBuilder, node: tree.Declaration, key: Key) -> tree.Declaration:
    """The declaration in a form that can stand beside its namesakes, or else a error.

    A variant may reuse a name of what it builds on, so that a later release of that can add names freely.
    A scenario whose name another layer has becomes `variant.name`.
    """
    what = label(kind_of(node), key[1])
    others = builder.named.get(key, {})
    if own := others.get(builder.layer):
        raise builder.duplicate(what, node.at, own.node.at)
    if isinstance(node, tree.Scenario) and (others or _taken_by_another_variant(builder, key)):
        name = f"{builder.layers.name(builder.layer)}.{key[1]}"
        if own := builder.named.get(("scenario", name), {}).get(builder.layer):
            raise builder.duplicate(what, node.at, own.node.at)
        return evolve(node, name=evolve(node.name, text=name))
    for other in others.values():
        if not _may_share_a_name(builder, node, other):
            raise builder.duplicate(what, node.at, other.node.at)
    return node


def _may_share_a_name(builder: OverlayBuilder, node: tree.Declaration, other: Item) -> bool:
    if isinstance(node, SINGLE):
        return False
    if node.private or other.node.private or kind_of(node) == "fixture":
        return True
    if isinstance(node, tree.Hook | tree.Adjust) and node.target == getattr(other.node, "target", None):
        return False  # The same name on the same target means that 'replace' was forgotten.
    return other.layer in builder.layers.lineages[builder.layer]


def _scenario_key(builder: OverlayBuilder, name: str) -> Key:
    """A variant means the scenario of the nearest layer that it builds on, even if that was renamed."""
    for layer in sorted(builder.layers.lineages[builder.layer], reverse=True):
        if builder.named.get(key := ("scenario", f"{builder.layers.name(layer)}.{name}")):
            return key
    return ("scenario", name)


def _taken_by_another_variant(builder: OverlayBuilder, key: Key) -> bool:
    """Whether an unrelated variant has already replaced or retired this scenario. That is no conflict."""
    item = builder.find(key, builder.layer)
    layers = (
        [builder.layers.of(item.node.at)] if item else [gone.layer for gone in builder.removals.get(key, ())]
    )
    return any(layer not in builder.layers.lineages[builder.layer] for layer in layers)
