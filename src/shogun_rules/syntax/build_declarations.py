"""From the grammar's rules to declarations. A `state` block gives a tuple of them."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from attrs import evolve

from shogun_rules.syntax import limits, tree
from shogun_rules.syntax.build import Builders, option
from shogun_rules.syntax.lexer import Token
from shogun_rules.syntax.source import Position, SourceError, Span

_About = dict[str, Any]
_Declared = tree.Declaration | tuple[tree.Declaration, ...]
_CLAUSES = {
    "at_least": "at least",
    "at_most": "at most",
    "only": "only if",
    "refilled_from": "refilled from",
    "reset": "reset each",
}
_CHANGES = (tree.Set, tree.Replace, tree.Remove, tree.Confirm, tree.Extend)


def _flat(items: Iterable[Any]) -> tuple[Any, ...]:
    return tuple(each for item in items for each in (item if isinstance(item, tuple) else (item,)))


class _AllPrivate(tuple[tree.Declaration, ...]):
    """Declarations that a further `private` need not go through again."""


def _private(at: Position, declared: _Declared) -> tuple[tree.Declaration, ...]:
    if isinstance(declared, _AllPrivate):
        return declared
    marked = []
    for each in _flat([declared]):
        if isinstance(each, tree.Replace):
            each = evolve(each, replacement=evolve(each.replacement, private=True))
        else:
            each = evolve(each, private=True)
        marked.append(each)
    return _AllPrivate(marked)


def _replace(at: Position, declared: _Declared) -> tuple[tree.Replace, ...]:
    replacements = _flat([declared])
    if isinstance(replacements[0], _CHANGES):
        raise SourceError(replacements[0].at, "'replace' takes a declaration, such as a rule or a constant")
    return tuple(
        tree.Replace(at if each.at.line == at.line else each.at, each, span=each.span)
        for each in replacements
    )


def _include(at: Position, path: tree.Text, about: _About) -> tree.Include:
    if len(path.parts) != 1 or not isinstance(path.parts[0], str):
        raise SourceError(path.at, "'include' takes the plain name of a file or folder")
    return tree.Include(at, path.parts[0], **about)


def _players(
    at: Position, counts: tuple[tuple[tree.Number, tree.Number | None], ...], *parts: Any
) -> tree.Players:
    table, condition, about = parts
    if condition and not table:
        raise SourceError(
            condition.at, "'where' picks rows, so it needs a table, as in: players 2..4 from colour"
        )
    ranges = [range(low.value, (high or low).value + 1) for low, high in counts]
    gaps: set[int] = set()
    for earlier, later in pairwise(ranges):
        if not (earlier and later and earlier.stop <= later.start <= limits.PLAYERS):
            raise SourceError(at, f"a game has from 1 to {limits.PLAYERS} players, the lower count first")
        gaps.update(range(earlier.stop, later.start))
    return tree.Players(at, ranges[0].start, ranges[-1].stop - 1, table, condition, frozenset(gaps), **about)


def _goal(at: Position, *parts: _About | None) -> tree.Goal:
    fields: dict[str, Any] = {"aim": "win"}
    for part in parts:
        fields |= part or {}
    return tree.Goal(at, **fields)


def _grid(at: Position, hexagonal: Token | None, name: tree.Name, *parts: Any) -> tree.Table:
    columns, grid, about, rows = parts
    return tree.Table(at, name, columns or (), rows, (), evolve(grid, hexagonal=bool(hexagonal)), **about)


def _number_index(at: Position, name: tree.Name | None, numbers: tree.Expression) -> tree.Parameter:
    type_ = tree.TypeName(at, tree.Name(at, "Int"), None, False)
    return tree.Parameter(at, name or tree.Name(at, "number"), type_, numbers)


def _row(at: Position, name: tree.Name, *parts: Any) -> tree.Row:
    cells = tuple(tree.TableCell(value.at, None, value, False, span=value.span) for value in parts[:-1])
    return tree.Row(at, name, cells, assumed=bool(parts[-1]))


def _entry(at: Position, table: tree.Name, name: tree.Name, about: _About, *lines: Any) -> tree.Declaration:
    if table.text == "remove" and name.text in ("score", "setup", "play"):  # These have no name of their own.
        return tree.Remove(at, name, (), **about)
    parts = [_as_cell(part) or part for part in _flat(lines)]
    owner = (table.text, name.text)
    return tree.Entry(
        at,
        table,
        name,
        tuple(part for part in parts if isinstance(part, tree.TableCell)),
        tuple(evolve(part, owner=owner) for part in parts if isinstance(part, tree.Declaration)),
        description=about["description"],
        assumed=about["assumed"] or any(isinstance(part, Token) for part in parts),
    )


def _as_cell(part: object) -> tree.TableCell | None:
    """In an entry, a lone `phase spring` fills a column `phase`: an empty phase there would be of no use."""
    column: str
    match part:
        case tree.Declaration(description=tree.Text()) | tree.Declaration(private=True):
            return None
        case tree.Routine(kind=column, name=value, parameters=(), result=None, body=(), placed=None) if (
            column != "rule"
        ):
            pass
        case tree.Hook(moment=column, target=(value,), parameters=None, condition=None, name=None, body=()):
            pass
        case tree.Table(name=value, columns=(), rows=()):
            column = "table"
        case tree.Scenario(name=value, body=()):
            column = "scenario"
        case _:
            return None
    word = Span(part.at.line, part.at.column, part.at.line, part.at.column + len(column))
    return tree.TableCell(part.at, tree.Name(part.at, column, span=word), value, part.assumed, span=part.span)


def _variable(at: Position, name: tree.Name, indexes: Any, kind: tree.TypeName, *parts: Any) -> tree.State:
    initial, *details = parts
    once: dict[str, Any] = {}
    for detail in details:
        if isinstance(detail, tree.Text):
            detail = ("description", detail, detail.at)
        if isinstance(detail, tuple):
            field, value, place = detail
            if field in once:
                what = f"'{_CLAUSES[field]}'" if field in _CLAUSES else "a description"
                raise SourceError(place, f"'{name.text}' already has {what}")
            once[field] = value
    seen_by = tuple(detail for detail in details if isinstance(detail, tree.SeenBy))
    assumed = any(isinstance(detail, Token) for detail in details)
    fields: dict[str, Any] = dict.fromkeys(_CLAUSES) | once
    return tree.State(at, name, indexes or (), kind, initial, seen_by, assumed=assumed, **fields)


def _body(formula: tree.Expression | None, lines: tree.Block) -> tree.Block:
    if formula and lines:
        raise SourceError(lines[0].at, "the value is already given after '=', so no block can follow")
    return (tree.Return(formula.at, formula, span=formula.span),) if formula else lines


def _routine(at: Position, kind: Any, name: tree.Name, *parts: Any) -> tree.Routine:
    parameters, result, formula, placing, about, lines = parts
    if formula and kind.text in ("rule", "phase") and result and result.at.line > at.line:
        raise SourceError(at, "a block needs no ':'; its indentation is enough")
    if placing and kind.text != "phase":
        raise SourceError(placing[0].at, f"only a phase can be placed '{placing[0].text}' another")
    placed = placing and (placing[0].text, placing[1])
    body = _body(formula, lines)
    return tree.Routine(at, kind.text, name, parameters or (), result, body, bool(formula), placed, **about)


DECLARATIONS: Builders = {
    "start": lambda at, *declared: _flat(declared),
    "add": lambda at, declared: declared,
    "private": _private,
    "game": lambda at, name, about: tree.GameHeader(at, name, **about),
    "variant": lambda at, name, base, about: tree.VariantHeader(at, name, base, **about),
    "builds_on": lambda at, names, about: tree.BuildsOn(at, names, **about),
    "include": _include,
    "players": _players,
    "schedule": lambda at, part, phases, about: tree.Schedule(at, part.text, phases, **about),
    "score": lambda at, name, about: tree.Score(at, name, **about),
    "goal": _goal,
    "as_one": lambda at: {"together": True},
    "in_teams": lambda at, name: {"teams": name},
    "to_win": lambda at: {"aim": "win"},
    "for_score": lambda at, total: {"aim": "score", "total": total},
    "const": lambda at, name, kind, value, about: tree.Const(at, name, kind, value, **about),
    "table": lambda at, name, columns, loops, about, rows: tree.Table(
        at, name, columns or (), rows, loops or (), **about
    ),
    "grid": _grid,
    "extent": lambda at, width, height, condition: tree.Grid(at, False, width, height, condition),
    "column": lambda at, name, kind, default, assumed: tree.Column(at, name, kind, default, bool(assumed)),
    "row": _row,
    "entry": _entry,
    "named_cell": lambda at, column, value, assumed: tree.TableCell(at, column, value, bool(assumed)),
    "subset": lambda at, name, table, condition, about: tree.Subset(at, name, table, condition, **about),
    "graph": lambda at, name, table, about, links: tree.Graph(at, name, table, links, **about),
    "link": lambda at, start, ends: tree.Links(at, start, ends or ()),
    "state": lambda at, *variables: _flat(variables),
    "variable": _variable,
    "index": lambda at, name, kind: tree.Parameter(at, name, kind or tree.TypeName(at, name, None, False)),
    "number_index": _number_index,
    "reset_each": lambda at, period: ("reset", period, at),
    "period": tree.Period,
    "seen_by": lambda at, audience, condition: tree.SeenBy(at, False, audience, condition),
    "size_seen_by": lambda at, audience, condition: tree.SeenBy(at, True, audience, condition),
    "at_least": lambda at, value: ("at_least", value, at),
    "at_most": lambda at, value: ("at_most", value, at),
    "only_if": lambda at, value: ("only", value, at),
    "refilled_from": lambda at, value: ("refilled_from", value, at),
    "pool": lambda at, name, holders, about: tree.Pool(at, name, holders, **about),
    "invariant": lambda at, name, condition, about: tree.Invariant(at, name, condition, **about),
    "routine": _routine,
    "parameter": tree.Parameter,
    "its": lambda at, name, names, formula, about, lines: tree.Its(
        at, name, names, _body(formula, lines), **about
    ),
    "guard": lambda at, condition, name: {"condition": condition, "name": name},
    "guard_name_first": lambda at, name, condition: {"condition": condition, "name": name},
    "hook": lambda at, moment, target, names, guard, about, body: tree.Hook(
        at, moment.text.removesuffix(" of"), target, names, body=body, **guard, **about
    ),
    "adjust": lambda at, target, names, mode, value, guard, about: tree.Adjust(
        at, target, names, mode.text, value, **guard, **about
    ),
    "added_option": lambda at, name, choices, rule, about, body: tree.AddedOption(
        at, option(at, name, choices, about, body), rule
    ),
    "hint": lambda at, target, names, value, about: tree.Hint(at, target, names, value, **about),
    "show": lambda at, name, shape, loops, about, properties: tree.Show(
        at, name, shape, loops or (), properties, **about
    ),
    "property": tree.Property,
    "scenario": lambda at, name, about, body: tree.Scenario(at, name, body, **about),
    "ruling": lambda at, ruling: tree.Ruling(at, description=ruling, assumed=True),
    "set": lambda at, target, value, about: tree.Set(at, target, value, **about),
    "replace": _replace,
    "remove": lambda at, kind, target, about: tree.Remove(at, kind, target, **about),
    "confirm": lambda at, kind, target, about: tree.Confirm(at, kind, target, **about),
    "retire": lambda at, name, about: tree.Remove(at, tree.Name(at, "scenario"), (name,), **about),
    "extend": tree.Extend,
    "extend_table": lambda at, name, columns, about, rows: tree.Extend(
        at, tree.Table(at, name, columns or (), rows, **about)
    ),
    "extend_graph": lambda at, name, table, about, links: tree.Extend(
        at, tree.Graph(at, name, table or name, links, **about)
    ),
}
