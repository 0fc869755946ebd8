"""The `shogun-rules` command. Each subcommand is the `command` of its own module, imported only when run."""

from __future__ import annotations

from importlib import import_module
from typing import Any

import click

from shogun_rules.errors import Error, RulesNotFound, UsageError, printable

_COMMANDS = (
    "list",
    "new",
    "check",
    "test",
    "playtest",
    "diff",
    "validate",
    "assumptions",
    "simulate",
    "compare",
    "play",
    "replay",
    "rulebook",
    "protocol",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in _COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (Error, OSError) as error:
            click.echo(printable(str(error)), err=True)
            ctx.exit(2 if isinstance(error, RulesNotFound | UsageError | OSError) else 1)


@click.group(cls=_Commands)
def main() -> None:
    """Play, test and measure board games that are written as rules."""
