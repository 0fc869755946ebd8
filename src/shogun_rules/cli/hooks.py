"""`shogun-rules hooks`"""

from __future__ import annotations

import re
import textwrap

import click

from shogun_rules.cli.common import Chosen, json_option, print_json, rules_arguments, say
from shogun_rules.editor.hooks import find_hook_points
from shogun_rules.sources.describing import rules_json
from shogun_rules.syntax.suggest import did_you_mean


@click.command("hooks")
@rules_arguments
@click.argument("words", nargs=-1)
@json_option
def command(chosen: Chosen, words: tuple[str, ...], as_json: bool) -> None:
    """Find the rules, defs and constants that a house rule can change.

    Lists those whose name, description or file holds all the WORDS. What it prints is a part of a variant:
    each line to paste stands under its description, and changes nothing until you edit it.
    """
    bundle = chosen.bundle()
    points = find_hook_points(bundle, words)
    files = bundle.files
    if as_json:
        listed = [
            {"kind": point.kind, "name": point.name, "description": point.description, "paste": point.paste}
            | {"path": files[point.at.file].path, "line": point.at.line}
            for point in points
        ]
        print_json({"rules": rules_json(bundle), "hooks": listed})
        return
    if not points:
        known = {word for point in find_hook_points(bundle) for word in re.split(r"[._]", point.name)}
        say(f"# Nothing matches '{' '.join(words)}'{did_you_mean(' '.join(words)[:100], known) or '.'}")
    elif variants := [layer.name for layer in bundle.layers[1:]]:
        say(f"builds on {', '.join(variants)}\n")
    for point in points:
        for line in (f"{point.kind} {point.name}, at {point.at}", *textwrap.wrap(point.description, 98)):
            say(f"# {line}")
        say(f"{point.paste}\n", "green")
