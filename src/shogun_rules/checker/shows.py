"""The `show` declarations, from which boards are drawn: their shapes, and each shape's properties."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from shogun_rules.checker import failures, typed
from shogun_rules.checker.context import CheckContext, Reported
from shogun_rules.checker.conversions import in_words, operation
from shogun_rules.checker.expressions import Expressions
from shogun_rules.checker.operations import Op
from shogun_rules.checker.scope import Scope
from shogun_rules.checker.types import BOOL, INT, TEXT, Type
from shogun_rules.syntax import tree
from shogun_rules.syntax.source import SourceError
from shogun_rules.syntax.suggest import did_you_mean

ICONS = (
    "arrow", "card", "cart", "castle", "coin", "cross", "crown", "cube", "die", "flag", "gate", "grain",
    "house", "mountain", "pawn", "plus", "ring", "shield", "ship", "shop", "star", "sword", "tree", "waves",
)  # fmt: skip
COLOURS = (
    "black", "blue", "brown", "green", "grey", "orange", "pink", "purple", "red", "teal", "white", "yellow",
)  # fmt: skip
STYLES = ("crossing", "river", "road")
LOOP_KEY = "for "
"""Starts the key under which a shape has the row that one of its loops is at."""


class _Shape(NamedTuple):
    needs: tuple[str, ...]
    takes: tuple[str, ...]


_OF_PLACES = ("x", "y", "label", "note", "owner", "colour", "closed", "picks")
SHAPES = {
    "region": _Shape(("at",), _OF_PLACES),
    "water": _Shape(("at",), ("x", "y", "label", "note")),
    "site": _Shape(("at",), (*_OF_PLACES, "icon", "lots")),
    "square": _Shape(("at", "x", "y"), _OF_PLACES[2:]),
    "link": _Shape(("from", "to"), ("style",)),
    "piece": _Shape(("at",), ("owner", "colour", "icon", "count", "label", "lot", "key")),
    "fact": _Shape(("panel", "label", "value"), ()),
    "card": _Shape(("panel", "label", "face"), ("owner", "colour", "icon", "count")),
    "seat": _Shape(("owner", "colour"), ()),
}
_PLACES = ("region", "water", "site", "square")


def shows(context: CheckContext) -> list[typed.Show]:
    """One that a later variant has made faulty is left out."""
    nodes = list(context.ruleset.all(tree.Show))
    found: list[typed.Show] = []
    for node in nodes:
        with context.optional_part(node.at):
            found.append(_show(context, node))
    place_types = {s.values[s.keys.index("at")].type.required for s in found if s.shape in _PLACES}
    if len(found) < len(nodes) and context.faults:  # That error may be why a place is missing.
        return found
    kept = []
    for show in found:
        with context.optional_part(show.at):
            _check_places(show, place_types)
            failures.raise_any(context, show.at, show)
            kept.append(show)
    return kept


def _show(context: CheckContext, node: tree.Show) -> typed.Show:
    if node.shape.text not in SHAPES:
        raise SourceError(node.shape.at, f"there is no shape {_not_among(node.shape.text, tuple(SHAPES))}")
    loops, scope = Expressions(Scope(context, for_drawing=True)).loops(node.loops)
    values = _properties(Expressions(scope), node)
    if len(values) < len(node.properties):
        raise Reported
    _check_complete(node, values)
    if isinstance(cell := values.get("value"), typed.Cell) and cell.variable.secret:
        values["cell"] = operation(Op.SLOT, INT, cell)  # So that the picture can say "hidden", and not 0.
    for loop in loops:
        # So that the shape can be matched to the options that name it.
        if loop.local.type.kind == "row" or (loop.local.type.kind, node.shape.text) == ("int", "card"):
            values[LOOP_KEY + loop.local.name] = typed.Read(loop.at, loop.local.type, loop.local)
    return typed.Show(node.at, node.name.text, node.shape.text, loops, tuple(values), tuple(values.values()))


def _check_places(show: typed.Show, place_types: set[Type]) -> None:
    for key, value in zip(show.keys, show.values, strict=True):
        if key in ("at", "from", "to") and value.type.required not in place_types:
            advice = f"no show draws that as a place ({', '.join(_PLACES)})"
            raise SourceError(value.at, f"this is {in_words(value.type.required)}, and {advice}")


def _properties(checker: Expressions, node: tree.Show) -> dict[str, typed.Expression]:
    shape, values = SHAPES[node.shape.text], {}
    for line in node.properties:
        key = line.name.text
        with checker.context.line(line.name.at):
            if key not in (known := shape.needs + shape.takes):
                raise SourceError(
                    line.name.at, f"a {node.shape.text} has no property {_not_among(key, known)}"
                )
            if key in values:
                raise SourceError(line.name.at, f"'{key}' is given twice")
            values[key] = _CHECKS.get(key, Expressions.value)(checker, line.value)
    return values


def _check_complete(node: tree.Show, values: dict[str, typed.Expression]) -> None:
    paired = ("x", "y") if "x" in values or "y" in values else ()
    for key in (*SHAPES[node.shape.text].needs, *paired):
        if key not in values:
            raise SourceError(node.name.at, f"this {node.shape.text} needs a line '{key} = ...'")


def _not_among(name: str, known: tuple[str, ...]) -> str:
    return f"'{name:.60}'{did_you_mean(name[:60], known) or '; choose from ' + ', '.join(known)}"


_Check = Callable[[Expressions, tree.Expression], typed.Expression]


def _place(checker: Expressions, node: tree.Expression) -> typed.Expression:
    value = checker.value(node)
    if value.type.kind not in ("row", "int", "text"):
        raise SourceError(node.at, f"this is {in_words(value.type)}, where one place is needed")
    return value


def _panel(checker: Expressions, node: tree.Expression) -> typed.Expression:
    value = checker.value(node, checker.context.player)
    if value.type.required not in (checker.context.player, TEXT):
        raise SourceError(
            node.at, f"this is {in_words(value.type)}, where a player or a heading in quotes is needed"
        )
    return value


def _one_of(what: str, known: tuple[str, ...], pattern: str = "") -> _Check:
    """Text from a list. A row stands for its name."""

    def check(checker: Expressions, node: tree.Expression) -> typed.Expression:
        if isinstance(node, tree.Name) and node.text in known and not _means_something(checker, node):
            raise SourceError(node.at, f'write this {what} in quotes: "{node.text}"')
        value = checker.value(node)
        if value.type.kind not in ("text", "row", "unknown"):
            raise SourceError(
                node.at, f'this is {in_words(value.type)}, where text such as "{known[0]}" is needed'
            )
        for outcome in _outcomes(value, set()):
            checker.context.spend(1 / 4, node.at)
            text = outcome.value
            if isinstance(text, str) and text not in known and not re.fullmatch(pattern, text):
                raise SourceError(outcome.at, f"there is no {what} {_not_among(text, known)}")
        return value

    return check


def _means_something(checker: Expressions, name: tree.Name) -> bool:
    return bool(
        name.text in checker.scope.locals or checker.context.find(name) or name.text in checker.context.rows
    )


def _outcomes(value: typed.Expression, seen: set[object]) -> Iterator[typed.Literal]:
    """The values written out that an expression may come to, through `if`, defs, constants and columns."""
    inner: list[typed.Expression] = []
    match value:
        case typed.Literal(value=tuple(items)):
            yield from (typed.Literal(value.at, TEXT, item) for item in items)
        case typed.Literal():
            yield value
        case typed.Operation(op=Op.IF):
            inner += value.operands[1:]
        case typed.Operation(op=Op.CAST | Op.REQUIRE | Op.COLUMN):
            inner += value.operands[:1]
        case typed.Operation(op=Op.LIST):
            inner += value.operands
        case typed.Fixed() if value.static not in seen:
            seen.add(value.static)
            inner.append(value.static.value)
        case typed.Apply() if value.function not in seen:
            seen.add(value.function)
            lines = typed.walk_statements(*value.function.body)
            inner += [line.value for line in lines if isinstance(line, typed.Return) and line.value]
    for part in inner:
        yield from _outcomes(part, seen)


_CHECKS: dict[str, _Check] = {
    **dict.fromkeys(("at", "from", "to", "picks"), _place),
    **dict.fromkeys(("x", "y", "lots", "lot", "count"), lambda checker, node: checker.as_type(node, INT)),
    "closed": lambda checker, node: checker.as_type(node, BOOL),
    "owner": lambda checker, node: checker.as_type(node, checker.context.player.or_none),
    "panel": _panel,
    "icon": _one_of("icon", ICONS),
    "colour": _one_of("colour", COLOURS, "(#[0-9a-fA-F]{6})?"),
    "style": _one_of("style", STYLES),
}
"""The other properties take any value, and show it in words."""
