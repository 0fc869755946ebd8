"""A variant's `confirm` lines, which clear `assumed` marks and change nothing else.

They apply to the finished ruleset, so they never clash with another variant's change.
"""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple, TypeVar, cast

from attrs import evolve

from shogun_rules.overlay.builder import MOST_FAULTS, OverlayBuilder
from shogun_rules.syntax import tree
from shogun_rules.syntax.naming import action_name, dotted, kind_of, label, name_of, plain
from shogun_rules.syntax.source import Position
from shogun_rules.syntax.walk import with_steps

_Node = TypeVar("_Node", bound=tree.Node)
_Lines = list[tree.Confirm]


class _Subject(NamedTuple):
    """What a line confirms, as `assumptions` lists it."""

    kind: str
    name: str


def confirmed(
    builder: OverlayBuilder, declarations: tuple[tree.Declaration, ...]
) -> tuple[tree.Declaration, ...]:
    """The declarations without the marks that variants confirm."""
    if not builder.confirmations:
        return declarations
    confirming = _Confirming(builder)
    cleared = tuple(map(confirming.declaration, declarations))
    confirming.report_unused()
    return cleared


class _Confirming:
    def __init__(self, builder: OverlayBuilder) -> None:
        self._builder = builder
        self._lines: dict[_Subject, _Lines] = defaultdict(list)
        for line in builder.confirmations:
            self._lines[_Subject(line.kind.text, dotted(line.target))].append(line)
        self._subjects: set[_Subject] = set()
        self._used: set[Position] = set()

    def declaration(self, node: tree.Declaration) -> tree.Declaration:
        kind, name = kind_of(node), name_of(node)
        if isinstance(node, tree.Ruling):
            lines = self._about_ruling(".".join(node.owner or ()), node.description, node.at)
            return evolve(node, assumed=False) if self._clears(lines, node.at) else node
        lines = self._about(kind, name, node.at)
        if kind == "phase":
            lines += self._about("rule", name, node.at)
        if isinstance(node, tree.Table):
            node = evolve(node, rows=tuple(self._row(name, row, lines) for row in node.rows))
        if self._clears(lines, node.value.at if isinstance(node, tree.Const) else node.at):
            node = evolve(node, assumed=False)
        return self._inside(node, name, lines)

    def _row(self, table: str, row: tree.Row, outer: _Lines) -> tree.Row:
        lines = outer + self._about(table, row.name.text, row.at)
        cells = []
        for cell in row.cells:
            name = f"{row.name.text}.{cell.column.text if cell.column else ''}"
            own = self._about("cell", name, cell.at) + self._about("cell", f"{table}.{name}", cell.at)
            cells.append(evolve(cell, assumed=cell.assumed and not self._clears(lines + own, cell.at)))
        assumed = row.assumed and all(cell.assumed for cell in cells) and not self._clears(lines, row.at)
        return evolve(row, cells=tuple(cells), assumed=assumed)

    def _inside(self, node: _Node, name: str, lines: _Lines) -> _Node:
        return cast(_Node, with_steps(node, lambda step: self._step(step, name, lines)))

    def _step(self, step: tree.Node, name: str, lines: _Lines) -> tree.Node:
        match step:
            case tree.Assumed():
                if self._clears(lines + self._about_ruling(name, step.ruling, step.at), step.at):
                    return evolve(step, confirmed=True)
            case tree.Require():
                if self._clears(lines + self._about("require", f"{name}.{step.name.text}", step.at), step.at):
                    return evolve(step, assumed=False)
            case tree.Option() | tree.Choose():
                name = f"{name}.{action_name(step)}"
                lines = lines + self._about("option", name, step.at)
                if isinstance(step, tree.Option) and self._clears(lines, step.at):
                    step = evolve(step, assumed=False)
        return self._inside(step, name, lines)

    def _about(self, kind: str, name: str, at: Position) -> _Lines:
        self._subjects.add(subject := _Subject(kind, name))
        lines = self._lines.get(subject, [])
        self._builder.budget.spend(len(lines) / 4, at)
        self._used.update(line.at for line in lines if kind != "ruling")
        return list(lines)

    def _about_ruling(self, name: str, words: tree.Text | None, at: Position) -> _Lines:
        lines = self._about("ruling", name, at)
        lines = [line for line in lines if plain(line.description) in ("", plain(words))]
        self._used.update(line.at for line in lines)
        return lines

    def _clears(self, lines: _Lines, written: Position) -> bool:
        """A variant vouches only for what it could read: the base, and the variants that it builds on."""
        layers = self._builder.layers
        self._builder.budget.spend(len(lines) / 4, written)
        return any(layers.of(written) in layers.lineages[layers.of(line.at)] for line in lines)

    def report_unused(self) -> None:
        builder = self._builder
        removed = {key[1] for key in builder.removals} | {key[2] for key in builder.removals if len(key) > 2}
        for subject, lines in self._lines.items():
            for line in lines:
                if line.at in self._used or not removed.isdisjoint(subject.name.split(".")):
                    continue
                if subject.kind != "ruling":
                    known = sorted(other.name for other in self._subjects if other.kind == subject.kind)
                    suggestion = builder.suggest(subject.name, known)
                    builder.fault(line.at, f"there is no {label(*subject)} to confirm{suggestion}")
                elif len(builder.warnings) < MOST_FAULTS:
                    # The base may have reworded or settled its ruling since, which must not break a variant.
                    message = "no ruling stands there in these words, so this confirms nothing"
                    warning = builder.bundle.files[line.at.file].diagnostic(line.at, message, "warning")
                    builder.warnings.append(warning)
