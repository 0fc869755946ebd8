"""Adding, replacing, removing, extending and setting whole declarations."""

from __future__ import annotations

from attrs import evolve

from shogun_rules.ruleset import options, tables
from shogun_rules.ruleset.draft import Draft, Item, Order, Refusal, RowItem
from shogun_rules.ruleset.naming import NAMESPACES, SINGLE, Key, dotted, key_of, kind_of, label, name_of
from shogun_rules.syntax import tree
from shogun_rules.syntax.source import Position


def add(draft: Draft, node: tree.Declaration, order: Order, owner: RowItem | None) -> None:
    if isinstance(node, tree.Its) and owner is None:
        raise Refusal(node.at, "'its' belongs inside an entry, where it gives that row its own version")
    key = key_of(node)
    if key:
        node = _kept_apart(draft, node, key)
        key = key_of(node)
    item = Item(node, draft.layer, draft.layer, order, key, owner)
    if key and not node.private:
        is_test = kind_of(node) in ("scenario", "fixture")
        if (namesake := draft.find(key, draft.layer)) is None:
            if not is_test:
                draft.claim(key, "add", label(kind_of(node), key[1]), node.at)
            item.home = draft.former_homes.pop(key, item.home)
        elif not is_test and not isinstance(node, tree.Hint):
            draft.namesakes.append((item, namesake))
        draft.revive(key)
    draft.items.append(item)
    if key:
        draft.named[key][draft.layer] = item
    if owner:
        owner.members.append(item)
    _fill(draft, item)
    draft.record("add", kind_of(node), name_of(node), node.at, None, _shown(item))


def replace(draft: Draft, node: tree.Declaration, at: Position) -> None:
    kind, key = kind_of(node), key_of(node)
    if key is None:
        if isinstance(node, tree.Hook | tree.Adjust):
            raise Refusal(at, f"say which '{kind}' this replaces: end its first line with 'as NAME'")
        raise Refusal(at, "only a declaration with a name can be replaced")
    if isinstance(node, tree.Its) and node.owner is None:
        raise Refusal(at, "to replace an 'its', replace the entry that holds it")
    if isinstance(node, tree.Scenario):
        key = _scenario_key(draft, key[1])
        if _taken_by_another_variant(draft, key):
            return add(draft, node, draft.order, None)
        node = evolve(node, name=evolve(node.name, text=key[1]))
    if isinstance(node, SINGLE) and not draft.find(key, draft.layer):
        return add(draft, node, draft.order, None)
    item = draft.target(key, kind, _name_position(node))
    old_kind = kind_of(item.node)
    if kind != "scenario":
        draft.claim(key, "replace", label(old_kind, key[1]), at, item.owner)
    before = _shown(item)
    options.forget_inside(draft, item, item.node, at)
    if not isinstance(node, tree.Table):
        for row in list(item.rows.values()):
            draft.drop(row, at, by_name=False)
    item.node = evolve(node, private=item.node.private, owner=item.node.owner)
    _fill(draft, item)
    draft.record("replace", kind, key[1], at, before, _shown(item))
    return None


def remove(draft: Draft, removal: tree.Remove) -> None:
    kind, name = removal.kind.text, dotted(removal.target)
    at = removal.target[0].at if removal.target else removal.at
    key: Key = (NAMESPACES[kind], name)
    if kind in ("players", "score", "play", "setup", "round"):
        key = (kind, "")
    elif kind == "its" and len(removal.target) == 2:
        tables_with_row = draft.tables_with_row.get(removal.target[0].text, ())
        keys = ((kind, f"{name_of(table.node)}.{name}") for table in tables_with_row)
        found = [full for full in keys if draft.named.get(full)]
        if len(found) > 1:
            raise Refusal(at, f"more than one table has such a row; write 'remove its {found[0][1]}'")
        key = found[0] if found else key
    elif kind == "scenario":
        key = _scenario_key(draft, name)
        if _taken_by_another_variant(draft, key):
            return
    item = draft.target(key, kind, at)
    actual = kind_of(item.node)
    if actual != kind and (kind, actual) != ("rule", "phase"):
        raise Refusal(
            removal.kind.at, f"'{name}' is declared with '{actual}'; write 'remove {actual} {name}'"
        )
    if kind != "scenario":
        draft.claim(key, "remove", label(actual, key[1]), removal.at, item.owner)
    if actual in ("rule", "phase"):
        draft.claim(("option", name), "remove", label(actual, name), removal.at)
    draft.record("remove", actual, key[1], removal.at, _shown(item), None)
    draft.drop(item, removal.at, by_name=True)


def set_constant(draft: Draft, change: tree.Set) -> None:
    name = change.target[0]
    key = ("name", name.text)
    item = draft.target(key, "const", name.at)
    before = item.node
    if not isinstance(before, tree.Const):
        kind = kind_of(before)
        how = {"def": f"'adjust {name.text} to ...' or ", "state": "'after setup' or "}.get(kind, "")
        raise Refusal(
            name.at, f"{label(kind, name.text)} is not a constant; use {how}'replace {kind}' to change it"
        )
    draft.claim(key, "set", label("const", name.text), change.at, item.owner)
    description = change.description or before.description
    item.node = evolve(
        before, value=tables.new_value(change, before.value), assumed=change.assumed, description=description
    )
    draft.record("set", "const", name.text, change.at, before, item.node)


def extend(draft: Draft, addition: tree.Declaration, at: Position) -> None:
    if not isinstance(addition, tree.Table | tree.Graph | tree.Pool):
        raise Refusal(at, "only a table, a graph or a pool can be extended")
    kind, name = kind_of(addition), addition.name
    item = draft.target((NAMESPACES[kind], name.text), kind, name.at)
    if kind_of(item.node) != kind:
        raise Refusal(name.at, f"{label(kind_of(item.node), name.text)} is not a {kind}")
    if isinstance(addition, tree.Table) and addition.columns:
        tables.add_columns(draft, item, addition)
        return
    if isinstance(addition, tree.Table):
        for row in addition.rows:
            try:
                tables.add_row(draft, item, evolve(row, assumed=row.assumed or addition.assumed))
            except Refusal as refusal:
                draft.report(refusal)
        return
    # Extensions never clash with each other, only with a change to the whole.
    part = (NAMESPACES[kind], name.text, f"+{draft.layer}")
    draft.claim(part, "add", f"to {label(kind, name.text)}", at, item.owner)
    if isinstance(addition, tree.Graph):
        _link(item, addition)
    else:
        item.holders += addition.holders
    if addition.assumed:
        item.node = evolve(item.node, assumed=True)
    draft.record("add", kind, name.text, at, None, addition)


def remove_link(draft: Draft, removal: tree.Remove) -> None:
    if len(removal.target) != 3:
        raise Refusal(removal.target[0].at, "write 'remove link GRAPH.A.B'")
    graph, start, end = removal.target
    item = draft.target(("name", graph.text), "graph", graph.at)
    if not isinstance(item.node, tree.Graph):
        raise Refusal(graph.at, f"{label(kind_of(item.node), graph.text)} is not a graph")
    pair, name = frozenset((start.text, end.text)), dotted(removal.target)
    key = ("name", graph.text, *sorted((start.text, end.text)))
    if pair not in item.linked:
        near = [other for link in item.linked if start.text in link for other in link - {start.text}]
        wrong, known = (end, near) if near else (start, [other for link in item.linked for other in link])
        raise draft.missing(key, label("link", name), wrong.at, draft.suggest(wrong.text, known))
    draft.claim(key, "remove", label("link", name), removal.at, item.owner)
    item.linked.remove(pair)
    item.cuts[pair] = len(item.links)
    draft.note_removal(key, removal.at, by_name=True)
    draft.record("remove", "link", name, removal.at, tree.Links(removal.at, start, (end,)), None)


def _fill(draft: Draft, item: Item) -> None:
    """Take a new or replaced declaration apart into the pieces that variants can change."""
    match node := item.node:
        case tree.Table():
            tables.fill_table(draft, item, node)
        case tree.Graph():
            item.links, item.linked, item.cuts = [], set(), {}
            _link(item, node)
        case tree.Pool():
            item.holders = list(node.holders)
        case tree.Hook():
            draft.hooks_on[dotted(node.target)].append(item)
        case tree.Routine():
            options.index_actions(draft, item, node)
            if node.placed:
                draft.placed.append(node)


def _link(item: Item, graph: tree.Graph) -> None:
    item.links += graph.links
    item.linked.update(frozenset((links.start.text, end.text)) for links in graph.links for end in links.ends)


def _shown(item: Item) -> tree.Declaration:
    return tables.built_table(item) if isinstance(item.node, tree.Table) else item.node


def _name_position(node: tree.Declaration) -> Position:
    name = getattr(node, "name", None)
    return name.at if isinstance(name, tree.Name) else node.at


def _kept_apart(draft: Draft, node: tree.Declaration, key: Key) -> tree.Declaration:
    """The declaration in a form that can stand beside its namesakes, or else a refusal.

    A variant may reuse a name of what it builds on, so that a later release of that can add names freely.
    A scenario whose name another layer has becomes `variant.name`.
    """
    what = label(kind_of(node), key[1])
    others = draft.named.get(key, {})
    if own := others.get(draft.layer):
        raise draft.duplicate(what, node.at, own.node.at)
    if isinstance(node, tree.Scenario) and (others or _taken_by_another_variant(draft, key)):
        name = f"{draft.layer_name(draft.layer)}.{key[1]}"
        if own := draft.named.get(("scenario", name), {}).get(draft.layer):
            raise draft.duplicate(what, node.at, own.node.at)
        return evolve(node, name=evolve(node.name, text=name))
    for other in others.values():
        if not _may_share_a_name(draft, node, other):
            raise draft.duplicate(what, node.at, other.node.at)
    return node


def _may_share_a_name(draft: Draft, node: tree.Declaration, other: Item) -> bool:
    if isinstance(node, SINGLE):
        return False
    if node.private or other.node.private or kind_of(node) == "fixture":
        return True
    if isinstance(node, tree.Hook | tree.Adjust) and node.target == getattr(other.node, "target", None):
        return False  # One name on one target is no chance: 'replace' is missing.
    return other.layer in draft.lineages[draft.layer]


def _scenario_key(draft: Draft, name: str) -> Key:
    """A variant means the scenario of the nearest layer that it builds on, even if that was renamed."""
    for layer in sorted(draft.lineages[draft.layer], reverse=True):
        if draft.named.get(key := ("scenario", f"{draft.layer_name(layer)}.{name}")):
            return key
    return ("scenario", name)


def _taken_by_another_variant(draft: Draft, key: Key) -> bool:
    """Whether an unrelated variant has already replaced or retired this scenario. That is no conflict."""
    item = draft.find(key, draft.layer)
    layers = [draft.author(item.node.at)] if item else [gone.layer for gone in draft.removals.get(key, ())]
    return any(layer not in draft.lineages[draft.layer] for layer in layers)
