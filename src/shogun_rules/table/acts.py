"""Several steps of one player as one act, and looking ahead through them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from shogun_rules.engine.api import Action, Game, Json, inspect
from shogun_rules.errors import IllegalAction, Refusal, UsageError

MOST_STEPS = 200
"""In one act: those taken, and those taken back."""


class Trial(NamedTuple):
    """An act, tried on a copy of the game."""

    game: Game
    """After the steps, but for a last one that is `final`."""
    actions: list[Action]
    final: bool
    """Whether the last step would show the player something new, so that it was not tried."""


def tried(game: Game, player: str, tokens: Sequence[str], undo: int) -> Trial:
    """Raises `IllegalAction` if any step would be refused.

    Only the last step may show something. Else a player could look at a die, and have the act refused.
    """
    if isinstance(tokens, str) or not isinstance(tokens, Sequence) or not all(type(t) is str for t in tokens):
        raise UsageError(f"an act is a token or a list of tokens, not {tokens!r:.100}")
    if type(undo) is not int or undo < 0:
        raise UsageError(f"'undo' is a number of steps to take back: 0 or more, not {undo!r:.40}")
    if len(tokens) + undo > MOST_STEPS:
        raise UsageError(f"an act has at most {MOST_STEPS} steps")
    game, actions = game.copy(), list[Action]()
    for _ in range(undo):
        take_back(game, player)
    for number, token in enumerate(tokens, 1):
        action = inspect(game).action_for(player, token)
        actions.append(action)
        if not inspect(game).can_preview(player, action):
            if number == len(tokens):
                return Trial(game, actions, True)
            raise refused(game, "final", f"Step {number} may show something new, so it must end the act.")
        game.apply(player, action)
    return Trial(game, actions, False)


def draft(game: Game, player: str) -> list[dict[str, Json]]:
    game, steps = game.copy(), list[dict[str, Json]]()
    while len(steps) < MOST_STEPS:
        taken = inspect(game).history.last_action(player)
        try:
            game.undo(player)
        except IllegalAction:
            break
        prompt = game.prompt(player)
        assert prompt
        # Others' deals since may have made the same step illegal.
        option = next((option for option in prompt.options if option.action == taken), None)
        assert taken
        steps.append(
            {"question": prompt.text, "text": option.text if option else str(taken), "action": str(taken)}
        )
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
