"""Colours, icons, the players' emblems, and the tokens made of them."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from shogun_rules.render.drawing.svg import INK, PAPER, Mark, named, rectangle, row, safe, text

COLOURS = {
    "red": "#bf3a30",
    "blue": "#2f58bd",
    "green": "#35804a",
    "yellow": "#e9b824",
    "purple": "#7c4a9e",
    "black": "#38393f",
    "orange": "#e07f26",
    "teal": "#1b8186",
    "pink": "#e58aae",
    "brown": "#85592f",
    "grey": "#777b80",
    "white": "#f4f1e8",
}
"""In the order in which players get them."""

# Each fills a square from -8 to 8.
ICONS = {
    "arrow": "M-8-2.5H0V-7L8 0 0 7V2.5H-8Z",
    "card": "M-6-8H6V8H-6ZM0-4.5-3 0 0 4.5 3 0Z",
    "cart": "M-8-6H5V-1H8.5V1H-8ZM-4 2a2.7 2.7 0 1 0 .01 0ZM3 2a2.7 2.7 0 1 0 .01 0Z",
    "castle": "M-7 7V-7h3v3h2.5v-3h3v3H4v-3h3V7H2V2a2 2 0 0 0-4 0V7Z",
    "coin": "M0-7.5a7.5 7.5 0 1 0 .01 0ZM-2.3-2.3h4.6v4.6h-4.6Z",
    "cross": "M-7-4.5-4.5-7 0-2.5 4.5-7 7-4.5 2.5 0 7 4.5 4.5 7 0 2.5-4.5 7-7 4.5-2.5 0Z",
    "crown": "M-8-5-4-1 0-7 4-1 8-5 6.5 6H-6.5Z",
    "cube": "M0-8 6.5-4.6 0-1.2-6.5-4.6ZM-7-3.4-.6 0V8L-7 4.4ZM7-3.4.6 0V8L7 4.4Z",
    "die": "M-7-7H7V7H-7ZM-3.5-5a1.5 1.5 0 1 0 .01 0ZM0-1.5a1.5 1.5 0 1 0 .01 0ZM3.5 2a1.5 1.5 0 1 0 .01 0Z",
    "flag": "M-6-8h2v1H7L4-3 7 1H-4V8H-6Z",
    "gate": "M-8.5-7Q0-5 8.5-7L7.5-4H5V7.5H2.7V0H-2.7V7.5H-5V-4H-7.5ZM-2.7-3.5V-2H2.7V-3.5Z",
    "grain": "M0-9Q3-6 0-2.5-3-6 0-9ZM-.7 8V6Q-6 6-6.5 1-2 1-.7 4V1Q-6 0-6-4.5-1-4 0-1"
    " 1-4 6-4.5 6 0 .7 1V4Q2 1 6.5 1 6 6 .7 6V8Z",
    "house": "M-8.5 0 0-7.5 8.5 0H6V7H1.7V2H-1.7V7H-6V0Z",
    "mountain": "M-9 6-2.5-7 1.5 0 4-3.5 9 6ZM-2.5-4-4.5 0-2.7-.8-1 .5-.3 0Z",
    "pawn": "M0-8.5a3.1 3.1 0 1 0 .01 0ZM-2.5-1.7h5L6 7.5H-6Z",
    "plus": "M-2.2-7h4.4v4.8H7v4.4H2.2V7h-4.4V2.2H-7v-4.4h4.8Z",
    "ring": "M0-7.5a7.5 7.5 0 1 0 .01 0ZM0-4.2a4.2 4.2 0 1 0 .01 0Z",
    "shield": "M0-8 7-5.5Q7 4 0 8-7 4-7-5.5Z",
    "ship": "M-8.5 3H8.5L5 7.5H-5ZM0-8.5Q7-4 6.5 1.7H0ZM-1.3-6V1.7H-6.5Z",
    "shop": "M-6-7H6L8.5-1H-8.5ZM-6.5 0h2V3.5h9V0h2V7h-13Z",
    "star": "M0-8.5 2.3-2.9 8.4-2.5 3.7 1.4 5.2 7.3 0 4.1-5.2 7.3-3.7 1.4-8.4-2.5-2.3-2.9Z",
    "sword": "M7.5-7.5 7-3.5-1 3.5l2 2L-.5 7-3 4.5-6 7.5-7.5 6-4.5 3-7 .5-5.5-1l2 2L3.5-7Z",
    "tree": "M0-8.5 5-2H2.7L7 4H1.2V8H-1.2V4H-7L-2.7-2H-5Z",
    "waves": "M-8-4q4-4 8-1t8-1v3q-4 4-8 1t-8 1ZM-8 3q4-4 8-1t8-1v3q-4 4-8 1t-8 1Z",
}

# A player's tokens have an outline of their own, so that colour is never the only cue.
EMBLEMS = (
    "M0-13a13 13 0 1 0 .01 0Z",
    "M-11.5-11.5h23v23h-23Z",
    "M0-15 15 0 0 15-15 0Z",
    "M-12.5-12h25V3L0 14.5-12.5 3Z",
    "M-7.5-7.5a7.5 7 0 0 1 15 0 7 7.5 0 0 1 0 15 7.5 7 0 0 1-15 0 7 7.5 0 0 1 0-15Z",
    "M-7.5-12h15L14.5 12h-29Z",
)
TOKEN = 30


class PlayerStyle(NamedTuple):
    """How one player's things look."""

    name: str
    number: int
    colour: str
    player: str
    """As `Game.players` has it. `name` is for people."""
    table: str
    """The table whose rows are the players."""


class Token(NamedTuple):
    """A piece on the map, or a card in a panel."""

    owner: PlayerStyle | None = None
    colour: str = ""
    icon: str = ""
    copies: int | None = None
    label: str = ""
    key: str = ""
    names: tuple[str, ...] = ()
    """The rows that it stands for, each as "table:row"."""


def _channels(colour: str) -> list[int]:
    return [int(colour[i : i + 2], 16) for i in (1, 3, 5)]


def mixed(colour: str, other: str, share: float) -> str:
    """A blend of two colours, with `share` of the first."""
    pairs = zip(_channels(colour), _channels(other), strict=True)
    return "#" + "".join(f"{round(a * share + b * (1 - share)):02x}" for a, b in pairs)


def ink_on(colour: str) -> str:
    red, green, blue = _channels(colour)
    return INK if 0.3 * red + 0.59 * green + 0.11 * blue > 140 else "#ffffff"


def glyph(icon: str, fill: str, scale: float = 1) -> str:
    """An icon, centred on the origin. An unknown name is drawn as its first letter."""
    if icon in ICONS:
        return f'<path d="{ICONS[icon]}" fill="{fill}" fill-rule="evenodd" transform="scale({scale:g})"/>'
    return _centred(icon[:1].upper(), fill, 15 * scale)


def _centred(words: str, fill: str, size: float) -> str:
    mark = text(words, size, fill, "bold")
    return mark.at(-mark.width / 2, -mark.height / 2)


def emblem(owner: PlayerStyle | None, icon: str = "", size: float = TOKEN, colour: str = "") -> Mark:
    """A player's outline around an icon. With no owner, the icon stands alone."""
    if owner is None:
        drawn = glyph(icon, colour or INK, 1.35) if icon else f'<circle r="8" fill="{colour or INK}"/>'
    else:
        colour, outline = colour or owner.colour, EMBLEMS[owner.number % len(EMBLEMS)]
        drawn = (
            f'<path d="{outline}" fill="{colour}" stroke="{mixed(colour, INK, 0.45)}" stroke-width="1.2"/>'
        )
        drawn += glyph(icon, ink_on(colour), 0.92)
    half = size / 2
    mark = Mark(
        size, size, f'<g transform="translate({half:g} {half:g}) scale({size / TOKEN:.2f})">{drawn}</g>'
    )
    if owner and owner.number >= len(EMBLEMS):  # The outlines have run out, and come round again.
        return row([mark, text(f"#{owner.number + 1}", size * 0.45, INK, "bold")], 1)
    return mark


def plate(mark: Mark, margin: float = 4, height: float = 21, edge: str = "#9a8f7a") -> Mark:
    width = mark.width + 2 * margin
    backing = rectangle(width, height, PAPER, edge, 5)
    return Mark(width, height, backing + mark.at(margin, (height - mark.height) / 2))


@lru_cache(maxsize=4096)
def token(piece: Token) -> Mark:
    owner, colour, icon, count, label, key, names = piece
    sign = icon if owner else icon or key
    if label:
        badge = emblem(owner, icon, 18, colour) if owner or icon or colour else Mark(0, 0, "")
        times = text(f"×{count}" if count not in (None, 1) else "", 12.5, INK, "bold")
        mark = plate(row([badge, text(label, 12.5), times], 3))
    elif count is not None:
        mark = plate(row([emblem(owner, sign, 25, colour), text(str(count), 17, INK, "bold")], 2), 4, 29)
    else:
        mark = emblem(owner, sign, TOKEN, colour) if owner else plate(emblem(None, sign, 22, colour), 3, 28)
    about = ", ".join(filter(None, [owner and owner.name, key, label, str(count or "")]))
    return mark._replace(svg=named(f"<g><title>{safe(about)}</title>{mark.svg}</g>", "token", names))
