"""What `playtest` and `validate` share: the search's options, and its report in words."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from textwrap import indent
from typing import Literal

import click

from shogun_rules.cli.common import (
    command_line,
    engine_option,
    json_option,
    say,
    with_options,
    write_atomically,
)
from shogun_rules.cli.outputs import OutputPath, Writes
from shogun_rules.sources.bundle import Bundle
from shogun_rules.validation.playtest import (
    DEFAULT_GAMES,
    MAX_ROUNDS,
    MAX_SEED,
    Branch,
    Failure,
    Finding,
    Playtest,
    SaveKeeper,
)
from shogun_rules.words import counted, listed

_MOST_PLACES = 5
_OPTIONS = (
    click.option(
        "--games",
        type=click.IntRange(1),
        metavar="N",
        help="How many games to search, shared among the player counts.  "
        f"[default: thousands on the native engine, else {DEFAULT_GAMES}]",
    ),
    click.option(
        "--seed",
        type=click.IntRange(-MAX_SEED, MAX_SEED),
        default=0,
        metavar="S",
        help="Another seed searches other games.",
    ),
    click.option("--players", type=int, metavar="N", help="Search this player count only."),
    click.option(
        "--max-rounds",
        type=click.IntRange(1),
        default=MAX_ROUNDS,
        show_default=True,
        metavar="N",
        help="A game that lasts longer is a failure.",
    ),
    click.option(
        "--save",
        type=OutputPath(Writes.FAILED_GAME),
        metavar="FILE",
        help="Where to save a game that fails.  [default: a new file in this folder]",
    ),
    engine_option,
    json_option,
)


def playtest_options(command: Callable[..., None]) -> Callable[..., None]:
    return with_options(_OPTIONS, command)


def save_keeper(chosen_path: Path | None) -> SaveKeeper:
    """Saves a failed game where `--save` says, or else in the current folder. Any others go beside it."""
    unused = [chosen_path] if chosen_path else []

    def keep(name: str, text: str) -> Path:
        try:
            path = unused.pop() if unused else (chosen_path or Path(name)).with_name(name)
            write_atomically(path, text)
        except OSError as error:  # The finding must not be lost for want of a place to save it.
            click.echo(f"{error.filename}: {error.strerror}; saving elsewhere", err=True)
            write_atomically(path := Path(tempfile.mkdtemp(), name), text)
        return path

    return keep


def summary(report: Playtest) -> str:
    counts = listed([str(count) for count, games in report.games.items() if games])
    played = f"{counted(sum(report.games.values()), 'game')} with {counts} player{'s' * (counts != '1')}"
    found = (
        ("no fault", "a fault")[len(report.failures)]
        if len(report.failures) < 2
        else f"{len(report.failures)} faults"
    )
    return f"{found} in {played}, {counted(report.decisions, 'decision')}"


def show_findings(report: Playtest, notes: Sequence[Iterable[str]] = ()) -> None:
    """Print the warnings and the failures. Each failure may have notes, to follow its own."""
    for warning in report.warnings:
        _show_finding(report.bundle, warning, "warning")
    for number, (failure, saved) in enumerate(zip(report.failures, report.saves, strict=True)):
        _show_finding(report.bundle, failure.finding, "error", notes[number] if notes else ())
        _show_game(failure, saved)


def show_coverage(report: Playtest, gaps: Iterable[Branch]) -> None:
    ran = report.coverage
    rules, branches = f"{ran.rules_run} of {ran.rules}", f"{ran.branches_run} of {ran.branches}"
    say(f"Coverage: {rules} rules ran, and {branches} branches.")
    for gap in gaps:
        what = "a branch of" if gap.kind == "branch" else f"the {gap.kind}"
        path = report.bundle.files[gap.line.at.file].path
        say(f"  {path}:{gap.line.at.line}: {what} '{gap.line.rule}' never ran")


def _show_finding(
    bundle: Bundle, finding: Finding, severity: Literal["error", "warning"], notes: Iterable[str] = ()
) -> None:
    first, *others = finding.places
    blame = "This is a fault in shogun-rules, not in the rules: " * (finding.kind == "engine")
    say(bundle.diagnostic(first.at, blame + finding.message, severity))
    for place in others[: _MOST_PLACES - 1]:
        note = bundle.diagnostic(place.at, place.role)
        say(f"{note.path}:{note.line}: note: {place.role}\n  {note.excerpt.splitlines()[0].strip()}")
    say("".join(f"{note}\n" for note in notes))


def _show_game(failure: Failure, saved: Path | None) -> None:
    game = f"In a game of {failure.players} with seed {failure.seed}"
    if failure.game is None:
        say(f"{game}, this happened during the set-up, before anyone chose anything.")
        return
    when = f"round {failure.game.round}" if failure.game.round else "the set-up"
    say(f"{game}, it was found after {counted(failure.decisions, 'decision')}, in {when}:")
    say(indent("\n".join(failure.last_steps()), "  "))
    say(f"To see the whole game:\n  {command_line('replay', str(saved))}")
