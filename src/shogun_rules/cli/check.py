"""`shogun-rules check`"""

from __future__ import annotations

import attrs
import click

from shogun_rules.cache import collector_paused
from shogun_rules.cli.common import (
    Chosen,
    json_option,
    print_json,
    rules_arguments,
    rules_json,
    rules_line,
    say,
)
from shogun_rules.errors import RulesError, RulesNotFound
from shogun_rules.validation.checking import diagnose
from shogun_rules.words import counted


@click.command("check")
@rules_arguments
@json_option
@collector_paused()
def command(chosen: Chosen, as_json: bool) -> None:
    """Find faults in the rules without playing.

    Each is shown as PATH:LINE:COLUMN, with its line. Warnings leave the exit status at 0.
    """
    try:
        bundle = chosen.bundle()
    except RulesNotFound:
        raise
    except RulesError as error:  # Faults of syntax are a report like any other.
        found, about, subject = list(error.diagnostics), None, chosen.source
    else:
        found, about, subject = diagnose(bundle), rules_json(bundle), rules_line(bundle)
    errors = sum(diagnostic.severity == "error" for diagnostic in found)
    if as_json:
        diagnostics = [attrs.asdict(diagnostic) for diagnostic in found]
        print_json({"ok": not errors, "rules": about, "diagnostics": diagnostics})
    else:
        for diagnostic in found:
            say(diagnostic)
        summary = counted(errors, "error") if errors else "no errors"
        if warnings := len(found) - errors:
            summary += f", {counted(warnings, 'warning')}"
        say(f"{subject}: {summary}", "red" if errors else "green")
    click.get_current_context().exit(1 if errors else 0)
