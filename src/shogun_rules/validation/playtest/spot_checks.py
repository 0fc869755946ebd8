"""The costly checks of one game, and when each is made."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import partial

from shogun_rules.engine.api import CLOCK, Game, Input, inspect
from shogun_rules.engine.inspector.testing import Branch, GameTester
from shogun_rules.errors import ResampleError, RulesError
from shogun_rules.validation.playtest import mechanics, secrecy, simultaneity
from shogun_rules.validation.playtest.context import SearchContext
from shogun_rules.validation.playtest.findings import Finding, Place, cited, heading, of_error
from shogun_rules.validation.playtest.policies import InputSource
from shogun_rules.validation.playtest.sampling import Sampler

_MOST_FAILED_RESAMPLES = 25
_EAGERNESS_FOR_MEMORY = 2


class SpotChecks:
    """Follows a game from its start. A check raises a `Finding`, or leaves a warning in the context."""

    def __init__(self, context: SearchContext, sampler: Sampler, game: Game) -> None:
        self._context = context
        self._probed = context.probed
        self._is_due = sampler.is_due
        self._rng = sampler.rng
        self._game = game
        self._opening = game.copy()
        self._has_secrets = inspect(game.rules).secret_cell_count(len(game.players)) > 0
        self._together_start: Game | None = None
        self._together_steps: list[Input] = []

    def before_answer(self, player: str) -> None:
        game = self._game
        decision = inspect(game).question(player).decision
        kinds = [(decision, name) for name in dict.fromkeys(action.name for action in game.actions(player))]
        if self._is_due("refusals", kinds, 0.5):
            mechanics.check_refusals(game, player, self._rng)
        if self._is_due("prompt", kinds, 20):
            game.prompt(player)
        if self._has_secrets and self._is_due("question", kinds, 3):
            as_for_bots = self._rng.random() * self._context.questions_checked < _EAGERNESS_FOR_MEMORY
            self._context.questions_checked += 1
            self._resampling(
                partial(secrecy.check_question, game, player, self._rng, as_for_bots=as_for_bots)
            )
            # What others do within a block is played afresh.
            if inspect(game).block_kind != "negotiate" and self._together_start is None:
                self._warn_of_lost_state(player)

    def after_step(self, before: Game, step: Input, branches: Sequence[Branch]) -> None:
        game, block_kind = self._game, inspect(before).block_kind
        decision = None if step.player == CLOCK else inspect(before).question(step.player).decision
        kind = decision, step.text.partition(" ")[0]
        if block_kind == "together":
            self._check_together(before, step, [kind, *branches])
        elif block_kind and self._is_due("timing", [kind], 4):
            simultaneity.check_unnoticed(before, step, game, self._rng.choice(game.players))
        if self._has_secrets and self._is_due("step", [kind, *branches], 1.5):
            # A step that names a hidden card can be taken again only in a deal that keeps the mover's hand.
            movers = [step.player] if " " in step.text else []
            for viewer in dict.fromkeys([None, self._rng.choice(game.players), *movers]):
                self._resampling(partial(secrecy.check_step, self._probed, before, step, viewer, self._rng))
        if self._is_due("undo", [kind], 0.25):
            mechanics.check_undo(before, step, game)
            self._check_drawing()
        if self._is_due("copies", [(len(game.players), block_kind)], 0.3):
            mechanics.check_copies(before, step)

    def at_end(self, last: Input | None, decisions: int, source: InputSource) -> None:
        game = self._game
        mechanics.check_finished(game, last)
        viewer = self._rng.choice(game.players)
        game.view(viewer)
        if self._is_due("events", [None], 3):
            game.events(viewer)
        if self._has_secrets and self._is_due("playout", [None], 10):
            midway = self._opening
            for step in inspect(game).history.inputs()[: self._rng.randrange(decisions + 1)]:
                step.give_to(midway)
            self._resampling(partial(self._play_a_resample, midway, viewer, source, 2 * decisions))

    def _warn_of_lost_state(self, player: str) -> None:
        for variable in GameTester(self._game).lost_in_resamples(player):
            name = variable.name
            message = f"bots take '{name}' to have its start value: no pool, choice or roll accounts for it"
            self._context.warn(f"state {name}", Finding("resample", message, [Place(variable.at, "here")]))

    def _check_together(self, before: Game, step: Input, kinds: list[Hashable]) -> None:
        after = self._game
        if self._together_start is None:
            self._together_start, self._together_steps = before, []
        self._together_steps.append(step)
        if inspect(after).block_token is not inspect(before).block_token:
            start, self._together_start = self._together_start, None
            if self._is_due("order", kinds[:1], 10):
                simultaneity.check_order(self._probed, start, self._together_steps, after)
        elif len(after.players) > 1 and self._is_due("timing", kinds, 2):
            waiting = [player for player in after.to_act if player != step.player]
            outsider = self._rng.choice([player for player in after.players if player != step.player])
            for player in dict.fromkeys([outsider, *waiting[:1]]):
                simultaneity.check_timing(self._probed, before, step, after, player)

    def _check_drawing(self) -> None:
        try:
            GameTester(self._game).evaluate_shows(self._rng.choice([*self._game.players, None]))
        except RulesError as error:
            met = of_error(error)
            message = f"a part of the board cannot be drawn: {met.message}"
            self._context.warn("drawing", Finding("fault", message, met.places))

    def _play_a_resample(self, game: Game, viewer: str, source: InputSource, most_decisions: int) -> None:
        """Bots play on from resamples. A fault that only they meet does not spoil a game between people."""
        guess = game.resample(viewer, self._rng.getrandbits(63))
        try:
            for breach in inspect(guess).breaches():
                raise Finding("invariant", breach.message, [Place(breach.at, "here")])
            for decision in range(most_decisions):
                if not guess.over:
                    source.next_input(guess, -1, decision).give_to(guess)
        except (Finding, RulesError) as error:
            met = of_error(error)
            message = f"when the secrets are dealt afresh, as they are for bots, {met.message}"
            advice = "An 'only if' or an invariant tells what the secrets can be"
            self._context.warn("playout", Finding("resample", f"{message}. {advice}", met.places))

    def _resampling(self, check: Callable[[], None]) -> None:
        """Make a check that needs a resample. If none can be found, that is only a warning."""
        context, game = self._context, self._game
        try:
            if context.failed_resamples < _MOST_FAILED_RESAMPLES:
                check()
        except ResampleError as error:
            context.failed_resamples += 1
            message = f"secrecy could not be checked everywhere, and bots will guess badly there: {error}"
            prompt = game.prompt(next(iter(game.to_act), None))
            place = cited(game, prompt.source) if prompt else heading(game)
            context.warn("tries", Finding("resample", message, [place]))
