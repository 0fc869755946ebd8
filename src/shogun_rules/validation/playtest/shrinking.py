"""Looks for a shorter game with the same finding."""

from __future__ import annotations

from random import Random

from shogun_rules.engine.api import Input, inspect
from shogun_rules.validation.playtest.context import SearchContext
from shogun_rules.validation.playtest.findings import Failure
from shogun_rules.validation.playtest.policies import InputSource, Plan, Players, Script
from shogun_rules.validation.playtest.sampling import FocusedSampler, Occasion
from shogun_rules.validation.playtest.trial import Trial

SHRINKING_WORK = 30_000
"""In decisions. Work is counted and never timed, so that a seed gives the same report on any machine."""

_WORK_OF_A_CHECK = 200
_WORK_OF_A_GAME = 100


class Shrinker:
    """One of several failures gets its share of the work."""

    def __init__(
        self, context: SearchContext, failure: Failure, occasion: Occasion | None, shares: int = 1
    ) -> None:
        self.best = failure
        self._context = context
        self._occasion = occasion
        # An endless game is as long as the limit, however it is played.
        self._work = self._work_left = 0 if failure.finding.kind == "no_end" else SHRINKING_WORK // shares

    def takes_plan(self, plan: Plan) -> bool:
        """Whether the plan meets the same finding, in no more decisions. Plans get a third of the work."""
        names = inspect(self._context.probed.rules).players(plan.players)
        return 3 * self._work_left > 2 * self._work and self._improves(
            plan.players, plan.seed, Players(plan, names), 0
        )

    def cut_steps(self) -> None:
        """Leave out ever shorter runs of the inputs."""
        length = self.best.decisions // 2
        while length and self._work_left > 0:
            start = 0
            while start < self.best.decisions - 1 and self._work_left > 0:
                steps = self._steps()
                del steps[start : min(start + length, len(steps) - 1)]
                if not self._improves(self.best.players, self.best.seed, Script(steps), 1):
                    start += length
            length //= 2

    def _steps(self) -> list[Input]:
        best = self.best
        return [*(inspect(best.game).history.inputs() if best.game else ()), *filter(None, [best.next_input])]

    def _improves(self, players: int, seed: int, source: InputSource, saving: int) -> bool:
        best, focus = self.best, FocusedSampler(Random(seed), self._occasion)
        trial = Trial(
            self._context, players, seed, source, focus, [place.at for place in best.finding.places]
        )
        failure = trial.run(best.decisions + 1)
        self._work_left -= _WORK_OF_A_GAME + trial.decisions + _WORK_OF_A_CHECK * focus.checks
        if (
            failure
            and failure.finding.identity == best.finding.identity
            and failure.decisions + saving <= best.decisions
        ):
            self.best = failure
        return self.best is failure
