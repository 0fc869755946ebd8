"""`shogun-rules test`"""

from __future__ import annotations

from collections import Counter

import click

from shogun_rules.cli.common import Chosen, json_option, print_json, rules_arguments, rules_line, say
from shogun_rules.validation.scenarios import ScenarioResult, run_scenarios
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

    def show(result: ScenarioResult) -> None:
        if not as_json and (verbose or result.status != "passed"):
            _show(result)

    report = run_scenarios(chosen.bundle(), only, show)
    if as_json:
        print_json(report.to_json())
    else:
        counts = Counter[str](result.status for result in report.results)
        parts = [f"{counts[status]} {status}" for status in _COLOURS if counts[status]]
        summary = ", ".join([counted(len(report.results), "scenario"), *parts])
        say(f"{rules_line(report.bundle)}: {summary}", "green" if report.ok else "red")
    click.get_current_context().exit(0 if report.ok else 1)


def _show(result: ScenarioResult) -> None:
    say(f"{result.status}: {result.name} ({result.at})", _COLOURS[result.status])
    if not result.passed:
        for diagnostic in result.diagnostics:
            say(diagnostic)
        say()
