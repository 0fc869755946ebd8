"""Operations on fixed values that fail whenever they run, such as a division by a constant 0.

One that runs unconditionally is an error, and one that runs under a condition is a warning. One in a branch
that the constants rule out is neither.
"""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator
from typing import Any

from shogun_rules.checker import typed
from shogun_rules.checker.context import CheckContext
from shogun_rules.checker.conversions import literal_of
from shogun_rules.checker.operations import Op
from shogun_rules.checker.types import MAX_ITEMS, MAX_NUMBER
from shogun_rules.errors import Diagnostic
from shogun_rules.syntax.source import Position, SourceError

_Reached = tuple[typed.Node, bool]
"""A node that may run, and whether it does so unconditionally."""

_UNKNOWN = object()
_TESTS: dict[Op, Any] = {
    Op.NOT: operator.not_,
    Op.EQUAL: operator.eq,
    Op.NOT_EQUAL: operator.ne,
    Op.LESS: operator.lt,
    Op.AT_MOST: operator.le,
    Op.GREATER: operator.gt,
    Op.AT_LEAST: operator.ge,
}


def note(context: CheckContext, value: typed.Expression) -> typed.Expression:
    """Remember if the value fails. Most rules have no such value, and are spared the search for it."""
    context.may_fail = context.may_fail or _failure(value) is not None
    return value


def _failure(node: typed.Node) -> SourceError | None:
    """How this one operation is sure to fail, if it is."""
    if not isinstance(node, typed.Operation):
        return None
    match node.op, node.operands:
        case Op.DIVIDE | Op.MODULO, (_, typed.Literal(value=0) as zero):
            return SourceError(zero.at, "this divides by zero")
        # These were worked out already if that could be done.
        case Op.ADD | Op.SUBTRACT | Op.MULTIPLY, (typed.Literal() as left, typed.Literal()):
            return SourceError(left.at, f"numbers go up to {MAX_NUMBER:,}")
        case Op.RANGE, (typed.Literal() as low, typed.Literal()):
            return SourceError(low.at, f"a list holds at most {MAX_ITEMS:,} items")
        case Op.REPEAT | Op.MERGE, operands:
            parts = typed.children(operands[0]) if node.op is Op.MERGE else [node]
            pairs = [part.operands for part in parts if isinstance(part, typed.Operation)]
            if all(isinstance(operand, typed.Literal) for pair in pairs for operand in pair):
                counts = [literal_of(pair[-1]) for pair in pairs]
                if min(counts, default=0) < 0 or sum(counts) > MAX_ITEMS:
                    return SourceError(node.at, f"a bag holds from 0 to {MAX_ITEMS:,} items")
    return None


def raise_any(context: CheckContext, at: Position, *roots: typed.Node) -> None:
    """A hint or drawing that a later variant makes fail is left out, so that it cannot fail in play."""
    if context.may_fail and not context.in_last_layer(at):
        for error, _ in _failures(context, [(root, True) for root in roots]):
            raise error


def report(context: CheckContext, others: Iterable[typed.Node]) -> list[Diagnostic]:
    """Report the errors in the functions, the constants and the `others`, and return the warnings."""
    if not context.may_fail:
        return []
    roots = [*others, *(static.value for static in context.statics)]
    nodes = typed.walk(*roots, *(line for function in context.functions for line in function.body))
    called = {node.function for node in nodes if isinstance(node, typed.Apply | typed.Run)}
    pending = [(root, True) for root in roots]
    for function in context.functions:
        if function not in called and function not in context.optional_defs and not function.for_scenarios:
            pending += _in_block(function.body, True)
    found: dict[tuple[Position, str], bool] = {}
    for error, certain in _failures(context, pending):
        found[error.at, error.message] = certain or found.get((error.at, error.message), False)
    warnings = []
    for (at, message), certain in found.items():
        if certain:
            context.report(at, message)
        else:
            message += ", so the game stops with a fault if it ever comes here"
            warnings.append(context.files[at.file].diagnostic(at, message, "warning"))
    return warnings


def _failures(context: CheckContext, pending: list[_Reached]) -> Iterator[tuple[SourceError, bool]]:
    entered: set[tuple[typed.Function, bool]] = set()
    while pending:
        node, certain = pending.pop()
        context.spend(1 / 4, node.at)
        if error := _failure(node):
            yield error, certain
        if isinstance(node, typed.Apply | typed.Run) and (node.function, certain) not in entered:
            entered.add((node.function, certain))
            pending += _in_block(node.function.body, certain)
        pending += _inside(node, certain)


def _inside(node: typed.Node, certain: bool) -> Iterator[_Reached]:
    branches: dict[bool, tuple[typed.Node, ...]]
    match node:
        case typed.If(condition=test):
            branches = {True: node.then, False: node.otherwise}
        case typed.While(condition=test):
            branches = {True: node.body}
        case typed.Operation(op=Op.IF, operands=(test, then, otherwise)):
            branches = {True: (then,), False: (otherwise,)}
        case typed.Operation(op=Op.AND | Op.OR, operands=(test, other)):
            branches = {node.op is Op.AND: (other,)}
        case typed.For(loops=loops) | typed.Gather(loops=loops):
            for loop in loops:
                yield loop.items, certain
                if _value(loop.items) == ():
                    return
                fixed = isinstance(loop.items, typed.Literal | typed.Fixed)
                certain = certain and fixed and not loop.condition
                if loop.condition:
                    yield loop.condition, False
                    if _value(loop.condition) is False:
                        return
            body = (part for part in typed.children(node) if not isinstance(part, typed.Loop))
            yield from _in_block(body, certain)
            return
        case typed.Option(conditions=conditions) if any(_value(each.test) is False for each in conditions):
            return
        case _:  # An option counts as unconditional: it is there to be taken.
            yield from ((child, certain) for child in typed.children(node))
            return
    yield test, certain
    known = _value(test)
    for outcome, branch in branches.items():
        if known is _UNKNOWN or known is outcome:
            yield from _in_block(branch, certain and known is outcome)


def _in_block(block: Iterable[typed.Node], certain: bool) -> Iterator[_Reached]:
    leaving = typed.Return | typed.Stop | typed.End
    for line in block:
        yield line, certain
        if isinstance(line, typed.If) and (known := _value(line.condition)) is not _UNKNOWN:
            taken = line.then if known else line.otherwise
            if any(isinstance(inner, leaving) for inner in taken):
                return
        certain = certain and not any(isinstance(inner, leaving) for inner in typed.walk_statements(line))


def _value(node: typed.Expression) -> object:
    """The value of a condition that is made of constants, or else `_UNKNOWN`."""
    if isinstance(node, typed.Literal):
        return node.value
    if not isinstance(node, typed.Operation):
        return _UNKNOWN
    values = [_value(operand) for operand in node.operands]
    if node.op in (Op.AND, Op.OR):
        decisive = node.op is Op.OR
        return decisive if decisive in values else _UNKNOWN if _UNKNOWN in values else not decisive
    if _UNKNOWN in values:
        return _UNKNOWN
    return _TESTS[node.op](*values) if node.op in _TESTS else _UNKNOWN
