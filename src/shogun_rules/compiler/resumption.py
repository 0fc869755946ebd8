"""Labels: the places where a rule can be taken up again, and the locals that each must carry."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from attrs import Factory, define

from shogun_rules.checker import typed
from shogun_rules.compiler.program import Decision, Line, Point
from shogun_rules.compiler.writer import Piece, Writer
from shogun_rules.syntax.source import Position


@define(eq=False)
class Label:
    point: int
    key: str
    line: Line
    in_scope: tuple[typed.Local, ...]
    live: set[typed.Local] = Factory(set)
    comes_from: list[Label] = Factory(list)
    frames: list[ast.Tuple] = Factory(list)
    """Each tuple that packs or unpacks a frame for this label. The locals are added once all are known."""
    decision: Decision | None = None


class Labels:
    def __init__(self, writer: Writer, name_of: Callable[[typed.Local], str]) -> None:
        self._w = writer
        self._name_of = name_of
        self._keys: set[str] = set()
        self._current: Label | None = None
        self.all: list[Label] = []

    def new(self, role: str, at: Position, in_scope: tuple[typed.Local, ...]) -> Label:
        key = f"{role} {at}:{at.column}"
        while key in self._keys:
            key += "+"
        self._keys.add(key)
        self.all.append(Label(len(self.all) + 1, key, self._w.at(at), in_scope))  # Point 0 is chance's own.
        return self.all[-1]

    def use(self, local: typed.Local) -> None:
        if self._current:
            self._current.live.add(local)

    def frame(self, label: Label, caller: Piece = "k") -> ast.expr:
        if self._current:
            label.comes_from.append(self._current)
        label.frames.append(self._w.tuple_of([label.point, caller]))
        return label.frames[-1]

    def unpack(self, label: Label) -> None:
        """Begin a function of the frame `f`. What it goes on to use is live at the label."""
        self._current = label
        label.frames.append(self._w.tuple_of(["_", "k"], ast.Store))
        self._w.write("parts = f", parts=label.frames[-1])

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Write other functions, and come back to this one."""
        current = self._current
        try:
            yield
        finally:
            self._current = current

    def finish(self) -> list[Point]:
        pending = list(self.all)
        for label in pending:
            label.live &= set(label.in_scope)
        while pending:
            label = pending.pop()
            for earlier in label.comes_from:
                if more := label.live.intersection(earlier.in_scope) - earlier.live:
                    earlier.live |= more
                    pending.append(earlier)
        points = []
        for label in self.all:
            live = [local for local in label.in_scope if local in label.live]
            for frame in label.frames:
                frame.elts += [
                    ast.Name(self._name_of(v), frame.ctx, lineno=frame.lineno, col_offset=0) for v in live
                ]
            named = tuple((f"{local.name} {local.at.line}:{local.at.column}", local.type) for local in live)
            points.append(Point(label.key, label.line, named, label.decision))
        return points
