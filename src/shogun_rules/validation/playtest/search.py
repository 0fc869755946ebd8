"""Hypothesis draws each game's plan, and shrinks one that fails. The engine plays the rest."""

from __future__ import annotations

import hashlib
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import hypothesis
from hypothesis import strategies
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.errors import HypothesisException, NoSuchExample

from shogun_rules.engine.api import inspect
from shogun_rules.engine.inspector.testing import ProbedRules
from shogun_rules.errors import UsageError
from shogun_rules.overlay.layering import overlay
from shogun_rules.sources.bundle import Bundle
from shogun_rules.sources.finding import without_scenario_files
from shogun_rules.validation.playtest.context import SearchContext
from shogun_rules.validation.playtest.coverage import coverage
from shogun_rules.validation.playtest.policies import POLICIES, Plan, Players
from shogun_rules.validation.playtest.report import Playtest
from shogun_rules.validation.playtest.sampling import Sampler
from shogun_rules.validation.playtest.shrinking import Shrinker
from shogun_rules.validation.playtest.trial import MAX_ROUNDS, Trial

DEFAULT_GAMES = 48
MAX_SEED = 2**128
_SEEDS = 2**20

SaveKeeper = Callable[[str, str], Path]
"""Is given a name for a failed game's file, and the text of its save. Returns where it has put it."""


def playtest(
    bundle: Bundle,
    *,
    games: int = DEFAULT_GAMES,
    seed: int = 0,
    players: int | None = None,
    max_rounds: int = MAX_ROUNDS,
    keep_save: SaveKeeper | None = None,
    progress: Callable[[int], object] | None = None,
) -> Playtest:
    """Search generated games for a fault. Raises `RulesError` if the rules do not load.

    `players` keeps to one player count, and `progress` is told how many games are done.
    """
    check_settings(games, seed, max_rounds)
    probed = ProbedRules(overlay(without_scenario_files(bundle)))
    counts = probed.rules.players if players is None else [len(inspect(probed.rules).players(players))]
    search = _Search(SearchContext(probed, max_rounds), counts, games, seed, progress)
    search.run()
    failure, saved = search.shrinker.best if search.shrinker else None, None
    if keep_save and failure and (text := failure.save()):
        # The name comes from the contents, so it overwrites nothing else.
        digest = hashlib.sha256(text.encode()).hexdigest()[:8]
        saved = keep_save(f"{probed.rules.name}-failure-{digest}.json", text)
    return Playtest(
        bundle,
        {count: search.played[count] for count in counts},
        search.decisions,
        failure,
        saved,
        tuple(search.context.warnings.values()),
        coverage(probed.branches, probed.branches_run()),
    )


def check_settings(games: int, seed: int, max_rounds: int) -> None:
    """Raises `UsageError` for what `playtest` cannot take."""
    for name, value in (("games", games), ("max_rounds", max_rounds)):
        if type(value) is not int or value < 1:
            raise UsageError(f"'{name}' must be a whole number, 1 or more")
    if type(seed) is not int or abs(seed) > MAX_SEED:
        raise UsageError("'seed' must be a whole number from -2**128 to 2**128")


class _Search:
    def __init__(
        self,
        context: SearchContext,
        counts: Sequence[int],
        games: int,
        seed: int,
        progress: Callable[[int], object] | None,
    ) -> None:
        self.context = context
        self.played: Counter[int] = Counter()
        self.decisions = 0
        self.shrinker: Shrinker | None = None
        self._counts = counts
        self._games = games
        self._seed = seed
        self._progress = progress
        self._sampler = Sampler(Random(seed))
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
            while self.shrinker is None and self.played.total() < self._games:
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
        if self.shrinker:
            self.shrinker.cut_steps()

    def _try_plain_plans(self, rng: Random) -> None:
        while not (self.shrinker or self._error) and self.played.total() < self._games:
            seed = self._seed * _SEEDS + rng.randrange(_SEEDS)
            self._fails(Plan(rng.choice(self._counts), rng.choice(POLICIES), seed, ()))

    def _fails(self, plan: Plan) -> bool:
        """An error is kept for `run` to raise, because Hypothesis would wrap it in one of its own."""
        if plan not in self._verdicts and self._error is None:
            try:
                fails = self.shrinker.takes_plan(plan) if self.shrinker else self._explore(plan)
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
        trial = Trial(self.context, plan.players, plan.seed, source, self._sampler)
        if failure := trial.run():
            self.shrinker = Shrinker(self.context, failure, self._sampler.latest)
        self.decisions += trial.decisions
        if self._progress:
            self._progress(self.played.total())
        return failure is not None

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
