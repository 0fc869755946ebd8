"""The player aid: as much of what a player looks up most as fits on one page."""

from __future__ import annotations

import re
from collections.abc import Iterator
from textwrap import wrap
from typing import NamedTuple

from attrs import evolve
from rich.cells import cell_len

from shogun_rules.render.rulebook.book import LONGEST_STEPS, Passage, words
from shogun_rules.render.rulebook.grid import Grid
from shogun_rules.render.rulebook.outline import effect_of, menu_of, turn_menu

# Two columns of 8-point text on A4 or Letter, in the widest common typeface. See rulebook.css.
_LINES = 134
_CHARACTERS = 56
_HEADING_LINES = 2.2
_MOST_HOUSE_LINES = 30
_SMALL_TABLE = 8
_AMENDMENTS = ("rule-before-", "rule-after-")

_MUST, _CHOICES, _TABLES, _HOUSE_RULES, _OPENINGS, _NUMBERS, _DETAILS = range(7)
_SHORTEST_DETAIL = 45
"""In characters. A shorter sentence seldom says more than its rule's name."""


class _Entry(NamedTuple):
    rank: int
    passage: Passage
    under: tuple[Passage, ...]
    """Its headings, which are printed only if something stands under them."""


def player_aid(book: Passage) -> Passage:
    """The player aid, as a passage with one part for each line or heading."""
    ending, house, setup, components, numbers = map(
        book.find, ("winning", "house-rules", "setting-up", "tables", "numbers")
    )
    rounds = book.find("round-details") if book.find("round-details").parts else book.find("rounds")
    entries = [
        *_ending(ending),
        *_house_rules(house),
        *_round(rounds),
        *_tables(components, rounds),
        *_numbers(numbers),
    ]
    kept: set[int] = set()
    given = {name for passage in setup.walk() for name in passage.shown_values}
    told, left, cut = set(), float(_LINES), False
    # The longer description tends to be the one that holds a rule worth looking up.
    for entry in sorted(entries, key=lambda e: (e.rank, -len(e.passage.text) * (e.rank >= _NUMBERS))):
        passage = entry.passage
        if passage.verb == "removed" or (passage.text in told and passage.kind in ("rule", "row")):
            continue
        if entry.rank == _NUMBERS and passage.shown_values <= given:
            continue
        new = [line for line in (*entry.under, passage) if id(line) not in kept]
        if (cost := sum(map(_lines, new))) <= left:
            left -= cost
            kept |= set(map(id, new))
            told.add(passage.text)
            given |= passage.shown_values
        else:
            cut = cut or entry.rank == _MUST
    lines = {
        id(line): line for entry in entries for line in (*entry.under, entry.passage) if id(line) in kept
    }
    note = "Some rules have no room here: see the rulebook." if cut else "The rulebook has the rest."
    return Passage("player-aid", "chapter", "Player aid", words(note), parts=list(lines.values()))


def _lines(passage: Passage) -> float:
    if passage.kind == "chapter":
        return _HEADING_LINES
    if passage.kind == "table":
        return 2.5 + 1.1 * len(passage.parts)
    title = "" if passage.kind == "rule" else f"{passage.title}. "
    text = " ".join([title + passage.text, *(cell.text for cell in passage.cells)])
    # Capitals, bold type and some scripts take more room than their count.
    bulk = (cell_len(text) + (len(title) + sum(map(str.isupper, text))) / 3) / max(1, len(text))
    return len(wrap(text, max(1, int(_CHARACTERS / bulk)))) + (0.4 if passage.kind == "phase" else 0.17)


def _heading(title: str) -> tuple[Passage]:
    return (Passage("", "chapter", title),)


def _line(passage: Passage, kind: str = "") -> Passage:
    """A passage as one line. A description that a house rule has outdated never stands alone."""
    prose = passage.prose
    if cells := [f"{cell.label} {cell.text or 'none'}" for cell in passage.cells if passage.former(cell)]:
        prose += words(f" Now {', '.join(cells)}.")
    elif prose and (
        passage.told_steps or passage.unexplained or passage.amendments or _has_new_terms(passage)
    ):
        prose += words(" (Changed: see the rulebook.)")
    elif not prose and passage.steps:
        steps = " ".join(step.text for step in passage.steps)
        told = steps if len(steps) <= LONGEST_STEPS else "See the rulebook."
        prose = words(f"{passage.title}. " * (passage.kind == "rule") + told)
    change = passage.change and evolve(passage.change, before=None)
    return evolve(passage.echoed(), prose=prose, cells=(), kind=kind or passage.kind, change=change)


def _has_new_terms(passage: Passage) -> bool:
    terms = (part for part in passage.parts if part.kind == "condition" or part.key.startswith(_AMENDMENTS))
    return not passage.change and any(part.change for part in terms)


def _ending(chapter: Passage) -> Iterator[_Entry]:
    under = _heading(chapter.title)
    yield from (_Entry(_MUST, _line(part), under) for part in chapter.parts)


def _house_rules(chapter: Passage) -> Iterator[_Entry]:
    under, used = _heading("House rules"), 0.0
    for variant in chapter.parts:
        used += _lines(variant)
        if used > _MOST_HOUSE_LINES:
            yield _Entry(_MUST, Passage("", "rule", prose=words("There are more: see the rulebook.")), under)
            return
        yield _Entry(_MUST, _line(variant), under)
        if gone := [
            part.title for part in variant.parts if part.verb == "removed" and ".ruling-" not in part.key
        ]:
            yield _Entry(
                _HOUSE_RULES, Passage("", "rule", prose=words(f"Removed: {'; '.join(gone)}.")), under
            )
        for part in variant.parts:
            if part.key.startswith("row-") and part.prose:
                yield _Entry(
                    _HOUSE_RULES, evolve(_line(part, "row"), title=part.title.rpartition(": ")[2]), under
                )


def _round(chapter: Passage) -> Iterator[_Entry]:
    top = _heading("Each round")
    for phase in chapter.parts:
        if phase.verb == "removed" or not phase.wording:
            continue
        under = (*top, _line(phase))
        yield _Entry(_MUST, under[1], top)
        turn = turn_menu(phase)
        for part in phase.parts:
            if part.kind == "row":
                yield _Entry(_CHOICES, _line(part), under)
            elif part.kind == "topic":
                within = (*under, _line(part))
                for number, passage in enumerate(part.parts):
                    yield from _told(passage, within, turn, _DETAILS if number else _OPENINGS)
            else:
                yield from _told(part, under, turn, _DETAILS)


def _told(passage: Passage, under: tuple[Passage, ...], turn: str | None, rank: int) -> Iterator[_Entry]:
    if passage.kind == "option" and menu_of(passage) == turn:
        if rule := effect_of(passage):
            line = _line(evolve(rule, parts=[*passage.parts, *rule.parts]), "option")
            line = evolve(line, title=passage.title, change=line.change or _line(passage).change)
            yield _Entry(_CHOICES, line, under)
        elif passage.acts:
            yield _Entry(
                _CHOICES, evolve(_line(passage), title="" if passage.prose else passage.title), under
            )
        return
    if passage.kind == "rule" and (passage.prose or passage.change):
        if passage.change:
            rank = _HOUSE_RULES
        elif passage.shown_values:
            rank = min(rank, _NUMBERS)
        if rank != _DETAILS or len(passage.text) >= _SHORTEST_DETAIL:
            yield _Entry(rank, _line(passage), under)
    elif passage.kind == "option" and passage.change:
        yield _Entry(_HOUSE_RULES, _line(passage), under)
    for part in passage.parts:
        yield from _told(part, under, turn, _DETAILS)


def _tables(chapter: Passage, rounds: Passage) -> Iterator[_Entry]:
    """The small tables that a round's rules read."""
    under = _heading("Tables")
    mentioned = {name for passage in rounds.walk() for name in re.findall(r"\w+", passage.wording)}
    for table in chapter.parts:
        rows = [evolve(row, prose=(), parts=[]) for row in Grid(table).rows if row.verb != "removed"]
        names = {table.key.removeprefix("table-"), *(row.key.rpartition(".")[2] for row in rows)}
        if not 1 < len(rows) <= _SMALL_TABLE or not names & mentioned:
            continue
        small = evolve(table, parts=rows, echo=True)
        while Grid(small).width > _CHARACTERS and rows[0].cells:
            for row in rows:
                row.cells = row.cells[:-1]
        # One number to a row is mostly a count of pieces, which nobody looks up.
        if sum(len(cell.text.split()) for cell in Grid(small).cells(rows[0])) > 1:
            yield _Entry(_TABLES, small, under)


def _numbers(chapter: Passage) -> Iterator[_Entry]:
    under = _heading(chapter.title)
    for number in chapter.parts:
        line = evolve(number.echoed(), prose=())
        if number.verb == "changed":
            yield _Entry(_HOUSE_RULES, line, under)
        elif number.cells[0].text.isdecimal() and not number.change:
            yield _Entry(_NUMBERS, line, under)
