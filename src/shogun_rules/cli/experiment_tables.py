"""Prints what `simulate` and `compare` found, as terminal tables."""

from __future__ import annotations

import shutil
from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from shogun_rules.errors import printable
from shogun_rules.render.lab.summary import Summary, Table

_WIDTH_OF_A_FILE = 120


def print_summary(summary: Summary, rules: Sequence[str], everything: bool) -> None:
    """Print the tables and then the findings, which a terminal thus leaves in sight."""
    console = Console(width=shutil.get_terminal_size((_WIDTH_OF_A_FILE, 0)).columns, highlight=False)

    def say(text: str = "", style: str = "") -> None:
        console.print(Text(printable(text), style), soft_wrap="\n" in text or text in rules)

    for line in (*rules, summary.setting):
        say(line)
    for table in summary.tables + summary.details * everything:
        say()
        console.print(_drawn(table, console.width))
        if table.note:
            say(table.note, "dim")
    say()
    for note in summary.notes:
        say(note, "dim")
    if summary.details and not everything:
        say("--all lists every event and option.", "dim")
    say()
    for finding in summary.findings:
        say(finding, "bold")
    for warning in summary.warnings:
        say(warning, "red")


def _drawn(table: Table, width: int) -> RichTable:
    compared = bool(table.rows[0].verdict)
    # With three intervals and a verdict, a row would not fit. The change's interval is the one that matters.
    with_interval = [not compared or index == len(table.columns) - 1 for index in range(len(table.columns))]
    stacked = not compared and len(table.columns) > 1
    gap = " " if width >= _WIDTH_OF_A_FILE else "\n"
    drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    drawn.add_column(table.title, overflow="fold")
    for column, has_interval in zip(table.columns, with_interval, strict=True):
        drawn.add_column(column, justify="right", overflow="fold")
        if has_interval and not stacked:
            drawn.add_column("95% interval", justify="right", no_wrap=True, style="dim")
    if compared:
        drawn.add_column("verdict", no_wrap=True)
    for row in table.rows:
        texts = [Text(printable(row.label))]
        for cell, has_interval in zip(row.cells, with_interval, strict=True):
            if stacked:
                texts.append(
                    Text.assemble(cell.value, (f"{gap}({cell.interval})" if cell.interval else "", "dim"))
                )
            else:
                texts += [Text(cell.value), *[Text(cell.interval)] * has_interval]
        if compared:
            texts.append(Text(row.verdict, "bold green" if row.verdict == "real" else "dim"))
        drawn.add_row(*texts)
    return drawn
