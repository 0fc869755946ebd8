"""The findings and tables of a comparison, with the largest real differences first."""

from __future__ import annotations

from collections.abc import Iterator
from math import ceil

from shogun_rules.lab.measures import MEASURES, Figure
from shogun_rules.lab.results import Comparison, Difference, Estimate
from shogun_rules.render.lab.numbers import FormattedEstimate, cells, label
from shogun_rules.render.lab.summary import (
    INTERVALS,
    OPTION_MEASURES,
    Row,
    Summary,
    Table,
    general,
    interruption,
    mishaps,
    played,
    setting,
)
from shogun_rules.words import counted, listed

MOST_DETAILS = 8
COLUMNS = ("base", "variant", "change")

_VERDICTS = (
    "Real: luck does not explain the change. A variant with no effect gets any such verdict in at most 1 run "
    "in 20. Noise: luck could explain it, though a change as large as the interval allows may be there."
)
_MISSES_ZERO = "* The interval misses 0, as luck alone makes 1 in 20 do. More games would settle it."
_Figures = dict[Figure, Difference]


def summarise_comparison(comparison: Comparison) -> Summary:
    base, variant = comparison.base, comparison.variant
    figures = {
        (measure, subject): difference
        for measure, subjects in comparison.differences.items()
        for subject, difference in subjects.items()
        if measure != "outcome" or any(side and side.value for side in (difference.base, difference.variant))
        # A role that nobody asked to track is told of only if it changes.
        if difference.verdict == "real" or any(subject in side.figures[measure] for side in (base, variant))
    }
    main = {figure: d for figure, d in figures.items() if MEASURES[figure[0]].main}
    details = {figure: d for figure, d in figures.items() if figure not in main}
    real_main, real_details = (_real(family) for family in (main, details))
    largest = _largest(real_details)
    more = len(real_details) - len(largest)
    tables = [
        _table("Real differences", real_main),
        _table(
            "Real differences in the details",
            largest,
            f"These are the largest. There are {more:,} more." if more else "",
        ),
        _table("No clear difference", {figure: d for figure, d in main.items() if figure not in real_main}),
    ]
    added = [name for name in variant.variants if name not in base.variants]
    return Summary(
        title=f"{base.title}: {' + '.join(added) or 'an edit'} against the base",
        setting=setting(base, f"{counted(played(base), 'pair')} of games"),
        warnings=[
            *interruption(base, "pairs"),
            *mishaps(base, " of the base"),
            *mishaps(variant, " of the variant"),
        ],
        findings=list(_findings(comparison, main, details)),
        tables=[table for table in tables if table.rows],
        details=[_table("Every detail", details)] if details else [],
        notes=[INTERVALS, _VERDICTS],
    )


def _real(figures: _Figures) -> _Figures:
    return {figure: difference for figure, difference in figures.items() if difference.verdict == "real"}


def _largest(real: _Figures) -> _Figures:
    """The largest changes, by the least that their intervals allow. An option gets only one row."""

    def size(figure: Figure) -> float:
        base, variant, change = real[figure].base, real[figure].variant, real[figure].change
        assert base and variant and change
        return _least(change) / max(abs(base.value), abs(variant.value))

    kept: dict[Figure, Figure] = {}
    for measure, subject in sorted(real, key=size, reverse=True):
        topic = ("option", general(subject)) if measure in OPTION_MEASURES else (measure, subject)
        kept.setdefault(topic, (measure, subject))
    return {figure: real[figure] for figure in list(kept.values())[:MOST_DETAILS]}


def _table(title: str, figures: _Figures, note: str = "") -> Table:
    rows = [_row(figure, difference) for figure, difference in figures.items()]
    return Table(title, COLUMNS, rows, _MISSES_ZERO if any("*" in row.verdict for row in rows) else note)


def _row(figure: Figure, difference: Difference) -> Row:
    if difference.verdict == "identical":
        return Row(
            label(*figure),
            (*cells(figure[0], difference.base, difference.variant), FormattedEstimate("none")),
            "identical",
        )
    shown = cells(figure[0], difference.base, difference.variant, change=difference.change)
    if difference.change is None:
        return Row(
            label(*figure), (*shown, FormattedEstimate()), "base only" if difference.base else "variant only"
        )
    doubtful = difference.verdict == "noise" and _least(difference.change) > 0
    return Row(label(*figure), shown, difference.verdict + "*" * doubtful)


def _least(change: Estimate) -> float:
    """The smallest size of change that the interval allows."""
    return max(change.low or 0, -(change.high or 0), 0)


def _findings(comparison: Comparison, main: _Figures, details: _Figures) -> Iterator[str]:
    if not (comparison.base.finished and comparison.variant.finished):
        yield "There is nothing to compare, as one of the rulesets finished no game."
        return
    if adapted := comparison.adapted:
        rate, before = adapted.win_rate.value, adapted.base_win_rate
        yield (
            f"The bots adapted: under the variant they take {adapted.option} whenever they can. One seat "
            f"that does so wins {rate:.0%} of games"
            + (f", against {before.value:.0%} in the base." if before else ".")
        )
    if all(difference.verdict == "identical" for difference in (main | details).values()):
        yield "Every pair of games came out the same. The bots may never have met the change."
        yield from _untried(comparison)
        return
    if comparison.real:
        yield (
            f"The variant really changes {len(_real(main))} of {counted(len(main), 'main figure')}, "
            f"and {len(_real(details))} of {counted(len(details), 'detail')}."
        )
    else:
        yield "No real difference was found: every change could be noise."
        yield from _untried(comparison)
    yield from _seats(comparison.differences["seat_win_rate"])
    for measure, subject in main:
        is_tracked = subject in comparison.base.figures[measure] or main[measure, subject].verdict == "real"
        if (measure == "holder_wins" and is_tracked) or (measure, subject) == ("length", "rounds"):
            yield from _sentence((measure, subject), main[measure, subject])


def _untried(comparison: Comparison) -> Iterator[str]:
    if untried := comparison.untried:
        more = [f"{len(untried) - MOST_DETAILS} more"] * (len(untried) > MOST_DETAILS)
        yield f"This says nothing of what the bots never tried: {listed([*untried[:MOST_DETAILS], *more])}."


def _seats(seats: dict[str, Difference]) -> Iterator[str]:
    real = {seat: difference for seat, difference in seats.items() if difference.verdict == "real"}
    for seat, difference in real.items():
        yield from _sentence(("seat_win_rate", seat), difference)
    changes = [difference.change for difference in seats.values() if difference.change]
    reach = max((abs(end) for change in changes for end in (change.low, change.high) if end), default=0)
    if reach and not real:
        wins = counted(ceil(100 * min(reach, 1)), "win")
        yield f"No seat's win rate clearly changes, though up to {wins} in 100 games could have moved unseen."


def _sentence(figure: Figure, difference: Difference) -> Iterator[str]:
    if difference.change is None or difference.verdict == "identical":
        return
    base, variant, _ = _row(figure, difference).cells
    name, way = label(*figure), "up" if difference.change.value > 0 else "down"
    moved = f"from {base.value} to {variant.value}"
    verdict = (
        f"{way} {moved}, which is real" if difference.verdict == "real" else f"{moved}, which could be noise"
    )
    yield f"{name[0].upper()}{name[1:]}: {verdict}."
