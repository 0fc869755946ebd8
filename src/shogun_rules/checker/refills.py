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
    placing: typed.Placing = "shuffled under" if variable.pile else "top"
    body = (typed.Move(at, None, variable.refill, bag, up_to=False, placing=placing), variable.refilled)
    return typed.Function(rule_name(variable.name), at, "rule", indexes, None, body)


def run_in_draws(context: CheckContext, rules: dict[typed.Variable, typed.Function]) -> None:
    """Cut each draw from these bags in two, around the rule that refills the bag.

    A pile is also refilled before anyone reads more of its top than there is.
    """

    def of_discards(bag: typed.Cell, op: Op) -> typed.Expression:
        refill, discards = rules[bag.variable], bag.variable.refill
        assert discards
        value = operation(op, INT, discards)
        return closures.of_value(context, refill.name, refill.parameters, value).call(bag.at, *bag.indexes)

    def runs_out(bag: typed.Cell, due: typed.Expression) -> typed.Expression:
        has_discards = binary(">", of_discards(bag, Op.SIZE), number(0, bag.at))
        return binary("and", binary(">", due, operation(Op.SIZE, INT, bag)), has_discards)

    def cut(line: typed.Statement) -> typed.Block:
        at = line.at
        if isinstance(line, typed.Look) and line.pile.variable in rules and line.end == "top":
            refill = typed.Run(at, rules[line.pile.variable], line.pile.indexes)
            return typed.If(at, runs_out(line.pile, line.count), (refill,), implicit=True), line
        if not (isinstance(line, typed.Draw) and line.source.variable in rules):
            return (line,)
        bag, discards = line.source, line.source.variable.refill
        due, left = read(typed.Local("still to draw", INT, at), at), operation(Op.SIZE, INT, bag)
        needed = runs_out(bag, due)
        if discards and discards.variable is line.destination.variable:
            elsewhere = binary("!=", of_discards(bag, Op.SLOT), operation(Op.SLOT, INT, line.destination))
            needed = binary("and", needed, elsewhere)
        refilling = (
            typed.Assign(at, due, binary("-", due, left)),
            typed.Draw(at, left, bag, line.destination, line.placing),
            typed.Run(at, rules[bag.variable], bag.indexes),
        )
        return (
            typed.Assign(at, due, line.count, declares=True),
            typed.If(at, needed, refilling, implicit=True),
            typed.Draw(at, due, bag, line.destination, line.placing),
        )

    for function in list(context.functions) if rules else ():
        typed.expand(function, cut)
    for variable in rules:
        variable.refill = variable.refilled = None
