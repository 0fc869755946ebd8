"""Pieces of SVG that know their size, and the ways to arrange them so that none covers another."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from html import escape
from typing import NamedTuple

from shogun_rules.errors import printable

INK = "#2b2620"
FAINT = "#6b6253"
PAPER = "#fffdf7"
RULE = "#d9cfba"

_SANS = "Helvetica,Arial,'Liberation Sans',sans-serif"
_SERIF = "Georgia,'Liberation Serif',serif"
_LONGEST_LABEL = 60
_WIDTHS = {
    **dict.fromkeys("ijl'|", 0.23),
    **dict.fromkeys(" .,:;!/ftI[]", 0.28),
    **dict.fromkeys("r()-", 0.33),
    **dict.fromkeys("cksvxyzJ", 0.5),
    **dict.fromkeys("ABEFKPSTVXYZ", 0.66),
    **dict.fromkeys("CDGHNOQRUw", 0.74),
    **dict.fromkeys("mMW%@…", 0.87),
}


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


class Mark(NamedTuple):
    """A piece of SVG and its size. Its origin is its top left corner."""

    width: float
    height: float
    svg: str

    def at(self, x: float, y: float, scale: float = 1) -> str:
        scaled = f" scale({scale:.3f})" if scale != 1 else ""
        return f'<g transform="translate({x:.1f} {y:.1f}){scaled}">{self.svg}</g>' if self.svg else ""


def safe(words: str) -> str:
    return escape(printable(words.replace("\n", " ")))


def named(svg: str, kind: str, names: Sequence[str]) -> str:
    """The drawing in a group that says what it is, and by which names an option may name it."""
    return f'<g class="{kind}" data-names="{safe(" ".join(names))}">{svg}</g>' if names else svg


def opening(width: float, height: float, name: str) -> str:
    size = f'width="{width:.0f}" height="{height:.0f}" viewBox="0 0 {width:.0f} {height:.0f}"'
    style = f'font-family="{_SANS}" fill="{INK}" stroke-linejoin="round" stroke-linecap="round"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {style} role="group" aria-label="{safe(name)}">'


def with_id_prefix(svg: str, prefix: str) -> str:
    """The drawing with its ids renamed, so that it can share a page with others. Text never holds a quote."""
    return re.sub(r'( id="| href="#| fill="url\(#)', rf"\g<1>{prefix}", svg)


def rectangle(width: float, height: float, fill: str, stroke: str = "none", corner: float = 0) -> str:
    return (
        f'<rect width="{width:.1f}" height="{height:.1f}" rx="{corner:g}" fill="{fill}" stroke="{stroke}"/>'
    )


def _ems(words: str) -> float:
    wide = ("W", "F")
    return sum(_WIDTHS.get(c) or (1 if unicodedata.east_asian_width(c) in wide else 0.56) for c in words)


@lru_cache(maxsize=4096)
def text(words: str, size: float = 14, fill: str = INK, style: str = "") -> Mark:
    """One line. `style` holds any of "bold", "italic", "serif", "spaced" and "halo".

    No font can be counted on, so each line is told how wide to be.
    """
    words = " ".join(printable(words[: 2 * _LONGEST_LABEL]).split())
    if not words:
        return Mark(0, 0, "")
    words = words if len(words) <= _LONGEST_LABEL else words[: _LONGEST_LABEL - 1] + "…"
    width = size * (_ems(words) * (1.06 if "bold" in style else 1) + 0.1 * len(words) * ("spaced" in style))
    looks = {
        "bold": ' font-weight="bold"',
        "italic": ' font-style="italic"',
        "serif": f' font-family="{_SERIF}"',
        "halo": f' stroke="{PAPER}" stroke-opacity=".8" stroke-width="3.5" paint-order="stroke"',
    }
    extra = "".join(look for name, look in looks.items() if name in style)
    extra += "" if "spaced" in style else ' lengthAdjust="spacingAndGlyphs"'
    place = f'y="{size:g}" font-size="{size:g}" textLength="{width:.1f}"'
    return Mark(width, size * 1.3, f'<text {place} fill="{fill}"{extra}>{escape(words)}</text>')


def paragraph(words: str, width: float, size: float = 14, fill: str = INK, style: str = "") -> list[Mark]:
    """The text as lines that fit the width, broken between words where possible."""
    room, lines = width / size / 1.06, [""]
    for word in printable(words).split():
        longer = f"{lines[-1]} {word}".lstrip()
        if _ems(longer) <= room and len(longer) <= _LONGEST_LABEL:
            lines[-1] = longer
            continue
        lines.append("")
        for letter in word:
            if _ems(lines[-1] + letter) > room or len(lines[-1]) == _LONGEST_LABEL:
                lines.append("")
            lines[-1] += letter
    return [text(line, size, fill, style) for line in lines if line]


def row(marks: Iterable[Mark], gap: float = 4) -> Mark:
    shown = [mark for mark in marks if mark.svg]
    if len(shown) == 1:
        return shown[0]
    height, x, parts = max((mark.height for mark in shown), default=0), 0.0, []
    for mark in shown:
        parts.append(mark.at(x, (height - mark.height) / 2))
        x += mark.width + gap
    return Mark(max(0, x - gap), height, "".join(parts))


def column(marks: Iterable[Mark], gap: float = 2, *, centred: bool = True) -> Mark:
    shown = [mark for mark in marks if mark.svg]
    if len(shown) == 1:
        return shown[0]
    width, y, parts = max((mark.width for mark in shown), default=0), 0.0, []
    for mark in shown:
        parts.append(mark.at((width - mark.width) / 2 * centred, y))
        y += mark.height + gap
    return Mark(width, max(0, y - gap), "".join(parts))


def lines(marks: Sequence[Mark], width: float, gap: float = 4) -> list[Mark]:
    """The marks side by side, with as many to a line as fit."""
    rows: list[list[Mark]] = []
    used = width
    for mark in marks:
        if not rows or used + mark.width > width:
            rows.append([])
            used = 0
        rows[-1].append(mark)
        used += mark.width + gap
    return [row(each, gap) for each in rows]


def shrunk(mark: Mark, width: float, height: float = float("inf"), most: float = 1) -> Mark:
    """The mark scaled to fit, and to at most `most` times its size."""
    scale = max(0.01, min(most, width / (mark.width or 1), height / (mark.height or 1)))
    return mark if scale == 1 else Mark(mark.width * scale, mark.height * scale, mark.at(0, 0, scale))


def packed(marks: Sequence[Mark], width: float, height: float, most: float = 1) -> Mark:
    """The marks in lines, at the largest scale at which all fit."""
    tries = [column(lines(marks, width, 3), 2)]
    while (
        tries[-1].height * width > height * tries[-1].width and tries[-1].height > height and len(tries) < 12
    ):
        tries.append(column(lines(marks, width * 1.25 ** len(tries), 3), 2))
    best = max(tries, key=lambda mark: min(width / (mark.width or 1), height / (mark.height or 1)))
    return shrunk(best, width, height, most)


def within(mark: Mark, room: Box, x: float, y: float) -> str:
    """The mark, centred as near to the point as the room allows."""
    left = max(room.left, min(x - mark.width / 2, room.right - mark.width))
    return mark.at(left, max(room.top, min(y - mark.height / 2, room.bottom - mark.height)))
