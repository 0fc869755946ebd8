"""What `simulate` and `compare` share: their options, progress bar and exit status."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from shogun_rules.cli.common import json_option
from shogun_rules.lab.plan import MAX_DECISIONS
from shogun_rules.lab.results import Report

INTERRUPTED = 130

_OPTIONS = (
    click.option("--players", type=int, metavar="N", help="The player count.  [default: the nearest to 4]"),
    click.option(
        "--games",
        type=click.IntRange(1),
        default=100,
        show_default=True,
        metavar="N",
        help="How many games to play.",
    ),
    click.option(
        "--seed",
        type=int,
        default=0,
        show_default=True,
        metavar="S",
        help="The same seed gives the same games.",
    ),
    click.option(
        "--bots",
        default="random",
        show_default=True,
        metavar="A,B,...",
        help="random, greedy, ismcts, ismcts:ITERATIONS or module:Class. "
        "The list is repeated to fill the seats, and moves one seat on after each game.",
    ),
    click.option(
        "--track",
        multiple=True,
        metavar="STATE",
        help="Follow the player whom this state holds. May be repeated.",
    ),
    click.option(
        "--max-decisions",
        type=click.IntRange(1),
        default=MAX_DECISIONS,
        show_default=True,
        metavar="N",
        help="Cut a longer game, and report it as unfinished.",
    ),
    click.option(
        "--jobs",
        type=click.IntRange(0),
        default=0,
        metavar="J",
        help="Processes to play in.  [default: 0, one on each core]",
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Play on this Dask cluster instead."),
    click.option(
        "--save",
        type=click.Path(file_okay=False),
        metavar="FOLDER",
        help="Keep every game there, for `replay`.",
    ),
    json_option,
)


def experiment_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


@contextmanager
def progress_bar(games: int) -> Iterator[Callable[[int], None] | None]:
    """On standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
    # Refreshing by hand needs no thread, which would be unsafe when the workers fork.
    with progress.Progress(
        "Playing",
        *columns,
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    ) as bar:
        task, drawn_at = bar.add_task("", total=games), 0.0

        def advance(done: int) -> None:
            nonlocal drawn_at
            if time.monotonic() - drawn_at > 0.1 or done == games:
                bar.update(task, completed=done, refresh=True)
                drawn_at = time.monotonic()

        yield advance


def exit_status(*reports: Report) -> int:
    if any(report.faulty for report in reports):
        return 1
    return INTERRUPTED if reports[0].interrupted else 0
