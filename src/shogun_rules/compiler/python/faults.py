"""What compiled rules raise when they cannot go on."""

from __future__ import annotations

from typing import Any, NoReturn

from shogun_rules.checker.types import MAX_ITEMS, MAX_NUMBER
from shogun_rules.compiler.limits import MAX_DEPTH, MAX_TOLD, STEP_LIMIT
from shogun_rules.compiler.program import Frame, State
from shogun_rules.syntax.source import Position

_NONE = "a value here is none, where a real one is needed"

MEANINGS: dict[type[BaseException], str] = {
    TypeError: _NONE,
    IndexError: "this reads an item of a hidden list",
    ZeroDivisionError: "this divides by zero",
    RecursionError: "rules run each other too deep",
}
"""The code leaves some tests to Python, whose errors then mean these."""


class Fault(Exception):
    """A rule cannot go on. `{cell}` and `{items}` in the message stand for the slot and the items."""

    def __init__(
        self,
        message: str,
        slot: int | None = None,
        items: tuple[Any, ...] = (),
        frame: Frame | None = None,
        at: Position | None = None,
    ) -> None:
        self.message = message
        self.slot = slot
        self.items = items
        self.frame = frame
        self.at = at


FAULTS = (Fault, TypeError, IndexError, ZeroDivisionError, RecursionError)
"""All that a fault of the rules can raise."""


class Runaway(Fault):
    """Rules that do not come to an end."""


class Stuck(Fault):
    """A decision with no legal action."""

    def __init__(self, s: State, frame: Frame) -> None:
        super().__init__("a player must decide here, and has no legal action", frame=frame)
        self.state = s


def exhausted() -> NoReturn:
    raise Runaway(f"the rules took over {STEP_LIMIT:,} steps without reaching a decision or the end")


def too_deep() -> NoReturn:
    raise Runaway(f"rules run each other too deep, beyond {MAX_DEPTH:,} levels")


def told_too_much() -> NoReturn:
    raise Runaway(f"this game's events, with the items that they show, grow beyond {MAX_TOLD:,}")


def missing() -> NoReturn:
    raise Fault(_NONE)


def stuck(s: State, frame: Frame) -> NoReturn:
    raise Stuck(s, frame)


def not_seated() -> NoReturn:
    raise Fault("this asks someone who is not playing")


def unlisted(number: int, lowest: int, highest: int) -> NoReturn:
    raise Fault(
        f"this offers {number}, but its numbers run from {lowest} to {highest}; "
        "give the range constant ends, and narrow it with 'require'"
    )


def out_of_bounds(slot: int, value: int, lowest: int, highest: int) -> NoReturn:
    if abs(value) > MAX_NUMBER:
        too_large()
    bound = f"at least {lowest}" if value < lowest else f"at most {highest}"
    raise Fault(f"{{cell}} would become {value}, but must be {bound}", slot)


def too_large() -> NoReturn:
    raise Fault(f"a number here grows beyond {MAX_NUMBER:,}")


def too_many() -> NoReturn:
    raise Fault(f"a bag or list here grows beyond {MAX_ITEMS:,} items")
