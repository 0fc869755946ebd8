"""From a run's totals to its report."""

from __future__ import annotations

import re
from collections.abc import Iterable

from attrs import evolve

from shogun_rules.engine.api import inspect
from shogun_rules.lab import statistics
from shogun_rules.lab.measures import MEASURES, OUTCOMES, Figure
from shogun_rules.lab.plan import Plan
from shogun_rules.lab.results import Comparison, Difference, Estimate, Report
from shogun_rules.lab.tally import Tally

_FIXED_ORDER = {
    "outcome": OUTCOMES,
    "length": ("rounds", "decisions"),
    "score": ("highest", "average", "lowest"),
    "score_gap": ("first to second", "first to last"),
}


def report(plan: Plan, tally: Tally, index: int) -> Report:
    rules, side = plan.sides[index], tally.sides[index]
    figures: dict[str, dict[str, Estimate]] = {measure: {} for measure in MEASURES}
    for measure, subject in _in_order(plan, side.totals):
        if measure.startswith("holder_") and subject.partition(" ")[0] not in plan.track:
            continue  # A comparison follows every role, but each side's report keeps to those asked for.
        if found := statistics.estimate(MEASURES[measure], side.sums((measure, subject))):
            figures[measure][subject] = found
    unfinished, faulty = (side.sums(("outcome", name)).x for name in ("no end", "a fault"))
    players = inspect(rules).players(len(plan.lineup))
    wins = {player: side.sums(("seat_win_rate", player)).x for player in players}
    return Report(
        title=rules.title or rules.name,
        variants=rules.variants,
        players=players,
        bots=tuple(bot.name for bot in plan.lineup),
        seed=plan.seed,
        max_decisions=plan.max_decisions,
        asked=plan.games,
        finished=tally.played - unfinished - faulty,
        unfinished=unfinished,
        faulty=faulty,
        interrupted=tally.played < plan.games,
        uneven_seats=statistics.uneven(wins),
        figures=figures,
        histograms={"rounds": dict(sorted(side.rounds.items())), "scores": dict(sorted(side.scores.items()))},
        unfinished_games=tuple(side.unfinished),
        faults=tuple(side.faults),
        games=tuple(sorted(side.rows, key=lambda row: row.number)) if plan.rows else None,
        engine="python" if "python" in (tally.engines or {plan.engine}) else "native",
    )


def comparison(plan: Plan, tally: Tally) -> Comparison:
    figures = _in_order(plan, tally.sides[0].totals.keys() | tally.sides[1].totals.keys())
    found = {figure: _difference(tally, figure) for figure in figures}
    for main, share in ((True, statistics.MAIN_SHARE), (False, 1 - statistics.MAIN_SHARE)):
        family = {f: d.p for f, d in found.items() if d.p is not None and MEASURES[f[0]].main == main}
        for figure, p in statistics.holm(family, share).items():
            found[figure] = evolve(
                found[figure], p=p, verdict="real" if p <= statistics.FALSE_ALARMS else "noise"
            )
    differences: dict[str, dict[str, Difference]] = {measure: {} for measure in MEASURES}
    for (measure, subject), difference in found.items():
        differences[measure][subject] = difference
    return Comparison(report(plan, tally, 0), report(plan, tally, 1), differences)


def _difference(tally: Tally, figure: Figure) -> Difference:
    """One figure's difference, with a p-value that is not yet adjusted for the other comparisons."""
    base, variant = (side.sums(figure) for side in tally.sides)
    before, after = (statistics.estimate(MEASURES[figure[0]], sums) for sums in (base, variant))
    if before is None or after is None:
        return Difference(before, after, None, None, "unmatched")
    paired = (base, variant, tally.products_of(figure))
    change = statistics.change(MEASURES[figure[0]], before, after, *paired)
    if statistics.identical(*paired):
        return Difference(before, after, change, None, "identical")
    return Difference(before, after, change, statistics.p_value(*paired), "noise")


def _in_order(plan: Plan, figures: Iterable[Figure]) -> list[Figure]:
    """The figures sorted: seats and bots as they sit, and the rest by name, with 10 after 9."""
    seats = [player for rules in plan.sides for player in inspect(rules).players(len(plan.lineup))]
    by_group = {"seat": seats, "bot": [bot.name for bot in plan.lineup]}

    def place(figure: Figure) -> tuple[int, str, str]:
        measure, subject = figure
        order = _FIXED_ORDER.get(measure) or by_group.get(measure.partition("_")[0])
        padded = re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), subject)
        return order.index(subject) if order else 0, padded, subject

    return sorted((figure for figure in figures if figure[0] in MEASURES), key=place)
