"""`shogun-rules check`"""

from __future__ import annotations

import click

from shogun_rules.cache import collector_paused
from shogun_rules.cli.common import Chosen, json_option, print_json, rules_arguments, rules_line, say
from shogun_rules.validation.checking import check_rules
from shogun_rules.words import counted


@click.command("check")
@rules_arguments
@json_option
@collector_paused()
def command(chosen: Chosen, as_json: bool) -> None:
    """Find faults in the rules without playing.

    Each is shown as PATH:LINE:COLUMN, with its line. Warnings leave the exit status at 0.
    """
    report = check_rules(chosen.source, chosen.variants, chosen.search_path)
    if as_json:
        print_json(report.to_json())
    else:
        for diagnostic in report.diagnostics:
            say(diagnostic)
        summary = "no errors" if report.ok else counted(len(report.errors), "error")
        if warnings := len(report.diagnostics) - len(report.errors):
            summary += f", {counted(warnings, 'warning')}"
        subject = rules_line(report.bundle) if report.bundle else chosen.source
        say(f"{subject}: {summary}", "green" if report.ok else "red")
    click.get_current_context().exit(0 if report.ok else 1)
