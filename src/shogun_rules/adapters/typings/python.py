"""Definitions as Python's `TypedDict`s and aliases."""

from __future__ import annotations

import json
from collections.abc import Iterator
from keyword import iskeyword

from shogun_rules.adapters.typings.shapes import (
    Constants,
    Definition,
    Either,
    Field,
    ListOf,
    MapOf,
    Named,
    Record,
    Scalar,
    Shape,
    comment,
)

_SCALARS = {
    Scalar.INTEGER: "int",
    Scalar.NUMBER: "float",
    Scalar.BOOLEAN: "bool",
    Scalar.STRING: "str",
    Scalar.NULL: "None",
    Scalar.ANYTHING: "Any",
}
_IMPORTS = "from typing import Any, Literal, Never, NotRequired, TypeAlias, TypedDict"
_BUILT_IN = {*_SCALARS.values(), "dict", "list"}


def as_python(heading: str, definitions: list[Definition]) -> str:
    parts = ["\n".join(_lines(definition)) for definition in definitions]
    return "\n\n\n".join([f"# {comment(heading)}\n\n{_IMPORTS}", *parts]) + "\n"


def _lines(definition: Definition) -> Iterator[str]:
    name, shape = definition.name, definition.shape
    if not isinstance(shape, Record):
        yield f"{name}: TypeAlias = {_written(shape)}"
        return
    as_class = shape.fields and all(_can_be_attribute(field.key) for field in shape.fields)
    yield f"class {name}(TypedDict):" if as_class else f'{name} = TypedDict("{name}", {{'
    for field in shape.fields:
        if field.about:
            yield f"    # - {comment(field.about)}"  # Without the dash, "type: ..." would be a directive.
        yield (
            f"    {field.key}: {_field(field)}" if as_class else f"    {_quoted(field.key)}: {_field(field)},"
        )
    if not as_class:
        yield "})"


def _can_be_attribute(key: str) -> bool:
    is_plain = key.isascii() and key.isidentifier() and key[0].islower()
    return is_plain and not iskeyword(key) and key not in _BUILT_IN


def _field(field: Field) -> str:
    return f"NotRequired[{_written(field.shape)}]" if field.is_optional else _written(field.shape)


def _quoted(value: str | bool) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else str(value)


def _written(shape: Shape) -> str:
    match shape:
        case Scalar():
            return _SCALARS[shape]
        case Named(name):
            return name
        case Constants(values):
            return f"Literal[{', '.join(map(_quoted, values))}]" if values else "Never"
        case Either(choices):
            return " | ".join(map(_written, choices))
        case ListOf(item):
            return f"list[{_written(item)}]"
        case MapOf(key, value):
            return f"dict[{_written(key)}, {_written(value)}]"
