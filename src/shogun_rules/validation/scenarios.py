"""Runs a ruleset's scenarios."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from attrs import frozen

from shogun_rules.engine.inspector.testing import ScenarioRunner
from shogun_rules.errors import Diagnostic, RulesError
from shogun_rules.overlay.merged import Ruleset
from shogun_rules.syntax.source import Position


@frozen
class ScenarioResult:
    """A scenario is stale if it no longer checks, and skipped if the components lack what it `needs`."""

    name: str
    at: Position
    status: Literal["passed", "failed", "stale", "skipped"]
    diagnostics: tuple[Diagnostic, ...] = ()

    @property
    def passed(self) -> bool:
        return self.status in ("passed", "skipped")


class Scenarios:
    """A ruleset compiled with its scenarios. Raises `RulesError` if the rules themselves have a fault."""

    def __init__(self, ruleset: Ruleset, *, traced: bool = False) -> None:
        self._bundle = ruleset.bundle
        self._runner = ScenarioRunner(ruleset, traced=traced)
        self.names = tuple(self._runner.scenarios)

    def __iter__(self) -> Iterator[ScenarioResult]:
        return map(self.run, self.names)

    def run(self, name: str) -> ScenarioResult:
        scenario = self._runner.scenarios[name]
        if scenario.faults:
            return ScenarioResult(name, scenario.at, "stale", scenario.faults)
        try:
            stop = self._runner.run(name)
        except RulesError as error:
            return ScenarioResult(name, scenario.at, "failed", error.diagnostics)
        if stop is None:
            return ScenarioResult(name, scenario.at, "passed")
        note = self._bundle.diagnostic(stop.at, stop.message, "warning" if stop.skipped else "error")
        return ScenarioResult(name, scenario.at, "skipped" if stop.skipped else "failed", (note,))

    def trace(self, name: str) -> list[Position]:
        """The scenario's place and, if these are `traced`, that of each rule and branch that it runs."""
        result = self.run(name)
        return [result.at] if result.status == "stale" else [result.at, *self._runner.last_trace()]
