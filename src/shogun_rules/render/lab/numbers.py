"""The lab's figures as people read them: named in words, and with no more digits than the games support."""

from __future__ import annotations

from math import floor, log10
from typing import NamedTuple

from shogun_rules.lab.measures import MEASURES
from shogun_rules.lab.results import Estimate

_MOST_DECIMALS = 4


class FormattedEstimate(NamedTuple):
    """A figure and its confidence interval, as text."""

    value: str = ""
    interval: str = ""


def label(measure: str, subject: str) -> str:
    return MEASURES[measure].title.format(subject)


def cells(
    measure: str, *estimates: Estimate | None, change: Estimate | None = None
) -> tuple[FormattedEstimate, ...]:
    """A cell for each estimate, and then one for the change if it is given, all with the same digits."""
    percent = MEASURES[measure].percent
    decimals = 1 if percent else _decimals(change or next(filter(None, estimates), None))

    def number(value: float, sign: str) -> str:
        rounded = round(value * (100 if percent else 1), decimals)
        text = f"{rounded:{sign},.{decimals}f}" if rounded else f"{0:.{decimals}f}"
        return f"{text}%" if percent else text

    def cell(estimate: Estimate | None, sign: str = "-") -> FormattedEstimate:
        if estimate is None:
            return FormattedEstimate()
        if estimate.low is None or estimate.high is None:
            return FormattedEstimate(number(estimate.value, sign))
        return FormattedEstimate(
            number(estimate.value, sign), f"{number(estimate.low, sign)} to {number(estimate.high, sign)}"
        )

    return (*map(cell, estimates), *([cell(change, "+")] if change else []))


def _decimals(estimate: Estimate | None) -> int:
    """The decimal places that give one or two digits of the interval's width."""
    if estimate is None or estimate.low is None or estimate.high is None or estimate.low == estimate.high:
        return 1
    fewest = 0 if estimate.high - estimate.low >= 10 else 1
    return max(fewest, min(-floor(log10((estimate.high - estimate.low) / 5)), _MOST_DECIMALS))
