"""`shogun-rules test`"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import attrs
import click

from shogun_rules.cli.common import (
    Chosen,
    json_option,
    place_json,
    print_json,
    rules_arguments,
    rules_json,
    rules_line,
    say,
)
from shogun_rules.errors import UsageError
from shogun_rules.overlay.layering import overlay
from shogun_rules.syntax.suggest import did_you_mean
from shogun_rules.validation.scenarios import ScenarioResult, Scenarios
from shogun_rules.words import counted

_COLOURS = {"passed": "green", "failed": "red", "stale": "red", "skipped": "yellow"}


@click.command("test")
@rules_arguments
@click.option(
    "--only", multiple=True, metavar="TEXT", help="Run the scenarios whose names hold TEXT. May be repeated."
)
@click.option("--verbose", is_flag=True, help="Also list the scenarios that pass.")
@json_option
def command(chosen: Chosen, only: tuple[str, ...], verbose: bool, as_json: bool) -> None:
    """Run the scenarios.

    The exit status is 1 if any fails, or is stale: it names something that the rules no longer have.
    """
    bundle = chosen.bundle()
    scenarios = Scenarios(overlay(bundle))
    results = []
    for name in _selected(scenarios.names, only):
        results.append(scenarios.run(name))
        if not as_json and (verbose or results[-1].status != "passed"):
            _show(results[-1])
    ok = all(result.passed for result in results)
    if as_json:
        listing = [
            {
                "name": result.name,
                "passed": result.passed,
                "status": result.status,
                **place_json(bundle, result.at),
                "diagnostics": [attrs.asdict(diagnostic) for diagnostic in result.diagnostics],
            }
            for result in results
        ]
        print_json({"ok": ok, "rules": rules_json(bundle), "scenarios": listing})
    else:
        counts = Counter[str](result.status for result in results)
        parts = [f"{counts[status]} {status}" for status in _COLOURS if counts[status]]
        summary = ", ".join([counted(len(results), "scenario"), *parts])
        say(f"{rules_line(bundle)}: {summary}", "green" if ok else "red")
    click.get_current_context().exit(0 if ok else 1)


def _selected(names: Sequence[str], only: Sequence[str]) -> list[str]:
    for text in only:
        if not any(text in name for name in names):
            raise UsageError(f"no scenario's name holds '{text}'{did_you_mean(text[:100], names)}")
    return [name for name in names if not only or any(text in name for text in only)]


def _show(result: ScenarioResult) -> None:
    say(f"{result.status}: {result.name} ({result.at})", _COLOURS[result.status])
    if not result.passed:
        for diagnostic in result.diagnostics:
            say(diagnostic)
        say()
