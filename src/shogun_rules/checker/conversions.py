"""When a value of one type serves as another."""

from __future__ import annotations

from typing import Any, cast

from shogun_rules.checker import typed
from shogun_rules.checker.operations import Op
from shogun_rules.checker.types import BOOL, INT, TEXT, UNKNOWN, Type, list_of
from shogun_rules.syntax.naming import with_article
from shogun_rules.syntax.source import Position, SourceError


def operation(op: Op, type_: Type, *operands: typed.Expression) -> typed.Expression:
    return typed.Operation(operands[0].at, type_, op, operands)


def read(local: typed.Local, at: Position) -> typed.Read:
    return typed.Read(at, local.type, local)


def number(value: int, at: Position) -> typed.Expression:
    return typed.Literal(at, INT, value)


def literal_of(value: typed.Expression) -> Any:
    return cast(typed.Literal, value).value


def in_words(type_: Type) -> str:
    if type_.kind == "unknown":
        return str(type_)
    words = {"int": "a number", "bool": "true or false", "text": "text"}.get(type_.kind)
    return (words or with_article(str(type_.required))) + " or none" * type_.optional


def advice(have: Type, wanted: Type) -> str:
    """The usual way from the one to the other, to end a message with."""
    if have == TEXT and wanted.kind == "row":
        return "; a row's name takes no quotes"
    if wanted == BOOL and have.optional:
        return "; compare it, as in 'x != none'"
    if wanted == BOOL and (have == INT or have.collection):
        return f"; compare it, as in '{'size(x)' if have.collection else 'x'} > 0'"
    if wanted == INT and have.collection:
        total = ", 'sum(...)' adds them up, and 'pick x from 1..6' rolls one die" * (have.item == INT)
        return f"; 'size(...)' counts the items{total}"
    if have.item and have.item.required == wanted.required:
        return "; take one with 'first(...)', or each in turn with 'for'"
    if wanted.item and wanted.item.required == have.required:
        return f"; for one item, write {'{...}' if wanted.kind == 'bag' else '[...]'}"
    return ""


def common(one: Type, other: Type) -> Type | None:
    """The narrowest type that both serve as."""
    optional = one.optional or other.optional
    if one.kind == "unknown" or other.kind == "unknown":
        return (other if one.kind == "unknown" else one)._replace(optional=optional)
    if one.item and other.item:
        item = common(one.item, other.item)
        if item is None:
            return None
        either_a_bag = "bag" in (one.kind, other.kind)
        return Type("bag", "", item.required, optional) if either_a_bag else Type("list", "", item, optional)
    return one._replace(optional=optional) if one.required == other.required else None


def convert(value: typed.Expression, wanted: Type) -> typed.Expression:
    have = value.type
    if have == wanted:
        return value
    if common(have, wanted) is None or (have == UNKNOWN.or_none and not wanted.optional):
        message = f"this is {in_words(have)}, where {in_words(wanted)} is needed"
        raise SourceError(value.at, message + advice(have, wanted))
    if have.optional and not wanted.optional:
        value = operation(Op.REQUIRE, have.required, value)
    if have.item and wanted.item:
        if have.item.optional and not wanted.item.optional:
            value = operation(Op.REQUIRE_ITEMS, list_of(have.item.required), value)
        if (have.kind, wanted.kind) == ("list", "bag"):
            if isinstance(value, typed.Literal):
                return typed.Literal(value.at, wanted, tuple(sorted(literal_of(value))))
            value = operation(Op.TO_BAG, wanted, value)
    if isinstance(value, typed.Literal):
        return typed.Literal(value.at, wanted, value.value)
    return value if value.type == wanted else operation(Op.CAST, wanted, value)


def present(value: typed.Expression) -> typed.Expression:
    return convert(value, value.type.required)


def collection(value: typed.Expression) -> typed.Expression:
    if not value.type.collection:
        raise SourceError(value.at, f"this is {in_words(value.type)}, where a list or a bag is needed")
    return present(value)


def unify(*values: typed.Expression) -> tuple[Type, list[typed.Expression]]:
    shared = UNKNOWN
    for value in values:
        wider = common(shared, value.type)
        if wider is None:
            raise SourceError(value.at, f"this is {in_words(value.type)}, where {in_words(shared)} is needed")
        shared = wider
    return shared, [convert(value, shared) for value in values]


def audience(value: typed.Expression, player: Type) -> typed.Expression:
    """A mask with a bit for each player named."""
    if value.type.collection:
        if isinstance(value, typed.Literal) and not value.value:
            return typed.Literal(value.at, INT, 0)
        return operation(Op.AUDIENCE_OF_ALL, INT, convert(value, list_of(player.or_none)))
    return operation(Op.AUDIENCE_OF, INT, value if value.type == player else convert(value, player.or_none))
