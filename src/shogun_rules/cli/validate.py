"""`shogun-rules validate`"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from textwrap import indent
from typing import Any

import click
from attrs import evolve

from shogun_rules.cli.common import Chosen, print_json, rules_arguments, rules_line, say, write_atomically
from shogun_rules.cli.outputs import OutputPath, guard_outputs
from shogun_rules.cli.playtesting import playtest_options, save_keeper, show_coverage, show_findings, summary
from shogun_rules.cli.progress import progress_bar
from shogun_rules.errors import UsageError, printable
from shogun_rules.render.plain_words import in_plain_words
from shogun_rules.sources.catalogue import shipped_folders
from shogun_rules.validation.accepting import acceptable, with_acceptance
from shogun_rules.validation.breakage import Broken, by_cause
from shogun_rules.validation.changes import Changes
from shogun_rules.validation.checking import CheckReport
from shogun_rules.validation.diff import Difference
from shogun_rules.validation.playtest import Search
from shogun_rules.validation.stages import PlaytestStage, ScenarioStage, scenarios_named
from shogun_rules.validation.verdict import Stage, Validation, validate
from shogun_rules.words import counted

_MOST_IN_FULL = 5
_MOST_CHANGES = 40
_MOST_TOUCHING = 4
_MOST_WORDED = 8


@click.command("validate")
@rules_arguments
@click.option(
    "--against",
    metavar="RULES",
    help="What the changes are from.  [default: the variants' base, or the shipped game of this name]",
)
@click.option(
    "--strict", is_flag=True, help="Also exit with 1 for a concern, or a changed scenario of the base."
)
@click.option(
    "--accept", is_flag=True, help="Add lines to the last variant that remove the base's changed scenarios."
)
@click.option(
    "--html", type=OutputPath(), metavar="FILE", help="Write the report as one page, with its games."
)
@playtest_options
def command(
    chosen: Chosen,
    against: str | None,
    strict: bool,
    accept: bool,
    html: Path | None,
    save: Path | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Run check, diff, test and playtest, and give a verdict.

    The exit status is 0 if nothing breaks. A concern breaks nothing, nor does a scenario of the base that a
    variant changes.
    """
    guard_outputs(Chosen(against, (), chosen.search_path).files() if against else ())
    variant_file = _own_variant(chosen) if accept else None
    with ExitStack() as bar:
        advance: Callable[[int], object]

        def on_stage(stage: Stage) -> None:
            nonlocal advance
            if isinstance(stage, Search):
                advance = bar.enter_context(progress_bar(stage.games))
            elif isinstance(stage, PlaytestStage):
                bar.close()
                if stage.report.ok and stage.report.engine == "native":
                    click.echo("Looking for concerns...", err=True)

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
        _show_report(validation, strict)
    if html:
        from shogun_rules.render.validation_page import validation_page  # Drawing is slow to import.

        write_atomically(html, validation_page(validation))
    if variant_file:
        click.echo(printable(_accept(validation, variant_file)), err=as_json)
    click.get_current_context().exit(0 if validation.passes(strict=strict) else 1)


def _own_variant(chosen: Chosen) -> Path:
    """The first file of the last variant."""
    _, *variants = chosen.bundle().layers
    path = Path(variants[-1].files[0].path) if variants else None
    if path is None or path.is_relative_to(shipped_folders()[0]):
        raise UsageError("--accept writes into the last variant, so that must be one of your own")
    return path


def _accept(validation: Validation, path: Path) -> str:
    """Write the lines, and return a sentence about it."""
    stage = validation.scenarios
    if stage is None or not validation.ok:
        return "Nothing was accepted, since the game is not ready to play."
    if not (changed := acceptable(stage.changes.after, stage.changed)):
        return "There is no changed scenario that this variant can accept."
    write_atomically(path, with_acceptance(path.read_bytes(), changed))
    return f"Accepted {counted(len(changed), 'changed scenario')} in {path}."


def _show_report(validation: Validation, strict: bool) -> None:
    """The verdict and what matters come first, and then each stage in full."""
    if bundle := validation.check.report.bundle:
        say(f"Validating {rules_line(bundle)}\n")
    colour = "red" if not validation.passes(strict=strict) else "yellow" if validation.concerns else "green"
    say(f"Verdict: {validation.verdict}", colour)
    for number, task in enumerate(validation.to_do, 1):
        say(f"  {number}. {task}")
    for concern in validation.concerns[:_MOST_IN_FULL]:
        say(f"  Concern: {concern}")
    for notice in validation.notices:
        say(f"  Note: {notice}")
    if validation.ok and not validation.passes(strict=strict):
        say("  With --strict, a concern or a changed scenario fails.", "red")
    say()
    _show_check(validation.check.report)
    if validation.changes:
        _show_changes(validation.changes)
    if validation.playtest and validation.playtest.effects:
        _show_effects(validation.playtest, in_plain_words(validation))
    if validation.scenarios:
        _show_scenarios(validation.scenarios)
    if validation.playtest:
        _show_playtest(validation.playtest)
    for concern in validation.concerns[_MOST_IN_FULL:]:
        say(f"Concern: {concern}")
    # In a terminal, the top of a long report has scrolled away.
    say(f"\nVerdict: {validation.verdict}", colour)


def _show_check(report: CheckReport) -> None:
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
    for entry in failing[:_MOST_IN_FULL]:
        say(f"\nThe scenario '{entry.result.name}' fails:")
        for line in (*entry.result.diagnostics, *_notes_on(stage.changes, entry.touched_by)):
            say(line)
    for entry in failing[_MOST_IN_FULL:]:
        say(f"The scenario '{entry.result.name}' fails too{_causes(entry)}")
    if failing:
        say()
    stopped = {entry.result.name for entries in stage.stopped.values() for entry in entries}
    for cause, entries in by_cause(e for e in stage.changed if e.result.name not in stopped).items():
        where = f"{stage.changes.source_of(cause)} ({cause.headline})" if cause else "The edit"
        say(f"  {where} changes {counted(len(entries), 'scenario')}:")
        for entry in entries[:_MOST_IN_FULL]:
            say(f"    {entry.result.name}: {entry.result.diagnostics[0].message}")
        if others := [entry.result.name for entry in entries[_MOST_IN_FULL:]]:
            say(f"    and {', '.join(others)}")
    for fault, entries in stage.stopped.items():
        names = scenarios_named([entry.result.name for entry in entries])
        say(f"  This stops the {names}:\n{evolve(fault, severity='warning')}")


def _show_playtest(stage: PlaytestStage) -> None:
    report = stage.report
    say(f"Playtest: {summary(report)}")
    notes = []
    for failure, blamed in zip(report.failures, stage.blamed, strict=True):
        shown = {str(place.at) for place in failure.finding.places}
        notes.append(_notes_on(stage.changes, [c for c in blamed if str(c.place) not in shown]))
    show_findings(report, notes)
    if report.ok:
        show_coverage(report, stage.gaps)


def _show_effects(stage: PlaytestStage, words: Sequence[Sequence[str]]) -> None:
    say("What the changes did, in games of every style:")
    for effect, lines in zip(stage.effects[:_MOST_CHANGES], words, strict=False):
        say(f"  {effect.source} ({effect.change.headline})")
        for line in (*lines[:_MOST_WORDED], *["..."] * (len(lines) > _MOST_WORDED), effect.frequency):
            say(f"    {line}")
        for event in effect.excerpt:
            say(f"    | {event}")


def _causes(entry: Broken) -> str:
    headlines = "; ".join(change.headline for change in entry.touched_by[:_MOST_TOUCHING])
    return f" ({headlines})" if headlines else ""


def _notes_on(changes: Changes, touching: Sequence[Difference]) -> Iterator[str]:
    for change in touching[:_MOST_TOUCHING]:
        yield f"{changes.source_of(change)}: note: this change touches it: {change.headline}"
