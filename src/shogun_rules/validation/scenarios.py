"""Runs a ruleset's scenarios."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal

from attrs import asdict, frozen

from shogun_rules.engine.inspector.testing import ScenarioRunner
from shogun_rules.errors import Diagnostic, RulesError, UsageError
from shogun_rules.overlay.layering import overlay
from shogun_rules.overlay.merged import Ruleset
from shogun_rules.sources.bundle import Bundle
from shogun_rules.sources.describing import place_json, rules_json
from shogun_rules.syntax.source import Position
from shogun_rules.syntax.suggest import did_you_mean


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

    def to_json(self, bundle: Bundle) -> dict[str, Any]:
        return {
            "name": self.name,
            "passed": self.passed,
            "status": self.status,
            **place_json(bundle, self.at),
            "diagnostics": list(map(asdict, self.diagnostics)),
        }


@frozen
class ScenarioReport:
    bundle: Bundle
    results: tuple[ScenarioResult, ...]

    @property
    def ok(self) -> bool:
        return all(result.passed for result in self.results)

    def to_json(self) -> dict[str, Any]:
        """What `test --json` prints."""
        listing = [result.to_json(self.bundle) for result in self.results]
        return {"ok": self.ok, "rules": rules_json(self.bundle), "scenarios": listing}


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


def run_scenarios(
    bundle: Bundle, only: Sequence[str] = (), on_result: Callable[[ScenarioResult], object] = lambda _: None
) -> ScenarioReport:
    """Run every scenario, or those whose names hold one of the texts in `only`."""
    scenarios, results = Scenarios(overlay(bundle)), []
    for text in only:
        if not any(text in name for name in scenarios.names):
            raise UsageError(f"no scenario's name holds '{text}'{did_you_mean(text[:100], scenarios.names)}")
    for name in scenarios.names:
        if not only or any(text in name for text in only):
            results.append(scenarios.run(name))
            on_result(results[-1])
    return ScenarioReport(bundle, tuple(results))
