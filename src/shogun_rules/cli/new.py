"""`shogun-rules new`"""

from __future__ import annotations

from pathlib import Path

import click

from shogun_rules.cli.common import command_line, json_option, print_json, say, search_path_option
from shogun_rules.sources.describing import rules_json
from shogun_rules.sources.finding import gather
from shogun_rules.sources.including import SUFFIX
from shogun_rules.validation.starter import write_starter


@click.command("new")
@click.argument("name")
@click.option("--of", "game", required=True, metavar="GAME", help="The game to change: a name or a path.")
@search_path_option
@json_option
def command(name: str, game: str, search_path: tuple[str, ...], as_json: bool) -> None:
    """Write NAME.rules, a commented variant to start from.

    NAME may have a folder before it. An existing file is never overwritten.
    """
    path = Path(name.removesuffix(SUFFIX) + SUFFIX)
    bundle = gather(game, (), search_path)
    about = rules_json(bundle)
    target = [str(path)] if about["shipped"] and not about["variants"] else [game, "--variant", str(path)]
    validate = command_line("validate", *target, *(f"--search-path={place}" for place in search_path))
    variant = write_starter(path, bundle, validate)
    if as_json:
        print_json({"path": str(path), "variant": variant, "rules": about})
    else:
        say(f"The game's own rules start in {about['base']}")
        say(f"Wrote {path}. Edit it, and then run:\n  {validate}")
