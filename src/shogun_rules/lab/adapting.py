"""Lets the bots adapt to an edit: the hints were written for the base, and may shun what now wins."""

from __future__ import annotations

from functools import partial

from shogun_rules.engine.api import inspect
from shogun_rules.lab import engines
from shogun_rules.lab.bots import Bot
from shogun_rules.lab.bots.simple import GreedyBot
from shogun_rules.lab.options import is_one_value
from shogun_rules.lab.plan import Plan, Setting
from shogun_rules.lab.restricted import Restriction, WinRate, most_promising, win_rate
from shogun_rules.lab.results import Adaptation, Estimate
from shogun_rules.native.api import Counts, Status

FEWEST_GAMES = 100
"""With fewer games asked for, there are too few to spare."""
_MOST_GAMES = 2_000
_FIRST_NUMBER = 2**40 + 1
"""These games share no seed with those that are measured."""
_SHUNNED = 0.25
_GAMES_FOR_A_CANDIDATE = 6


def adaptation(plan: Plan) -> Adaptation | None:
    """An option that the hints shun, but that surely wins more than its share, and more than in the base."""
    players, games = len(plan.lineup), min(plan.games, _MOST_GAMES)
    has_rivals = players > 1 and inspect(plan.sides[-1]).goal.sides != "together"
    if games < FEWEST_GAMES or not has_rivals or any(bot != GreedyBot() for bot in plan.lineup):
        return None
    base, variant = (partial(_play, plan, setting._replace(roles=())) for setting in plan.settings())
    pilot = variant(plan.lineup, range(_FIRST_NUMBER, _FIRST_NUMBER + games // 10))
    if (pilot.status != Status.FINISHED).any():
        return None
    offered, chosen = pilot.offered.sum(axis=0), pilot.chosen.sum(axis=0)
    shunned = [name for n, name in enumerate(pilot.counters.options) if chosen[n] < _SHUNNED * offered[n]]
    old = inspect(plan.sides[0]).counters.numbers
    shunned.sort(key=lambda name: (name in old, is_one_value(name)))
    candidates = [Restriction(name) for name in shunned[: games // _GAMES_FOR_A_CANDIDATE]]

    numbers = range(_FIRST_NUMBER + games, _FIRST_NUMBER + games + games // 2)
    fair = WinRate(len(numbers) / players, len(numbers))
    for best in most_promising(variant, candidates, players, numbers.stop, games * 3 // 2, 1):
        rate = win_rate(variant, best, players, numbers)
        if rate.lead_over(fair) > 0:
            before = win_rate(base, best, players, numbers) if best.option in old else None
            if rate.lead_over(before or fair) > 0:
                return Adaptation(best.option, _estimate(rate), _estimate(before) if before else None)
    return None


def _play(plan: Plan, setting: Setting, lineup: tuple[Bot, ...], numbers: range) -> Counts:
    seeds = list(map(plan.seed_of, numbers))
    return engines.play(setting._replace(lineup=lineup), plan.engine, numbers, seeds).counts


def _estimate(rate: WinRate) -> Estimate:
    return Estimate(rate.value, *rate.interval(), rate.games)
