"""Several steps of one player as one act, and looking ahead through them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from shogun_rules.engine.api import Action, Game, Json, inspect
from shogun_rules.errors import IllegalAction, Refusal, UsageError

MOST_STEPS = 200
"""In one act: those taken, and those taken back."""


class Trial(NamedTuple):
    """Steps, tried on a copy of the game."""

    game: Game
    """After the steps, but for a last one that is `final`."""
    tokens: list[str]
    final: bool
    """Whether the last step would show the player something new, so that it was not tried."""


def actions_for(game: Game, player: str, tokens: Sequence[str], undo: int) -> list[Action]:
    """The actions of an act. Raises `IllegalAction` if any step would be refused."""
    game, actions = _taken_back(game, player, tokens, undo), list[Action]()
    for number, token in enumerate(tokens):
        if actions and not _looked_through(game, player, actions[-1]):
            raise _must_end(game, number)
        actions.append(inspect(game).action_for(player, token))
    return actions


def tried(game: Game, player: str, steps: Sequence[str], undo: int) -> Trial:
    """Each step is a token, or an action's text. Raises `IllegalAction` if any would be refused."""
    game, tokens, final = _taken_back(game, player, steps, undo), list[str](), False
    for number, step in enumerate(steps):
        if final:
            raise _must_end(game, number)
        action = inspect(game).action_for(player, step, or_text=True)
        tokens.append(inspect(game).token_for(player, action))
        final = not _looked_through(game, player, action)
    return Trial(game, tokens, final)


def _taken_back(game: Game, player: str, steps: Sequence[str], undo: int) -> Game:
    if not isinstance(steps, list | tuple) or not all(isinstance(step, str) for step in steps):
        raise UsageError(f"the steps of an act are a list of strings, not {steps!r:.100}")
    if type(undo) is not int or undo < 0:
        raise UsageError(f"'undo' is a number of steps to take back: 0 or more, not {undo!r:.40}")
    if len(steps) + undo > MOST_STEPS:
        raise UsageError(f"an act has at most {MOST_STEPS} steps")
    game = game.copy()
    for _ in range(undo):
        take_back(game, player)
    return game


def _looked_through(game: Game, player: str, action: Action) -> bool:
    """Takes the step, unless it would show the player something new."""
    if can_preview := inspect(game).can_preview(player, action):
        game.apply(player, action)
    return can_preview


def _must_end(game: Game, number: int) -> IllegalAction:
    # Else a player could roll a die, and learn it from how the next step is refused.
    return refused(game, "final", f"Step {number} may show something new, so it must end the act.")


def draft(game: Game, player: str) -> list[dict[str, Json]]:
    """The steps that the player could take back, oldest first."""
    game, steps = game.copy(), list[dict[str, Json]]()
    while len(steps) < MOST_STEPS // 2 and (taken := inspect(game).history.last_action(player)):
        try:
            game.undo(player)
        except IllegalAction:
            break
        prompt = game.prompt(player)
        assert prompt
        # What others have done since may have made the same step illegal.
        text = next((option.text for option in prompt.options if option.action == taken), str(taken))
        steps.append({"question": prompt.text, "text": text, "action": str(taken)})
    return steps[::-1]


def take_back(game: Game, player: str) -> None:
    try:
        game.undo(player)
    except IllegalAction:
        text = "There is no step to take back, or it showed something, or others have acted since."
        raise refused(game, "undoable", text) from None


def refused(game: Game, condition: str, text: str) -> IllegalAction:
    refusal = Refusal(condition, text, str(inspect(game.rules).heading))
    return IllegalAction(str(refusal), refusal)
