"""Where each place stands on the page, and the room that is its alone."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from shogun_rules.render.drawing.svg import Box

Floats = NDArray[np.float64]

_GROWTH_STEPS = (28, 26, 28, 18)
"""For the left, top, right and bottom. The bottom is quickest, since names stand there."""
_GAP = 3


def _distances(points: Floats) -> Floats:
    apart: Floats = np.linalg.norm(points[:, None] - points[None], axis=2)
    return apart


def positions(
    given: Sequence[tuple[int, int] | None], links: Sequence[tuple[int, int]], spacing: float
) -> Floats:
    """Scaled so that a place's nearest neighbour is typically `spacing` away. The least x and y are 0."""
    points = _untangled(len(given), links) if None in given else np.array(given, float)
    apart, widest = _distances(points), spacing * max(30, len(given))
    nearest = np.where(apart > 1e-6, apart, np.inf).min(axis=1)
    if np.isfinite(nearest).all():
        points = (points - points.min(axis=0)) * min(spacing / np.median(nearest), widest / apart.max())
    else:
        points = points * 0
    points = _parted(points, spacing * 0.6)
    shifted: Floats = points - points.min(axis=0)
    return shifted


def _untangled(count: int, links: Sequence[tuple[int, int]]) -> Floats:
    """Distances on the page follow the number of links between places (stress majorisation)."""
    if not links:
        across = int(np.ceil(np.sqrt(count * 1.4)))
        return np.array([(n % across, n // across) for n in range(count)], float)
    hops = np.where(np.eye(count), 0, np.inf)
    for a, b in links:
        hops[a, b] = hops[b, a] = 1
    for via in range(count):
        hops = np.minimum(hops, hops[:, via, None] + hops[via])
    hops[np.isinf(hops)] = hops[np.isfinite(hops)].max() / 2 + 1
    # Start from how much nearer each place is to one end of the map than to the other, both ways.
    west = hops[0].argmax()
    east = hops[west].argmax()
    north = (np.minimum(hops[west], hops[east])).argmax()
    south = (np.minimum(hops[west], hops[east]) + hops[north]).argmax()
    points: Floats = np.stack([hops[west] - hops[east], hops[north] - hops[south]], axis=1) / 2 + _nudges(
        count
    )
    weights = np.where(hops > 0, 1 / np.maximum(hops, 1) ** 2, 0)[..., None]
    for _ in range(120):
        away = (points[:, None] - points[None]) / np.maximum(_distances(points), 1e-9)[..., None]
        points = (
            points + (weights * (points[None] + away * hops[..., None])).sum(axis=1) / weights.sum(axis=1)
        ) / 2
    return points


def _nudges(count: int) -> Floats:
    turns = np.arange(count) * 2.4
    lengths = np.linspace(0.05, 0.15, count)
    return np.stack([lengths * np.cos(turns), lengths * np.sin(turns)], axis=1)


def _parted(points: Floats, least: float) -> Floats:
    """Places that stand on or nearly on each other are pushed apart."""
    for _ in range(40):
        short = np.where(np.eye(len(points)), 0, np.maximum(0, least - _distances(points)))
        if short.max() < 1:
            break
        points = points + _nudges(len(points))
        away = (points[:, None] - points[None]) / np.maximum(_distances(points), 1e-9)[..., None]
        points = points + (away * short[..., None]).sum(axis=1) / 2
    return points


def rooms(points: Floats, wanted: Sequence[Box], suits: Callable[[int, Box], bool]) -> list[Box]:
    """Boxes that never meet. Each side grows from its place until it has what it wants, or is stopped.

    `suits(place, edge)` says whether a place's box may reach as far as that edge.
    """
    boxes = np.concatenate([points, points], axis=1)
    growing = [(n, side) for n in range(len(points)) for side in range(4)]
    for step in range(max(_GROWTH_STEPS)):
        still = []
        for n, side in growing:
            if step == _GROWTH_STEPS[side]:
                continue
            box = boxes[n].copy()
            box[side] += wanted[n][side] / _GROWTH_STEPS[side]
            meets = ((boxes[:, :2] < box[2:] + _GAP) & (boxes[:, 2:] > box[:2] - _GAP)).all(axis=1)
            edge = box.copy()
            edge[side - 2] = edge[side]
            if meets.sum() == 1 and suits(n, Box(*edge)):
                boxes[n] = box
                still.append((n, side))
        growing = still
    return [Box(*box) for box in boxes.tolist()]
