"""The event of a refill, and the rule that takes over from the engine's refill for hooks and piles."""

from __future__ import annotations

from shogun_rules.checker import closures, names, typed
from shogun_rules.checker.context import CheckContext
from shogun_rules.checker.conversions import number, operation, read
from shogun_rules.checker.operations import Op
from shogun_rules.checker.operators import binary
from shogun_rules.checker.types import INT, TEXT, Template
from shogun_rules.words import spaced


def rule_name(bag: str) -> str:
    return f"{bag}.refill"


def event(context: CheckContext, variable: typed.Variable, source: typed.Cell) -> typed.Announce:
    """For those who see the bag's size, and so would notice."""
    at, audience = source.at, number(-1, source.at)
    if variable.seers and variable.size_seers:
        audience = operation(Op.AUDIENCE_UNION, INT, variable.size_seers, variable.seers)
    values = {index.local.name: names.value_of(context, index.local, at) for index in variable.indexes}
    whose = [part for place in range(len(values)) for part in (", " if place else " of ", place)]
    parts = (f"The {spaced(variable.name)}", *whose, f" is refilled from the {spaced(source.variable.name)}.")
    values.setdefault("state", typed.Literal(at, TEXT, variable.name))
    words = Template(parts, tuple(values), tuple(value.type for value in values.values()))
    text = typed.Format(at, TEXT, words, tuple(values.values()))
    return typed.Announce(at, "refilled", audience, text, automatic=True)


def rule(variable: typed.Variable) -> typed.Function:
    assert variable.refill and variable.refilled
    at, indexes = variable.refill.at, tuple(index.local for index in variable.indexes)
    bag = typed.Cell(at, variable.type, variable, tuple(read(local, at) for local in indexes))
    placing: typed.Placing = "shuffled" if variable.pile else "top"
    body = (typed.Move(at, None, variable.refill, bag, up_to=False, placing=placing), variable.refilled)
    return typed.Function(rule_name(variable.name), at, "rule", indexes, None, body)


def run_in_draws(context: CheckContext, rules: dict[typed.Variable, typed.Function]) -> None:
    """Cut each draw from these bags in two, around the rule that refills the bag."""

    def cut(draw: typed.Statement) -> typed.Block:
        if not (isinstance(draw, typed.Draw) and draw.source.variable in rules):
            return (draw,)
        at, bag, refill = draw.at, draw.source, rules[draw.source.variable]
        discards = bag.variable.refill
        assert discards

        def of_discards(op: Op) -> typed.Expression:
            value = operation(op, INT, discards)
            return closures.of_value(context, refill.name, refill.parameters, value).call(at, *bag.indexes)

        due, left = read(typed.Local("still to draw", INT, at), at), operation(Op.SIZE, INT, bag)
        runs_out = binary("and", binary(">", due, left), binary(">", of_discards(Op.SIZE), number(0, at)))
        if discards.variable is draw.destination.variable:
            elsewhere = binary("!=", of_discards(Op.SLOT), operation(Op.SLOT, INT, draw.destination))
            runs_out = binary("and", runs_out, elsewhere)
        refilling = (
            typed.Assign(at, due, binary("-", due, left)),
            typed.Draw(at, left, bag, draw.destination, draw.placing),
            typed.Run(at, refill, bag.indexes),
        )
        return (
            typed.Assign(at, due, draw.count, declares=True),
            typed.If(at, runs_out, refilling, implicit=True),
            typed.Draw(at, due, bag, draw.destination, draw.placing),
        )

    for function in list(context.functions) if rules else ():
        typed.expand(function, cut)
    for variable in rules:
        variable.refill = variable.refilled = None
