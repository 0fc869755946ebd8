"""Hypothesis draws each game's plan, and shrinks one that fails. The engine plays the rest."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from random import Random
from tempfile import TemporaryDirectory

import hypothesis
from hypothesis import strategies
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.errors import HypothesisException, NoSuchExample

from shogun_rules.engine.api import inspect
from shogun_rules.validation.playtest.context import SearchContext
from shogun_rules.validation.playtest.findings import MOST_FAILURES, Failure
from shogun_rules.validation.playtest.observations import Observations, Probe, Recorded
from shogun_rules.validation.playtest.policies import POLICIES, InputSource, Plan, Players, Rerun
from shogun_rules.validation.playtest.sampling import Sampler
from shogun_rules.validation.playtest.shrinking import Shrinker
from shogun_rules.validation.playtest.trial import Trial

_SEEDS = 2**20
_GAMES_AFTER_A_FAILURE = 1


class PythonSearch:
    """The games that get the costly checks. After each new failure it plays one more, to find the next.

    Shrinking a failure gets one of so many `shares` of the work.
    """

    def __init__(
        self,
        context: SearchContext,
        observations: Observations,
        sampler: Sampler,
        counts: Sequence[int],
        games: int,
        seed: int,
        shares: int,
        progress: Callable[[int], object] | None,
    ) -> None:
        self.context = context
        self._observations = observations
        self._shares = shares
        self.failures: list[Failure] = []
        self.played: Counter[int] = Counter()
        self.decisions = 0
        self._shrinker: Shrinker | None = None
        self._counts = counts
        self._games = games
        self._seed = seed
        self._progress = progress
        self._sampler = sampler
        self._kinds: Counter[tuple[int, str]] = Counter()
        self._seeds: set[int] = set()
        # Hypothesis requires the same answer whenever it asks again.
        self._verdicts: dict[Plan, bool] = {}
        self._error: Exception | None = None

    def run(self) -> None:
        deviation = strategies.tuples(_number_below(2_048), _number_below(128))
        plans = strategies.builds(
            Plan,
            _number_below(len(self._counts)).map(self._counts.__getitem__),
            _number_below(len(POLICIES)).map(POLICIES.__getitem__),
            _number_below(_SEEDS).map(lambda drawn: self._seed * _SEEDS + drawn),
            strategies.lists(deviation, max_size=4).map(tuple),
        )
        rng = Random(self._seed)
        with _no_files_left():
            while self.played.total() < self._games and len(self.context.known) < MOST_FAILURES:
                settings = hypothesis.settings(
                    hypothesis.settings.get_profile("default"),
                    max_examples=100,
                    database=None,
                    deadline=None,
                    derandomize=False,
                    phases=(hypothesis.Phase.generate, hypothesis.Phase.shrink),
                    verbosity=hypothesis.Verbosity.quiet,
                )
                try:
                    hypothesis.find(plans, self._fails, settings=settings, random=rng)
                except NoSuchExample:
                    pass
                except HypothesisException:  # It only suggests plans, so the search can go on without it.
                    self._try_plain_plans(rng)
                if self._error:
                    raise self._error
                self._keep_failure()

    def examine(self, game: Recorded) -> None:
        """Make the costly checks on a game that was played natively. Call it before `run`."""
        self._play(game.players, game.seed, rerun(self.context, game))
        self._keep_failure()

    def _keep_failure(self) -> None:
        if self._shrinker is None:
            return
        self._shrinker.cut_steps()
        failure, self._shrinker = self._shrinker.best, None
        self.failures.append(failure)
        self.context.known.add(failure.finding.identity)
        self._verdicts.clear()
        # Each further game without an end would run to the limit of rounds.
        more = 0 if failure.finding.kind == "no_end" else _GAMES_AFTER_A_FAILURE
        self._games = min(self._games, self.played.total() + more)

    def _try_plain_plans(self, rng: Random) -> None:
        while not (self._shrinker or self._error) and self.played.total() < self._games:
            seed = self._seed * _SEEDS + rng.randrange(_SEEDS)
            self._fails(Plan(rng.choice(self._counts), rng.choice(POLICIES), seed, ()))

    def _fails(self, plan: Plan) -> bool:
        """An error is kept for `run` to raise, because Hypothesis would wrap it in one of its own."""
        if plan not in self._verdicts and self._error is None:
            try:
                fails = self._shrinker.takes_plan(plan) if self._shrinker else self._explore(plan)
                self._verdicts[plan] = fails
            except Exception as error:
                self._error = error
        return self._verdicts.get(plan, False)

    def _explore(self, plan: Plan) -> bool:
        if not self._is_wanted(plan):
            return False
        self._seeds.add(plan.seed)
        self._kinds[plan.players, plan.policy] += 1
        self.played[plan.players] += 1
        source = Players(plan, inspect(self.context.probed.rules).players(plan.players))
        trial = self._play(plan.players, plan.seed, source)
        self.decisions += trial.decisions
        self._observe(trial, plan)
        if self._progress:
            self._progress(self.played.total())
        return self._shrinker is not None

    def _play(self, players: int, seed: int, source: InputSource) -> Trial:
        trial = Trial(self.context, players, seed, source, self._sampler)
        if (failure := trial.run()) and failure.finding.identity not in self.context.known:
            shares = self._shares * (1 + len(self.failures))
            self._shrinker = Shrinker(self.context, failure, self._sampler.latest, shares)
        return trial

    def _observe(self, trial: Trial, plan: Plan) -> None:
        if (game := trial.game) and self._shrinker is None:
            inputs = inspect(game).history.inputs()
            times = Counter({Probe(b.line.at, b.line.rule, b.kind): n for b, n in trial.branches.items()})
            ending = game.result.reason if game.result else None
            self._observations.add(Recorded(plan.players, plan.seed, inputs), times, trial.actions, ending)

    def _is_wanted(self, plan: Plan) -> bool:
        """Hypothesis favours small values and near repeats. Games are costly, so share them out evenly."""
        done, mine = self.played.total(), self.played[plan.players]
        return (
            done < self._games
            and plan.seed not in self._seeds
            and mine < math.ceil(self._games / len(self._counts))
            and mine <= done // len(self._counts)
            and self._kinds[plan.players, plan.policy] <= mine // len(POLICIES)
        )


def rerun(context: SearchContext, game: Recorded) -> Rerun:
    rules = context.probed.rules
    plan = Plan(game.players, "mixed", game.seed, ())
    return Rerun(game.inputs(rules), Players(plan, inspect(rules).players(game.players)))


def _number_below(bound: int) -> strategies.SearchStrategy[int]:
    """Made of bits. Among its own integers Hypothesis mixes constants from whatever code is loaded."""
    bits = strategies.tuples(*[strategies.booleans()] * (bound - 1).bit_length())
    return bits.map(lambda drawn: sum(bit << place for place, bit in enumerate(reversed(drawn))) % bound)


@contextmanager
def _no_files_left() -> Iterator[None]:
    """Hypothesis would keep a cache in the user's folder."""
    with TemporaryDirectory() as folder:
        set_hypothesis_home_dir(folder)
        try:
            yield
        finally:
            set_hypothesis_home_dir(None)
