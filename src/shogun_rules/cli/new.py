"""`shogun-rules new`"""

from __future__ import annotations

from pathlib import Path

import click

from shogun_rules.cli.common import command_line, json_option, print_json, say, search_path_option
from shogun_rules.sources.describing import rules_json
from shogun_rules.sources.finding import gather
from shogun_rules.sources.including import SUFFIX
from shogun_rules.validation.starter import write_starter, write_starter_game


@click.command("new")
@click.argument("name")
@click.option("--of", "game", metavar="GAME", help="The game to change: a name or a path.")
@click.option("--game", "is_game", is_flag=True, help="Write a small game of its own, and not a variant.")
@search_path_option
@json_option
def command(name: str, game: str | None, is_game: bool, search_path: tuple[str, ...], as_json: bool) -> None:
    """Write NAME.rules, a commented variant to start from, or with --game a small game.

    NAME may have a folder before it. An existing file is never overwritten.
    """
    if is_game == (game is not None):
        raise click.UsageError("Give either --of GAME for a variant, or --game for a new game.")
    path = Path(name.removesuffix(SUFFIX) + SUFFIX)
    if game is None:
        _new_game(path, as_json)
    else:
        _new_variant(path, game, search_path, as_json)


def _new_game(path: Path, as_json: bool) -> None:
    play, validate = (command_line(verb, str(path)) for verb in ("play", "validate"))
    name = write_starter_game(path, [play, validate])
    if as_json:
        print_json({"path": str(path), "game": name})
    else:
        say(f"Wrote {path}. Play it, and after each edit validate it:\n  {play}\n  {validate}")


def _new_variant(path: Path, game: str, search_path: tuple[str, ...], as_json: bool) -> None:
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
