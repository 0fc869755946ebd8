"""`shogun-rules assumptions`"""

from __future__ import annotations

import click

from shogun_rules.cli.common import Chosen, json_option, print_json, rules_arguments, rules_line, say
from shogun_rules.validation.assumptions import report_assumptions
from shogun_rules.words import counted


@click.command("assumptions")
@rules_arguments
@json_option
def command(chosen: Chosen, as_json: bool) -> None:
    """List every value and ruling marked 'assumed', with its place.

    A variant that sets or replaces one clears its mark.
    """
    report = report_assumptions(chosen.bundle())
    if as_json:
        print_json(report.to_json())
        return
    for assumption in report.assumptions:
        say(assumption)
    say(f"{rules_line(report.bundle)}: {counted(len(report.assumptions), 'assumption')}")
