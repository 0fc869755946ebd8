"""The values and rulings that no source gives."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import Any, Literal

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
from shogun_rules.words import spaced


@frozen
class Assumption:
    kind: str
    """A declaration's first word, a table's name for a whole row, or one of: cell, require, ruling."""
    name: str
    """Dotted where it is part of something else. A ruling has the name of what it stands in, if anything."""
    text: str
    """The value, or the ruling."""
    place: Position
    ruling: tree.Text | None = None
    """A ruling as it is written."""

    @property
    def subject(self) -> str:
        return f"{self.kind} {self.name}".strip()

    @property
    def confirmation(self) -> str:
        """The line with which a variant confirms it."""
        return f"confirm {self.subject}" + (f" {show(self.ruling)}" if self.ruling else "")

    def __str__(self) -> str:
        return printable(f"{self.place}: {self.subject}" + f": {self.text}" * bool(self.text))


@frozen
class Group:
    """What an owner checks in one go: one table or graph, the constants, or the rulings of one file."""

    kind: Literal["table", "graph", "constants", "rulings"]
    name: str
    assumptions: tuple[Assumption, ...]

    @property
    def title(self) -> str:
        return f"rulings in {self.name}" if self.kind == "rulings" else f"{self.kind} {self.name}".strip()


@frozen
class AssumptionReport:
    bundle: Bundle
    assumptions: tuple[Assumption, ...]
    """In the order of the declarations."""
    groups: tuple[Group, ...]
    """The same assumptions: the components first, then the constants, then the rulings."""

    def only(self, words: Iterable[str]) -> AssumptionReport:
        """The assumptions that have every one of these words in their group, kind, name or text."""
        wanted = [spaced(word).casefold() for word in words]

        def fits(group: Group, found: Assumption) -> bool:
            said = spaced(f"{group.title} {found.subject} {found.text}").casefold()
            return all(word in said for word in wanted)

        groups = [evolve(g, assumptions=tuple(a for a in g.assumptions if fits(g, a))) for g in self.groups]
        kept = {found for group in groups for found in group.assumptions}
        return evolve(
            self,
            assumptions=tuple(found for found in self.assumptions if found in kept),
            groups=tuple(group for group in groups if group.assumptions),
        )

    def to_json(self) -> dict[str, Any]:
        """What `assumptions --json` prints."""
        titles = {found: group.title for group in self.groups for found in group.assumptions}
        listing = [
            {"kind": found.kind, "name": found.name, "text": found.text}
            | place_json(self.bundle, found.place)
            | {"group": titles[found], "confirm": found.confirmation}
            for found in self.assumptions
        ]
        return {"rules": rules_json(self.bundle), "assumptions": listing}


def report_assumptions(bundle: Bundle) -> AssumptionReport:
    """Raises `RulesError` if the rules do not load."""
    require_sound(bundle)
    ruleset = overlay(bundle)
    return AssumptionReport(bundle, tuple(assumptions(ruleset)), tuple(grouped(ruleset)))


def assumptions(ruleset: Ruleset) -> list[Assumption]:
    """Everything marked `assumed`, in the order of the declarations. A wholly assumed row is one item."""
    return [found for node in ruleset.declarations for found in _in_declaration(node)]


def grouped(ruleset: Ruleset) -> list[Group]:
    """The assumptions as the box has them: each component, the constants, and each file's rulings."""
    components: list[Group] = []
    constants: list[Assumption] = []
    rulings: dict[str, list[Assumption]] = defaultdict(list)
    for node in ruleset.declarations:
        found = tuple(_in_declaration(node))
        if isinstance(node, tree.Table | tree.Graph):
            components.append(
                Group("table" if isinstance(node, tree.Table) else "graph", name_of(node), found)
            )
        elif isinstance(node, tree.Const):
            constants += found
        else:
            rulings[PurePosixPath(node.at.file).stem] += found
    groups = [
        *components,
        Group("constants", "", tuple(constants)),
        *(Group("rulings", file, tuple(found)) for file, found in rulings.items()),
    ]
    return [group for group in groups if group.assumptions]


def _in_declaration(node: tree.Declaration) -> Iterator[Assumption]:
    match node:
        case tree.Ruling(assumed=True):
            owner = ".".join(node.owner or ())
            yield Assumption("ruling", owner, plain(node.description), node.at, node.description)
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
                yield Assumption("ruling", name, plain(step.ruling), step.at, step.ruling)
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
