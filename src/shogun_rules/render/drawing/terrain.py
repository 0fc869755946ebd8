"""Coasts, borders and seas, made from the places and their links alone.

Each is the zero line of a height field. So that the map agrees with the rules, regions share a border only if
they are linked, and each stretch of water belongs to the sea that its shore is linked to.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
from contourpy import contour_generator

from shogun_rules.render.drawing.layout import Floats
from shogun_rules.render.drawing.svg import Box

Point = tuple[float, float]

_BLEED = 40
_CHANNEL = 8
_REACH = {"region": 80, "site": 128}
_NOWHERE = -1


class Terrain:
    def __init__(
        self,
        shapes: Sequence[str],
        points: Floats,
        links: Mapping[tuple[int, int], str],
        width: float,
        height: float,
    ) -> None:
        self._points, self._links = points, links
        self._step = step = max(4.0, (width * height / 70_000) ** 0.5)
        self._xs = np.arange(-_BLEED, width + _BLEED, step)
        self._ys = np.arange(-_BLEED, height + _BLEED, step)
        self._random = np.random.RandomState(7)  # Its stream is the same in every release of NumPy.
        self._x, self._y = np.meshgrid(self._xs, self._ys)
        # Straight borders and round coasts are drawn on a crumpled sheet.
        self._bent = [
            axis + self._noise(120, 17) + self._noise(42, 10) + self._noise(14, 4)
            for axis in (self._x, self._y)
        ]
        self._areas = np.full(self._x.shape, _NOWHERE)
        self._land = self._raised(shapes) + self._noise(60, 11) + self._noise(20, 5)
        self.outlines: dict[int, str] = {}
        """The SVG path around each region and sea."""
        self._divide_land([n for n, shape in enumerate(shapes) if shape == "region"])
        self._divide_water([n for n, shape in enumerate(shapes) if shape == "water"], shapes)
        self.coast = self._outline(self._land)
        self.lakes = self._outline(self._land, holes_only=True)
        hills = np.minimum(self._land, 45) / 45 * (0.55 + self._noise(150, 0.5) + self._noise(55, 0.22))
        self.relief = [self._outline(hills - level, every=2) for level in (0.4, 0.6, 0.8)]

    def _noise(self, wavelength: float, size: float) -> Floats:
        wavelength = max(wavelength, self._step)
        u, v = (self._x + _BLEED) / wavelength, (self._y + _BLEED) / wavelength
        knots = self._random.uniform(-size, size, (int(v.max()) + 2, int(u.max()) + 2))
        i, j = v.astype(int), u.astype(int)
        down, across = (t * t * (3 - 2 * t) for t in (v - i, u - j))
        top, bottom = (knots[k, j] * (1 - across) + knots[k, j + 1] * across for k in (i, i + 1))
        noise: Floats = top * (1 - down) + bottom * down
        return noise

    def _distance(self, start: int, end: int | None = None) -> Floats:
        """Each point's distance from a place, or from the line between two places."""
        x, y = self._bent[0] - self._points[start, 0], self._bent[1] - self._points[start, 1]
        if end is not None:
            dx, dy = self._points[end] - self._points[start]
            along = np.clip((x * dx + y * dy) / max(1, dx * dx + dy * dy), 0, 1)
            x, y = x - along * dx, y - along * dy
        distance: Floats = np.sqrt(x * x + y * y)
        return distance

    def _raised(self, shapes: Sequence[str]) -> Floats:
        land = np.full(self._x.shape, -1000.0)
        for n, shape in enumerate(shapes):
            if shape in _REACH:
                land = np.maximum(land, _REACH[shape] - self._distance(n))
        for (a, b), style in self._links.items():
            if shapes[a] in _REACH and shapes[b] in _REACH and style != "crossing":
                land = np.maximum(land, 0.76 * _REACH[shapes[a]] - self._distance(a, b))
        return land

    def _nearest(self, fields: Mapping[int, Floats]) -> tuple[Floats, Floats, Floats]:
        """At each point, whose field is least, that value, and the next least."""
        owner = np.full(self._x.shape, float(_NOWHERE))
        least, second = np.full((2, *self._x.shape), 1e6)
        for n, field in fields.items():
            owner[field < least] = n
            least, second = np.minimum(least, field), np.minimum(second, np.maximum(least, field))
        return owner, least, second

    def _divide_land(self, regions: list[int]) -> None:
        distances = {n: self._distance(n).astype(np.float32) for n in regions}
        owner, least, second = self._nearest(distances)  # type: ignore[arg-type]
        joined = np.eye(len(self._points), dtype=bool)
        for (a, b), style in self._links.items():
            joined[a, b] = joined[b, a] = style != "crossing"
        if any(a in distances and b in distances for a, b in self._links):
            for n, distance in distances.items():
                shore = np.where(joined[n][owner.astype(int)], 1000, (distance - least) / 2 - _CHANNEL)
                self._land = np.minimum(self._land, shore)
            self._land = _softened(np.clip(self._land, -30, 45))
        for n, distance in distances.items():
            inside = np.minimum(self._land, (np.where(owner == n, second, least) - distance) / 2)
            self._areas[inside > 0] = n
            self.outlines[n] = self._outline(inside)

    def _divide_water(self, seas: list[int], shapes: Sequence[str]) -> None:
        claims = {}
        for sea in seas:
            ends = [a + b - sea for a, b in self._links if sea in (a, b)]
            shores = {n: self._distance(n) for n in [sea, *ends] if n == sea or shapes[n] != "water"}
            _, least, second = self._nearest(shores)
            # The next shore along decides where a region lies on two seas.
            claims[sea] = least + 0.15 * np.minimum(second, least + 200) + 0.02 * shores[sea]
        owner, least, second = self._nearest(claims)
        for sea, claim in claims.items():
            self._areas[(owner == sea) & (self._land <= 0)] = sea
            self.outlines[sea] = self._outline(
                _softened(np.where(owner == sea, second, least) - claim), every=2
            )

    def _outline(self, field: Floats, every: int = 1, *, holes_only: bool = False) -> str:
        """A path around all that is above zero."""
        field = field[::every, ::every].copy()
        field[[0, -1]] = field[:, [0, -1]] = -1  # So that each line closes, beyond the edge of the page.
        loops = contour_generator(self._xs[::every], self._ys[::every], field, line_type="Separate").lines(0)
        parts = []
        for loop in map(np.asarray, loops):
            clockwise = (loop[:-1, 0] * loop[1:, 1] - loop[1:, 0] * loop[:-1, 1]).sum() < 0
            if len(loop) > 8 and (clockwise or not holes_only):
                tenths = np.round(loop * 10).astype(int)
                steps = " ".join(f"{value / 10:g}" for value in np.diff(tenths, axis=0).ravel().tolist())
                parts.append(f"M{tenths[0, 0] / 10:g} {tenths[0, 1] / 10:g}l{steps.replace(' -', '-')}z")
        return "".join(parts)

    def _window(self, box: Box) -> tuple[slice, slice]:
        left, top, right, bottom = (max(0, round((value + _BLEED) / self._step)) for value in box)
        return slice(top, bottom + 1), slice(left, right + 1)

    def share(self, place: int, box: Box) -> float:
        """How much of the box lies in a region or sea."""
        window = self._areas[self._window(box)]
        return float((window == place).mean()) if window.size else 0

    def height(self, x: float, y: float) -> float:
        """Roughly how far inland a point is; below zero at sea."""
        return float(self._land[self._window(Box(x, y, x, y))].max())

    def crossing(self, a: int, b: int) -> tuple[Point, Point] | None:
        """The shortest way between two regions or seas, or `None` if they plainly touch."""
        one, other = self._areas == a, self._areas == b
        if sum((one & np.roll(other, shift, axis)).sum() for shift in (1, -1) for axis in (0, 1)) > 3:
            return None
        ends = [self._points[a], self._points[b]]
        target = ends[0] if b in self.outlines and other.sum() > 4 * one.sum() else (ends[0] + ends[1]) / 2
        for index, area in ((1, other), (0, one)):
            if area.any():
                x, y = self._x[area], self._y[area]
                closest = ((x - target[0]) ** 2 + (y - target[1]) ** 2).argmin()
                ends[index] = target = np.array([x[closest], y[closest]])
        onward = (ends[1] - ends[0]) / max(1.0, float(np.linalg.norm(ends[1] - ends[0]))) * 7
        return tuple(ends[0] - onward), tuple(ends[1] + onward)


def _softened(field: Floats) -> Floats:
    for axis in (0, 1):
        field = (np.roll(field, 1, axis) + 2 * field + np.roll(field, -1, axis)) / 4
    return field
