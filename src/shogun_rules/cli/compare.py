"""`shogun-rules compare`."""

from __future__ import annotations

from functools import partial
from typing import Any

import click

from shogun_rules.cli.common import Chosen, rules_arguments, rules_line
from shogun_rules.cli.experiment import experiment_options, run_experiment
from shogun_rules.cli.experiment_output import Output
from shogun_rules.cli.outputs import guard_outputs
from shogun_rules.engine.api import Rules, from_bundle, inspect
from shogun_rules.lab import compare
from shogun_rules.sources.bundle import Bundle
from shogun_rules.sources.describing import rules_json


@click.command("compare")
@rules_arguments
@click.argument("other", required=False)
@click.option(
    "--adapt/--no-adapt",
    default=True,
    help="Whether the bots first look for an option that the variant makes a winner.  [default: adapt]",
)
@experiment_options
def command(chosen: Chosen, other: str | None, output: Output, **settings: Any) -> None:
    """Measure what variants do to a game, or how OTHER plays differently from RULES.

    Both rulesets play the same seeds, and each difference is called real or noise.
    With OTHER, each --variant is laid over both.
    """
    guard_outputs(chosen._replace(source=other).files() if other else ())
    base, variant = _sides(chosen, other)
    before, after = inspect(base).bundle, inspect(variant).bundle
    run_experiment(
        partial(compare, base, variant, rows=bool(output.games_csv)),
        settings,
        partial(
            output.deliver,
            rules=[f"Base: {rules_line(before)}", f"Variant: {rules_line(after)}"],
            about={"rules": {"base": rules_json(before), "variant": rules_json(after)}},
        ),
    )


def _sides(chosen: Chosen, other: str | None) -> tuple[Rules, Rules]:
    rules = chosen.load()
    if other is not None:
        return rules, chosen._replace(source=other).load()
    if not rules.variants:
        raise click.UsageError("There is nothing to compare: give a --variant, or a second ruleset.")
    return from_bundle(Bundle(inspect(rules).bundle.layers[:1])), rules
