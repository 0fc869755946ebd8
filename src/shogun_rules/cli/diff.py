"""`shogun-rules diff`"""

from __future__ import annotations

from typing import Any

import attrs
import click

from shogun_rules.cli.common import (
    Chosen,
    json_option,
    place_json,
    print_json,
    rules_arguments,
    rules_json,
    rules_line,
    say,
)
from shogun_rules.overlay.layering import overlay
from shogun_rules.sources.bundle import Bundle
from shogun_rules.validation.checking import require_sound
from shogun_rules.validation.diff import Difference, diff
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
    require_sound(after)
    found = diff(overlay(before), overlay(after))
    if as_json:
        differences = [_json(d, before if d.verb == "removed" else after) for d in found]
        print_json({"before": rules_json(before), "after": rules_json(after), "differences": differences})
        return
    say(f"From {rules_line(before)}\n  to {rules_line(after)}\n")
    for difference in found:
        say(difference)
    say(f"\n{counted(len(found), 'difference')}" if found else "No differences")


def _json(difference: Difference, bundle: Bundle) -> dict[str, Any]:
    fields = attrs.asdict(difference, filter=attrs.filters.exclude("place"))
    return fields | {"text": str(difference)} | place_json(bundle, difference.place)
