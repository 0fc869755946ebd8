"""The passages that tell what there is: tables, state, constants, and what always holds."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from textwrap import indent

from attrs import evolve

from shogun_rules.render.rulebook.book import LabelledValue, Passage, Step, capitalised, heading
from shogun_rules.render.rulebook.context import BookContext
from shogun_rules.render.rulebook.flow import Flow
from shogun_rules.render.rulebook.paraphrase import Paraphrase
from shogun_rules.syntax import tree
from shogun_rules.syntax.naming import kind_of, name_of
from shogun_rules.syntax.printer import show
from shogun_rules.syntax.walk import walk
from shogun_rules.words import counted, listed, spaced


def declared(context: BookContext, node: tree.Declaration, kind: str = "rule") -> Passage:
    name = name_of(node)
    return Passage(
        "-".join(filter(None, [kind_of(node), context.names.lasting(node)])),
        kind,
        heading(name),
        context.prose(node.description),
        node.assumed,
        wording=show(node),
        meaning=show(evolve(node, description=None, assumed=False)),
        quiet=node.private,
    )


def spelled(context: BookContext, node: tree.Declaration) -> Passage:
    return evolve(declared(context, node), steps=Paraphrase(context, node).steps(node))


def constants(context: BookContext) -> Iterator[Passage]:
    for node in context.ruleset.all(tree.Const):
        cell = LabelledValue("value", context.constant(node), node.assumed)
        yield evolve(declared(context, node, "number"), cells=(cell,), assumed=False)


def checks(context: BookContext) -> Iterator[Passage]:
    for node in context.ruleset.declarations:
        if isinstance(node, tree.Invariant | tree.Pool):
            yield evolve(spelled(context, node), quiet=True)


def states(context: BookContext) -> Iterator[Passage]:
    for node in context.ruleset.all(tree.State):
        paraphrase = Paraphrase(context, node)
        indexes = [
            spaced(index.name.text) + (f" from {paraphrase.value(index.numbers)}" if index.numbers else "")
            for index in node.indexes
        ]
        each = f" for each {listed(indexes)}" if indexes else ""
        limits = {
            "starting as": node.initial,
            "at least": node.at_least,
            "at most": node.at_most,
            "holding an item only if": node.only,
            "refilled from": node.refilled_from,
        }
        clauses = "".join(
            f", {label} {(paraphrase.test if value is node.only else paraphrase.value)(value)}"
            for label, value in limits.items()
            if value
        )
        if node.reset:
            named = [spaced(i.name.text) for i in node.indexes if i.name in (node.reset.arguments or ())]
            own = f" of that {listed(named)}" if named else ""
            clauses += f", and back to its start as each {spaced(node.reset.rule.text)}{own} begins"
        cells = [LabelledValue("seen by", _seers(context, node), usual=not node.seen_by)]
        if node.initial and (printed := context.printed(node.initial)):
            cells.insert(0, LabelledValue("at the start", printed.text, printed.assumed))
        elif isinstance(node.initial, tree.Number):
            cells.insert(0, LabelledValue("at the start", show(node.initial)))
        yield evolve(
            declared(context, node, "state"),
            cells=tuple(cells),
            steps=(Step(0, capitalised(f"{_type(node.type)}{each}".removesuffix(",") + f"{clauses}.")),),
        )


def _type(type_: tree.TypeName) -> str:
    name = {"Int": "number", "Bool": "yes or no"}.get(type_.name.text, spaced(type_.name.text))
    return (
        f"a {type_.container} of {name}" if type_.container else f"one {name}" + ", or none," * type_.optional
    )


def _seers(context: BookContext, node: tree.State) -> str:
    def reads_private_state(clause: tree.SeenBy) -> bool:
        found = map(context.names.find, walk(clause))
        return any(isinstance(state, tree.State) and state.private for state in found)

    def told(clause: tree.SeenBy) -> str:
        if reads_private_state(clause):
            return "whoever a rule shows it to"
        who = "everyone" if show(clause.audience) == "all" else say(clause.audience)
        if isinstance(clause.audience, tree.Name) and clause.audience.text in (
            i.name.text for i in node.indexes
        ):
            who = f"that {spaced(clause.audience.text)}"
        return who + (f" when {paraphrase.test(clause.condition)}" if clause.condition else "")

    paraphrase = Paraphrase(context, node)
    say = paraphrase.value
    whole = "; ".join(dict.fromkeys(told(c) for c in node.seen_by if not c.size_only))
    sizes = "; ".join(dict.fromkeys(told(c) for c in node.seen_by if c.size_only))
    if not node.seen_by:
        return "everyone"
    return (whole or "nobody") + (f" (how many: {sizes})" if sizes else "")


def tables(
    context: BookContext, flow: Flow, of_rows: Mapping[tuple[str, str], list[Passage]]
) -> Iterator[Passage]:
    ruleset, drawing = context.ruleset, _columns_for_drawing(context, flow)

    def table_under(node: tree.Subset | tree.Graph) -> object:
        found = context.names.find(node.table)
        if found is None:  # It is of the players.
            return next((context.names.find(p.table) for p in ruleset.all(tree.Players) if p.table), None)
        return table_under(found) if isinstance(found, tree.Subset) else found

    for node in ruleset.all(tree.Table):
        passage = declared(context, node, "table")
        passage.meaning = ", ".join(f"{c.name.text}: {show(c.type)}" for c in node.columns)
        graphs = [graph for graph in ruleset.all(tree.Graph) if table_under(graph) is node]
        passage.parts = [spelled(context, s) for s in ruleset.all(tree.Subset) if table_under(s) is node]
        # Each row tells its own links.
        passage.parts += [evolve(declared(context, graph), meaning="") for graph in graphs]
        if node.grid:
            passage.cells = (LabelledValue("layout", _layout(context, node)),)
        for row in node.rows:
            own = of_rows.get((node.name.text, row.name.text), [])
            if node.grid and len(node.columns) == 2 and not (own or graphs or row.description):
                continue  # Its name says all that there is to say.
            told = _row(context, node, row, drawing, own)
            for graph in graphs:
                others = context.words.graphs[context.names.compiled(graph)].get(row.name.text, ())
                names = ", ".join(context.words.title(context.names.compiled(node), o) for o in others)
                told.cells += (LabelledValue(spaced(graph.name.text), names),)
            passage.parts.append(told)
        defaults = {cell.label: cell.text for row in passage.parts for cell in row.cells if cell.usual}
        if usual := [f"{label} {text}" for label, text in defaults.items() if text not in ("", "0", "no")]:
            passage.cells += (LabelledValue("unless shown", "; ".join(usual)),)
        yield passage
    for part in ruleset.declarations:
        if isinstance(part, tree.Subset | tree.Graph) and table_under(part) is None:
            yield spelled(context, part)


def _layout(context: BookContext, table: tree.Table) -> str:
    assert table.grid
    names = [row.name.text for row in table.rows]
    columns, rows = (len({context.cell(table, name, axis) for name in names}) for axis in "xy")
    shape = "hexagon" if table.grid.hexagonal else "square"
    extent = f"{counted(columns, 'lettered column')} and {counted(rows, 'numbered row')}"
    return f"{counted(len(names), shape)} in {extent}"


def _row(
    context: BookContext, table: tree.Table, row: tree.Row, drawing: set[str], own: list[Passage]
) -> Passage:
    name = row.name.text
    cells = tuple(
        LabelledValue(
            spaced(column.name.text),
            context.cell(table, name, column.name.text),
            cell.assumed,
            usual=cell.value == column.default,
        )
        for column, cell in zip(table.columns, row.cells, strict=True)
        if column.name.text not in ("title", *drawing)
    )
    for member in own:
        member.quiet = member.quiet or (bool(row.description) and not member.prose)
    entry = tree.Entry(
        row.at, table.name, row.name, row.cells, (), description=row.description, assumed=row.assumed
    )
    return Passage(
        f"row-{context.names.lasting(table)}.{name}",
        "row",
        capitalised(context.words.title(context.names.compiled(table), name)),
        context.prose(row.description),
        row.assumed,
        cells=cells,
        wording="\n".join([show(entry), *(indent(member.wording, "  ") for member in own if member.wording)]),
        meaning=", ".join(show(c.value) for c in row.cells if c.column and c.column.text in drawing),
        parts=own,
        quiet=row.private,
    )


def _columns_for_drawing(context: BookContext, flow: Flow) -> set[str]:
    """The columns that only the drawings of the board read, such as coordinates."""
    helpers = {id(rule.node) for rule in flow.for_tools}
    read: dict[bool, set[str]] = {True: set(), False: set()}
    for node in context.ruleset.declarations:
        if not isinstance(node, tree.Hint | tree.Scenario) and kind_of(node) != "fixture":
            is_drawing = isinstance(node, tree.Show) or id(node) in helpers
            read[is_drawing] |= {inner.name.text for inner in walk(node) if isinstance(inner, tree.Member)}
    return read[True] - read[False]
