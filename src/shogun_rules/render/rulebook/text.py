"""A rulebook as plain text, and as JSON."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from textwrap import wrap
from typing import Any

from attrs import evolve
from rich.cells import cell_len, set_cell_size

from shogun_rules.errors import printable
from shogun_rules.render.rulebook.book import SECTIONS, Change, LabelledValue, Passage, Prose, Span, words
from shogun_rules.render.rulebook.grid import Grid, has_note, is_telling
from shogun_rules.words import listed

_WIDTH = 100
_KEY = (
    "A dash starts a choice. ‹Angle brackets› stand for what is known only in play. What is marked as "
    "assumed comes from no source."
)
_UNDERLINES = {"book": "#", "chapter": "=", "topic": "."}
_STEP_LEADS = {"": "", "added": "Now: ", "removed": "Was: "}
_LEADS = {"option": "- ", "condition": "May be refused: ", "ruling": "Ruling: "}


def as_text(book: Passage) -> str:
    """The book as plain text, without its small print."""
    chapters = [chapter for chapter in book.parts if chapter.key != "small-print"]
    return printable("\n".join(_lines(evolve(book, prose=words(_KEY), parts=chapters), 0)).strip())


def _lines(passage: Passage, depth: int, in_summary: bool = False) -> Iterator[str]:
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
    credit = f" [{passage.verb}]" if in_summary and passage.change else _credit(passage)
    lead = "Assumed: " if passage.kind == "ruling" and passage.assumed else _LEADS.get(passage.kind, "")
    yield from told((f"{lead}{title}{joint}{body}".rstrip() + credit).strip())
    for step in steps:
        yield from told(_STEP_LEADS[step.change] + step.text, step.depth + 2)
    if before and (was := _body(before)) and was != body and not _has_old_values_inline(passage):
        yield from told(f"Was: {was}", 2)
    if before and passage.unexplained:
        for lead, wording in (("It reads:", passage.wording), ("It read:", before.wording)):
            yield from told(lead, 2) + [f"{'  ' * (depth + 3)}{line}" for line in wording.splitlines()]
    for amendment in passage.distant_amendments:
        yield from told(f"House rule: {amendment.gist}", 2)
    grid = Grid(passage)
    as_grid = passage.kind == "table" and not grid.as_cards
    for part in grid.notes if as_grid else _with_refusals_joined(passage.parts):
        yield from _lines(part, depth + (not is_section), passage.kind == "variant")
    if as_grid:
        yield from _grid(passage, grid)
        for row in filter(has_note, grid.rows):
            yield from _lines(evolve(row, cells=()), 0)


def _with_refusals_joined(parts: list[Passage]) -> Iterator[Passage]:
    """A choice's reasons for refusal read as one paragraph, apart from those that carry a mark."""
    for is_plain, run in groupby(parts, lambda p: p.kind == "condition" and bool(p.prose) and not p.change):
        first, *others = run
        if is_plain:
            prose = tuple(span for part in (first, *others) for span in (*part.prose, _after(part)))
            yield evolve(first, prose=prose, assumed=False)
        else:
            yield from (first, *others)


def _after(refusal: Passage) -> Span:
    return Span(" (assumed) " if refusal.assumed else " ")


def _credit(passage: Passage) -> str:
    change = passage.change
    if change is None and passage.amendments:
        return f" [HOUSE RULE: amended by {listed(passage.amended_by)}]"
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


def _has_old_values_inline(passage: Passage) -> bool:
    """A repeated sentence in which only numbers have changed is not printed twice."""
    return passage.echo and bool(passage.former_spans) and not any(map(passage.former, passage.cells))


def _with_old_values(passage: Passage) -> Prose:
    if not _has_old_values_inline(passage):
        return passage.prose
    return tuple(
        new._replace(text=f"{new.text} (was {old.text})")
        if new.role == "value" and new.text != old.text
        else new
        for new, old in zip(passage.prose, passage.former_spans, strict=True)
    )


def _body(passage: Passage) -> str:
    cells = [
        (cell.label, cell.text + " (assumed)" * (cell.assumed and not passage.assumed))
        for cell in passage.cells
        if is_telling(passage, cell)
    ]
    prose = _prose(_with_old_values(passage), passage.assumed)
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
    change = passage.change
    if change is None and passage.amendments:  # Its words are as they were, but its effect is not.
        change = Change("changed", passage.amended_by, evolve(passage, amendments=[]))
    before = change and change.before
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
        "amended_by": [amendment.key for amendment in passage.amendments],
        "parts": [as_json(part) for part in passage.parts if with_parts],
    }
