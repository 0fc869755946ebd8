"""The arguments and output that the commands share."""

from __future__ import annotations

import json
import os
import tempfile
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple

import click

from shogun_rules.engine.rules import Rules, load
from shogun_rules.ruleset.bundle import Bundle
from shogun_rules.ruleset.finding import gather


class Chosen(NamedTuple):
    """The rules that the command line names."""

    source: str
    variants: tuple[str, ...]
    search_path: tuple[str, ...]

    def load(self) -> Rules:
        return load(*self)

    def bundle(self) -> Bundle:
        return gather(*self)


def rules_arguments(command: Callable[..., None]) -> Callable[..., None]:
    """Adds `RULES [--variant V]...`, and passes them on as the first argument, a `Chosen`."""

    @click.argument("rules")
    @click.option(
        "--variant", "variants", multiple=True, help="A variant to lay over the game: a name or a path."
    )
    @click.option("--search-path", multiple=True, help="A folder in which to look for a variant's base game.")
    @wraps(command)
    def with_rules(
        rules: str, variants: tuple[str, ...], search_path: tuple[str, ...], **options: Any
    ) -> None:
        command(Chosen(rules, variants, search_path), **options)

    return with_rules


json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON alone on standard output.")


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def write_atomically(path: Path, text: str) -> None:
    """The file is either as it was, or whole."""
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8", newline="") as file:
            file.write(text)
        os.replace(name, path)
    finally:
        Path(name).unlink(missing_ok=True)
