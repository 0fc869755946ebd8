"""From a syntax tree back to source text, which parses to an equal tree."""

from __future__ import annotations

from shogun_rules.syntax import tree
from shogun_rules.syntax.print_expressions import expression, listed, optional, term, value
from shogun_rules.syntax.print_statements import about, block, indented, option, statement


def show(node: tree.Node) -> str:
    """The canonical text of any node, with no line end after it."""
    match node:
        case tree.Declaration():
            return "private " * node.private + _declaration(node)
        case tree.Statement():
            return statement(node)
        case tree.Option():
            return option(node)
        case tree.Column():
            end = optional(" = ", node.default) + about(None, node.assumed)
            return f"{node.name.text}: {value(node.type)}{end}"
        case tree.TableCell():
            return (
                (f"{node.column.text} " if node.column else "")
                + _cell(node.value)
                + about(None, node.assumed)
            )
        case tree.Parameter():
            return f"{node.name.text}: {value(node.numbers or node.type)}"
        case tree.Period():
            return node.rule.text + _renaming(node.arguments)
        case tree.Grid():
            return f"{value(node.width)} by {value(node.height)}{optional(' where ', node.condition)}"
        case tree.Links():
            return f"{node.start.text}: {listed(node.ends)}".rstrip()
        case tree.SeenBy():
            clause = "size seen by" if node.size_only else "seen by"
            return f"{clause} {value(node.audience)}{optional(' when ', node.condition)}"
        case tree.Property():
            return f"{node.name.text} = {value(node.value)}"
    return expression(node)


def _declaration(node: tree.Declaration) -> str:
    end = about(node.description, node.assumed)
    match node:
        case tree.Table():
            columns = ", ".join(map(show, node.columns))
            head = f"{node.name.text}{columns and f'({columns})'}"
            if node.grid:
                head = f"{'hex ' * node.grid.hexagonal}grid {head} {show(node.grid)}"
            else:
                head = f"table {head}{' for ' * bool(node.loops)}{listed(node.loops)}"
            return indented(head + end, map(show, node.rows))
        case tree.Row():
            return " ".join([node.name.text, *(_cell(cell.value) for cell in node.cells)]) + end
        case tree.Entry():
            cells = [", ".join(map(show, node.cells))] if node.cells else []
            return indented(f"{node.table.text} {node.name.text}{end}", [*cells, *map(show, node.members)])
        case tree.Graph():
            return indented(f"graph {node.name.text} of {node.table.text}{end}", map(show, node.links))
        case tree.State():
            return _state(node)
        case tree.Routine():
            parameters = ", ".join(map(show, node.parameters))
            head = (
                f"{node.kind} {node.name.text}{parameters and f'({parameters})'}{optional(': ', node.result)}"
            )
            placed = f" {node.placed[0]} {node.placed[1].text}" if node.placed else ""
            return _with_body(head, placed + end, node.body, node.formula)
        case tree.Its():
            return _with_body(f"its {node.name.text}{_renaming(node.parameters)}", end, node.body, True)
        case tree.Hook():
            word = "instead of" if node.moment == "instead" else node.moment
            head = f"{word} {_path(node.target)}{_renaming(node.parameters)}{_guard(node)}"
            return block(head + end, node.body)
        case tree.AddedOption():
            return option(node.option, f" in {node.rule.text}")
        case tree.Show():
            head = (
                f"show {node.name.text} as {node.shape.text}{' for ' * bool(node.loops)}{listed(node.loops)}"
            )
            return indented(head + end, map(show, node.properties))
        case tree.Scenario():
            return block(f"scenario {node.name.text}{end}", node.body)
        case tree.Ruling():
            return "assumed" + optional(" ", node.description)
        case tree.Replace():
            return f"replace {show(node.replacement)}"
        case tree.Extend(addition=tree.Graph() as graph) if graph.table == graph.name:
            head = f"extend graph {graph.name.text}{about(graph.description, graph.assumed)}"
            return indented(head, map(show, graph.links))
        case tree.Extend():
            return f"extend {show(node.addition)}"
    return _one_line(node) + end


def _one_line(node: tree.Declaration) -> str:
    match node:
        case tree.GameHeader():
            return f"game {node.name.text}"
        case tree.VariantHeader():
            return f"variant {node.name.text} of {node.base.text}"
        case tree.BuildsOn():
            return f"builds on {listed(node.names)}"
        case tree.Include():
            return f"include {value(tree.Text(node.at, (node.path,)))}"
        case tree.Players():
            counts = str(node.fewest) if node.fewest == node.most else f"{node.fewest}..{node.most}"
            counts = ", ".join(map(str, node.counts)) if node.gaps else counts
            table = f" from {node.table.text}" if node.table else ""
            return f"players {counts}{table}{optional(' where ', node.condition)}"
        case tree.Score():
            return f"score {node.name.text}"
        case tree.Goal():
            sides = " together" * node.together + optional(" in teams by ", node.teams)
            if node.aim == "win":
                return f"play{sides or ' to win'}"
            return f"play{sides} for score{optional(' summing to ', node.total)}"
        case tree.Schedule():
            return f"{node.part} {listed(node.phases)}"
        case tree.Const():
            return f"const {node.name.text}{optional(': ', node.type)} = {value(node.value)}"
        case tree.Subset():
            return f"subset {node.name.text} of {node.table.text} where {value(node.condition)}"
        case tree.Pool():
            return f"pool {node.name.text}: {listed(node.holders)}"
        case tree.Adjust():
            head = f"adjust {node.target.text}{_renaming(node.parameters)}"
            return f"{head} {node.mode} {value(node.value)}{_guard(node)}"
        case tree.Invariant():
            return f"invariant {node.name.text}: {value(node.condition)}"
        case tree.Hint():
            return f"hint {_path(node.target)}{_renaming(node.parameters)} = {value(node.value)}"
        case tree.Set():
            return f"set {_path(node.target)} = {value(node.value)}"
        case tree.Remove() | tree.Confirm():
            word = "remove" if isinstance(node, tree.Remove) else "confirm"
            return f"{word} {node.kind.text} {_path(node.target)}".rstrip()
    raise TypeError(f"{type(node).__name__} is not a declaration")


def _state(node: tree.State) -> str:
    indexes = ", ".join(
        index.name.text if value(index.numbers or index.type) == index.name.text else show(index)
        for index in node.indexes
    )
    head = f"state {node.name.text}{indexes and f'[{indexes}]'}: {value(node.type)}"
    clauses = [
        *map(show, node.seen_by),
        optional("at least ", node.at_least),
        optional("at most ", node.at_most),
        optional("only if ", node.only),
        optional("refilled from ", node.refilled_from),
        f"reset each {show(node.reset)}" if node.reset else "",
    ]
    line = f"{head}{optional(' = ', node.initial)}{optional(' ', node.description)} "
    return (line + ", ".join(filter(None, clauses))).rstrip() + about(None, node.assumed)


def _with_body(head: str, end: str, body: tree.Block, formula: bool) -> str:
    match body:
        case (tree.Return(value=tree.Expression() as result),) if formula:
            return f"{head} = {value(result)}{end}"
    return block(head + end, body)


def _cell(node: tree.Expression) -> str:
    """A cell needs brackets wherever spaces could part it."""
    subject = node
    while isinstance(subject, tree.Member):
        subject = subject.subject
    match node:
        case tree.Unary(operator="-" | "+", operand=tree.Number()):
            return value(node)
        case tree.Call() | tree.Index() | tree.Name(text="assumed"):
            return f"({value(node)})"
        case tree.Member() if not isinstance(subject, tree.Name) or term(subject) != subject.text:
            return f"({value(node)})"
    return term(node)


def _path(names: tree.Path) -> str:
    return ".".join(name.text for name in names)


def _renaming(names: tuple[tree.Name, ...] | None) -> str:
    return "" if names is None else f"({listed(names)})"


def _guard(node: tree.Hook | tree.Adjust) -> str:
    return optional(" when ", node.condition) + (f" as {node.name.text}" if node.name else "")
