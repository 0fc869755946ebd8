"""`shogun-rules lsp`"""

from __future__ import annotations

from importlib.util import find_spec

import click

from shogun_rules.errors import UsageError


@click.command("lsp")
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # Some editors always pass this.
def command() -> None:
    """Run the language server, on standard input and output. An editor starts this for you."""
    if find_spec("pygls") is None:
        raise UsageError('the language server needs pygls: pip install ".[lsp]"')
    from shogun_rules.editor.lsp.server import create_server

    create_server().start_io()
