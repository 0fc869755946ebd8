"""The plots of the lab's report, drawn by matplotlib as SVG."""

from __future__ import annotations

import io
import warnings
from base64 import b64encode
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from shogun_rules.errors import printable
from shogun_rules.lab.measures import MEASURES
from shogun_rules.lab.results import Report

_WIDTH = 4.4
"""In inches. A phone shows this at nearly full size."""
_MOST_ROWS = 20
_MOST_BINS = 30
_LONGEST_LABEL = 28
_STYLE = {
    "svg.fonttype": "none",  # The browser sets the text, and has fonts for every script.
    "svg.hashsalt": "lab",
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.edgecolor": "#6b645a",
    "grid.color": "#e8e2d6",
    "legend.frameon": False,
}
_LOOKS = (("#2b5f8a", "o", "solid"), ("#c0502a", "D", "dashed"))
"""Colour is never the only cue."""

_Sides = dict[str, Report]


class Plot(NamedTuple):
    title: str
    caption: str
    address: str


def plots(sides: _Sides) -> list[Plot]:
    """`sides` is one report, or two by the names that their legend shows."""
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        warnings.filterwarnings("ignore", "Matplotlib currently does not support")
        return list(_plots({name: report for name, report in sides.items() if report.finished}))


def _plots(sides: _Sides) -> Iterator[Plot]:
    for measure, title in (
        ("seat_win_rate", "Win rate by seat"),
        ("bot_win_rate", "Win rate by bot, per seat"),
        ("holder_wins_by_round", "How often the holder of a role goes on to win"),
        ("score_by_rule", "Score by the rule that gave it, in a game"),
    ):
        subjects = _subjects(sides, measure)
        if subjects:
            shown = subjects[:_MOST_ROWS]
            part = "" if shown == subjects else f" These are {len(shown)} of {len(subjects)}."
            height = 0.9 + len(shown) * (0.14 + 0.12 * len(sides))
            address = _drawn(partial(_intervals, sides, measure, shown), height, legend=len(sides) > 1)
            yield Plot(title, f"Each line is a 95% interval.{part}", address)
    for name, title, caption in (
        ("rounds", "Length of a game", "The share of games that last so many rounds."),
        ("scores", "Spread of final scores", "The share of players who end with such a score."),
    ):
        if sides:
            yield Plot(title, caption, _drawn(partial(_histogram, sides, name), 2.5, legend=len(sides) > 1))


def _subjects(sides: _Sides, measure: str) -> list[str]:
    values = {subject: e.value for report in sides.values() for subject, e in report.figures[measure].items()}
    return (
        sorted(values, key=lambda subject: -abs(values[subject]))
        if measure == "score_by_rule"
        else list(values)
    )


def _drawn(draw: Callable[[Axes], None], height: float, legend: bool) -> str:
    figure, svg = Figure(figsize=(_WIDTH, height), layout="constrained"), io.BytesIO()
    draw(figure.subplots())
    if legend:
        figure.legend(loc="outside upper right", ncols=2)
    figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return f"data:image/svg+xml;base64,{b64encode(svg.getvalue()).decode()}"


def _intervals(sides: _Sides, measure: str, subjects: list[str], axes: Axes) -> None:
    for index, ((name, report), (colour, marker, _)) in enumerate(zip(sides.items(), _LOOKS, strict=False)):
        shift = 0.36 * (index - (len(sides) - 1) / 2)
        found = {row + shift: report.figures[measure].get(subject) for row, subject in enumerate(subjects)}
        rows = {row: estimate for row, estimate in found.items() if estimate}
        axes.plot(
            [e.value for e in rows.values()],
            list(rows),
            marker,
            color=colour,
            markersize=4.5,
            clip_on=False,
            label=name,
        )
        for row, estimate in rows.items():
            if estimate.low is not None and estimate.high is not None:
                axes.plot([estimate.low, estimate.high], [row, row], color=colour)
    axes.set_yticks(range(len(subjects)), [_short(subject) for subject in subjects])
    axes.set_ylim(len(subjects) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    if MEASURES[measure].percent:
        axes.set_xlim(0, min(max(axes.get_xlim()[1], 0.1), 1.03))
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    else:
        axes.axvline(0, color="#6b645a", linewidth=0.8)


def _histogram(sides: _Sides, name: str, axes: Axes) -> None:
    values = [value for report in sides.values() for value in report.histograms[name]]
    lowest, span = min(values), max(values) - min(values) + 1
    width = -(-span // _MOST_BINS)
    bins = range(-(-span // width))
    edges = [lowest - 0.5 + width * index for index in range(len(bins) + 1)]
    for (side, report), (colour, _, line) in zip(sides.items(), _LOOKS, strict=False):
        counts = Counter[int]()
        for value, count in report.histograms[name].items():
            counts[(value - lowest) // width] += count
        shares = [counts[index] / counts.total() for index in bins]
        axes.stairs(shares, edges, color=colour, fill=True, alpha=0.15)
        axes.stairs(shares, edges, color=colour, linestyle=line, linewidth=1.5, label=side)
    axes.set_xlabel("rounds" if name == "rounds" else "score")
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.grid(axis="y")


def _short(subject: str) -> str:
    text = printable(subject).replace("\n", " ")
    return text if len(text) <= _LONGEST_LABEL else f"{text[:12]}…{text[13 - _LONGEST_LABEL :]}"
