"""Where `simulate` and `compare` put their results: the terminal, JSON and files."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import click

from shogun_rules.cli.common import print_json, write_atomically
from shogun_rules.cli.experiment_tables import print_summary
from shogun_rules.errors import printable
from shogun_rules.lab.results import Comparison, Report
from shogun_rules.render.lab.csv import figures_csv, games_csv
from shogun_rules.render.lab.summary import Summary, summarise
from shogun_rules.render.lab.verdicts import summarise_comparison


class Output(NamedTuple):
    as_json: bool
    everything: bool
    html: Path | None
    csv: Path | None
    games_csv: Path | None

    @property
    def files(self) -> list[Path]:
        return [path for path in (self.html, self.csv, self.games_csv) if path]

    def deliver(self, result: Report | Comparison, rules: Sequence[str], about: dict[str, Any]) -> None:
        """Print the result and write its files. `rules` names the rules for people, and `about` for JSON."""
        summary = summarise(result) if isinstance(result, Report) else summarise_comparison(result)
        try:
            if not self.as_json:
                print_summary(summary, rules, self.everything)
        finally:  # A reader that stops early, as `head` does, must not cost the run.
            self._write(result, summary, rules)
        if self.as_json:
            print_json(about | result.to_json())
        for message in (*summary.warnings * self.as_json, *(f"Wrote {path}" for path in self.files)):
            click.echo(printable(message), err=True)

    def _write(self, result: Report | Comparison, summary: Summary, rules: Sequence[str]) -> None:
        if self.csv:
            write_atomically(self.csv, figures_csv(result))
        if self.games_csv:
            write_atomically(self.games_csv, games_csv(result))
        if self.html:
            from shogun_rules.render.lab.report import report_page  # matplotlib is slow to import.

            write_atomically(self.html, report_page(result, summary, rules))
