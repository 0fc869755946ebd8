"""What `simulate` and `compare` share: their options and exit status."""

from __future__ import annotations

import logging
import sys
from collections.abc import Callable
from functools import wraps
from typing import Any, NoReturn

import click

from shogun_rules.cli.common import engine_option, json_option, with_options
from shogun_rules.cli.experiment_output import Output
from shogun_rules.cli.failures import FAULT, INTERRUPTED, WORKERS_LOST
from shogun_rules.cli.outputs import OutputPath, Writes, guard_outputs
from shogun_rules.cli.progress import progress_bar
from shogun_rules.errors import UsageError, printable
from shogun_rules.lab.bots import bot_files
from shogun_rules.lab.plan import DEFAULT_BOT, DEFAULT_GAMES, MAX_DECISIONS
from shogun_rules.lab.results import Comparison, Report, WorkersLost

_OPTIONS = (
    click.option("--players", type=int, metavar="N", help="The player count.  [default: the nearest to 4]"),
    click.option(
        "--games",
        type=click.IntRange(1),
        default=DEFAULT_GAMES,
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
        default=DEFAULT_BOT,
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
    engine_option,
    click.option("--scheduler", metavar="ADDRESS", help="Play on this Dask cluster instead."),
    click.option(
        "--save",
        type=OutputPath(Writes.FOLDER_OF_GAMES),
        metavar="FOLDER",
        help="Keep every game there, for `replay`.",
    ),
    click.option("--all", "everything", is_flag=True, help="Also list every event and option."),
    click.option("--html", type=OutputPath(), metavar="FILE", help="Write a report with plots, as one page."),
    click.option("--csv", type=OutputPath(), metavar="FILE", help="Write every figure as CSV."),
    click.option("--games-csv", type=OutputPath(), metavar="FILE", help="Write every game's result as CSV."),
    json_option,
)


def experiment_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options, and passes on those that say where results go as one `output`."""

    @wraps(command)
    def with_output(*arguments: Any, **options: Any) -> None:
        output = Output(*(options.pop(name) for name in Output._fields))
        guard_outputs(bot_files(options["bots"]))
        logging.getLogger("distributed.client").disabled = True  # It logs tracebacks of what we report.
        command(*arguments, output=output, **options)

    return with_options(_OPTIONS, with_output)


def run_experiment(
    experiment: Callable[..., Report | Comparison],
    settings: dict[str, Any],
    deliver: Callable[[Report | Comparison], None],
) -> NoReturn:
    """Run it with a progress bar, deliver the games that were finished however it ends, and exit."""
    lost = None
    try:
        with progress_bar(settings["games"]) as progress:
            result = experiment(progress=progress, **settings)
    except WorkersLost as error:
        lost, result = error, error.result
    reports = [result] if isinstance(result, Report) else [result.base, result.variant]
    if isinstance(lost, UsageError) and not (reports[0].finished or reports[0].unfinished):
        raise lost
    deliver(result)
    if lost:
        click.echo(printable(str(lost)), err=True)
        sys.exit(WORKERS_LOST)
    sys.exit(FAULT if any(report.faulty for report in reports) else INTERRUPTED * reports[0].interrupted)
