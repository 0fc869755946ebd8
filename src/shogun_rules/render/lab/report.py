"""The lab's report as one HTML page."""

from __future__ import annotations

from collections.abc import Sequence

from shogun_rules.lab.results import Comparison, Report
from shogun_rules.render.lab.plots import plots
from shogun_rules.render.lab.summary import Summary
from shogun_rules.render.page import page


def report_page(result: Report | Comparison, summary: Summary, rules: Sequence[str]) -> str:
    """`rules` are lines that say which rules were played."""
    sides = (
        {"base": result.base, "variant": result.variant} if isinstance(result, Comparison) else {"": result}
    )
    return page("lab.html", summary=summary, rules=rules, plots=plots(sides), compared=len(sides) > 1)
