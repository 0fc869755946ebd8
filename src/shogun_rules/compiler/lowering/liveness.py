"""Finds the locals that each frame must carry."""

from __future__ import annotations

from collections import defaultdict

from shogun_rules.checker.typed import Local
from shogun_rules.compiler import ir


def set_live_locals(points: list[ir.Point], functions: list[ir.Function]) -> None:
    """A local is live at a point if code that runs from there reads it."""
    live: dict[ir.Point, set[Local]] = {point: set(point.in_scope * point.is_entry) for point in points}
    comes_from: defaultdict[ir.Point, list[ir.Point]] = defaultdict(list)
    for function in functions:
        if point := function.point:
            for part in ir.parts(*function.body):
                if isinstance(part, ir.Read):
                    live[point].add(part.local)
                elif isinstance(part, ir.Point) and not part.is_entry:
                    comes_from[part].append(point)
    for point in points:
        live[point].intersection_update(point.in_scope)
    pending = list(points)
    while pending:
        point = pending.pop()
        for earlier in comes_from[point]:
            if more := live[point].intersection(earlier.in_scope) - live[earlier]:
                live[earlier] |= more
                pending.append(earlier)
    for point in points:
        point.live = tuple(local for local in point.in_scope if local in live[point])
