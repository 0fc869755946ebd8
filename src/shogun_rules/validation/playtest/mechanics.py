"""What the engine promises of every game, whatever its rules: refusals, undo, copies and saves."""

from __future__ import annotations

import pickle
from contextlib import suppress
from random import Random

from shogun_rules.compiler.program import DRAWS
from shogun_rules.engine import inspection, records
from shogun_rules.engine.actions import Action
from shogun_rules.engine.game import Game
from shogun_rules.engine.records import CLOCK, Input
from shogun_rules.engine.saves import format as saves
from shogun_rules.errors import IllegalAction, SaveError
from shogun_rules.validation.playtest.findings import Finding, heading

_ACTIONS_TRIED = 12


def standing(game: Game) -> object:
    """Equal for two games that stand at the same point, with the same events and the same luck to come."""
    machine, s = inspection.workings(game)
    return (
        [s[slot] for slot in machine.cells.at],
        (game.round, game.phase, game.result, s[DRAWS]),
        [(player, game.actions(player)) for player in game.to_act],
        [records.event_count(game, player) for player in (*game.players, None)],
    )


def some_actions(game: Game, player: str, rng: Random) -> list[Action]:
    """Of the kinds that the player's decision takes, legal or not."""
    decision = inspection.program_of(game.rules).points[inspection.question(game, player)[0]].decision
    assert decision
    families = [option.family for option in decision.options]
    chosen = families + rng.choices(families, k=_ACTIONS_TRIED)
    return list(dict.fromkeys(game.rules.actions[f.first_id + rng.randrange(f.size)] for f in chosen))


def check_refusals(game: Game, player: str, rng: Random) -> None:
    tried = [
        (player, action) for action in [*some_actions(game, player, rng), rng.choice(game.rules.actions)]
    ]
    tried += [(other, rng.choice(game.actions(player))) for other in game.players]
    before, game = standing(game), game.copy()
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
    _require(game, standing(game) == before, "a refused action changed the game")


def check_undo(before: Game, step: Input, after: Game) -> None:
    earlier, later = standing(before), standing(after)
    undone = after.copy()
    undone.undo()
    _require(after, standing(undone) == earlier, f"something of '{step.text}' survives undo")
    if step.player != CLOCK and after.can_undo(step.player):
        _require(
            after, not _shows_more(before, after), f"'{step.text}' showed something new, and may be undone"
        )
        undone = after.copy()
        with suppress(IllegalAction):
            undone.undo(step.player)
        _require(after, standing(undone) == earlier, f"something of '{step.text}' survives its player's undo")
    step.give_to(undone)
    _require(after, standing(undone) == later, f"'{step.text}' comes out differently after an undo")
    _require(after, standing(after) == later, "playing on in a copy changed the original")


def check_twins(game: Game, step: Input) -> None:
    """A loaded save and a pickle are the same game, under the same variants, and share nothing with it."""
    now, ahead = standing(game), game.copy()
    step.give_to(ahead)
    try:
        loaded = saves.loads(game.dumps())
    except SaveError as error:
        raise _engine_fault(game, f"a save does not open: {error}") from None
    for name, twin in (
        ("pickle", pickle.loads(pickle.dumps(loaded))),
        ("save", loaded),
        ("copy", game.copy()),
    ):
        _require(game, twin.rules.variants == game.rules.variants, f"a {name} loses its variants")
        _require(game, standing(twin) == now, f"a {name} differs from its game")
        step.give_to(twin)
        _require(game, standing(twin) == standing(ahead), f"a {name} goes on differently")
    _require(game, standing(game) == now, "playing on in a copy changed the original")


def check_finished(game: Game, last: Input | None) -> None:
    offered = game.to_act or any(game.actions(player) or game.prompt(player) for player in game.players)
    _require(game, not offered, "a finished game still offers moves")
    if last and last.player != CLOCK:
        _require(game, _is_refused(game.copy(), last.player, last.text), "a finished game accepts a move")


def _shows_more(before: Game, after: Game) -> bool:
    (machine, s), (_, later) = inspection.workings(before), inspection.workings(after)
    masks = machine.cells.masks
    return s[DRAWS] != later[DRAWS] or any(
        masks(later, cell)[0] & ~masks(s, cell)[0] for cell in machine.cells.secret
    )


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
