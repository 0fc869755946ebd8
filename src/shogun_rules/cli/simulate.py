"""`shogun-rules simulate`."""

from __future__ import annotations

import sys
from typing import Any

import click

from shogun_rules.cli.common import Chosen, rules_arguments, rules_json, rules_line
from shogun_rules.cli.experiment import exit_status, experiment_options
from shogun_rules.cli.experiment_output import Output
from shogun_rules.cli.progress import progress_bar
from shogun_rules.engine.inspection import bundle_of
from shogun_rules.lab import simulate


@click.command("simulate")
@rules_arguments
@experiment_options
def command(chosen: Chosen, output: Output, **settings: Any) -> None:
    """Let bots play many games, and measure them."""
    rules = chosen.load()
    with progress_bar(settings["games"]) as progress:
        report = simulate(rules, rows=output.as_json or bool(output.games_csv), progress=progress, **settings)
    bundle = bundle_of(rules)
    output.deliver(report, [f"Rules: {rules_line(bundle)}"], {"rules": rules_json(bundle)})
    sys.exit(exit_status(report))
