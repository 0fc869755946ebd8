"""`shogun-rules rulebook`"""

from __future__ import annotations

from pathlib import Path

import click

from shogun_rules.cli.common import Chosen, json_option, print_json, rules_arguments, say, write_atomically
from shogun_rules.cli.outputs import OutputPath
from shogun_rules.engine.api import inspect
from shogun_rules.render.rulebook import rulebook
from shogun_rules.render.rulebook.text import as_json, as_text
from shogun_rules.sources.describing import rules_json


@click.command("rulebook")
@rules_arguments
@click.option("--html", type=OutputPath(), metavar="FILE", help="Write it as one web page.")
@json_option
def command(chosen: Chosen, html: Path | None, **output: bool) -> None:
    """Write out the rules in force, for people.

    House rules are marked beside what they replaced. The web page also has the map, each rule's exact
    wording, and a player aid that prints on one page.
    """
    rules = chosen.load()
    book = rulebook(rules)
    if html:
        from shogun_rules.render.rulebook.html import as_html

        write_atomically(html, as_html(book, rules))
    if output["as_json"]:
        about = rules_json(inspect(rules).bundle)
        print_json({"rules": about, "title": book.title, "chapters": list(map(as_json, book.parts))})
    else:
        say(f"Wrote {html}" if html else as_text(book))
