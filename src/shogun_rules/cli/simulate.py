"""`shogun-rules simulate`."""

from __future__ import annotations

import sys
from typing import Any

import click

from shogun_rules.cli.common import Chosen, print_json, rules_arguments, rules_json
from shogun_rules.cli.experiment import exit_status, experiment_options, progress_bar
from shogun_rules.engine.inspection import bundle_of
from shogun_rules.lab import simulate


@click.command("simulate")
@rules_arguments
@experiment_options
def command(chosen: Chosen, as_json: bool, **settings: Any) -> None:
    """Let bots play many games, and measure them."""
    rules = chosen.load()
    with progress_bar(settings["games"]) as progress:
        report = simulate(rules, rows=as_json, progress=progress, **settings)
    if as_json:
        print_json({"rules": rules_json(bundle_of(rules))} | report.to_json())
    else:
        print(report)
    sys.exit(exit_status(report))
