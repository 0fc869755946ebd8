"""`shogun-rules serve`"""

from __future__ import annotations

import os
import re
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import click

from shogun_rules.cli.common import say, search_path_option, variant_option
from shogun_rules.errors import UsageError

_NEEDS = ("starlette", "uvicorn", "websockets")


@click.command("serve")
@click.argument("rules", required=False)
@variant_option
@search_path_option
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any free port."
)
@click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    default=Path(click.get_app_dir("shogun-rules")),
    metavar="FOLDER",
    help="Where the tables are kept. The default is in your own settings folder.",
)
@click.option("--url", metavar="URL", help="The address that players use, if a proxy or a name leads here.")
@click.option(
    "--pace",
    type=click.FloatRange(0, 60),
    default=0.5,
    show_default=True,
    metavar="SECONDS",
    help="How long bots wait after a step, so that people can follow.",
)
@click.option(
    "--processes",
    type=click.IntRange(0, 64),
    metavar="N",
    help="The most processes to divide the tables among. The default is one for each core, up to 8. "
    "With 0, the tables stay in the server's own.",
)
def command(
    rules: str | None,
    variants: tuple[str, ...],
    search_path: tuple[str, ...],
    host: str,
    port: int,
    data: Path,
    url: str | None,
    pace: float,
    processes: int | None,
) -> None:
    """Play in the browser, with friends and bots.

    The shipped games are always on offer. RULES adds your own game or variant, and each new table gets it as
    it was last saved. With --host 0.0.0.0, others on your network can join.
    """
    if variants and rules is None:
        raise click.UsageError("--variant needs RULES to lay it over.")
    if url is not None and not re.fullmatch(r"https?://([\w.-]+|\[[0-9a-fA-F:]+\])(:\d+)?/?", url):
        raise click.UsageError("--url is an address with no path, such as https://games.example.org.")
    if missing := [name for name in _NEEDS if find_spec(name) is None]:
        raise UsageError(f'The server needs {missing[0]}. Install it with: pip install ".[serve]"')
    for place in search_path:
        os.stat(place)  # Else a slip here would show only later, as a game that is not found.

    from shogun_rules.lab.workers import cores
    from shogun_rules.server.catalogue import Catalogue
    from shogun_rules.server.guards import Address
    from shogun_rules.server.running import serve

    catalogue = Catalogue(rules, variants, search_path)

    def ready(page: str) -> None:
        say(f"Game night is at {page}")
        say(f"Tables are kept in {data}. Press Ctrl+C to stop.")
        if catalogue.mistake:
            say(catalogue.mistake, "red")

    processes = min(8, cores()) if processes is None else processes
    with suppress(KeyboardInterrupt):
        serve(catalogue, data, Address(host, url and url.rstrip("/")), port, pace, processes, ready)
