"""What each def and rule reads and does, and the errors that depend on what it calls."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter

from shogun_rules.checker import typed
from shogun_rules.checker.context import CheckContext
from shogun_rules.checker.operations import Op
from shogun_rules.checker.types import INT
from shogun_rules.syntax.source import SourceError

_EFFECTS: dict[type[typed.Node], typed.Effect] = {
    typed.Ask: "decision",
    typed.Draw: "chance",
    typed.Roll: "chance",
    typed.Together: "block",
    typed.End: "end",
    typed.Step: "step",
}
_NOT_IN_BLOCKS = {
    "chance": "a roll or draw cannot stand in '{}', where it would depend on who answers first",
    "block": "'together' and 'negotiate' cannot stand in '{}'",
    "end": "the game cannot end within '{}'; end it afterwards",
}


def effects_of(node: typed.Node) -> set[typed.Effect]:
    """What this one node does, apart from the nodes within it."""
    if isinstance(node, typed.Run):
        return node.function.effects
    return {_EFFECTS[type(node)]} if type(node) in _EFFECTS else set()


def reads_of(*roots: typed.Node) -> set[typed.Variable | None]:
    reads: set[typed.Variable | None] = set()
    for node in typed.walk(*roots):
        if isinstance(node, typed.Cell):
            reads.add(node.variable)
        elif isinstance(node, typed.Progress):
            reads.add(None)
        elif isinstance(node, typed.Apply):
            reads |= node.function.reads
    return reads


def blocks(context: CheckContext) -> list[typed.Together]:
    """Every `together` and `negotiate`."""
    nodes = (node for function in context.functions for node in typed.walk_statements(*function.body))
    return [node for node in nodes if isinstance(node, typed.Together)]


def reached(starts: Iterable[typed.Statement]) -> list[typed.Node]:
    """The statements within these, and within the rules that they run."""
    nodes, seen = list(typed.walk_statements(*starts)), set()
    for node in nodes:
        if isinstance(node, typed.Run) and node.function not in seen:
            seen.add(node.function)
            nodes += typed.walk_statements(*node.function.body)
    return nodes


def needs_players(context: CheckContext, *roots: typed.Node) -> bool:
    return any(
        (isinstance(node, typed.Fixed) and node.static in context.per_player_count)
        or (isinstance(node, typed.Operation) and node.op is Op.PLAYER_COUNT)
        or (isinstance(node, typed.Apply) and node.function.needs_players)
        for node in typed.walk(*roots)
    )


def summarise(context: CheckContext, function: typed.Function) -> None:
    """For a def or fixture, whose callees are all complete."""
    function.reads = reads_of(*function.body)
    context.spend(len(function.reads) / 30, function.at)
    function.needs_players = needs_players(context, *function.body)
    if function.kind == "fixture":
        function.effects = {"step"}


def unchanging(
    context: CheckContext, value: typed.Expression, what: str, *, per_player_count: bool = False
) -> None:
    if isinstance(value, typed.Literal):
        return
    if reads_of(value):
        raise SourceError(value.at, f"{what} cannot depend on the state of a game")
    if not per_player_count and needs_players(context, value):
        raise SourceError(value.at, f"{what} cannot depend on who plays; use a def")


def spread_among_rules(context: CheckContext, score: typed.Variable | None) -> None:
    rules = [function for function in context.functions if function.kind == "rule"]
    nodes = {rule: list(typed.walk_statements(*rule.body)) for rule in rules}
    callers: defaultdict[typed.Function, list[tuple[typed.Function, typed.Run]]] = defaultdict(list)
    for rule in rules:
        for node in nodes[rule]:
            rule.effects |= effects_of(node)
            if isinstance(node, typed.Run):
                callers[node.function].append((rule, node))
    pending = list(rules)
    while pending:
        callee = pending.pop()
        for caller, _ in callers[callee]:
            if not callee.effects <= caller.effects:
                caller.effects |= callee.effects
                pending.append(caller)
    _mark_cycles(context, {rule: [caller for caller, _ in callers[rule]] for rule in rules})

    # A rule such as gain(player, amount) only passes points on, so they are credited to its callers.
    passing = [
        (rule, (node.value,))
        for rule in rules
        for node in nodes[rule]
        if isinstance(node, typed.Assign)
        and isinstance(node.target, typed.Cell)
        and node.target.variable is score
    ]
    handed: list[tuple[typed.Function, tuple[typed.Expression, ...]]] = list(passing)
    while handed:
        rule, values = handed.pop()
        if not (rule.scores_for_caller or rule.effects) and _uses_a_number_given(rule, values):
            rule.scores_for_caller = True
            handed += [(caller, run.arguments) for caller, run in callers[rule]]

    for node in (node for rule in rules for node in nodes[rule]):
        if isinstance(node, typed.Together):
            _check_block(context, node)


def _mark_cycles(context: CheckContext, edges: dict[typed.Function, list[typed.Function]]) -> None:
    """Mark enough rules that every cycle of calls passes through one."""
    size = len(edges) + sum(map(len, edges.values()))
    while True:
        try:
            return TopologicalSorter(edges).prepare()
        except CycleError as error:
            context.spend(size / 4, error.args[1][0].at)
            for rule in error.args[1]:
                rule.recursive = True
                edges[rule] = []


def _uses_a_number_given(rule: typed.Function, values: Iterable[typed.Expression]) -> bool:
    return any(
        isinstance(node, typed.Read) and node.type == INT and node.local in rule.parameters
        for node in typed.walk(*values)
    )


def _check_block(context: CheckContext, block: typed.Together) -> None:
    word = "negotiate" if block.negotiated else "together"
    for node in typed.walk_statements(*block.body):
        through = f" ('{node.function.name}' has one)" if isinstance(node, typed.Run) else ""
        for effect in sorted(effects_of(node) & _NOT_IN_BLOCKS.keys()):
            context.report(node.at, _NOT_IN_BLOCKS[effect].format(word) + through)
