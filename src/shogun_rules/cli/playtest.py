"""`shogun-rules playtest`"""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from shogun_rules.cli.common import Chosen, print_json, rules_arguments, rules_line, say
from shogun_rules.cli.playtesting import playtest_options, save_keeper, show_coverage, show_findings, summary
from shogun_rules.cli.progress import progress_bar
from shogun_rules.validation.edit import Edit
from shogun_rules.validation.playtest import Search


@click.command("playtest")
@rules_arguments
@playtest_options
def command(chosen: Chosen, save: Path | None, as_json: bool, **settings: Any) -> None:
    """Search generated games for faults.

    It finds a broken invariant, a fault at run time, a player with no move, a game that does not end, a
    leaked secret, and secret choices whose order matters. It saves a game for each fault.
    """
    bundle = chosen.bundle()
    search = Search(bundle, Edit.of(bundle), **settings)
    with progress_bar(search.games) as progress:
        report = search.run(save_keeper(save), progress)
    if as_json:
        print_json(report.to_json())
    else:
        show_findings(report)
        if report.ok:
            show_coverage(report, report.coverage.gaps)
        say(f"{rules_line(bundle)}: {summary(report)}", "green" if report.ok else "red")
    click.get_current_context().exit(0 if report.ok else 1)
