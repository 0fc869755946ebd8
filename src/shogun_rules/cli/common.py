"""The arguments and output that the commands share."""

from __future__ import annotations

import json
import os
import shlex
import stat
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple

import click

from shogun_rules.cli.outputs import guard_outputs
from shogun_rules.engine.api import Rules, load
from shogun_rules.errors import RulesError, printable
from shogun_rules.sources.bundle import Bundle
from shogun_rules.sources.describing import rules_json
from shogun_rules.sources.finding import gather

_PLAIN = str.maketrans("", "", "_-./:,=")


class Chosen(NamedTuple):
    """The rules that the command line names."""

    source: str
    variants: tuple[str, ...]
    search_path: tuple[str, ...]

    def load(self) -> Rules:
        return load(*self)

    def bundle(self) -> Bundle:
        return gather(*self)

    def files(self) -> Iterator[str]:
        """The path of each rule file that is read, or none if they cannot be read: the command says why."""
        with suppress(RulesError):
            yield from (file.path for file in self.bundle().files.values())


variant_option = click.option(
    "--variant",
    "variants",
    multiple=True,
    metavar="VARIANT",
    help="A variant to lay over the game: a name or a path. May be repeated.",
)
search_path_option = click.option(
    "--search-path",
    multiple=True,
    metavar="FOLDER",
    help="A folder in which to look for games and variants by name. May be repeated.",
)
trusted_option = click.option(
    "--trusted", is_flag=True, help="Open the save however large it is, and however long that takes."
)
engine_option = click.option(
    "--engine",
    type=click.Choice(["auto", "native", "python"]),
    default="auto",
    show_default=True,
    help="What plays the games. auto is native where that can be built, and is worth building.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON alone on standard output.")


def with_options(
    options: Sequence[Callable[[Callable[..., None]], Callable[..., None]]], command: Callable[..., None]
) -> Callable[..., None]:
    """The command with these options added, in the order in which `--help` lists them."""
    for option in reversed(options):
        command = option(command)
    return command


def rules_arguments(command: Callable[..., None]) -> Callable[..., None]:
    """Adds `RULES [--variant V]...`, passes them on first as a `Chosen`, and guards the outputs."""

    @click.argument("rules")
    @variant_option
    @search_path_option
    @wraps(command)
    def with_rules(
        rules: str, variants: tuple[str, ...], search_path: tuple[str, ...], **options: Any
    ) -> None:
        chosen = Chosen(rules, variants, search_path)
        guard_outputs(chosen.files())
        command(chosen, **options)

    return with_rules


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def say(text: object = "", colour: str | None = None) -> None:
    """Print text that may hold an author's words."""
    click.secho(printable(str(text)), fg=None if os.environ.get("NO_COLOR") else colour)


def command_line(*arguments: str) -> str:
    """A command for the reader to type next."""
    return " ".join(["shogun-rules", *map(_quoted, arguments)])


def _quoted(word: str) -> str:
    if word.translate(_PLAIN).isalnum():  # Letters of any script need no quotes.
        return word
    # Windows takes only double quotes. Other shells take them too, but act on these characters inside them.
    if sys.platform == "win32" or not set(word) & set('"$`\\!'):
        return f'"{word}"'
    return shlex.quote(word)


def rules_line(bundle: Bundle) -> str:
    """Which game and variants a report is about, as a line for people."""
    about = rules_json(bundle)
    base = f"the shipped {about['game']}" if about["shipped"] else about["base"]
    return f"{' + '.join([about['game'], *about['variants']])} (base: {base})"


def write_atomically(path: Path, content: str | bytes) -> None:
    """Write a file so that, whatever happens, it is either as it was or complete."""
    data = content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content
    try:
        if path.exists() and not path.is_file():  # A device or a pipe must not be replaced.
            path.write_bytes(data)
        else:
            _replace(Path(os.path.realpath(path)), data)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def _replace(path: Path, data: bytes) -> None:
    draft = path.with_name(f".{os.urandom(8).hex()}.part")
    try:
        with open(draft, "xb") as file:
            with suppress(FileNotFoundError):
                draft.chmod(stat.S_IMODE(path.stat().st_mode))
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
