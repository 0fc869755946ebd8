"""`reset each` and `once each`: state that goes back to its start whenever a rule begins."""

from __future__ import annotations

from shogun_rules.checker import effects, names, state, typed
from shogun_rules.checker.context import CheckContext
from shogun_rules.checker.conversions import read
from shogun_rules.checker.operators import binary
from shogun_rules.checker.types import INT, default_of
from shogun_rules.syntax import tree
from shogun_rules.syntax.source import SourceError


def use_counter(context: CheckContext, option: str, limit: tree.Allowance) -> typed.Variable:
    """The state that counts each player's uses of an option in one period."""
    fresh = state.for_each_player(context, f"{option}.uses", limit.at, INT)
    counter = context.add_state(limit.at, fresh)
    if counter is fresh:
        context.resets.append((counter, tree.Period(limit.period.at, limit.period, None)))
    return counter


def add_resets(context: CheckContext) -> None:
    """Once every rule has its lines, put the resets ahead of them, and ahead of any hook."""
    if not context.resets:
        return
    blocks = effects.blocks(context)
    in_secret = effects.reached(block for block in blocks if not block.negotiated)
    assigned = (node.target for node in in_secret if isinstance(node, typed.Assign))
    written_in_secret = {target.variable for target in assigned if isinstance(target, typed.Cell)}
    in_parts = {node.function for node in effects.reached(blocks) if isinstance(node, typed.Run)}
    for variable, period in context.resets:
        if variable.implicit and variable in written_in_secret:
            state.keep_to_owner(variable)
        with context.line(period.at):
            if rule := _rule(context, period.rule):
                given = _given(variable, period, rule)
                if variable.implicit and rule in in_parts:  # One player's part must leave the others' counts.
                    own = [local for local in rule.parameters if local.type == context.player]
                    given = dict(zip(["player"], own, strict=False))
                context.spend(len(rule.body) / 100, period.at)
                rule.body = (_reset(context, variable, period, given), *rule.body)


def _rule(context: CheckContext, name: tree.Name) -> typed.Function | None:
    """`None` for the whole game."""
    symbol = context.find(name)
    if symbol and isinstance(symbol.declaration, tree.Routine) and symbol.declaration.kind != "def":
        rule: typed.Function = symbol.meaning.get(name.at)
        return rule
    if name.text in ("round", "game"):
        return context.schedules.get(name.text)
    raise context.unknown(name, "rule or phase", [*context.names(tree.Routine), "round", "game"])


def _given(variable: typed.Variable, period: tree.Period, rule: typed.Function) -> dict[str, typed.Local]:
    """The parameter of the rule that each index must equal."""
    if period.arguments is None:
        return {}
    indexes = [index.local.name for index in variable.indexes]
    if len(period.arguments) != len(rule.parameters):
        listed = ", ".join(local.name for local in rule.parameters)
        raise SourceError(period.at, f"the parameters are ({listed}); name each, or leave out the brackets")
    given = {
        n.text: local for n, local in zip(period.arguments, rule.parameters, strict=True) if n.text in indexes
    }
    if period.arguments and not given:
        raise SourceError(
            period.at,
            f"the brackets pick cells by an index of {variable.name}[{', '.join(indexes)}], and name none",
        )
    return given


def _reset(
    context: CheckContext, variable: typed.Variable, period: tree.Period, given: dict[str, typed.Local]
) -> typed.Statement:
    at, loops = period.at, []
    for index in variable.indexes:
        parameter = given.get(index.local.name)
        own = names.value_of(context, index.local, at)
        test = binary("==", own, read(parameter, at)) if parameter else None
        loops.append(typed.Loop(at, index.local, index.items, test))
    cell = typed.Cell(at, variable.type, variable, tuple(read(loop.local, at) for loop in loops))
    reset = typed.Assign(at, cell, variable.initial or typed.Literal(at, cell.type, default_of(cell.type)))
    return typed.For(at, tuple(loops), (reset,)) if loops else reset
