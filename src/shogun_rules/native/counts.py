"""What is counted in each game of a run. Either engine fills it in, and the lab makes its figures from it."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from shogun_rules.engine.inspector.counters import Counters

Numbers = NDArray[np.int64]


class Counts:
    """Each array has a row for each game, and a column for each player or each name in `counters`.

    Beyond `status`, `line`, `decisions` and `round`, only the row of a finished game means anything.
    """

    def __init__(
        self, counters: Counters, games: int, players: int, roles: int = 0, branches: int = 0
    ) -> None:
        def table(columns: int) -> Numbers:
            return np.zeros((games, columns), np.int64)

        self.counters = counters
        self.summaries = table(6)
        self.status, self.line, self.decisions, self.round, self.ending, self.winners = self.summaries.T
        """`line` is that of a fault, and `winners` has a bit for each player."""
        self.scores, self.opening_scores = table(players), table(players)
        self.events = table(len(counters.events))
        self.score_totals, self.score_changes = (table(len(counters.score_rules)) for _ in range(2))
        self.offered, self.chosen, self.chosen_by_winners = (table(len(counters.options)) for _ in range(3))
        """Only a decision with more than one legal action counts."""
        self.covered = table(branches)
        """How often each branch ran. A def that reads no state may be counted only the first time."""
        self.rounds: Numbers = np.zeros((0, 2 + players + roles), np.int64)
        """A row for each round of a finished game in which someone decided: the game's row, the round's
        number, the scores as it ended, and who held each role at its last decision, or -1."""
