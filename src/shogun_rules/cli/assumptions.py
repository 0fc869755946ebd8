"""`shogun-rules assumptions`"""

from __future__ import annotations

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
from shogun_rules.validation.assumptions import assumptions
from shogun_rules.validation.checking import require_sound
from shogun_rules.words import counted


@click.command("assumptions")
@rules_arguments
@json_option
def command(chosen: Chosen, as_json: bool) -> None:
    """List every value and ruling marked 'assumed', with its place.

    A variant that sets or replaces one clears its mark.
    """
    bundle = chosen.bundle()
    require_sound(bundle)
    found = assumptions(overlay(bundle))
    if as_json:
        listing = [
            {"kind": a.kind, "name": a.name, "text": a.text} | place_json(bundle, a.place) for a in found
        ]
        print_json({"rules": rules_json(bundle), "assumptions": listing})
        return
    for assumption in found:
        say(assumption)
    say(f"{rules_line(bundle)}: {counted(len(found), 'assumption')}")
