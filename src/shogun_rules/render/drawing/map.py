"""The map: its ground, which is worked out once, and each position drawn on it."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from functools import lru_cache
from math import dist
from random import Random
from threading import Lock

from shogun_rules.render.drawing import layout
from shogun_rules.render.drawing.art import glyph, mixed
from shogun_rules.render.drawing.places import SQUARE, contents, wanted_room
from shogun_rules.render.drawing.scene import Link, Map, Piece, Place, numbered_links
from shogun_rules.render.drawing.svg import INK, Box, Mark, named, rectangle
from shogun_rules.render.drawing.terrain import Terrain

_SPACING = {"region": 142, "site": 126, "square": SQUARE}
_MARGIN = {"region": 112, "site": 100, "square": SQUARE / 2 + 16}
_SEAS = ("#bcdad9", "#accfd3", "#c5ded6", "#b3d3dc")
_LAND = "#f0e6c8"
_MEADOW = "#e3e4bd"
_SHORE = "#55666a"
_STROKES = {
    "road": ('stroke="#8d6f45" stroke-width="7.5"', 'stroke="#f6e9c6" stroke-width="5"'),
    "river": ('stroke="#6b9db3" stroke-width="10"', 'stroke="#b4d6e2" stroke-width="7.5"'),
    "crossing": (
        'stroke="#fffdf7" stroke-opacity=".7" stroke-width="6"',
        'stroke="#5a4630" stroke-width="3" stroke-dasharray=".1 5.5"',
    ),
}
_WAVE = "q4 0 6.5-4 2.5 4 6.5 4t6.5-4q2.5 4 6.5 4"
_WAVE_LOOKS = 'fill="none" stroke="#5f8ea3" stroke-opacity=".45"'
_RELIEF_LOOKS = 'fill="#5c5a2a" fill-opacity=".04" fill-rule="evenodd" stroke="#5c4a2a" stroke-opacity=".09"'
_SCENERY = ("tree", "mountain", "grain")


def drawn_map(map_: Map) -> Mark:
    """The map with its pieces. Each element has its own line, as a replay stores each distinct line once."""
    places, links, pieces = map_
    ground = _ground(tuple(map(_lasting, places)), links).get()
    standing: dict[object, list[Piece]] = {place.at: [] for place in places}
    for piece in pieces:
        standing[piece.at].append(piece)
    parts = [ground.below, *map(ground.area, range(len(places)), places), ground.above]
    for place, (x, y), room in zip(places, ground.points, ground.rooms, strict=True):
        parts.append(contents(place, tuple(standing[place.at]), x, y, room))
    return Mark(ground.width, ground.height, "\n".join(filter(None, parts)))


@lru_cache(maxsize=4096)
def _lasting(place: Place) -> Place:
    """The place without its owner and texts, so that the cached ground survives a change in those."""
    icon, colour = (place.icon, place.colour) if place.icon in _SCENERY else (place.icon and "flag", "")
    return place._replace(label="", note="", picks="", owner=None, closed=False, icon=icon, colour=colour)


class _Ground:
    def __init__(self, places: tuple[Place, ...], links: tuple[Link, ...]) -> None:
        self._places = places
        self._shapes = shapes = [place.shape for place in places]
        self._links = numbered_links(places, links)
        kind = next((shape for shape in _SPACING if shape in shapes), "region")
        points = (
            layout.positions([p.position for p in places], list(self._links), _SPACING[kind]) + _MARGIN[kind]
        )
        self.points: list[tuple[float, float]] = [(round(x, 1), round(y, 1)) for x, y in points.tolist()]
        self.width, self.height = (round(value + _MARGIN[kind]) for value in points.max(axis=0).tolist())
        # In a notebook, two pictures then share an id only where they would define it alike.
        self._id = "m" + hashlib.sha256(repr((shapes, self.points, self._links)).encode()).hexdigest()[:8]
        self._terrain = (
            None if kind == "square" else Terrain(shapes, points, self._links, self.width, self.height)
        )
        self.rooms = layout.rooms(points, list(map(wanted_room, places)), self._suits)
        size = f'width="{self.width}" height="{self.height}"'
        self.below = f"<svg {size}>{''.join(self._backdrop())}"
        # Roads and relief lie over the places, and must not take their clicks.
        self.above = f'<g pointer-events="none">{"".join(self._overlay())}</g></svg>'
        self.area = lru_cache(maxsize=4 * len(places))(self._area)

    def _suits(self, n: int, edge: Box) -> bool:
        if min(edge.left, edge.top, self.width - edge.right, self.height - edge.bottom) < 10:
            return False
        if self._terrain is None or self._shapes[n] not in ("region", "water"):
            return True
        x, y = self.points[n]
        near = abs(edge.left + edge.right - 2 * x) < 112 and abs(edge.top + edge.bottom - 2 * y) < 84
        return near or self._terrain.share(n, edge) > (0.97 if self._shapes[n] == "water" else 0.45)

    def _use(self, name: object, looks: str) -> str:
        return f'<use href="#{self._id}-{name}" {looks}/>'

    def _backdrop(self) -> Iterator[str]:
        terrain = self._terrain
        yield (
            f'<defs><pattern id="{self._id}-hatch" width="7" height="7" patternUnits="userSpaceOnUse" '
            'patternTransform="rotate(45)"><path d="M3 0V7" stroke="#6b6253" stroke-opacity=".2"/></pattern>'
        )
        if terrain is None:
            yield "</defs>" + rectangle(self.width, self.height, "#8a6a44", corner=8)
            return
        for name, path in [("coast", terrain.coast), *terrain.outlines.items()]:
            yield f'<path id="{self._id}-{name}" fill-rule="evenodd" d="{path}"/>'
        yield "</defs>" + rectangle(self.width, self.height, _SEAS[0])
        seas = [n for n, shape in enumerate(self._shapes) if shape == "water"]
        for number, sea in enumerate(seas):
            yield self._use(sea, f'fill="{_SEAS[number % len(_SEAS)]}"')
        for reach in (58, 36, 16):
            yield self._use("coast", f'fill="none" stroke="#fff" stroke-opacity=".2" stroke-width="{reach}"')
        for sea in seas:
            yield self._use(
                sea,
                'fill="none" stroke="#3f7189" stroke-opacity=".6" stroke-width="1.6" stroke-dasharray="1 6"',
            )
        yield f'<path d="{terrain.lakes}" fill="#c6e0df"/>'
        for x, y in self._scattered(85):
            if terrain.height(x, y) < -29 and not any(
                r.left < x < r.right and r.top < y < r.bottom for r in self.rooms
            ):
                yield f'<path d="M{x - 13:.0f} {y:.0f}{_WAVE}" {_WAVE_LOOKS}/>'
        yield self._use("coast", f'fill="{_LAND if "region" in self._shapes else _MEADOW}"')

    def _area(self, n: int, place: Place) -> str:
        """The ground that the place covers, if it is a region or a square."""
        tint = self._tint(n, place)
        return tint and named(tint, "area", place.names)

    def _tint(self, n: int, place: Place) -> str:
        colour = place.colour or (place.owner.colour if place.owner else "")
        fill = "#dcd7ca" if place.closed else mixed(colour, "#f8f0da", 0.4) if colour else _LAND
        fills = [fill, f"url(#{self._id}-hatch)"][: 1 + place.closed]
        if place.shape == "region":
            return "".join(
                self._use(n, f'fill="{each}" stroke="#6f6250" stroke-width="1.1"') for each in fills
            )
        if place.shape == "square":
            squares = "".join(rectangle(SQUARE - 4, SQUARE - 4, each, corner=4) for each in fills)
            return Mark(0, 0, squares).at(
                self.points[n][0] - SQUARE / 2 + 2, self.points[n][1] - SQUARE / 2 + 2
            )
        return ""

    def _overlay(self) -> Iterator[str]:
        if terrain := self._terrain:
            for path in terrain.relief:
                yield f'<path d="{path}" {_RELIEF_LOOKS}/>'
            yield self._use("coast", f'fill="none" stroke="{_SHORE}" stroke-width="1.5"')
        ways = dict(self._ways())
        if terrain:
            yield from self._scenery(terrain)
        for style in ("river", "road", "crossing"):
            if path := "".join(way for way, its_style in ways.items() if its_style == style):
                yield from (f'<path d="{path}" fill="none" {stroke}/>' for stroke in _STROKES[style])
        if terrain:
            size = f'width="{self.width - 12}" height="{self.height - 12}"'
            yield f'<rect x="6" y="6" {size} fill="none" stroke="{INK}" stroke-opacity=".45"/>'
            yield f'<g stroke-width="5">{rectangle(self.width, self.height, "none", "#4a4034")}</g>'

    def _ways(self) -> Iterator[tuple[str, str]]:
        """The path and style of each link that a shared border does not already show."""
        for (a, b), style in self._links.items():
            (x, y), (u, v) = self.points[a], self.points[b]
            if self._terrain and a in self._terrain.outlines and b in self._terrain.outlines:
                if ends := self._terrain.crossing(a, b):
                    yield "M{:.0f} {:.0f}L{:.0f} {:.0f}".format(*ends[0], *ends[1]), "crossing"
                continue
            bend = (
                Random(a * 1000 + b).choice((-1, 1))
                * (0.2 if style == "river" else 0.08)
                * bool(self._terrain)
            )
            dx, dy = u - x, v - y
            one = f"{x + dx / 3 - dy * bend:.0f} {y + dy / 3 + dx * bend:.0f}"
            other = f"{u - dx / 3 + dy * bend:.0f} {v - dy / 3 - dx * bend:.0f}"
            yield f"M{x:.0f} {y:.0f}C{one} {other} {u:.0f} {v:.0f}", style

    def _scattered(self, pitch: int) -> Iterator[tuple[float, float]]:
        """Points about `pitch` apart."""
        chance = Random(pitch).random
        pitch = max(pitch, int((self.width * self.height / 2500) ** 0.5))
        for row in range(20, self.height - 20 - pitch // 2, pitch):
            for across in range(20, self.width - 20 - pitch // 2, pitch):
                yield across + chance() * pitch * 0.6, row + chance() * pitch * 0.6

    def _scenery(self, terrain: Terrain) -> Iterator[str]:
        """A site whose icon is a kind of country has more of it round about, clear of roads and names."""
        sites = [
            (point, place)
            for point, place in zip(self.points, self._places, strict=True)
            if place.icon in _SCENERY
        ]
        for x, y in self._scattered(20) if sites else ():
            point, place = min(sites, key=lambda site: dist(site[0], (x, y)))
            if dist(point, (x, y)) < 92 and terrain.height(x, y) > 12 and self._is_open(x, y):
                yield Mark(0, 0, glyph(place.icon, mixed(place.colour or INK, _MEADOW, 0.42), 0.95)).at(x, y)

    def _is_open(self, x: float, y: float) -> bool:
        if any(abs(x - u) < 54 and 8 < y - v < 56 for u, v in self.points):
            return False
        for a, b in self._links:
            start, end = self.points[a], self.points[b]
            if dist(start, (x, y)) + dist((x, y), end) < dist(start, end) + 7:
                return False
        return True


class _SharedGround:
    """A ground takes most of a second. Threads that want it meanwhile wait, and do not work it out too."""

    def __init__(self, places: tuple[Place, ...], links: tuple[Link, ...]) -> None:
        self._places, self._links, self._lock = places, links, Lock()
        self._ground: _Ground | None = None

    def get(self) -> _Ground:
        with self._lock:
            self._ground = self._ground or _Ground(self._places, self._links)
            return self._ground


_ground = lru_cache(maxsize=32)(_SharedGround)
