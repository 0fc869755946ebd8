"""The pytest plug-in: `pytest --rules PATH`.

Every run of pytest loads this module, so it stands outside `shogun_rules` and imports that only when asked.
"""

from __future__ import annotations

from collections.abc import Generator

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("shogun-rules")
    group.addoption(
        "--rules",
        action="append",
        default=[],
        metavar="PATH",
        help="Test a game or a variant: each scenario, and the validation. May be repeated.",
    )
    group.addoption(
        "--rules-path",
        action="append",
        default=[],
        metavar="FOLDER",
        help="Also look here for a variant's game, and for what it builds on. May be repeated.",
    )
    group.addoption("--rules-games", type=int, metavar="N", help="How many games the validation searches.")
    group.addoption(
        "--rules-strict", action="store_true", help="Also fail on a concern or a changed base scenario."
    )


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    report = yield
    if isinstance(collector, pytest.Session) and (sources := collector.config.getoption("rules")):
        from pytest_shogun_rules.items import RulesTests

        report.result += [
            RulesTests.from_parent(collector, name=source, nodeid=source) for source in dict.fromkeys(sources)
        ]
    return report
