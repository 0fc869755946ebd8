"""Turns an exception from compiled code into an error at the rule's own line."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from traceback import walk_tb
from types import FrameType
from typing import TYPE_CHECKING

from shogun_rules.checker.types import bag_of
from shogun_rules.compiler.primitives import Fault, Runaway, Stuck
from shogun_rules.compiler.program import CODE_FILE, FUEL, STEP_LIMIT, ConditionInfo, Frame, Line
from shogun_rules.errors import RulesError
from shogun_rules.words import listed

if TYPE_CHECKING:
    from shogun_rules.engine.machine import Machine

_MOST_RULES_NAMED = 8
_MOST_ACTIONS_TRIED = 2_000
_MEANINGS: dict[type[BaseException], str] = {
    TypeError: "a value here is none, where a real one is needed",
    IndexError: "this reads an item of a hidden list",
    ZeroDivisionError: "this divides by zero",
    OverflowError: "a range here is too long",
    RecursionError: "rules run each other too deep",
}


class RunTimeFault(RulesError):
    """A fault met while the rules ran, with what `playtest` needs in order to tell of it."""

    message: str
    trail: list[Line]
    """The line at fault, and then the lines that led to it."""
    refusals: list[ConditionInfo] | None
    """Where a player has no legal action, the conditions that refuse them all."""


def explained(machine: Machine, error: BaseException) -> BaseException:
    """The `RulesError` for a fault of the rules. Any other error is given back as it is."""
    calls = list(walk_tb(error.__traceback__))
    if isinstance(error, Fault):
        lines = [Line(error.at, "")] if error.at else _waiting(machine, error.frame) + trail(machine, calls)
        lines, message = lines or [machine.program.lines[0]], _filled(machine, error)
    elif type(error) in _MEANINGS and (lines := trail(machine, calls)):
        message = _MEANINGS[type(error)]
    else:
        return error
    rules = list(dict.fromkeys(line.rule for line in lines if is_authors(line)))
    if rules and isinstance(error, Runaway | RecursionError):
        message += f", in {listed([repr(name) for name in rules[:_MOST_RULES_NAMED]])}"
    elif rules:
        message += f", in '{rules[0]}'"
    refusals = _refusals(machine, error) if isinstance(error, Stuck) else None
    first, *callers = dict.fromkeys(line.at for line in lines if line.rule in rules[:3] or line is lines[0])
    asides = [f"'{condition.name}' refuses, at {condition.at}" for condition in (refusals or [])[:3]]
    asides += [f"reached from {', '.join(map(str, callers[:3]))}"] * bool(callers)
    fault = RunTimeFault(
        [machine.bundle.diagnostic(first, message + f" ({'; '.join(asides)})" * bool(asides))]
    )
    fault.message, fault.trail, fault.refusals = message, lines, refusals
    return fault


def is_authors(line: Line) -> bool:
    """The compiler's own rules are called "the round" and the like."""
    return bool(line.rule) and " the " not in f" {line.rule}"


def trail(machine: Machine, calls: Iterable[tuple[FrameType, int]]) -> list[Line]:
    """The running lines and then the waiting ones, innermost first. `calls` begin with the outermost."""
    lines, caller = [], None
    for python_frame, number in calls:
        if python_frame.f_code.co_filename == CODE_FILE:
            lines.append(machine.program.lines[number - 1])
            caller = caller or python_frame.f_locals.get("k")
    return lines[::-1] + _waiting(machine, caller)


def _waiting(machine: Machine, frame: Frame | None) -> list[Line]:
    lines = []
    while frame:
        lines.append(machine.program.points[frame[0]].line)
        frame = frame[1]
    return lines


def _refusals(machine: Machine, stuck: Stuck) -> list[ConditionInfo]:
    """Those tested last come first: they refuse what all the others allow."""
    s, frame = stuck.state, stuck.frame
    assert frame
    decision = machine.program.points[frame[0]].decision
    assert decision
    refusing: set[int] = set()
    s[FUEL] = STEP_LIMIT
    for option in decision.options:
        first, size = option.family.first_id, min(option.family.size, _MOST_ACTIONS_TRIED)
        with suppress(Fault, *_MEANINGS):  # A reason may itself be at fault.
            refusing.update(machine.code[f"why{frame[0]}"](s, frame, first + n)[0] for n in range(size))
    return [decision.conditions[index] for index in sorted(refusing, reverse=True)]


def _filled(machine: Machine, fault: Fault) -> str:
    if fault.slot is None:
        return fault.message
    variable = next(v for v in reversed(machine.program.variables) if v.first_slot <= fault.slot)
    cell = machine.cells.at.get(fault.slot)
    items = machine.wording.words(fault.items, bag_of(variable.type.items))
    return fault.message.replace("{cell}", cell.name if cell else variable.name).replace("{items}", items)
