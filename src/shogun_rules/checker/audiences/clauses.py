"""The `seen by` clauses of secret state, taken apart."""

from __future__ import annotations

from collections.abc import Iterator

from attrs import frozen

from shogun_rules.checker import typed
from shogun_rules.checker.effects import reads_of
from shogun_rules.checker.operations import Op


@frozen(eq=False)
class Clause:
    """`seen by WHO when CONDITION`."""

    variable: typed.Variable
    mask: typed.Expression
    switches: frozenset[typed.Variable]
    """The state that its condition reads. With none, the clause is taken always to hold."""
    negated: bool
    """Whether it holds while its switches are false or empty, as with `when not hidden`."""
    size_only: bool


def clauses_of(variable: typed.Variable) -> list[Clause]:
    return [*_clauses(variable, variable.seers, False), *_clauses(variable, variable.size_seers, True)]


def _clauses(variable: typed.Variable, mask: typed.Expression | None, size_only: bool) -> Iterator[Clause]:
    match mask:
        case typed.Operation(op=Op.AUDIENCE_UNION):
            for operand in mask.operands:
                yield from _clauses(variable, operand, size_only)
        case typed.Operation(op=Op.IF, operands=(condition, seers, _)):
            reads = reads_of(condition)
            switches = frozenset(() if None in reads else filter(None, reads))
            yield Clause(variable, seers, switches, _is_negated(condition), size_only)
        case typed.Expression():
            yield Clause(variable, mask, frozenset(), False, size_only)


def _is_negated(condition: typed.Expression) -> bool:
    match condition:
        case typed.Operation(op=Op.EQUAL, operands=(_, other)):
            return is_blank(other)
        case typed.Operation(op=op):
            return op in (Op.NOT, Op.NOT_IN)
    return False


def is_everyone(mask: typed.Node | None) -> bool:
    return isinstance(mask, typed.Literal) and mask.value == -1


def is_worked_out(mask: typed.Expression) -> bool:
    """Whether its players come from a loop or a subtraction, as in `players - [holder]`."""
    return any(
        isinstance(node, typed.Gather)
        or (isinstance(node, typed.Operation) and node.op is Op.WITHOUT)
        or (isinstance(node, typed.Apply) and node.type.collection)
        for node in typed.walk(mask)
    )


def is_blank(value: typed.Expression) -> bool:
    """Whether it is written as none, false, 0 or empty."""
    if not isinstance(value, typed.Literal):
        return False
    return value.value is None or (value.type.kind != "row" and not value.value)
