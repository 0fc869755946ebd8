"""Rules that can be watched as they run, line by line."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from attrs import Factory, define, frozen

from shogun_rules.checker.check import check
from shogun_rules.compiler.compiling import compile_rules
from shogun_rules.compiler.lowering.unit import Probing
from shogun_rules.compiler.program import State
from shogun_rules.engine import audit, events
from shogun_rules.engine.events import Event
from shogun_rules.engine.game import Game, Rules
from shogun_rules.engine.inspector.games import Breach
from shogun_rules.engine.inspector.history import Input
from shogun_rules.engine.inspector.testing.faults import RuleLine, rule_lines
from shogun_rules.engine.inspector.testing.listening import MistakeListener, NegativeCost, ToldSecret
from shogun_rules.engine.inspector.testing.probes import Probes, running_lines
from shogun_rules.engine.secrecy import views
from shogun_rules.errors import RulesError
from shogun_rules.overlay.merged import Ruleset

_MOST_WRITES_AUDITED = 5_000


@frozen(eq=False)
class Branch:
    """Lines that are entered as a whole. Branches compare by identity, which is quick."""

    line: RuleLine
    kind: str
    """Either "branch" or "option", or for a whole rule its first word, such as "phase" or "def".

    The kinds "runs" and "effects" count how often one line runs, and what it changes; "changes" serves them.
    """


@define
class StepReport:
    """What one step did. It is filled in once the step is over."""

    branches: list[Branch] = Factory(list)
    mistake: ToldSecret | NegativeCost | None = None


class StepEvents(NamedTuple):
    events: list[Event]
    """Every player's, from the start of the game."""
    before_step: int
    before_change: int | None
    """How many there were when the watched lines first changed the state, if they did."""


class ProbedRules:
    """A ruleset compiled with probes. The games given to its methods must be games of its `rules`.

    Raises `RulesError` if the rules do not load. Use it from one thread.
    """

    def __init__(self, ruleset: Ruleset) -> None:
        self._probes = Probes()
        program = compile_rules(check(ruleset), Probing.ALL)
        self.rules = Rules(ruleset.bundle, program, self._probes.functions)
        lines = rule_lines(branch.line for branch in program.branches)
        self.branches = tuple(Branch(line, b.kind) for line, b in zip(lines, program.branches, strict=True))
        self._ran_earlier: set[int] = set()

    def branches_run(self) -> set[Branch]:
        """The branches that any game has run so far."""
        return {self.branches[number] for number in self._ran_earlier | self._probes.ran}

    def counts(self) -> dict[Branch, int]:
        """The counts of runs and effects, in all games so far."""
        return {self.branches[number]: count for number, count in self._probes.counts.items()}

    @contextmanager
    def reporting(self, players: int) -> Iterator[StepReport]:
        """Watch one step, or the set-up, of a game with so many players."""
        probes, report = self._probes, StepReport()
        probes.listener = listener = MistakeListener(self.rules._machine(players))
        self._ran_earlier |= probes.ran
        probes.ran.clear()
        try:
            yield report
        finally:
            probes.listener = None
        report.branches = [self.branches[number] for number in sorted(probes.ran)]
        report.mistake = listener.first_mistake()

    def observations_during(self, game: Game, step: Input, viewer: str | None) -> list[object]:
        """Take a step, and return a key for each state that the viewer would see in the course of it."""
        machine = game._machine
        seat = machine.seat(viewer)
        seen: list[object] = [views.observed(machine, game._state, seat)]

        def on_write(s: State) -> None:
            if (now := views.observed(machine, s, seat)) != seen[-1]:
                seen.append(now)

        with self._probes.watching(on_write):
            step.give_to(game)
        return seen

    def events_during(self, game: Game, step: Input, lines: Container[str]) -> StepEvents:
        """Take a step, and watch these lines, each a `file:line`."""
        machine, first = game._machine, None
        start = sum(1 for _ in events.everything(machine, game._history, game._state))

        def on_write(s: State) -> None:
            nonlocal first
            if first is None and any(str(line.at) in lines for line in running_lines(machine)):
                first = sum(1 for _ in events.everything(machine, game._history, s))

        with self._probes.watching(on_write):
            step.give_to(game)
        return StepEvents(list(events.everything(machine, game._history, game._state))[::-1], start, first)

    def last_change(self, cell: str, start: Game, steps: list[Input]) -> tuple[RuleLine, ...]:
        """The line that last changes a cell when a copy of the game takes these steps, and its callers."""
        machine, game = start._machine, start.copy()
        slot = next(slot for slot, candidate in machine.cells.at.items() if candidate.name == cell)
        value = start._state[slot]
        found: tuple[RuleLine, ...] = ()

        def on_write(s: State) -> None:
            nonlocal found, value
            if s[slot] != value:
                found, value = running_lines(machine), s[slot]

        with self._probes.watching(on_write):
            for step in steps:
                step.give_to(game)
        return found

    def cause_in_step(self, breach: Breach, before: Game, step: Input) -> tuple[RuleLine, ...]:
        """The line of a step from which on the breach stood, and its callers; or none."""
        return self._cause(breach, len(before.players), before._state, lambda: step.give_to(before.copy()))

    def cause_in_setup(self, breach: Breach, players: int, seed: int) -> tuple[RuleLine, ...]:
        """The same for all that a new game does before its first decision."""
        start = self.rules._machine(players).blank
        return self._cause(breach, players, start, lambda: self.rules.new_game(players, seed))

    def _cause(
        self, breach: Breach, players: int, start: State, play: Callable[[], object]
    ) -> tuple[RuleLine, ...]:
        machine = self.rules._machine(players)
        auditor, writes = audit.Auditor(machine, [breach.at]), 0
        found: tuple[RuleLine, ...] = ()

        def is_broken(s: State) -> bool:
            with suppress(RulesError):  # Midway, an invariant may have no meaning.
                return bool(auditor.breaches(s))
            return True

        def on_write(s: State) -> None:
            nonlocal found, writes
            writes += 1
            if writes <= _MOST_WRITES_AUDITED:
                found = (found or running_lines(machine)) if is_broken(s) else ()

        if not is_broken(start[:]):
            with self._probes.watching(on_write):
                play()
        return () if found and found[0].rule == "the round" else found
