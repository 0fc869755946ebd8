"""The lines that only scenarios have."""

from __future__ import annotations

from shogun_rules.checker import names, typed
from shogun_rules.checker.conversions import operation
from shogun_rules.checker.effects import reads_of
from shogun_rules.checker.expressions import Expressions
from shogun_rules.checker.operations import Op
from shogun_rules.checker.operators import binary
from shogun_rules.checker.step_kinds import StepKind
from shogun_rules.checker.types import BOOL, Type
from shogun_rules.syntax import tree
from shogun_rules.syntax.printer import show
from shogun_rules.syntax.source import Position, SourceError

_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=", "in", "not in", "contains")


def settle(at: Position) -> typed.Statement:
    """Let seeded chance decide whatever the scenario has not forced."""
    return typed.Step(at, StepKind.SETTLE, "")


def never_applies(at: Position) -> typed.Statement:
    """Skip the scenario, as `needs false` does."""
    return typed.Step(at, StepKind.NEEDS, "", (typed.Literal(at, BOOL, False),))


def settled(statements: list[typed.Statement]) -> list[typed.Statement]:
    """Chance stays open, for a later `chance gives`, until a line needs to know how it fell."""
    if statements and _looks_at_the_game(statements[0]) and not _forces_chance(statements[0]):
        return [settle(statements[0].at), *statements]
    return statements


def _looks_at_the_game(statement: typed.Statement) -> bool:
    """The lines within it answer for themselves."""
    match statement:
        case typed.Assign(target=typed.Read()):
            return bool(reads_of(statement))
        case typed.For():
            return bool(reads_of(*statement.loops))
        case typed.If():
            return bool(reads_of(statement.condition))
        case typed.Run(function=function) if function.kind == "fixture":
            return bool(reads_of(*statement.arguments))
    return True


def _forces_chance(statement: typed.Statement) -> bool:
    match statement:
        case typed.Step(kind=kind):
            return kind == StepKind.CHANCE
        case typed.For(body=body) | typed.While(body=body) | typed.If(then=body):
            return bool(body) and _forces_chance(body[0])
        case typed.Run(function=function) if function.kind == "fixture":
            return bool(function.body) and _forces_chance(function.body[0])
    return False


def step(checker: Expressions, node: tree.Statement) -> list[typed.Statement]:
    at, text, context = node.at, show(node).strip(), checker.context
    match node:
        case tree.Needs():
            return [typed.Step(at, StepKind.NEEDS, text, (checker.as_type(node.condition, BOOL),))]
        case tree.Plays():
            return [typed.Step(at, StepKind.PLAYS, text, _play(checker, node), node.action.text)]
        case tree.ChanceGives():
            return [
                typed.Step(
                    at, StepKind.CHANCE, text, tuple(_loosely(checker, item) for item in node.outcomes)
                )
            ]
        case tree.TimeRunsOut():
            return [typed.Step(at, StepKind.EXPIRE, text)]
        case tree.PlayOn(until=tree.Expression() as until):
            waiting = operation(Op.NOT, BOOL, checker.as_type(until, BOOL))
            return [typed.While(at, waiting, (typed.Step(at, StepKind.PLAY_ONCE, text),))]
        case tree.PlayOn():
            return [typed.Step(at, StepKind.PLAY_ON, text)]
        case tree.Holds(condition=tree.Binary() as test) if test.operator in _COMPARISONS:
            sides = checker.sides(test)
            return [typed.Step(at, StepKind.HOLDS, text, (binary(test.operator, *sides), *sides))]
        case tree.Holds():
            return [typed.Step(at, StepKind.HOLDS, text, (checker.as_type(node.condition, BOOL),))]
        case tree.CanPlay():
            if node.because and node.because.text not in context.condition_names:
                raise context.unknown(node.because, "'require' named", context.condition_names)
            values, because = _play(checker, node.play), node.because.text if node.because else ""
            return [
                typed.Step(at, StepKind.CAN_PLAY, text, values, node.play.action.text, because, node.allowed)
            ]
        case tree.Sees():
            cell = checker.value(node.cell)
            if not isinstance(cell, typed.Cell):
                raise SourceError(
                    cell.at,
                    "name a cell of state, as in 'hand[p]'; for a pile, use 'was told saw'",
                )
            values = (
                checker.as_type(node.player, context.player.or_none),
                operation(Op.SLOT, cell.type, cell),
            )
            return [
                typed.Step(
                    at,
                    StepKind.SEES_SIZE if node.size_only else StepKind.SEES,
                    text,
                    values,
                    expected=node.seen,
                )
            ]
        case tree.WasTold():
            if node.kind.text not in context.event_kinds:
                raise context.unknown(node.kind, "event", context.event_kinds)
            viewer = checker.as_type(node.player, context.player.or_none)
            return [typed.Step(at, StepKind.TOLD, text, (viewer,), node.kind.text, expected=node.told)]
    raise AssertionError(node)


def _play(checker: Expressions, node: tree.Plays) -> tuple[typed.Expression, ...]:
    context = checker.context
    named = [family for family in context.families.values() if family.name == node.action.text]
    if not named:
        raise context.unknown(node.action, "action", [family.name for family in context.families.values()])
    fitting = [family for family in named if len(family.domains) == len(node.arguments)]
    if not fitting:
        form = ", ".join(domain.name for domain in named[0].domains)
        raise SourceError(node.action.at, f"this action is written {node.action.text}({form})")
    player = checker.as_type(node.player, context.player)
    if len(fitting) > 1:
        return (player, *(_loosely(checker, argument) for argument in node.arguments))
    pairs = zip(node.arguments, fitting[0].domains, strict=True)
    return (player, *(checker.as_type(argument, domain.type) for argument, domain in pairs))


def _loosely(checker: Expressions, node: tree.Expression) -> typed.Expression:
    """A value that is matched by its name, so that a row of that name from any table will do."""
    if isinstance(node, tree.Name) and names.is_only_a_row(checker.scope, node):
        return checker.value(node, Type("row", checker.context.rows[node.text][0].table.name))
    return checker.value(node)
