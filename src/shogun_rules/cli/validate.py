"""`shogun-rules validate`"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from textwrap import indent
from typing import Any

import click

from shogun_rules.cli.common import Chosen, print_json, rules_arguments, rules_line, say
from shogun_rules.cli.outputs import guard_outputs
from shogun_rules.cli.playtesting import playtest_options, save_keeper, show_coverage, show_findings, summary
from shogun_rules.cli.progress import progress_bar
from shogun_rules.validation.breakage import Broken
from shogun_rules.validation.changes import Changes
from shogun_rules.validation.checking import CheckReport
from shogun_rules.validation.diff import Difference
from shogun_rules.validation.stages import CheckStage, PlaytestStage, ScenarioStage, scenarios_named
from shogun_rules.validation.verdict import Stage, Validation, validate
from shogun_rules.words import counted

_MOST_IN_FULL = 5
_MOST_CHANGES = 40
_MOST_TOUCHING = 4


@click.command("validate")
@rules_arguments
@click.option(
    "--against",
    metavar="RULES",
    help="What the changes are from.  [default: the variants' base, or the shipped game of this name]",
)
@playtest_options
def command(chosen: Chosen, against: str | None, save: Path | None, as_json: bool, **settings: Any) -> None:
    """Run check, diff, test and playtest, and give a verdict.

    A scenario that passes again once the variants' 'set' lines are taken back is only a notice.
    """
    guard_outputs(Chosen(against, (), chosen.search_path).files() if against else ())
    with ExitStack() as bar:
        advance: Callable[[int], object]

        def on_stage(stage: Stage) -> None:
            nonlocal advance
            bar.close()
            if not as_json:
                _show(stage)
            if isinstance(stage, ScenarioStage):  # The playtest comes next.
                advance = bar.enter_context(progress_bar(settings["games"]))

        validation = validate(
            chosen.source,
            chosen.variants,
            chosen.search_path,
            against=against,
            keep_save=save_keeper(save),
            progress=lambda done: advance(done),
            on_stage=on_stage,
            **settings,
        )
    if as_json:
        print_json(validation.to_json())
    else:
        _show_verdict(validation)
    click.get_current_context().exit(0 if validation.ok else 1)


def _show(stage: Stage) -> None:
    match stage:
        case CheckStage():
            _show_check(stage.report)
        case Changes():
            _show_changes(stage)
        case ScenarioStage():
            _show_scenarios(stage)
        case PlaytestStage():
            _show_playtest(stage)


def _show_check(report: CheckReport) -> None:
    if report.bundle:
        say(f"Validating {rules_line(report.bundle)}\n")
    say(f"Check: {'no errors' if report.ok else counted(len(report.errors), 'error')}")
    for diagnostic in report.diagnostics:
        say(diagnostic)


def _show_changes(changes: Changes) -> None:
    say(f"Changes from {rules_line(changes.before)}: {len(changes.differences) or 'none'}")
    for change in changes.differences[:_MOST_CHANGES]:
        say(indent(str(change), "  "))
    if changes.differences[_MOST_CHANGES:]:
        say("  ... 'shogun-rules diff' lists them all")


def _show_scenarios(stage: ScenarioStage) -> None:
    passed, failing = sum(result.status == "passed" for result in stage.results), stage.failing
    say(f"Scenarios: {passed} of {len(stage.results)} pass")
    for fault, stopped in stage.stopped.items():
        say(f"\nThis stops the {scenarios_named([entry.result.name for entry in stopped])}:\n{fault}")
    for entry in failing[:_MOST_IN_FULL]:
        say(f"\nThe scenario '{entry.result.name}' fails:")
        for line in (*entry.result.diagnostics, *_notes_on(stage.changes, entry.touched_by)):
            say(line)
    for entry in failing[_MOST_IN_FULL:]:
        say(f"The scenario '{entry.result.name}' fails too{_causes(entry)}")
    if failing:
        say()
    for entry in stage.excused:
        say(f"  notice: {entry.result.name} expects the old numbers{_causes(entry)}")


def _show_playtest(stage: PlaytestStage) -> None:
    report = stage.report
    say(f"Playtest: {summary(report)}")
    shown = {str(place.at) for place in report.failure.finding.places} if report.failure else set()
    show_findings(
        report, _notes_on(stage.changes, [c for c in stage.touched_by if str(c.place) not in shown])
    )
    if report.ok:
        show_coverage(report, stage.gaps)


def _show_verdict(validation: Validation) -> None:
    say(f"\nVerdict: {validation.verdict}", "green" if validation.ok else "red")
    for number, task in enumerate(validation.to_do, 1):
        say(f"  {number}. {task}")
    for notice in validation.notices:
        say(f"  Note: {notice}")


def _causes(entry: Broken) -> str:
    headlines = "; ".join(change.headline for change in entry.touched_by[:_MOST_TOUCHING])
    return f" ({headlines})" if headlines else ""


def _notes_on(changes: Changes, touching: Sequence[Difference]) -> Iterator[str]:
    for change in touching[:_MOST_TOUCHING]:
        yield f"{changes.source_of(change)}: note: this change touches it: {change.headline}"
