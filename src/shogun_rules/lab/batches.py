"""The unit of work: a few consecutive games of a plan."""

from __future__ import annotations

import time
from typing import NamedTuple

from shogun_rules.lab.observing import observe
from shogun_rules.lab.plan import Plan
from shogun_rules.lab.playing import Match
from shogun_rules.lab.tally import Tally


class Batch(NamedTuple):
    tally: Tally
    saves: dict[str, str]
    """Each saved game's text, by file name. Workers write nothing, as they may be on other machines."""
    seconds: float


def play_batch(plan: Plan, numbers: range) -> Batch:
    started, tally, saves = time.perf_counter(), Tally(len(plan.sides)), {}
    suffixes = ("-base", "-variant") if len(plan.sides) == 2 else ("",)
    for number in numbers:
        seen = []
        for rules, side, suffix in zip(plan.sides, tally.sides, suffixes, strict=True):
            match = Match(plan, rules, number)
            match.play(plan.max_decisions)
            seen.append(observe(match))
            side.add(match, seen[-1], plan.rows)
            if plan.saves and match.game:
                saves[f"game-{number:05}{suffix}.json"] = match.game.dumps(trusted=True)
        if len(seen) == 2:
            tally.add_pair(*seen)
        tally.played += 1
    return Batch(tally, saves, time.perf_counter() - started)
