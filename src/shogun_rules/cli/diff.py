"""`shogun-rules diff`"""

from __future__ import annotations

import click

from shogun_rules.cli.common import Chosen, json_option, print_json, rules_arguments, rules_line, say
from shogun_rules.sources.bundle import Bundle
from shogun_rules.validation.changes import changes_between
from shogun_rules.words import counted


@click.command("diff")
@rules_arguments
@click.argument("other", required=False)
@json_option
def command(chosen: Chosen, other: str | None, as_json: bool) -> None:
    """Show what variants change, or how OTHER differs from RULES.

    It compares by meaning: comments, layout and moving a rule to another file are no difference.
    With OTHER, each --variant is laid over both.
    """
    if other is None:
        after = chosen.bundle()
        before = Bundle(after.layers[:1])
        if before == after:
            raise click.UsageError("There is nothing to compare: give a --variant, or a second ruleset.")
    else:
        before, after = chosen.bundle(), chosen._replace(source=other).bundle()
    changes = changes_between(before, after)
    if as_json:
        print_json(changes.to_json())
        return
    say(f"From {rules_line(before)}\n  to {rules_line(after)}\n")
    for difference in changes.differences:
        say(difference)
    say(f"\n{counted(len(changes.differences), 'difference')}" if changes.differences else "No differences")
