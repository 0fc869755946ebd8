"""A game's or variant's scenarios and validation, as pytest's items."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from shogun_rules.errors import Error, printable
from shogun_rules.overlay.layering import overlay
from shogun_rules.sources.finding import gather
from shogun_rules.validation.breakage import is_changed_by_a_variant
from shogun_rules.validation.checking import require_sound
from shogun_rules.validation.scenarios import Scenarios


class RulesTests(pytest.Collector):
    """Its name is the path that `--rules` gives."""

    @cached_property
    def source(self) -> str:
        """Tests may change the current folder, so a path is made absolute on collection."""
        path = self.config.invocation_params.dir / self.name
        return str(path) if path.exists() else self.name

    @cached_property
    def search_path(self) -> list[Path]:
        return [self.config.invocation_params.dir / folder for folder in self.config.getoption("rules_path")]

    def collect(self) -> Iterator[pytest.Item]:
        try:
            self.bundle = gather(self.source, (), self.search_path)
            require_sound(self.bundle)
            self.scenarios = Scenarios(overlay(self.bundle))
        except Error as error:
            raise self.CollectError(str(error)) from None
        for name in self.scenarios.names:
            yield ScenarioTest.from_parent(self, name=f"scenario[{name}]", tests=self, scenario=name)
        yield ValidationTest.from_parent(self, name="validation", tests=self)


class _RulesTest(pytest.Item):
    def __init__(self, *, tests: RulesTests, **node: Any) -> None:
        super().__init__(**node)
        self.tests = tests
        self.strict: bool = self.config.getoption("rules_strict")

    def reportinfo(self) -> tuple[Path, int, str]:
        return Path(self.tests.bundle.layers[-1].files[0].path), 0, self.name


class ScenarioTest(_RulesTest):
    def __init__(self, *, scenario: str, **node: Any) -> None:
        super().__init__(**node)
        self.scenario = scenario

    def runtest(self) -> None:
        result = self.tests.scenarios.run(self.scenario)
        if result.status == "skipped":
            pytest.skip("the components do not serve this scenario")
        if not result.passed:
            if not self.strict and is_changed_by_a_variant(self.tests.bundle, result):
                pytest.xfail(printable(f"a variant changes it: {result.diagnostics[0].message}"))
            pytest.fail("\n".join(map(str, result.diagnostics)), pytrace=False)


class ValidationTest(_RulesTest):
    def runtest(self) -> None:
        from shogun_rules.validation.verdict import validate  # The playtest is slow to import.

        games = self.config.getoption("rules_games")
        try:
            result = validate(self.tests.source, (), self.tests.search_path, games=games)
        except Error as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        concerns = list(map(str, result.concerns))
        if not result.passes(strict=self.strict):
            failure = result.playtest and result.playtest.report.failure
            found = [failure.finding.message] if failure else []
            lines = [result.verdict, *result.to_do, *found, *concerns, *result.notices]
            pytest.fail(printable("\n".join(lines)), pytrace=False)
        for concern in concerns:
            self.warn(pytest.PytestWarning(printable(concern)))
