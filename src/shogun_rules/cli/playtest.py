"""`shogun-rules playtest`"""

from __future__ import annotations

from typing import Any

import click

from shogun_rules.cli.common import Chosen, print_json, rules_arguments, rules_json, rules_line, say
from shogun_rules.cli.playtesting import playtest_options, search


@click.command("playtest")
@rules_arguments
@playtest_options
def command(chosen: Chosen, as_json: bool, **settings: Any) -> None:
    """Search generated games for faults.

    It finds a broken invariant, a fault at run time, a player with no move, a game that does not end, a
    leaked secret, and secret choices whose order matters. It stops at the first, and saves that game.
    """
    bundle = chosen.bundle()
    searched = search(bundle, **settings)
    ok = searched.found.failure is None
    if as_json:
        print_json({"ok": ok, "rules": rules_json(bundle), **searched.to_json()})
    else:
        searched.show_findings()
        if ok:
            searched.show_coverage(searched.found.coverage.gaps)
        outcome = "no fault" if ok else "a fault"
        say(f"{rules_line(bundle)}: {outcome} in {searched.summary()}", "green" if ok else "red")
    click.get_current_context().exit(0 if ok else 1)
