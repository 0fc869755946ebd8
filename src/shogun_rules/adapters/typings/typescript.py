"""Definitions as TypeScript."""

from __future__ import annotations

import json
from collections.abc import Iterator

from shogun_rules.adapters.typings.shapes import (
    Constants,
    Definition,
    Either,
    ListOf,
    MapOf,
    Named,
    Record,
    Scalar,
    Shape,
    comment,
)

_SCALARS = {
    Scalar.INTEGER: "number",
    Scalar.NUMBER: "number",
    Scalar.BOOLEAN: "boolean",
    Scalar.STRING: "string",
    Scalar.NULL: "null",
    Scalar.ANYTHING: "unknown",
}


def as_typescript(heading: str, definitions: list[Definition]) -> str:
    parts = ["\n".join(_lines(definition)) for definition in definitions]
    return "\n\n".join([f"// {comment(heading)}", *parts]) + "\n"


def _lines(definition: Definition) -> Iterator[str]:
    if not isinstance(definition.shape, Record):
        yield f"export type {definition.name} = {_written(definition.shape)};"
    elif not definition.shape.fields:
        yield f"export type {definition.name} = Record<string, never>;"
    else:
        yield f"export interface {definition.name} {{"
        for field in definition.shape.fields:
            if field.about:
                yield f"  /** {comment(field.about).replace('*/', '* /')} */"
            key = field.key if field.key.isascii() and field.key.isidentifier() else json.dumps(field.key)
            yield f"  {key}{'?' * field.is_optional}: {_written(field.shape)};"
        yield "}"


def _written(shape: Shape) -> str:
    match shape:
        case Scalar():
            return _SCALARS[shape]
        case Named(name):
            return name
        case Constants(values):
            return " | ".join(json.dumps(value, ensure_ascii=False) for value in values) or "never"
        case Either(choices):
            return " | ".join(map(_written, choices))
        case ListOf(item):
            return f"Array<{_written(item)}>"
        case MapOf(key, value, is_total):
            record = f"Record<{_written(key)}, {_written(value)}>"
            return record if is_total or key is Scalar.STRING else f"Partial<{record}>"
