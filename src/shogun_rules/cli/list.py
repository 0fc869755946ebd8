"""`shogun-rules list`"""

from __future__ import annotations

import click

from shogun_rules.cli.common import json_option, print_json, say
from shogun_rules.sources.catalogue import shipped


@click.command("list")
@json_option
def command(as_json: bool) -> None:
    """List the shipped games and variants."""
    games = shipped()
    if as_json:
        listing = [game._asdict() | {"variants": [v._asdict() for v in game.variants]} for game in games]
        print_json({"games": listing})
        return
    rows = []
    for game in games:
        rows.append((game.name, f"{game.title} (an example)" if game.example else game.title))
        rows += [(f"  --variant {variant.name}", variant.description) for variant in game.variants]
    table = click.HelpFormatter()
    table.write_dl(rows, col_max=40)
    say(table.getvalue().rstrip())
