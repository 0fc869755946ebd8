"""`shogun-rules protocol`"""

from __future__ import annotations

import os
import sys

import click

from shogun_rules.adapters.protocol import server
from shogun_rules.adapters.protocol.registry import RulesRegistry
from shogun_rules.adapters.protocol.session import Session
from shogun_rules.cli.common import search_path_option, variant_option


@click.command("protocol")
@click.argument("rules", required=False)
@variant_option
@search_path_option
@click.option("--schema", is_flag=True, help="Print the JSON Schema of requests and replies, and exit.")
@click.option("--json", is_flag=True, hidden=True, expose_value=False)  # It never prints anything else.
def command(rules: str | None, variants: tuple[str, ...], search_path: tuple[str, ...], schema: bool) -> None:
    """Serve the library as JSON lines on standard input and output.

    RULES is the game for requests that name none. A request may name that game, a shipped one or one on the
    search path, and never a path. Try: {"id": 1, "method": "list"}
    """
    if schema:
        click.echo(server.schema(), nl=False)
        return
    if variants and rules is None:
        raise click.UsageError("--variant needs RULES to lay it over.")
    for place in search_path:
        os.stat(place)  # Else a slip here would show only later, as a game that is not found.
    session = Session(RulesRegistry(rules, variants, search_path))
    server.serve(session, sys.stdin.buffer, sys.stdout.buffer)
