"""`shogun-rules assumptions`"""

from __future__ import annotations

import click

from shogun_rules.cli.common import Chosen, json_option, print_json, rules_arguments, rules_line, say
from shogun_rules.validation.assumptions import Group, report_assumptions
from shogun_rules.words import counted

_MOST_ROWS = 8
"""A table with more assumptions than this is folded, unless it is asked for."""


@click.command("assumptions")
@rules_arguments
@click.option(
    "--only",
    "words",
    multiple=True,
    metavar="WORD",
    help="Keep those with this word in their group, name or text. May be repeated, to narrow the list.",
)
@click.option("--all", "unfolded", is_flag=True, help="List every row of the long tables too.")
@json_option
def command(chosen: Chosen, words: tuple[str, ...], unfolded: bool, as_json: bool) -> None:
    """A checklist of the values and rulings marked 'assumed', each with the line that confirms it.

    Paste that line into a variant. To correct a value, set or replace it there, or use 'sheets export'.
    """
    report = report_assumptions(chosen.bundle()).only(words)
    if as_json:
        print_json(report.to_json())
        return
    for group in report.groups:
        _print_group(group, unfolded=unfolded or bool(words))
    say(f"{rules_line(report.bundle)}: {counted(len(report.assumptions), 'assumption')}")


def _print_group(group: Group, *, unfolded: bool) -> None:
    count = len(group.assumptions)
    say(f"{group.title} ({count})", "cyan")
    if group.kind == "table" and count > _MOST_ROWS and not unfolded:
        say(f"  [ ] all {count}, which --all lists  ({group.assumptions[0].place})")
        say(f"      confirm table {group.name}")
    else:
        for found in group.assumptions:
            # A ruling's words are in the line that confirms it.
            value = f": {found.text}" if found.text and not found.ruling else ""
            say(f"  [ ] {found.subject}{value}  ({found.place})")
            say(f"      {found.confirmation}")
    say()
