"""Hypothesis draws each game's plan, and shrinks one that fails. The engine plays the rest."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from random import Random
from tempfile import TemporaryDirectory

import hypothesis
from attrs import frozen
from hypothesis import strategies
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.errors import NoSuchExample

from shogun_rules.checker.check import check
from shogun_rules.compiler.assembly import compile_rules
from shogun_rules.engine import inspection
from shogun_rules.engine.rules import Rules
from shogun_rules.overlay.layering import overlay
from shogun_rules.sources.bundle import Bundle
from shogun_rules.sources.finding import without_scenario_files
from shogun_rules.validation.playtest.coverage import Coverage, coverage
from shogun_rules.validation.playtest.findings import Failure, Finding
from shogun_rules.validation.playtest.policies import POLICIES, Plan, Players
from shogun_rules.validation.playtest.sampling import Sampler
from shogun_rules.validation.playtest.shrinking import Shrinker
from shogun_rules.validation.playtest.trial import MAX_ROUNDS, Bench, Trial
from shogun_rules.validation.probes import Probes

DEFAULT_GAMES = 48
_SEEDS = 2**20


@frozen
class Playtest:
    games: dict[int, int]
    """How many were played at each player count."""
    decisions: int
    failure: Failure | None
    """The search stops at the first."""
    warnings: tuple[Finding, ...]
    coverage: Coverage


def playtest(
    bundle: Bundle,
    *,
    games: int = DEFAULT_GAMES,
    seed: int = 0,
    players: int | None = None,
    max_rounds: int = MAX_ROUNDS,
    progress: Callable[[int], object] | None = None,
) -> Playtest:
    """Raises `RulesError` if the rules do not load. `progress` is told how many games are done."""
    bundle, probes = without_scenario_files(bundle), Probes()
    program = compile_rules(check(overlay(bundle)), probes=True)
    rules = Rules(bundle, program, probes.functions)
    counts = rules.players if players is None else [len(inspection.players_of(rules, players))]
    search = _Search(Bench(rules, probes, max_rounds), counts, games, seed, progress)
    search.run()
    return Playtest(
        {count: search.played[count] for count in counts},
        search.decisions,
        search.shrinker.best if search.shrinker else None,
        tuple(search.bench.warnings.values()),
        coverage(program.branches, search.bench.covered | probes.ran),
    )


class _Search:
    def __init__(
        self,
        bench: Bench,
        counts: Sequence[int],
        games: int,
        seed: int,
        progress: Callable[[int], object] | None,
    ) -> None:
        self.bench = bench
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
                with suppress(NoSuchExample):
                    hypothesis.find(plans, self._fails, settings=settings, random=rng)
        if self.shrinker:
            self.shrinker.cut_steps()

    def _fails(self, plan: Plan) -> bool:
        if plan not in self._verdicts:
            self._verdicts[plan] = self.shrinker.takes_plan(plan) if self.shrinker else self._explore(plan)
        return self._verdicts[plan]

    def _explore(self, plan: Plan) -> bool:
        if not self._is_wanted(plan):
            return False
        self._seeds.add(plan.seed)
        self._kinds[plan.players, plan.policy] += 1
        self.played[plan.players] += 1
        source = Players(plan, inspection.players_of(self.bench.rules, plan.players))
        trial = Trial(self.bench, plan.players, plan.seed, source, self._sampler)
        if failure := trial.run():
            self.shrinker = Shrinker(self.bench, failure, self._sampler.latest)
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
