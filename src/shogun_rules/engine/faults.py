"""Turns an exception from compiled code into an error at the rule's own line."""

from __future__ import annotations

from traceback import walk_tb
from typing import TYPE_CHECKING

from shogun_rules.compiler.primitives import Fault, Runaway
from shogun_rules.compiler.program import CODE_FILE, Frame, Line
from shogun_rules.engine.wording import listed
from shogun_rules.errors import RulesError
from shogun_rules.ruleset.types import bag_of

if TYPE_CHECKING:
    from shogun_rules.engine.machine import Machine

_MOST_RULES_NAMED = 8
_MEANINGS: dict[type[BaseException], str] = {
    TypeError: "a value here is none, where a real one is needed",
    IndexError: "this reads an item of a hidden list",
    ZeroDivisionError: "this divides by zero",
    OverflowError: "a range here is too long",
    RecursionError: "rules run each other too deep",
}


def explained(machine: Machine, error: BaseException) -> BaseException:
    """The `RulesError` for a fault of the rules. Any other error is given back as it is."""
    program, lines, frame = machine.program, [], None
    for python_frame, number in walk_tb(error.__traceback__):
        if python_frame.f_code.co_filename == CODE_FILE:
            lines.append(program.lines[number - 1])
            frame = frame or python_frame.f_locals.get("k")
    if isinstance(error, Fault):
        frame = error.frame or frame
        lines += [Line(error.at, "")] if error.at else []
        message = _filled(machine, error)
    elif lines and type(error) in _MEANINGS:
        message = _MEANINGS[type(error)]
    else:
        return error
    lines = _callers(machine, frame) + lines or [program.lines[0]]
    rules = [
        name
        for name in dict.fromkeys(line.rule for line in reversed(lines))
        if name and " the " not in f" {name}"
    ]
    if rules and isinstance(error, Runaway | RecursionError):
        message += f", in {listed([repr(name) for name in rules[:_MOST_RULES_NAMED]])}"
    elif rules:
        message += f", in '{rules[0]}'"
    where = list(
        dict.fromkeys(line.at for line in reversed(lines) if line.rule in rules[:3] or line is lines[-1])
    )
    first, callers = where[0], ", ".join(map(str, where[1:4]))
    return RulesError(
        [machine.bundle.diagnostic(first, message + f" (reached from {callers})" * bool(callers))]
    )


def _callers(machine: Machine, frame: Frame | None) -> list[Line]:
    """The waiting rules, outermost first."""
    lines = []
    while frame:
        lines.append(machine.program.points[frame[0]].line)
        frame = frame[1]
    return lines[::-1]


def _filled(machine: Machine, fault: Fault) -> str:
    if fault.slot is None:
        return fault.message
    variable = next(v for v in reversed(machine.program.variables) if v.first_slot <= fault.slot)
    cell = machine.cells.at.get(fault.slot)
    items = machine.wording.words(fault.items, bag_of(variable.type.items))
    return fault.message.replace("{cell}", cell.name if cell else variable.name).replace("{items}", items)
