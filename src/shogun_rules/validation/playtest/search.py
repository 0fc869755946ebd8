"""The search for faults. The native engine plays many games, and Python looks closely at a few."""

from __future__ import annotations

import hashlib
import logging
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from pathlib import Path
from random import Random

from shogun_rules.engine.api import Decision, inspect
from shogun_rules.engine.inspector.testing import Branch, ProbedRules
from shogun_rules.errors import UsageError
from shogun_rules.lab.engines import check_engine
from shogun_rules.lab.plan import Engine
from shogun_rules.native.api import NativeUnavailable, native_rules
from shogun_rules.overlay.layering import overlay
from shogun_rules.sources.bundle import Bundle
from shogun_rules.sources.finding import without_scenario_files
from shogun_rules.validation.edit import Edit
from shogun_rules.validation.playtest.context import SearchContext
from shogun_rules.validation.playtest.coverage import Coverage, coverage
from shogun_rules.validation.playtest.findings import MOST_FAILURES, Failure
from shogun_rules.validation.playtest.generating import PythonSearch, rerun
from shogun_rules.validation.playtest.observations import Observations, Probe, Recorded
from shogun_rules.validation.playtest.report import Playtest
from shogun_rules.validation.playtest.sampling import FocusedSampler, Sampler
from shogun_rules.validation.playtest.shrinking import Shrinker
from shogun_rules.validation.playtest.sweep import Sweep
from shogun_rules.validation.playtest.trial import MAX_ROUNDS, Trial

DEFAULT_GAMES = 48
"""Without the native engine. So few are not worth building it for, either."""
MAX_SEED = 2**128
_DECISIONS_IN_PYTHON = 3_000
_MOST_EXAMINED = 2
_SHARES_OF_SHRINKING = 4
"""Beside a native search, shrinking gets this much less work, so that the report is not long in coming."""

SaveKeeper = Callable[[str, str], Path]
"""Is given a name for a failed game's file, and the text of its save. Returns where it has put it."""

_log = logging.getLogger(__name__)


def playtest(
    bundle: Bundle,
    *,
    games: int | None = None,
    seed: int = 0,
    players: int | None = None,
    max_rounds: int = MAX_ROUNDS,
    engine: Engine = "auto",
    keep_save: SaveKeeper | None = None,
    progress: Callable[[int], object] | None = None,
) -> Playtest:
    """Search generated games for faults. Raises `RulesError` if the rules do not load.

    `players` keeps to one player count, and `progress` is told how many games are done.
    """
    return Search(bundle, Edit.of(bundle), games, seed, players, max_rounds, engine).run(keep_save, progress)


def check_settings(games: int | None, seed: int, max_rounds: int, engine: object = "auto") -> None:
    """Raises `UsageError` for what `playtest` cannot take."""
    for name, value in (("games", 1 if games is None else games), ("max_rounds", max_rounds)):
        if type(value) is not int or value < 1:
            raise UsageError(f"'{name}' must be a whole number, 1 or more")
    if type(seed) is not int or abs(seed) > MAX_SEED:
        raise UsageError("'seed' must be a whole number from -2**128 to 2**128")
    check_engine(engine)


class Search:
    """Making one builds the native engine, and settles how many `games` it will play."""

    def __init__(
        self,
        bundle: Bundle,
        edit: Edit,
        games: int | None,
        seed: int,
        players: int | None,
        max_rounds: int,
        engine: Engine,
    ) -> None:
        check_settings(games, seed, max_rounds, engine)
        self.probed = ProbedRules(overlay(without_scenario_files(bundle)))
        self.rules = rules = self.probed.rules
        self.counts = rules.players if players is None else [len(inspect(rules).players(players))]
        self.seed = seed
        self.observations = Observations()
        self.aims = edit.options_of(rules)
        self.sweep: Sweep | None = None
        self._bundle = bundle
        self._edit = edit
        self._context = SearchContext(self.probed, max_rounds)
        if engine == "native" or (engine == "auto" and (games is None or games > DEFAULT_GAMES)):
            try:
                native = native_rules(rules, coverage=True)
                self.sweep = Sweep(
                    native, self.observations, self.counts, seed, max_rounds, edit.wrote, list(self.aims)
                )
            except NativeUnavailable as error:
                if engine == "native":
                    raise
                _log.warning("Searching in Python, and so in far fewer games. %s", error)
        self.games = games or (self.sweep.usual_games if self.sweep else DEFAULT_GAMES)

    def run(self, keep_save: SaveKeeper | None, progress: Callable[[int], object] | None) -> Playtest:
        tell, sweep = progress or (lambda done: None), self.sweep
        played: Counter[int] = Counter()
        failures: list[Failure] = []
        in_python = self.games
        if sweep:
            affordable = max(len(self.counts), _DECISIONS_IN_PYTHON // sweep.length)
            in_python = min(affordable, DEFAULT_GAMES // 2, self.games // 2)
            sweep.run(self.games - in_python, tell)
            played, failures = sweep.played.copy(), self._native_failures(sweep)
        self._context.known |= {failure.finding.identity for failure in failures}
        if any(failure.finding.kind == "no_end" for failure in failures):
            in_python = 0  # Each would run to the limit of rounds.
        before = played.total()
        python = PythonSearch(
            self._context,
            self.observations,
            Sampler(Random(self.seed), self._is_new if sweep else lambda kind: True),
            self.counts,
            in_python,
            self.seed,
            _SHARES_OF_SHRINKING if sweep else 1,
            lambda n: tell(before + n),
        )
        for game in self._games_of_the_edit() if in_python else ():
            python.examine(game)
        python.run()
        failures += python.failures
        played += python.played
        for branch, number in self.probed.counts().items():
            if branch.kind == "effects" or not sweep:  # These include the steps that checks take again.
                self.observations.times[Probe(branch.line.at, branch.line.rule, branch.kind)] += abs(number)
        return Playtest(
            self._bundle,
            self.rules,
            {count: played[count] for count in self.counts},
            python.decisions + (sweep.decisions if sweep else 0),
            tuple(failures),
            tuple(self._saved(failure, keep_save) for failure in failures),
            tuple(self._context.warnings.values()),
            self.coverage(),
            "native" if sweep else "python",
        )

    def coverage(self) -> Coverage:
        met = self.observations.games_with
        ran = {b for b in self.probed.branches if met[Probe(b.line.at, b.line.rule, b.kind)]}
        return coverage(self.probed.branches, ran | self.probed.branches_run())

    def _is_new(self, kind: Hashable) -> bool:
        """Whether a branch, or a decision with the name of an action, bears on the edit."""
        match kind:
            case Branch():
                return self._edit.wrote(kind.line.at)
            case (Decision() as decision, name):
                return self._edit.wrote(decision.at) or f"{decision.rule}.{name}" in self.aims
        return not self._edit.has_base

    def _native_failures(self, sweep: Sweep) -> list[Failure]:
        """Python plays each suspect again, for its message and its save, and then shrinks it."""
        found: dict[object, Failure] = {}
        for suspects in sweep.suspects():
            for game, is_overlong in suspects if len(found) < MOST_FAILURES else ():
                source, no_checks = rerun(self._context, game), FocusedSampler(Random(0), None)
                audited = () if is_overlong else None
                if failure := Trial(self._context, game.players, game.seed, source, no_checks, audited).run():
                    found.setdefault(failure.finding.identity, failure)
                    if failure.finding.kind != "invariant":
                        break
        shrinkers = [
            Shrinker(self._context, failure, None, _SHARES_OF_SHRINKING * len(found))
            for failure in found.values()
        ]
        for shrinker in shrinkers:
            shrinker.cut_steps()
        return sorted((shrinker.best for shrinker in shrinkers), key=lambda failure: failure.decisions)

    def _games_of_the_edit(self) -> Iterator[Recorded]:
        """Native games that ran the edit's rarest lines, which Python's own few might well miss."""
        seen = self.observations
        own = [p for p in seen.times if self._edit.wrote(p.at) and 2 * seen.games_with[p] < seen.games]
        games = dict.fromkeys(seen.examples[probe] for probe in sorted(own, key=seen.games_with.__getitem__))
        yield from list(games)[:_MOST_EXAMINED]

    def _saved(self, failure: Failure, keep_save: SaveKeeper | None) -> Path | None:
        if not (keep_save and (text := failure.save())):
            return None
        # The name comes from the contents, so it overwrites nothing else.
        digest = hashlib.sha256(text.encode()).hexdigest()[:8]
        return keep_save(f"{self.rules.name}-failure-{digest}.json", text)
