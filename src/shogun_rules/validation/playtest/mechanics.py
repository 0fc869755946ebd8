"""What the engine promises of every game, whatever its rules: refusals, undo, copies and saves."""

from __future__ import annotations

import pickle
from contextlib import suppress
from random import Random

from shogun_rules.engine.api import CLOCK, Action, Game, Input, inspect
from shogun_rules.engine.inspector.testing import Comparison, GameTester
from shogun_rules.engine.saves import recordings as saves
from shogun_rules.errors import IllegalAction, SaveError
from shogun_rules.validation.playtest.findings import Finding, heading

_ACTIONS_TRIED = 12


def _fingerprint(game: Game) -> object:
    """Equal for two games that stand at the same point, with the same events and the same luck to come."""
    return (
        GameTester(game).state_key(),
        (game.round, game.phase, game.result),
        [(player, game.actions(player)) for player in game.to_act],
        [inspect(game).history.event_count(player) for player in (*game.players, None)],
    )


def some_actions(game: Game, player: str, rng: Random) -> list[Action]:
    """A sample of the actions, legal or not, of the kinds that the player's decision offers."""
    kinds = inspect(game).question(player).decision.action_kinds
    chosen = [*kinds, *rng.choices(kinds, k=_ACTIONS_TRIED)]
    return list(dict.fromkeys(game.rules.actions[rng.choice(kind.ids)] for kind in chosen))


def check_refusals(game: Game, player: str, rng: Random) -> None:
    tried = [
        (player, action) for action in [*some_actions(game, player, rng), rng.choice(game.rules.actions)]
    ]
    tried += [(other, rng.choice(game.actions(player))) for other in game.players]
    before, game = _fingerprint(game), game.copy()
    for who, action in tried:
        refusal = game.why_not(who, action)
        if action in game.actions(who):
            _require(game, refusal is None, f"'{action}' is listed for {who}, and refused")
        else:
            _require(
                game, _is_refused(game, who, action), f"'{action}' is not listed for {who}, and accepted"
            )
            _require(
                game,
                bool(refusal and refusal.text and refusal.source),
                f"'{action}' is refused with no reason",
            )
    _require(game, _fingerprint(game) == before, "a refused action changed the game")


def check_undo(before: Game, step: Input, after: Game) -> None:
    earlier, later = _fingerprint(before), _fingerprint(after)
    undone = after.copy()
    undone.undo()
    _require(after, _fingerprint(undone) == earlier, f"something of '{step.text}' survives undo")
    if step.player != CLOCK and after.can_undo(step.player):
        _require(
            after,
            not Comparison(before, after).second_shows_more(),
            f"'{step.text}' showed something new, and may be undone",
        )
        undone = after.copy()
        with suppress(IllegalAction):
            undone.undo(step.player)
        _require(
            after, _fingerprint(undone) == earlier, f"something of '{step.text}' survives its player's undo"
        )
    step.give_to(undone)
    _require(after, _fingerprint(undone) == later, f"'{step.text}' comes out differently after an undo")
    _require(after, _fingerprint(after) == later, "playing on in a copy changed the original")


def check_copies(game: Game, step: Input) -> None:
    """A loaded save and a pickle are the same game, under the same variants, and share nothing with it."""
    now, ahead = _fingerprint(game), game.copy()
    step.give_to(ahead)
    try:
        loaded = saves.loads(game.dumps(trusted=True), trusted=True)
    except SaveError as error:
        raise _engine_fault(game, f"a save does not open: {error}") from None
    for name, copy in (
        ("pickle", pickle.loads(pickle.dumps(loaded))),
        ("save", loaded),
        ("copy", game.copy()),
    ):
        _require(game, copy.rules.variants == game.rules.variants, f"a {name} loses its variants")
        _require(game, _fingerprint(copy) == now, f"a {name} differs from its game")
        step.give_to(copy)
        _require(game, _fingerprint(copy) == _fingerprint(ahead), f"a {name} goes on differently")
    _require(game, _fingerprint(game) == now, "playing on in a copy changed the original")


def check_finished(game: Game, last: Input | None) -> None:
    offered = game.to_act or any(game.actions(player) or game.prompt(player) for player in game.players)
    _require(game, not offered, "a finished game still offers moves")
    if last and last.player != CLOCK:
        _require(game, _is_refused(game.copy(), last.player, last.text), "a finished game accepts a move")


def _is_refused(game: Game, player: str, action: Action | str) -> bool:
    try:
        game.apply(player, action)
    except IllegalAction:
        return True
    return False


def _require(game: Game, holds: bool, otherwise: str) -> None:
    if not holds:
        raise _engine_fault(game, otherwise)


def _engine_fault(game: Game, message: str) -> Finding:
    return Finding("engine", message, [heading(game)])
