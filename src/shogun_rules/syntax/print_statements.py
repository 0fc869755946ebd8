"""The canonical source text of statements."""

from __future__ import annotations

from collections.abc import Iterable

from shogun_rules.syntax import tree
from shogun_rules.syntax.print_expressions import expression, listed, loop, optional, quantity, term, value


def indented(head: str, lines: Iterable[str]) -> str:
    return "\n".join([head, *lines]).replace("\n", "\n  ")


def block(head: str, body: tree.Block) -> str:
    return indented(head, map(statement, body))


def about(description: tree.Text | None, assumed: bool) -> str:
    return optional(" ", description) + " assumed" * assumed


def option(node: tree.Option, place: str = "") -> str:
    choices = ", ".join(loop(parameter, "from") for parameter in node.parameters)
    head = f"option {node.name.text}{choices and f'({choices})'}{place}"
    return block(head + about(node.description, node.assumed), node.body)


def statement(node: tree.Statement) -> str:
    match node:
        case tree.Let():
            return f"let {node.name.text}{optional(': ', node.type)} = {value(node.value)}"
        case tree.Assign():
            return f"{term(node.target)} {node.operator} {value(node.value)}"
        case tree.Run():
            return value(node.call)
        case tree.If():
            return block(f"if {value(node.condition)}", node.then) + _otherwise(node.otherwise)
        case tree.For():
            return block(f"for {listed(node.loops)}", node.body)
        case tree.While():
            return block(f"while {value(node.condition)}", node.body)
        case tree.Repeat():
            return block(f"repeat {value(node.times)} times" if node.times else "repeat", node.body)
        case tree.Stop():
            return "stop"
        case tree.Return():
            return "return" + optional(" ", node.value)
        case tree.Move():
            what = "up to " * node.up_to + value(node.what)
            return f"move {what}{optional(' from ', node.source)} to {value(node.destination)}"
        case tree.Look():
            return f"{term(node.lookers)} looks at {value(node.cards)}"
        case tree.Shuffle():
            return f"shuffle {expression(node.cards)}{optional(' into ', node.pile)}"
        case tree.Draw():
            return f"draw {value(node.count)} from {value(node.source)} to {value(node.destination)}"
        case tree.Roll(count=tree.Expression() as count):
            return f"roll {value(count)} of {value(node.faces)} into {expression(node.target)}"
        case tree.Roll():
            return f"pick {expression(node.target)} from {value(node.faces)}"
        case tree.Require(condition=tree.Allowance()):
            return value(node.condition) + about(node.description, node.assumed)
        case tree.Require():
            return f"require {node.name.text}: {value(node.condition)}{about(node.description, node.assumed)}"
        case tree.Label():
            return f"label {value(node.text)}"
        case tree.Assumed():
            return f"assumed {value(node.ruling)}"
        case tree.Choose():
            verb = "may choose" if node.optional else "chooses"
            verb += f" {_amount(node.amount)}" if node.amount else ""
            head = f"{term(node.chooser)} {verb} {expression(node.target)} from {value(node.items)}"
            head += optional(" where ", node.condition) + optional(" ", node.worth)
            head += f" as {node.action.text}" if node.action else ""
            return block(head + _asking(node), node.body)
        case tree.Menu():
            return indented(f"{term(node.chooser)} chooses{_asking(node)}", map(option, node.options))
        case tree.Together():
            head = f"{'negotiate' if node.negotiated else 'together'} for {value(node.loop)}"
            return block(head + (f" within {value(node.seconds)} seconds" if node.seconds else ""), node.body)
        case tree.Announce():
            word = "reveal" if node.reveals else "announce"
            return f"{word} {node.kind.text}{optional(' to ', node.audience)} {value(node.text)}"
        case tree.End():
            return (
                f"end {node.reason.text}{optional(' won by ', node.winners)}{optional(' ', node.description)}"
            )
    return _scenario_line(node)


def _scenario_line(node: tree.Statement) -> str:
    match node:
        case tree.Section():
            return block(node.word if node.players is None else f"given {node.players} players", node.body)
        case tree.Needs():
            return f"needs {value(node.condition)}"
        case tree.Plays():
            return f"{term(node.player)} plays {_action(node)}"
        case tree.ChanceGives():
            return f"chance gives {listed(node.outcomes)}"
        case tree.TimeRunsOut():
            return "time runs out"
        case tree.PlayOn():
            return "play on" + optional(" until ", node.until)
        case tree.Holds():
            return value(node.condition)
        case tree.CanPlay():
            reason = f" because {node.because.text}" if node.because else ""
            verb = "can" if node.allowed else "cannot"
            return f"{term(node.play.player)} {verb} play {_action(node.play)}{reason}"
        case tree.Sees():
            verb = "sees" if node.seen else "cannot see"
            return f"{term(node.player)} {verb} {'size of ' * node.size_only}{value(node.cell)}"
        case tree.WasTold():
            return f"{term(node.player)} {'was' if node.told else 'was not'} told {node.kind.text}"
    raise TypeError(f"{type(node).__name__} is not a statement")


def _otherwise(body: tree.Block) -> str:
    if len(body) == 1 and isinstance(body[0], tree.If):
        return f"\nelse {statement(body[0])}"
    return "\n" + block("else", body) if body else ""


def _amount(node: tree.Expression) -> str:
    ends = (node.left, node.right) if isinstance(node, tree.Binary) and node.operator == ".." else (node,)
    return "..".join(map(quantity, ends))


def _asking(node: tree.Choose | tree.Menu) -> str:
    return optional(" ", node.prompt) + " skip if forced" * node.skip_if_forced


def _action(node: tree.Plays) -> str:
    return node.action.text + (f"({listed(node.arguments)})" if node.arguments else "")
