"""Applies each layer, the base game and then each variant, in order."""

from __future__ import annotations

from collections import defaultdict
from enum import IntEnum, auto
from typing import NamedTuple

from attrs import evolve

from shogun_rules.cache import collector_paused
from shogun_rules.errors import Diagnostic, RulesError
from shogun_rules.overlay import declarations, options, tables
from shogun_rules.overlay.builder import Order, OverlayBuilder, RowItem
from shogun_rules.overlay.confirming import confirmed
from shogun_rules.overlay.flattening import flatten, removed_names
from shogun_rules.overlay.merged import Ruleset
from shogun_rules.sources.bundle import Bundle, Layer
from shogun_rules.syntax import limits, tree
from shogun_rules.syntax.naming import NAMESPACES, kind_of, name_of, plain
from shogun_rules.syntax.parser import parse
from shogun_rules.syntax.source import Position, SourceError

_HEADERS = (tree.GameHeader, tree.VariantHeader)


class _Stage(IntEnum):
    """Within a layer, a declaration is applied before its parts, so declarations may stand in any order."""

    REMOVE_DECLARATIONS = auto()
    REMOVE_ROWS = auto()
    TABLES = auto()
    COLUMNS = auto()
    ROWS = auto()
    DECLARATIONS = auto()
    CONSTANTS = auto()
    GENERATED_ROWS = auto()
    REMOVE_OPTIONS = auto()
    PARTS = auto()
    DETAILS = auto()


class _Step(NamedTuple):
    node: tree.Declaration
    written: Order
    applies: Order
    """Differs from `written` for the members of an entry that takes an earlier one's place."""
    owner: RowItem | None = None


@collector_paused()
def overlay(bundle: Bundle, *, keep_sets: bool = True) -> Ruleset:
    """One flat ruleset, or a `RulesError` with every fault. `keep_sets=False` leaves out the `set` lines."""
    layers = _parsed(bundle)
    builder = OverlayBuilder(bundle)
    game = _header(builder, bundle.layers[0], layers[0], tree.GameHeader, 'game NAME "Title"')
    variants = [
        _header(builder, layer, nodes, tree.VariantHeader, "variant NAME of GAME")
        for layer, nodes in zip(bundle.layers[1:], layers[1:], strict=True)
    ]
    builder.raise_faults()
    assert isinstance(game, tree.GameHeader)
    headers = tuple(header for header in variants if isinstance(header, tree.VariantHeader))
    for header in headers:
        if header.base.text != game.name.text:
            message = f"'{header.name.text}' is a variant of '{header.base.text}', not of '{game.name.text}'"
            builder.fault(header.base.at, message)
    builder.raise_faults()

    for builder.layer, nodes in enumerate(layers):
        builder.layers.lineages.append(_lineage(builder, nodes))
        _apply_layer(builder, [node for node in nodes[1:] if not isinstance(node, tree.BuildsOn)], keep_sets)
    flat = confirmed(builder, flatten(builder))
    if not any(isinstance(node, tree.Players) for node in flat):
        builder.fault(game.at, "the game does not say how many play; add a line such as 'players 2..4'")
    builder.raise_faults()
    return Ruleset(
        name=game.name.text,
        title=plain(game.description) or game.name.text,
        variants=headers,
        at=game.at,
        declarations=flat,
        changes=tuple(change for _, change in sorted(builder.changes, key=lambda entry: entry[0])),
        removed=removed_names(builder),
        bundle=bundle,
        layers=builder.layers,
        warnings=tuple(builder.warnings),
        sizing_constants=frozenset(builder.sizing_constants),
        homes={
            item.node.at: item.home for item in builder.items if item.home != builder.layers.of(item.node.at)
        },
        namesakes=tuple(
            (own.node, other.node) for own, other in builder.namesakes if own.alive and other.alive
        ),
    )


def _parsed(bundle: Bundle) -> list[list[tree.Declaration]]:
    layers: list[list[tree.Declaration]] = []
    faults: list[Diagnostic] = []
    files = [file for layer in bundle.layers for file in layer.files]
    if limits.too_many_words([file.text for file in files]):  # Those of a save were never gathered.
        raise RulesError([files[-1].diagnostic(Position(files[-1].name, 1, 1), limits.TOO_MANY_WORDS)])
    for layer in bundle.layers:
        layers.append([])
        for file in layer.files:
            try:
                layers[-1] += parse(file)
            except RulesError as error:
                faults += error.diagnostics
    if not bundle.layers or not all(layer.files for layer in bundle.layers):
        faults.append(Diagnostic("<rules>", 1, 1, "a game or variant has no files"))
    if faults:
        raise RulesError(faults)
    return layers


def _header(
    builder: OverlayBuilder,
    layer: Layer,
    nodes: list[tree.Declaration],
    kind: type[tree.Declaration],
    form: str,
) -> tree.Declaration | None:
    if nodes and isinstance(nodes[0], kind):
        return nodes[0]
    builder.fault(
        nodes[0].at if nodes else Position(layer.files[0].name, 1, 1), f"the first line must be {form}"
    )
    return None


def _lineage(builder: OverlayBuilder, nodes: list[tree.Declaration]) -> frozenset[int]:
    earlier = {builder.layers.name(layer): layer for layer in range(1, builder.layer)}
    lineage = {0, builder.layer}
    for name in (name for node in nodes if isinstance(node, tree.BuildsOn) for name in node.names):
        if builder.layer == 0:
            builder.fault(name.at, "only a variant can build on another")
        elif name.text in earlier:
            lineage |= builder.layers.lineages[earlier[name.text]]
        else:
            suggestion = builder.suggest(name.text, earlier)
            builder.fault(name.at, f"no variant '{name.text}' is laid before this one{suggestion}")
    return frozenset(lineage)


def _apply_layer(builder: OverlayBuilder, nodes: list[tree.Declaration], keep_sets: bool) -> None:
    stages: dict[_Stage, list[_Step]] = defaultdict(list)
    stages[_Stage.GENERATED_ROWS] = []
    for number, node in enumerate(_with_play_entries(builder, nodes)):
        stages[_stage(node)].append(_Step(node, (builder.layer, number), (builder.layer, number)))
    while stages:
        stage = min(stages)
        if stage is _Stage.GENERATED_ROWS:
            tables.generate_rows(builder)
        for step in sorted(stages.pop(stage), key=lambda step: step.written):
            if stage is _Stage.ROWS and _is_for_generated_table(builder, step.node):
                stages[_Stage.GENERATED_ROWS].append(step)
                continue
            if isinstance(step.node, tree.Set) and builder.layer and not keep_sets:
                continue
            builder.order = step.written
            try:
                for member in _apply(builder, step):
                    stages[_stage(member.node)].append(member)
            except SourceError as error:
                builder.report(error)


def _with_play_entries(builder: OverlayBuilder, nodes: list[tree.Declaration]) -> list[tree.Declaration]:
    """Where a table is called `play`, the line `play together` is one of its entries."""
    known = builder.find(("name", "play"), builder.layer)
    declared = [*nodes, *([known.node] if known else [])]
    if not any(isinstance(node, tree.Table) and node.name.text == "play" for node in declared):
        return nodes

    def as_entry(node: tree.Declaration) -> tree.Declaration:
        if isinstance(node, tree.Replace):
            return evolve(node, replacement=as_entry(node.replacement))
        if not (isinstance(node, tree.Goal) and node.together and node.aim == "win"):
            return node
        table, row = tree.Name(node.at, "play"), tree.Name(node.at, "together")
        return tree.Entry(
            node.at,
            table,
            row,
            (),
            (),
            description=node.description,
            assumed=node.assumed,
            private=node.private,
        )

    return list(map(as_entry, nodes))


def _is_for_generated_table(builder: OverlayBuilder, node: tree.Declaration) -> bool:
    match node.replacement if isinstance(node, tree.Replace) else node:
        case tree.Entry(table=name) | tree.Extend(addition=tree.Table(name=name)):
            return builder.find(("name", name.text), builder.layer) in builder.generated_tables
    return False


def _stage(node: tree.Declaration) -> _Stage:
    match node:
        case tree.Replace():
            return _stage(node.replacement)
        case tree.Remove(kind=tree.Name(text="option")):
            return _Stage.REMOVE_OPTIONS
        case tree.Set(target=(_,)):
            return _Stage.CONSTANTS
        case tree.Remove(kind=tree.Name(text="require" | "link")) | tree.Set():
            return _Stage.DETAILS
        case tree.Remove():
            return _Stage.REMOVE_DECLARATIONS if node.kind.text in NAMESPACES else _Stage.REMOVE_ROWS
        case tree.Table() | tree.Subset():
            return _Stage.TABLES
        case tree.Extend(addition=tree.Table(columns=columns)) if columns:
            return _Stage.COLUMNS
        case tree.Entry() | tree.Extend(addition=tree.Table()):
            return _Stage.ROWS
        case tree.AddedOption() | tree.Extend():
            return _Stage.PARTS
    return _Stage.DECLARATIONS


def _apply(builder: OverlayBuilder, step: _Step) -> list[_Step]:
    """Apply one declaration, and return its members, which are applied later."""
    node = step.node
    if builder.layer == 0 and isinstance(node, tree.Set | tree.Replace | tree.Remove | tree.Confirm):
        word = type(node).__name__.lower()
        raise SourceError(
            node.at, f"only a variant can say '{word}'; in the game, edit the declaration itself"
        )
    members: list[_Step] = []
    inner = node.replacement if isinstance(node, tree.Replace) else node
    match node:
        case _ if isinstance(inner, (*_HEADERS, tree.BuildsOn)):
            raise SourceError(node.at, "this line belongs at the top of a game's or variant's first file")
        case tree.Include():
            pass
        case tree.Confirm():
            builder.confirmations.append(node)
        case tree.Entry(table=tree.Name(text="confirm"), cells=(), members=()) if not builder.find(
            ("name", "confirm"), builder.layer
        ):
            # `confirm players` names nothing, and so reads as an entry.
            return [step._replace(node=tree.Confirm(node.at, node.name, (), description=node.description))]
        case _ if isinstance(inner, tree.Entry):
            return _apply_entry(builder, inner, replacing=inner is not node)
        case tree.Replace(replacement=tree.AddedOption() as added):
            options.replace_option(builder, added, node.at)
        case tree.Replace():
            declarations.replace(builder, inner, node.at)
        case tree.Remove():
            _apply_remove(builder, node)
        case tree.Set(target=(_,)):
            declarations.set_constant(builder, node)
        case tree.Set():
            tables.set_cell(builder, node)
        case tree.Extend():
            declarations.extend(builder, node.addition, node.at)
            if isinstance(node.addition, tree.Table) and node.addition.columns:
                for change in tables.cells_of(builder, node.addition):
                    members.append(step._replace(node=change))
        case tree.AddedOption():
            options.add_option(builder, node, step.owner)
        case _:
            declarations.add(builder, node, step.applies, step.owner)
    return members


def _apply_remove(builder: OverlayBuilder, node: tree.Remove) -> None:
    match node.kind.text:
        case "option":
            options.remove_option(builder, node)
        case "require":
            options.remove_require(builder, node)
        case "link" if len(node.target) > 1 or not builder.find(("name", "link"), builder.layer):
            declarations.remove_link(builder, node)
        case kind if kind in NAMESPACES and not _names_row(builder, node):
            declarations.remove(builder, node)
        case _:
            tables.remove_row(builder, node)


def _names_row(builder: OverlayBuilder, node: tree.Remove) -> bool:
    """No word is reserved, so a table may be called `phase` or `pool`."""
    table = builder.find(("name", node.kind.text), builder.layer)
    return table is not None and len(node.target) == 1 and node.target[0].text in table.rows


def _with_kind(builder: OverlayBuilder, name: str) -> str:
    """The name with its kind before it."""
    for table in builder.tables_with_row.get(name, ()):
        return f"{name_of(table.node)} {name}"
    named = (item.node for item in builder.items if item.alive and name_of(item.node) == name)
    return f"{next(map(kind_of, named), 'rule')} {name}"


def _apply_entry(builder: OverlayBuilder, entry: tree.Entry, *, replacing: bool) -> list[_Step]:
    if (verb := entry.table.text) in ("remove", "replace") and not builder.find(
        ("name", verb), builder.layer
    ):
        raise SourceError(
            entry.at, f"say what kind of thing this is, as in '{verb} {_with_kind(builder, entry.name.text)}'"
        )
    table = tables.find_table(builder, entry.table)
    written = tree.Row(
        entry.at,
        entry.name,
        entry.cells,
        description=entry.description,
        assumed=entry.assumed,
        private=entry.private,
    )
    row = (tables.replace_row if replacing else tables.add_row)(builder, table, written)
    owner = (entry.table.text, entry.name.text)
    return [
        _Step(
            evolve(member, owner=owner), (*builder.order, number), (*row.order, *builder.order, number), row
        )
        for number, member in enumerate(entry.members)
    ]
