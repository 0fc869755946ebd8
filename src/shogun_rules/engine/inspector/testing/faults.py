"""Where in the rules a fault was met."""

from __future__ import annotations

from collections.abc import Iterable

from attrs import frozen

from shogun_rules.compiler.program import Line
from shogun_rules.engine.faults import RunTimeFault, is_authors
from shogun_rules.errors import RulesError
from shogun_rules.syntax.source import Position


@frozen
class RuleLine:
    at: Position
    rule: str
    in_named_rule: bool
    """False in what the engine makes of the schedule and the like, whose `rule` is "the round" or such."""


@frozen
class Condition:
    """A `require`."""

    name: str
    at: Position


@frozen
class RuleFault:
    """A fault that the rules met as they ran."""

    message: str
    trail: tuple[RuleLine, ...]
    """The line at fault, and then the calls that led to it."""
    refusals: tuple[Condition, ...] | None
    """If a player has no legal action, the conditions that refuse them all."""


def fault_of(error: RulesError) -> RuleFault | None:
    """The details of an error, or `None` if it was not met by running the rules."""
    if not isinstance(error, RunTimeFault):
        return None
    refusals = None if error.refusals is None else tuple(Condition(c.name, c.at) for c in error.refusals)
    return RuleFault(error.message, rule_lines(error.trail), refusals)


def rule_lines(lines: Iterable[Line]) -> tuple[RuleLine, ...]:
    return tuple(RuleLine(line.at, line.rule, is_authors(line)) for line in lines)
