"""Turns an exception from compiled code into an error at the rule's own line."""

from __future__ import annotations

from contextlib import suppress
from traceback import walk_tb

from attrs import frozen

from shogun_rules.checker.types import bag_of
from shogun_rules.compiler.program import ConditionInfo, Line, Program
from shogun_rules.compiler.python.faults import FAULTS, MEANINGS, Fault, Runaway, Stuck
from shogun_rules.compiler.python.metering import refuel
from shogun_rules.compiler.python.runtime import Code, trail, waiting_lines
from shogun_rules.engine.cells import Cells
from shogun_rules.engine.wording import Wording
from shogun_rules.errors import RulesError
from shogun_rules.sources.bundle import Bundle
from shogun_rules.words import listed

_MOST_RULES_NAMED = 8
_MOST_ITEMS_NAMED = 100
_MOST_ACTIONS_TRIED = 2_000


class RunTimeFault(RulesError):
    """A fault met while the rules ran, with what `playtest` needs in order to tell of it."""

    message: str
    trail: list[Line]
    """The line at fault, and then the lines that led to it."""
    refusals: list[ConditionInfo] | None
    """Where a player has no legal action, the conditions that refuse them all."""


def is_authors(line: Line) -> bool:
    """The compiler's own rules are called "the round" and the like."""
    return bool(line.rule) and " the " not in f" {line.rule}"


@frozen
class FaultReporter:
    bundle: Bundle
    program: Program
    code: Code
    cells: Cells
    wording: Wording

    def explained(self, error: BaseException) -> BaseException:
        """The `RulesError` for a fault of the rules. Any other error is given back as it is."""
        calls = list(walk_tb(error.__traceback__))
        if isinstance(error, Fault):
            lines = (
                [Line(error.at, "")]
                if error.at
                else waiting_lines(self.program, error.frame) + trail(self.program, calls)
            )
            lines, message = lines or [self.program.lines[0]], self._filled(error)
        elif type(error) in MEANINGS and (lines := trail(self.program, calls)):
            message = MEANINGS[type(error)]
        else:
            return error
        rules = list(dict.fromkeys(line.rule for line in lines if is_authors(line)))
        if rules and isinstance(error, Runaway | RecursionError):
            message += f", in {listed([repr(name) for name in rules[:_MOST_RULES_NAMED]])}"
        elif rules:
            message += f", in '{rules[0]}'"
        refusals = self._refusals(error) if isinstance(error, Stuck) else None
        first, *callers = dict.fromkeys(
            line.at for line in lines if line.rule in rules[:3] or line is lines[0]
        )
        asides = [f"'{condition.name}' refuses, at {condition.at}" for condition in (refusals or [])[:3]]
        asides += [f"reached from {', '.join(map(str, callers[:3]))}"] * bool(callers)
        fault = RunTimeFault(
            [self.bundle.diagnostic(first, message + f" ({'; '.join(asides)})" * bool(asides))]
        )
        fault.message, fault.trail, fault.refusals = message, lines, refusals
        return fault

    def _refusals(self, stuck: Stuck) -> list[ConditionInfo]:
        """Those tested last come first: they refuse what all the others allow."""
        s, frame = stuck.state, stuck.frame
        assert frame
        decision = self.program.points[frame[0]].decision
        assert decision
        refusing: set[int] = set()
        refusal = self.code.functions[decision.refusal]
        refuel(s)
        for option in decision.options:
            first, size = option.family.first_id, min(option.family.size, _MOST_ACTIONS_TRIED)
            with suppress(*FAULTS):  # A reason may itself be at fault.
                refusing.update(refusal(s, frame, first + n)[0] for n in range(size))
        return [decision.conditions[index] for index in sorted(refusing, reverse=True)]

    def _filled(self, fault: Fault) -> str:
        if fault.slot is None:
            return fault.message
        variable = next(v for v in reversed(self.program.variables) if v.first_slot <= fault.slot)
        cell = self.cells.at.get(fault.slot)
        items = self.wording.words(fault.items[:_MOST_ITEMS_NAMED], bag_of(variable.type.items))
        items += ", and more" * (len(fault.items) > _MOST_ITEMS_NAMED)
        return fault.message.replace("{cell}", cell.name if cell else variable.name).replace("{items}", items)
