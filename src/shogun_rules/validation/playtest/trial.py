"""Plays one game to its end, with the checks that are made at every step."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from functools import partial

from shogun_rules.engine.api import CLOCK, Breach, Game, Input, inspect
from shogun_rules.engine.inspector.testing import Auditor, Branch, RuleLine, StepReport
from shogun_rules.errors import IllegalAction, RulesError
from shogun_rules.syntax.source import Position
from shogun_rules.validation.playtest.context import SearchContext
from shogun_rules.validation.playtest.findings import (
    Failure,
    Finding,
    Place,
    cited,
    heading,
    of_breach,
    of_error,
    of_mistake,
)
from shogun_rules.validation.playtest.policies import InputSource
from shogun_rules.validation.playtest.sampling import Sampler
from shogun_rules.validation.playtest.spot_checks import SpotChecks

MAX_ROUNDS = 300
MAX_DECISIONS_IN_A_ROUND = 50_000


class Trial:
    """`audited` keeps the audit to the invariants, pools and state that are declared at those places."""

    def __init__(
        self,
        context: SearchContext,
        players: int,
        seed: int,
        source: InputSource,
        sampler: Sampler,
        audited: Container[Position] | None = None,
    ) -> None:
        self._context = context
        self._probed = context.probed
        self._players = players
        self._seed = seed
        self._source = source
        self._sampler = sampler
        self._audited = audited
        self._game: Game | None = None
        self._faulting: Input | None = None
        self.decisions = 0
        self.branches: Counter[Branch] = Counter()
        """In how many steps each has run."""
        self.actions: set[int] = set()
        """The id of each that was played."""

    @property
    def game(self) -> Game | None:
        return self._game

    def run(self, most_decisions: int | None = None) -> Failure | None:
        """The game's first failure, if it has one."""
        try:
            self._play(most_decisions)
        except (Finding, RulesError) as error:
            finding = of_error(error)
            return Failure(finding, self._players, self._seed, self._game, self._faulting, self.decisions)
        return None

    def _play(self, most_decisions: int | None) -> None:
        probed = self._probed
        with probed.reporting(self._players) as report:
            self._game = game = probed.rules.new_game(self._players, self._seed)
        self.branches.update(report.branches)
        auditor, spot_checks = Auditor(game, self._audited), SpotChecks(self._context, self._sampler, game)
        self._check_for_mistake(report)
        _audit(game, auditor, partial(probed.cause_in_setup, players=self._players, seed=self._seed))
        step, round_, round_began = None, game.round, 0
        while not game.over:
            if self.decisions == most_decisions:
                return
            if game.round != round_:
                round_, round_began = game.round, self.decisions
            self._check_progress(game, self.decisions - round_began)
            step = self._source.next_input(game, self.decisions, self.decisions - round_began)
            if step.player != CLOCK:
                with self._passing_over_known():
                    spot_checks.before_answer(step.player)
            before = game.copy()
            report = self._take(game, step)
            self._check_for_mistake(report)
            _audit(game, auditor, partial(probed.cause_in_step, before=before, step=step))
            if step.player != CLOCK and (action := inspect(game).history.last_action(step.player)):
                self.actions.add(action.id)
            with self._passing_over_known():
                spot_checks.after_step(before, step, report.branches)
        spot_checks.at_end(step, self.decisions, self._source)

    @contextmanager
    def _passing_over_known(self) -> Iterator[None]:
        try:
            yield
        except Finding as finding:
            if finding.identity not in self._context.known:
                raise

    def _check_for_mistake(self, report: StepReport) -> None:
        """A mistake is raised only once its step is whole, so that the save shows what it did."""
        if report.mistake:
            with self._passing_over_known():
                raise of_mistake(report.mistake)

    def _take(self, game: Game, step: Input) -> StepReport:
        self._sampler.forget_latest()
        self.decisions += 1
        self._faulting = step
        with self._probed.reporting(self._players) as report:
            try:
                step.give_to(game)
            except IllegalAction as error:
                here = cited(game, error.refusal.source) if error.refusal else heading(game)
                raise Finding("engine", f"a listed action is refused: {error}", [here]) from None
        self._faulting = None
        self.branches.update(report.branches)
        return report

    def _check_progress(self, game: Game, decisions_in_round: int) -> None:
        if game.round > self._context.max_rounds:
            ends = [Place(at, "it would end here") for at in inspect(game.rules).endings]
            message = f"the game has not ended after {self._context.max_rounds:,} rounds"
            raise Finding("no_end", message if ends else "no rule ever says 'end'", ends or [heading(game)])
        if decisions_in_round > MAX_DECISIONS_IN_A_ROUND:
            prompt = game.prompt(game.to_act[0])
            assert prompt
            message = f"round {game.round} has not ended after {MAX_DECISIONS_IN_A_ROUND:,} decisions"
            raise Finding("no_end", message, [cited(game, prompt.source, "it is still asking this")])


def _audit(game: Game, auditor: Auditor, cause_of: Callable[[Breach], tuple[RuleLine, ...]]) -> None:
    for breach in auditor.breaches():
        raise of_breach(breach, cause_of(breach))
    for player in game.to_act:
        game.actions(player)  # In a simultaneous block, only this finds a player with no move.
