"""`shogun-rules simulate`."""

from __future__ import annotations

from functools import partial
from typing import Any

import click

from shogun_rules.cli.common import Chosen, rules_arguments, rules_line
from shogun_rules.cli.experiment import experiment_options, run_experiment
from shogun_rules.cli.experiment_output import Output
from shogun_rules.engine.api import inspect
from shogun_rules.lab import simulate
from shogun_rules.sources.describing import rules_json


@click.command("simulate")
@rules_arguments
@experiment_options
def command(chosen: Chosen, output: Output, **settings: Any) -> None:
    """Let bots play many games, and measure them."""
    rules = chosen.load()
    bundle = inspect(rules).bundle
    run_experiment(
        partial(simulate, rules, rows=output.as_json or bool(output.games_csv)),
        settings,
        partial(output.deliver, rules=[f"Rules: {rules_line(bundle)}"], about={"rules": rules_json(bundle)}),
    )
