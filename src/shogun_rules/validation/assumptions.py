"""The values and rulings that no source gives."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from attrs import evolve, frozen

from shogun_rules.errors import printable
from shogun_rules.overlay.layering import overlay
from shogun_rules.overlay.merged import Ruleset
from shogun_rules.sources.bundle import Bundle
from shogun_rules.sources.describing import place_json, rules_json
from shogun_rules.syntax import tree
from shogun_rules.syntax.naming import action_name, kind_of, name_of, plain
from shogun_rules.syntax.printer import show
from shogun_rules.syntax.source import Position
from shogun_rules.syntax.walk import inner_steps
from shogun_rules.validation.checking import require_sound


@frozen
class Assumption:
    kind: str
    """A declaration's first word, a table's name for a whole row, or one of: cell, require, ruling."""
    name: str
    """Dotted where it is part of something else. A ruling has the name of what it stands in, if anything."""
    text: str
    """The value, or the ruling."""
    place: Position

    def __str__(self) -> str:
        subject = f"{self.kind} {self.name}".strip()
        return printable(f"{self.place}: {subject}: {self.text}" if self.text else f"{self.place}: {subject}")


@frozen
class AssumptionReport:
    bundle: Bundle
    assumptions: tuple[Assumption, ...]

    def to_json(self) -> dict[str, Any]:
        """What `assumptions --json` prints."""
        listing = [
            {"kind": found.kind, "name": found.name, "text": found.text}
            | place_json(self.bundle, found.place)
            for found in self.assumptions
        ]
        return {"rules": rules_json(self.bundle), "assumptions": listing}


def report_assumptions(bundle: Bundle) -> AssumptionReport:
    """Raises `RulesError` if the rules do not load."""
    require_sound(bundle)
    return AssumptionReport(bundle, tuple(assumptions(overlay(bundle))))


def assumptions(ruleset: Ruleset) -> list[Assumption]:
    """Everything marked `assumed`, in the order of the declarations. A wholly assumed row is one item."""
    return [found for node in ruleset.declarations for found in _in_declaration(node)]


def _in_declaration(node: tree.Declaration) -> Iterator[Assumption]:
    match node:
        case tree.Ruling(assumed=True):
            yield Assumption("ruling", ".".join(node.owner or ()), plain(node.description), node.at)
        case tree.Table() if node.rows:
            for row in node.rows:
                yield from _in_row(node.name.text, row)
        case tree.Const() if node.assumed:
            yield Assumption("const", node.name.text, show(node.value), node.value.at)
        case _:
            if node.assumed:
                yield Assumption(kind_of(node), name_of(node), _summary(node), node.at)
            yield from _in_block(node, name_of(node))


def _in_row(table: str, row: tree.Row) -> Iterator[Assumption]:
    marked = {cell.column.text: cell for cell in row.cells if cell.assumed and cell.column}
    if len(marked) == len(row.cells) and (row.assumed or len(marked) > 1):
        text = ", ".join(f"{column} {show(cell.value)}" for column, cell in marked.items())
        yield Assumption(table, row.name.text, text or plain(row.description), row.at)
        return
    for column, cell in marked.items():
        yield Assumption("cell", f"{table}.{row.name.text}.{column}", show(cell.value), cell.at)


def _in_block(node: tree.Node, name: str) -> Iterator[Assumption]:
    for step in inner_steps(node):
        inside = name
        match step:
            case tree.Assumed(confirmed=False):
                yield Assumption("ruling", name, plain(step.ruling), step.at)
            case tree.Require(assumed=True):
                text = plain(step.description) or show(step.condition)
                yield Assumption("require", f"{name}.{step.name.text}", text, step.at)
            case tree.Option() | tree.Choose():
                inside = f"{name}.{action_name(step)}"
                if isinstance(step, tree.Option) and step.assumed:
                    yield Assumption("option", inside, plain(step.description), step.at)
        yield from _in_block(step, inside)


def _summary(node: tree.Declaration) -> str:
    if node.description:
        return plain(node.description)
    if isinstance(node, tree.Graph):
        count = len({frozenset((line.start.text, end.text)) for line in node.links for end in line.ends})
        return f"{count} link{'' if count == 1 else 's'}"
    lines = show(evolve(node, assumed=False, private=False)).splitlines()
    return lines[-1 if isinstance(node, tree.State) else 0].strip()
