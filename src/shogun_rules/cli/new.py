"""`shogun-rules new`"""

from __future__ import annotations

import errno
from pathlib import Path

import click

from shogun_rules.cli.common import command_line, json_option, print_json, rules_json, say, search_path_option
from shogun_rules.errors import UsageError
from shogun_rules.overlay.layering import overlay
from shogun_rules.sources.finding import gather
from shogun_rules.sources.including import SUFFIX
from shogun_rules.syntax import limits
from shogun_rules.validation.starter import starter_variant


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
    variant = _variant_name(path)
    if variant in (layer.name for layer in bundle.layers):
        raise UsageError(f"'{variant}' is the name of what the variant changes; choose another")
    about = rules_json(bundle)
    target = [str(path)] if about["shipped"] and not about["variants"] else [game, "--variant", str(path)]
    validate = command_line("validate", *target, *(f"--search-path={place}" for place in search_path))
    _create(path, starter_variant(variant, overlay(bundle), validate))
    if as_json:
        print_json({"path": str(path), "variant": variant, "rules": about})
    else:
        say(f"The game's own rules start in {about['base']}")
        say(f"Wrote {path}. Edit it, and then run:\n  {validate}")


def _variant_name(path: Path) -> str:
    name = "_".join(path.name.removesuffix(SUFFIX).replace("-", " ").split())
    if not name.isidentifier() or len(name) > limits.NAME_CHARACTERS:
        raise UsageError(
            f"'{name}' cannot name a variant: use up to {limits.NAME_CHARACTERS} letters, digits and "
            "underscores, starting with a letter"
        )
    return name


def _create(path: Path, text: str) -> None:
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        raise OSError(errno.EEXIST, "this file already exists, and is left as it is", str(path)) from None
    try:
        path.write_text(text, encoding="utf-8", errors="backslashreplace")
    except BaseException:
        path.unlink()
        raise
