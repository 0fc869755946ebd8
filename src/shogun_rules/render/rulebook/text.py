"""A rulebook as plain text, and as JSON."""

from __future__ import annotations

from collections.abc import Iterator
from textwrap import wrap
from typing import Any

from attrs import evolve
from rich.cells import cell_len, set_cell_size

from shogun_rules.errors import printable
from shogun_rules.render.rulebook.book import SECTIONS, LabelledValue, Passage, Prose, words
from shogun_rules.render.rulebook.grid import Grid, has_note, is_telling
from shogun_rules.words import listed

_WIDTH = 100
_KEY = (
    "A dash starts a choice, and an x a reason for which it may be refused. ‹Angle brackets› stand for what "
    "is known only in play. What is marked as assumed comes from no source."
)
_UNDERLINES = {"book": "#", "chapter": "=", "topic": "."}
_STEP_LEADS = {"": "", "added": "Now: ", "removed": "Was: "}
_LEADS = {"option": "- ", "condition": "x ", "ruling": "Assumed: "}


def as_text(book: Passage) -> str:
    """The book as plain text, without its small print."""
    chapters = [chapter for chapter in book.parts if chapter.key != "small-print"]
    return printable("\n".join(_lines(evolve(book, prose=words(_KEY), parts=chapters), 0)).strip())


def _lines(passage: Passage, depth: int) -> Iterator[str]:
    def told(text: str, deeper: int = 0) -> list[str]:
        margin = "  " * (depth + deeper)
        return wrap(text, _WIDTH, initial_indent=margin, subsequent_indent=margin + "  " * (not is_section))

    is_section, before = passage.kind in ("book", *SECTIONS), passage.before
    body = _body(passage)
    if is_section:
        depth = 0
        yield from ["", passage.title, _UNDERLINES.get(passage.kind, "-") * cell_len(passage.title)]
    title = "" if is_section or (passage.kind in _LEADS and passage.prose) else passage.title
    steps = passage.told_steps
    joint = ": " if title and (body or steps) else ""
    yield from told(
        (f"{_LEADS.get(passage.kind, '')}{title}{joint}{body}".rstrip() + _credit(passage)).strip()
    )
    for step in steps:
        yield from told(_STEP_LEADS[step.change] + step.text, step.depth + 2)
    if before and (was := _body(before)) and was != body:
        yield from told(f"Was: {was}", 2)
    if before and passage.unexplained:
        for lead, wording in (("It reads:", passage.wording), ("It read:", before.wording)):
            yield from told(lead, 2) + [f"{'  ' * (depth + 3)}{line}" for line in wording.splitlines()]
    grid = Grid(passage)
    as_grid = passage.kind == "table" and not grid.as_cards
    for part in grid.notes if as_grid else passage.parts:
        yield from _lines(part, depth + (not is_section))
    if as_grid:
        yield from _grid(passage, grid)
        for row in filter(has_note, grid.rows):
            yield from _lines(evolve(row, cells=()), 0)


def _credit(passage: Passage) -> str:
    change = passage.change
    return f" [HOUSE RULE: {change.verb} by {listed(change.variants)}]" if change else ""


def _grid(table: Passage, grid: Grid) -> Iterator[str]:
    def shown(row: Passage, cell: LabelledValue) -> str:
        was = row.former(cell)
        mark = " (assumed)" * (cell.assumed and not row.assumed)
        return cell.text + mark + (f" (was {was.text or 'none'})" if was else "")

    lines = [["", *grid.labels, ""]] if grid.labels else []
    for row in grid.rows:
        marks = "(assumed)" * (row.assumed and not (table.assumed and grid.all_assumed)) + _credit(row)
        lines.append([row.title, *(shown(row, cell) for cell in grid.cells(row)), marks.strip()])
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        yield "  ".join(["", *map(set_cell_size, line, widths)]).rstrip()


def _body(passage: Passage) -> str:
    cells = [
        (cell.label, cell.text + " (assumed)" * (cell.assumed and not passage.assumed))
        for cell in passage.cells
        if is_telling(passage, cell)
    ]
    prose = _prose(passage.prose, passage.assumed)
    if passage.kind == "number":
        return " ".join([*(f"{text}." for _, text in cells), prose]).strip()
    values = "; ".join(f"{label}: {text or 'none'}" for label, text in cells)
    marked = passage.assumed and passage.kind != "ruling"
    return " ".join(filter(None, [prose, values and f"[{values}]", "(assumed)" * marked]))


def _prose(prose: Prose, marked: bool) -> str:
    return "".join(
        f"‹{s.text}›" if s.role == "slot" else s.text + " (assumed)" * (s.assumed and not marked)
        for s in prose
    )


def as_json(passage: Passage, *, with_parts: bool = True) -> dict[str, Any]:
    change, before = passage.change, passage.before
    return {
        "id": passage.key,
        "kind": passage.kind,
        "title": passage.title,
        "text": _prose(passage.prose, marked=True),
        "assumed": passage.assumed,
        "repeated": passage.echo,
        "steps": [{"depth": s.depth, "text": s.text, "change": s.change or None} for s in passage.told_steps],
        "cells": [{"label": c.label, "text": c.text, "assumed": c.assumed} for c in passage.cells],
        "wording": passage.wording,
        "house_rule": change
        and {
            "change": change.verb,
            "variants": list(change.variants),
            "before": before and as_json(before, with_parts=False),
        },
        "parts": [as_json(part) for part in passage.parts if with_parts],
    }
