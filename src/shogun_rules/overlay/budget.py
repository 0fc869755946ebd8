"""A limit on the work of loading rules. A short file can ask for very much, by using one part many times."""

from __future__ import annotations

from functools import cached_property

from shogun_rules.errors import RulesError
from shogun_rules.sources.bundle import Bundle
from shogun_rules.syntax import limits
from shogun_rules.syntax.source import Position

SPARE_STEPS = 600_000
"""Allowed beyond one step for each word and symbol. A step is about the work of checking one expression."""


class WorkBudget:
    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle
        self._spent = 0.0

    @cached_property
    def _words(self) -> int:
        return sum(limits.count_words(file.text) for file in self._bundle.files.values())

    def spend(self, steps: float, at: Position) -> None:
        """Raises `RulesError`, which ends the pass, once the budget is used up."""
        self._spent += steps
        if self._spent > SPARE_STEPS and self._spent > SPARE_STEPS + self._words:
            message = (
                f"with this, loading the rules takes over {SPARE_STEPS:,} steps more than they have words; "
                "where a long value or a hook is used many times, move it into a constant, a def or a rule"
            )
            raise RulesError([self._bundle.diagnostic(at, message)])
