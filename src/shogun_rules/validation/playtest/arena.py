"""Plays many games of one ruleset between bots."""

from __future__ import annotations

from collections.abc import Sequence
from hashlib import sha256

import numpy as np
from attrs import frozen

from shogun_rules.engine.api import Rules
from shogun_rules.lab import engines
from shogun_rules.lab.bots import Bot
from shogun_rules.lab.plan import Setting
from shogun_rules.native.api import Counts, NativeRules, Numbers, Run

_FEWEST_TO_SHARE = 8


@frozen
class Arena:
    """A game's number and the search's seed fix its luck, so that two rulesets can play the same games."""

    rules: Rules
    native: NativeRules | None
    seed: int
    max_decisions: int
    looks_ahead: bool = True
    """Without this, native bots play at random where there are no hints."""

    def seeds(self, numbers: range) -> list[int]:
        digests = (sha256(b"playtest:%d:%d" % (self.seed, number)).digest() for number in numbers)
        return [int.from_bytes(digest[:5]) for digest in digests]

    def play(self, lineup: tuple[Bot, ...], numbers: range, roles: tuple[str, ...] = ()) -> Counts:
        if self.native:
            return self._natively(self._run(lineup, numbers)._replace(roles=roles))[0]
        setting = Setting(self.rules, lineup, self.max_decisions, roles)
        return engines.play(setting, "python", numbers, self.seeds(numbers)).counts

    def record(
        self, lineup: Sequence[Bot], numbers: range, *, audited: bool
    ) -> tuple[Counts, dict[int, Numbers]]:
        """Natively, with each game's inputs by its row."""
        return self._natively(self._run(lineup, numbers)._replace(audited=audited, all_inputs=True))

    def _natively(self, run: Run) -> tuple[Counts, dict[int, Numbers]]:
        """Each half is played on its own core. A game depends only on its seed, so that changes no result."""
        assert self.native
        games, half = len(run.seeds), len(run.seeds) // 2
        if games < _FEWEST_TO_SHARE:
            return self.native.play(run)
        early, late = (
            run._replace(seeds=run.seeds[part], turns_of_table=run.turns_of_table[part])
            for part in (slice(half), slice(half, None))
        )
        (first, inputs), (second, more) = self.native.play_in_parallel([early, late])
        counts = Counts(first.counters, games, len(run.lineup), len(run.roles), first.covered.shape[1])
        second.rounds[:, 0] += half
        counts.rounds = np.concatenate([first.rounds, second.rounds])
        for name, table in vars(counts).items():
            if isinstance(table, np.ndarray) and table is not counts.rounds:
                table[:half], table[half:] = vars(first)[name], vars(second)[name]
        return counts, inputs | {half + row: steps for row, steps in more.items()}

    def _run(self, lineup: Sequence[Bot], numbers: range) -> Run:
        setting = Setting(self.rules, tuple(lineup), self.max_decisions)
        run = engines.native_run(setting, numbers, self.seeds(numbers))
        for bot in run.lineup:
            bot.looks_ahead = bot.looks_ahead and self.looks_ahead
        return run
