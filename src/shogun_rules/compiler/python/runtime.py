"""Runs a program's Python code, and finds where in the rules it stands."""

from __future__ import annotations

import marshal
import sys
from collections.abc import Callable, Iterable
from types import FrameType
from typing import Any, NamedTuple

from shogun_rules.compiler.limits import MAX_DEPTH
from shogun_rules.compiler.program import Frame, Line, Program, State
from shogun_rules.compiler.python import faults, metering, values
from shogun_rules.compiler.python.values import Items

CODE_FILE = "<rules>"

_HELPERS: tuple[Callable[..., Any], ...] = (
    *(faults.exhausted, faults.too_deep, faults.told_too_much, faults.missing, faults.stuck),
    *(faults.not_seated, faults.unlisted, faults.out_of_bounds, faults.too_large, faults.too_many),
    *(metering.scanned, metering.built, metering.told),
    *(values.span, values.item_at, values.take, values.repeated, values.merged, values.bag_plus),
    *(values.bag_times, values.without, values.contains, values.audience_of, values.clockwise, values.seated),
    *(values.rank_sorted, values.rank_highest, values.rank_lowest, values.distances),
    *(values.move_one, values.move_all, values.move),
    *(abs, len, max, min, range, sorted, tuple, frozenset, KeyError),
)


class Host(NamedTuple):
    """What compiled code asks of the engine."""

    fill: Callable[[State, int, Items], str]
    stored: Callable[[State, Any], Any]
    roll: Callable[[State, Frame, int, int, Items], Frame | None]
    draw: Callable[[State, Frame, int, int, int, int], Frame | None]
    begin: Callable[[State, bool, int | None, dict[int, Frame], Frame], Frame | None]
    finish: Callable[[State, int, Items | None, Items], None]
    progress: Callable[[State, str], object]


class Probes(NamedTuple):
    """What code that was lowered with probes calls. `ir` describes each."""

    ran: Callable[[int], object]
    wrote: Callable[[State], None]
    telling: Callable[[State, int, tuple[str, ...], Callable[[State], object]], None]
    gained: Callable[[int, int], None]
    counted: Callable[[int, int, int | None], None]


class Code:
    """A program's functions and statics at one player count, each at its id."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self.functions: list[Callable[..., Any]] = []
        self.statics: list[Any] = [None] * program.static_count

    def load(self, s: State, player_count: int, host: Host, probes: Probes | None) -> None:
        """Works out the statics, which may fault. Python's built-ins are left out of the code's reach."""
        if self._program.runs_deep:  # Rules that never wait run on Python's own stack.
            sys.setrecursionlimit(max(sys.getrecursionlimit(), 4 * MAX_DEPTH))
        names: dict[str, Any] = {helper.__name__: helper for helper in _HELPERS}
        names |= host._asdict() | (probes._asdict() if probes else {})
        names.update(s=s, player_count=player_count, functions=self.functions, statics=self.statics)
        names.update(unique=dict.fromkeys, memory=metering.Memory(), __builtins__={})
        exec(marshal.loads(self._program.code), names)


def trail(program: Program, calls: Iterable[tuple[FrameType, int]]) -> list[Line]:
    """The running lines and then the waiting ones, innermost first. `calls` begin with the outermost."""
    lines, caller = [], None
    for python_frame, number in calls:
        if python_frame.f_code.co_filename == CODE_FILE:
            lines.append(program.lines[number - 1])
            caller = caller or python_frame.f_locals.get("k")
    return lines[::-1] + waiting_lines(program, caller)


def waiting_lines(program: Program, frame: Frame | None) -> list[Line]:
    lines = []
    while frame:
        lines.append(program.points[frame[0]].line)
        frame = frame[1]
    return lines
