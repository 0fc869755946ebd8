"""Plays one plan to its end, checking as it goes."""

from __future__ import annotations

from collections.abc import Callable, Container, Hashable
from functools import partial

from attrs import Factory, define

from shogun_rules.compiler.program import State
from shogun_rules.engine import inspection, records
from shogun_rules.engine.audit import Auditor
from shogun_rules.engine.faults import RunTimeFault
from shogun_rules.engine.game import Game
from shogun_rules.engine.records import CLOCK, Input
from shogun_rules.engine.rules import Rules
from shogun_rules.engine.secrecy import redrawing as secrets
from shogun_rules.engine.secrecy import views
from shogun_rules.errors import IllegalAction, ResampleError
from shogun_rules.syntax.source import Position
from shogun_rules.validation.playtest import blame, mechanics, secrecy, simultaneity
from shogun_rules.validation.playtest.findings import Failure, Finding, Place, along, cited, heading, of_fault
from shogun_rules.validation.playtest.listening import listening
from shogun_rules.validation.playtest.policies import Source
from shogun_rules.validation.playtest.sampling import Sampler
from shogun_rules.validation.probes import Probes

MAX_ROUNDS = 300
MAX_DECISIONS_IN_A_ROUND = 50_000
_MOST_FAILED_RESAMPLES = 25


@define
class Bench:
    """What the trials of one search share."""

    rules: Rules
    probes: Probes
    max_rounds: int
    warnings: dict[str, Finding] = Factory(dict)
    """The first of each sort."""
    failed_resamples: int = 0
    covered: set[int] = Factory(set)
    """The branches that ran before the latest step. The probes have the rest."""


class Trial:
    def __init__(
        self,
        bench: Bench,
        players: int,
        seed: int,
        source: Source,
        sampler: Sampler,
        audited: Container[Position] | None = None,
    ) -> None:
        self._bench = bench
        self._players = players
        self._seed = seed
        self._source = source
        self._sampler = sampler
        self._rng = sampler.rng
        self._machine = inspection.machine_of(bench.rules, players)
        self._auditor = Auditor(self._machine, audited)
        self._has_secrets = bool(self._machine.cells.secret)
        self._faulting: Input | None = None
        self._block: tuple[Game, list[Input]] | None = None
        """The start of the running `together`, and its inputs so far."""
        self.game: Game | None = None
        self.decisions = 0

    def run(self, most_decisions: int | None = None) -> Failure | None:
        try:
            self._play(most_decisions)
        except (Finding, RunTimeFault) as error:
            finding = error if isinstance(error, Finding) else of_fault(error)
            return Failure(finding, self._players, self._seed, self.game, self._faulting, self.decisions)
        return None

    def _play(self, most_decisions: int | None) -> None:
        start = partial(self._bench.rules.new_game, self._players, self._seed)
        with listening(self._machine, self._bench.probes):
            self.game = game = start()
        self._audit(game, self._machine.blank, start)
        opening, step = game.copy(), None
        round_, round_began = game.round, 0
        while not game.over:
            if self.decisions == most_decisions:
                return
            if game.round != round_:
                round_, round_began = game.round, self.decisions
            self._check_progress(game, self.decisions - round_began)
            step = self._source.next_input(game, self.decisions, self.decisions - round_began)
            if step.player != CLOCK:
                self._check_question(game, step.player)
            self._take(game, step)
        self._check_end(opening, game, step)

    def _take(self, game: Game, step: Input) -> None:
        before = game.copy()
        self._sampler.rest()
        kind = step.player != CLOCK and inspection.question(game, step.player)[0], step.text.partition(" ")[0]
        self.decisions += 1
        ran = self._bench.probes.ran
        self._bench.covered |= ran
        ran.clear()
        with listening(self._machine, self._bench.probes):
            self._faulting = step
            try:
                step.give_to(game)
            except IllegalAction as error:
                here = cited(game, error.refusal.source) if error.refusal else heading(game)
                raise Finding("engine", f"a listed action is refused: {error}", [here]) from None
            self._faulting = None
        branches = sorted(ran)
        self._audit(game, inspection.workings(before)[1], lambda: step.give_to(before.copy()))
        if inspection.block_kind(before) == "together":
            self._check_together(before, step, game, [kind, *branches])
        elif inspection.running_block(before) and self._sampler.is_due("timing", [kind], 4):
            simultaneity.check_unnoticed(before, step, game, self._rng.choice(game.players))
        if self._has_secrets and self._sampler.is_due("step", [kind, *branches], 1.5):
            for viewer in (None, self._rng.choice(game.players)):
                self._resampling(
                    partial(secrecy.check_step, self._bench.probes, before, step, viewer, self._rng)
                )
        if self._sampler.is_due("undo", [kind], 0.25):
            mechanics.check_undo(before, step, game)
            self._draw(game)
        if self._sampler.is_due("twins", [(self._players, inspection.block_kind(before))], 0.3):
            mechanics.check_twins(before, step)

    def _audit(self, game: Game, start: State, again: Callable[[], object]) -> None:
        for breach in self._auditor.breaches(inspection.workings(game)[1]):
            raise blame.for_breach(self._machine, self._bench.probes, breach, start, again)
        for player in game.to_act:
            game.actions(player)  # In a simultaneous block, only this finds a player with no move.

    def _check_question(self, game: Game, player: str) -> None:
        point = inspection.question(game, player)[0]
        kinds = [(point, name) for name in dict.fromkeys(action.name for action in game.actions(player))]
        if self._sampler.is_due("refusals", kinds, 0.5):
            mechanics.check_refusals(game, player, self._rng)
        if self._sampler.is_due("prompt", kinds, 20):
            game.prompt(player)
        if self._has_secrets and self._sampler.is_due("question", kinds, 3):
            self._resampling(partial(secrecy.check_question, game, player, self._rng))
            # What others do within a block is played afresh.
            if inspection.block_kind(game) != "negotiate" and self._block is None:
                self._note_forgotten(game, player)

    def _note_forgotten(self, game: Game, player: str) -> None:
        machine, s = inspection.workings(game)
        for cell in secrets.forgotten(
            machine, s, machine.cells.hidden(s, machine.viewer(machine.seat(player)))
        ):
            name = cell.variable.name
            message = f"bots take '{name}' to have its start value: no pool, choice or roll accounts for it"
            self._bench.warnings.setdefault(
                f"state {name}", Finding("resample", message, [Place(cell.variable.at, "here")])
            )

    def _check_together(self, before: Game, step: Input, after: Game, kinds: list[Hashable]) -> None:
        start, steps = self._block = self._block or (before, [])
        steps.append(step)
        if inspection.running_block(after) is not inspection.running_block(before):
            self._block = None
            if self._sampler.is_due("order", kinds[:1], 10):
                simultaneity.check_order(self._bench.probes, start, steps, after)
        elif self._sampler.is_due("timing", kinds, 2):
            waiting = [player for player in after.to_act if player != step.player]
            outsider = self._rng.choice([player for player in after.players if player != step.player])
            for player in dict.fromkeys([outsider, *waiting[:1]]):
                simultaneity.check_timing(self._bench.probes, before, step, after, player)

    def _draw(self, game: Game) -> None:
        machine, s = inspection.workings(game)
        try:
            with machine.running(s):
                known = views.masked(machine, s, self._rng.choice([*machine.seats, None]))
                for show in machine.program.shows:
                    machine.code[show.function](known)
        except RunTimeFault as fault:
            message = f"a part of the board cannot be drawn: {fault.message}"
            self._bench.warnings.setdefault("drawing", Finding("fault", message, along(fault.trail)))

    def _check_progress(self, game: Game, decisions_in_round: int) -> None:
        if game.round > self._bench.max_rounds:
            sites = inspection.program_of(game.rules).events
            ends = [Place(site.line.at, "it would end here") for site in sites if site.kind == "ended"]
            message = f"the game has not ended after {self._bench.max_rounds:,} rounds"
            raise Finding("no_end", message if ends else "no rule ever says 'end'", ends or [heading(game)])
        if decisions_in_round > MAX_DECISIONS_IN_A_ROUND:
            prompt = game.prompt(game.to_act[0])
            assert prompt
            message = f"round {game.round} has not ended after {MAX_DECISIONS_IN_A_ROUND:,} decisions"
            raise Finding("no_end", message, [cited(game, prompt.source, "it is still asking this")])

    def _check_end(self, opening: Game, game: Game, last: Input | None) -> None:
        mechanics.check_finished(game, last)
        viewer = self._rng.choice(game.players)
        game.view(viewer)
        if self._sampler.is_due("events", [None], 3):
            game.events(viewer)
        if self._has_secrets and self._sampler.is_due("playout", [None], 10):
            for step in records.inputs(game)[: self._rng.randrange(self.decisions + 1)]:
                step.give_to(opening)
            self._resampling(partial(self._play_a_resample, opening, viewer))

    def _play_a_resample(self, game: Game, viewer: str) -> None:
        """Bots play on from resamples. A fault that only they meet does not spoil a game between people."""
        guess = game.resample(viewer, self._rng.getrandbits(63))
        try:
            for breach in inspection.breaches(guess):
                raise Finding("invariant", breach.message, [Place(breach.at, "here")])
            for decision in range(2 * self.decisions):
                if not guess.over:
                    self._source.next_input(guess, -1, decision).give_to(guess)
        except (Finding, RunTimeFault) as error:
            met = error if isinstance(error, Finding) else of_fault(error)
            message = f"when the secrets are dealt afresh, as they are for bots, {met.message}"
            advice = "An 'only if' or an invariant tells what the secrets can be"
            self._bench.warnings.setdefault(
                "playout", Finding("resample", f"{message}. {advice}", met.places)
            )

    def _resampling(self, check: Callable[[], None]) -> None:
        bench = self._bench
        try:
            if bench.failed_resamples < _MOST_FAILED_RESAMPLES:
                check()
        except ResampleError as error:
            bench.failed_resamples += 1
            message = f"secrecy could not be checked everywhere, and bots will guess badly there: {error}"
            assert self.game
            prompt = self.game.prompt(next(iter(self.game.to_act), None))
            place = cited(self.game, prompt.source) if prompt else heading(self.game)
            bench.warnings.setdefault("tries", Finding("resample", message, [place]))
