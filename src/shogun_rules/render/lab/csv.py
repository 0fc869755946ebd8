"""The lab's results as CSV."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Sequence

from shogun_rules.errors import printable
from shogun_rules.lab.results import Comparison, Estimate, Report

_ENDS = ("", "_low", "_high", "_games")


def figures_csv(result: Report | Comparison) -> str:
    """A row for each figure."""
    if isinstance(result, Report):
        return _csv(
            ["measure", "subject", "value", "low", "high", "games"],
            (
                [measure, subject, *_numbers(estimate)]
                for measure, subjects in result.figures.items()
                for subject, estimate in subjects.items()
            ),
        )
    columns = [name + end for name in ("base", "variant", "change") for end in _ENDS]
    return _csv(
        ["measure", "subject", "verdict", "p", *columns],
        (
            [measure, subject, d.verdict, d.p, *_numbers(d.base), *_numbers(d.variant), *_numbers(d.change)]
            for measure, subjects in result.differences.items()
            for subject, d in subjects.items()
        ),
    )


def games_csv(result: Report | Comparison) -> str:
    """A row for each player in each finished game."""
    sides = (
        {"base": result.base, "variant": result.variant} if isinstance(result, Comparison) else {"": result}
    )
    columns = ["game", "seed", "rounds", "decisions", "ending", "player", "bot", "score", "win"]
    return _csv(
        ["rules"] * (len(sides) > 1) + columns,
        (
            [side] * (len(sides) > 1)
            + [game.number, game.seed, game.rounds, game.decisions, game.reason, player, bot]
            + [game.scores[player], 1 / len(game.winners) if player in game.winners else 0.0]
            for side, report in sides.items()
            for game in report.games or ()
            for player, bot in game.bots.items()
        ),
    )


def _numbers(estimate: Estimate | None) -> Sequence[float | None]:
    return (estimate.value, estimate.low, estimate.high, estimate.games) if estimate else (None,) * len(_ENDS)


def _csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(header)
    writer.writerows([_inert(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return text.getvalue()


def _inert(text: str) -> str:
    """Keeps a spreadsheet from running text as a formula, even one that splits cells at semicolons."""
    parts = printable(text).replace("\n", " ").split(";")
    return ";".join(f"'{part}" if part.lstrip(' "').startswith(tuple("=+-@")) else part for part in parts)
