"""`shogun-rules types`"""

from __future__ import annotations

from pathlib import Path

import click

from shogun_rules.adapters.typings.definitions import definitions
from shogun_rules.adapters.typings.python import as_python
from shogun_rules.adapters.typings.typescript import as_typescript
from shogun_rules.cli.common import Chosen, json_option, print_json, rules_arguments, say, write_atomically
from shogun_rules.cli.outputs import OutputPath


@click.command("types")
@rules_arguments
@click.option("--typescript", type=OutputPath(), metavar="FILE", help="Write TypeScript types to this file.")
@click.option("--python", type=OutputPath(), metavar="FILE", help="Write Python TypedDicts to this file.")
@json_option
def command(chosen: Chosen, typescript: Path | None, python: Path | None, as_json: bool) -> None:
    """Write static types for the views, events and updates of these rules.

    With neither file, it prints the TypeScript. A variant may add state and events, so name those in use.
    """
    rules = chosen.load()
    heading = f"Types for {' + '.join([rules.name, *rules.variants])}, written by 'shogun-rules types'."
    shapes = definitions(rules)
    texts = {"typescript": as_typescript(heading, shapes), "python": as_python(heading, shapes)}
    for path, text in zip((typescript, python), texts.values(), strict=True):
        if path:
            write_atomically(path, text)
    if as_json:
        print_json(texts)
    elif typescript or python:
        say("\n".join(f"Wrote {path}" for path in (typescript, python) if path))
    else:
        click.echo(texts["typescript"], nl=False)
