"""The types of the operators, which are worked out at once where both sides are plain values.

One that would fail is left for play, since its branch may never be taken. `failures` reports it.
"""

from __future__ import annotations

import operator
from contextlib import suppress

from shogun_rules.checker import typed
from shogun_rules.checker.conversions import (
    advice,
    collection,
    common,
    convert,
    in_words,
    literal_of,
    operation,
    present,
    unify,
)
from shogun_rules.checker.operations import Op
from shogun_rules.checker.types import BOOL, INT, MAX_ITEMS, MAX_NUMBER, bag_of, list_of
from shogun_rules.syntax.source import SourceError

_ARITHMETIC = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "mod": operator.mod,
}


def binary(symbol: str, left: typed.Expression, right: typed.Expression) -> typed.Expression:
    if symbol in ("and", "or"):
        return operation(Op(symbol), BOOL, convert(left, BOOL), convert(right, BOOL))
    if symbol in ("<", "<=", ">", ">="):
        return operation(Op(symbol), BOOL, convert(left, INT), convert(right, INT))
    if symbol in ("==", "!="):
        if common(left.type, right.type) is None:
            types = (left.type, right.type) if left.type.collection else (right.type, left.type)
            message = f"this is {in_words(right.type)}, which never equals {in_words(left.type)}"
            among = types[0].item and types[0].item != INT and common(types[0].items, types[1])
            raise SourceError(
                right.at, message + ("; ask whether it is 'in' them" if among else advice(*types))
            )
        return operation(Op(symbol), BOOL, *unify(left, right)[1])
    if symbol in ("in", "not in"):
        right = collection(right)
        return operation(
            Op(symbol), BOOL, unify(typed.Literal(left.at, right.type.items, None), left)[1][1], right
        )
    if symbol == "contains":
        left = collection(left)
        if not right.type.collection:
            return binary("in", right, left)
        bag = bag_of(unify(left, right)[0].items.required)
        return operation(Op(symbol), BOOL, convert(left, bag), convert(right, bag))
    if symbol == "..":
        return _span(convert(left, INT), convert(right, INT))
    if symbol in ("+", "-") and left.type.collection:
        return _combine(symbol, present(left), right)
    if symbol == "*" and "bag" in (left.type.kind, right.type.kind):
        bag_side, times = (left, right) if left.type.kind == "bag" else (right, left)
        return operation(Op.BAG_MULTIPLY, bag_side.type.required, present(bag_side), convert(times, INT))
    return _arithmetic(symbol, convert(left, INT), convert(right, INT))


def _combine(symbol: str, left: typed.Expression, right: typed.Expression) -> typed.Expression:
    if not right.type.collection:
        brackets = "{...}" if left.type.kind == "bag" else "[...]"
        raise SourceError(
            right.at, f"this is {in_words(right.type)}; to add or take one item, write {brackets}"
        )
    shared, _ = unify(left, present(right))
    if left.type.kind == "list":
        shared = list_of(shared.items)
    op = Op.WITHOUT if symbol == "-" else Op.BAG_ADD if shared.kind == "bag" else Op.CONCATENATE
    return operation(op, shared, convert(left, shared), convert(right, shared))


def _span(low: typed.Expression, high: typed.Expression) -> typed.Expression:
    if isinstance(low, typed.Literal) and isinstance(high, typed.Literal):
        numbers = range(literal_of(low), literal_of(high) + 1)
        if len(numbers) <= MAX_ITEMS:
            return typed.Literal(low.at, list_of(INT), tuple(numbers))
    return operation(Op.RANGE, list_of(INT), low, high)


def _arithmetic(symbol: str, left: typed.Expression, right: typed.Expression) -> typed.Expression:
    if isinstance(left, typed.Literal) and isinstance(right, typed.Literal):
        with suppress(ZeroDivisionError):
            value = _ARITHMETIC[symbol](left.value, right.value)
            if abs(value) <= MAX_NUMBER:
                return typed.Literal(left.at, INT, value)
    return operation(Op(symbol), INT, left, right)
