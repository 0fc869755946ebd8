"""The panels beside the map: one for each player, those that the rules name, the key, and plain tables."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache

from shogun_rules.render.drawing.art import PlayerStyle, emblem, mixed, token
from shogun_rules.render.drawing.scene import Fact, Grid, KeyEntry
from shogun_rules.render.drawing.svg import (
    FAINT,
    INK,
    PAPER,
    RULE,
    Mark,
    column,
    lines,
    named,
    paragraph,
    rectangle,
    row,
    shrunk,
    text,
)

WIDTH = 300
GAP = 12
_MARGIN = 10
_INNER = WIDTH - 2 * _MARGIN
_HEAD = 34


def _framed(head: Mark, aside: Mark, body: Iterable[Mark], colour: str, width: float = WIDTH) -> Mark:
    """A panel. Each element has its own line, as a replay stores each distinct line once."""
    aside = shrunk(aside, width / 2)
    head = shrunk(head, width - 2 * _MARGIN - aside.width - 6)
    parts = [
        f'<path d="M.5 {_HEAD}V7q0-6.5 6.5-6.5H{width - 7:g}q6.5 0 6.5 6.5V{_HEAD}Z" fill="{colour}"/>'
        + head.at(_MARGIN, (_HEAD - head.height) / 2),
        aside.at(width - _MARGIN - aside.width, (_HEAD - aside.height) / 2),
    ]
    y = _HEAD + 6.0
    for line in body:
        parts += [
            f'<g transform="translate({_MARGIN} {y:.0f})">',
            shrunk(line, width - 2 * _MARGIN).svg + "</g>",
        ]
        y += round(line.height) + 4
    height = y + 3 if y > _HEAD + 6 else _HEAD + 1
    backing = Mark(0, 0, rectangle(width - 1, height - 1, PAPER, RULE, 7)).at(0.5, 0.5)
    return Mark(width, height, "\n".join([backing, *filter(None, parts)]))


def _titled(heading: str, body: Iterable[Mark], width: float = WIDTH) -> Mark:
    return _framed(text(heading, 16, INK, "serif bold"), Mark(0, 0, ""), body, "#ece4d1", width)


@lru_cache(maxsize=512)
def player_panel(player: PlayerStyle, status: str, score: str, unit: str, facts: tuple[Fact, ...]) -> Mark:
    head = row(
        [emblem(player, size=22), text(player.name, 17, INK, "serif bold"), text(status, 12, INK, "italic")],
        7,
    )
    aside = row([text(unit, 12, FAINT), text(score, 21, INK, "bold")], 5)
    return _framed(head, aside, _body(facts), mixed(player.colour, PAPER, 0.24))


@lru_cache(maxsize=512)
def named_panel(heading: str, facts: tuple[Fact, ...]) -> Mark:
    return _titled(heading, _body(facts))


@lru_cache(maxsize=64)
def key_panel(entries: tuple[KeyEntry, ...]) -> Mark:
    marks = [row([emblem(None, icon, 18), text(words, 13)], 3) for icon, words in entries]
    return _titled("Key", lines(marks, _INNER, 12))


def _body(facts: Sequence[Fact]) -> list[Mark]:
    """Short facts share a line."""
    body: list[Mark] = []
    short: list[Mark] = []
    for fact in facts:
        marks = _fact(fact)
        if len(marks) == 1:
            short += marks
        else:
            body += [*lines(short, _INNER, 12), *marks]
            short = []
    return body + lines(short, _INNER, 12)


@lru_cache(maxsize=2048)
def _fact(fact: Fact) -> list[Mark]:
    label, value, cards = fact.label, fact.value, fact.cards
    if not (value or cards):
        return [row([emblem(None, "star", 14), text(label, 13, INK, "bold")], 3)]
    name = text(label, 13, FAINT)
    head = row([name, text(value, 13, INK, "bold")])
    head = head._replace(svg=named(head.svg, "fact", fact.names))
    if head.width > _INNER or len(value) > 50:
        return [name, *paragraph(value, _INNER, 13), *lines(list(map(token, cards)), _INNER)]
    return lines([head, *map(token, cards)], _INNER)


@lru_cache(maxsize=128)
def table_panel(grid: Grid) -> Mark:
    """A heading and rows. It is as many panels wide as its text needs, up to three."""
    widths = [
        min(190, max(text(cell, 13, INK, "bold").width for cell in cells)) + 16
        for cells in zip(*grid, strict=True)
    ]
    span = min(3, int((sum(widths) + 2 * _MARGIN + GAP) // (WIDTH + GAP)) + 1)
    width = span * (WIDTH + GAP) - GAP
    full = max(sum(widths), width - 2 * _MARGIN)
    body = []
    for number, cells in enumerate([("", *grid[0][1:]), *grid[1:]]):
        x, height, drawn = 0.0, 17.0, ""
        for index, (cell, room) in enumerate(zip(cells, widths, strict=True)):
            looks = (INK, "") if number and index else (FAINT, "bold")
            mark = column(paragraph(cell, room - 4, 13, *looks), 0, centred=False)
            drawn += mark.at(x, 0)
            x, height = x + room * full / sum(widths), max(height, mark.height)
        rule = f'<path d="M0-2H{full:.0f}" stroke="{RULE}"/>' if number else ""
        body.append(shrunk(Mark(full, height, rule + drawn), width - 2 * _MARGIN))
    return _titled(grid[0][0].capitalize() or "Players", body, width)
