"""Secret choices made at the same time: their order must not matter, and their timing must not show."""

from __future__ import annotations

from shogun_rules.engine.api import CLOCK, Game, Input, inspect
from shogun_rules.engine.inspector.testing import Comparison, GameTester, ProbedRules
from shogun_rules.errors import IllegalAction
from shogun_rules.validation.playtest.findings import Finding, Place, cited, places_of

_ADVICE = "In 'together', each part may use only what is its player's own; do the rest after it"


def check_order(probed: ProbedRules, start: Game, steps: list[Input], end: Game) -> None:
    """Plays a finished `together` again, with whoever answered last answering first."""
    lateness = {step.player: number for number, step in enumerate(steps)} | {CLOCK: -1}
    reordered = sorted(steps, key=lambda step: -lateness[step.player])
    block, game = _block(start), start.copy()
    for step in reordered:
        try:
            step.give_to(game)
        except IllegalAction as error:
            message = (
                f"{step.player} may play '{step.text}' only if others answer first, or only if they do not"
            )
            refusing = [cited(game, error.refusal.source)] if error.refusal else []
            raise Finding("order", f"{message}. {_ADVICE}", [*refusing, block]) from None
    if Comparison(end, game).differing_cells():
        raise _state_differs(probed, start, steps, reordered)
    for viewer in (*game.players, None):
        since = inspect(start).history.event_count(viewer)
        told, again = end.events(viewer, since), game.events(viewer, since)
        if told != again:
            odd = [cited(game, event.source) for event in told + again if (event in told) != (event in again)]
            raise Finding("order", f"the events depend on who answers first. {_ADVICE}", [*odd[:1], block])


def _state_differs(probed: ProbedRules, start: Game, steps: list[Input], reordered: list[Input]) -> Finding:
    def played(inputs: list[Input]) -> Game:
        game = start.copy()
        for step in inputs:
            step.give_to(game)
        return game

    # What follows the block may spread the difference, so prefer a cell that a part itself wrote.
    differing = Comparison(played(steps), played(reordered)).differing_cells()
    written = set(Comparison(start, played(steps[:-1])).differing_cells())
    cell = next((cell for cell in differing if cell in written), differing[0])
    lines = probed.last_change(cell, start, steps[:-1] if cell in written else steps)
    message = f"{cell} depends on who answers first. {_ADVICE}"
    return Finding("order", message, [*(places_of(lines)[:1] if lines else []), _block(start)])


def check_timing(probed: ProbedRules, before: Game, step: Input, after: Game, outsider: str) -> None:
    """For a step that leaves its `together` running."""

    def noticed(game: Game) -> object:
        waiting = [player for player in game.to_act if player != step.player]
        return waiting, inspect(game).history.event_count(outsider), game.can_undo(outsider)

    if before.prompt(outsider) != after.prompt(outsider):
        asked = after.prompt(outsider)
        places = [cited(after, asked.source, "asked here")] if asked else []
        message = f"what {outsider} is asked changes when {step.player} answers. {_ADVICE}"
        raise Finding("order", message, [*places, _block(before)])
    if outsider in after.to_act:
        _check_unseen(probed, before, step, after, outsider)
    if noticed(before) != noticed(after):
        raise Finding(
            "engine", f"{outsider} can tell that {step.player} took a secret step", [_block(before)]
        )


def check_unnoticed(before: Game, step: Input, after: Game, outsider: str) -> None:
    """In a negotiation, a step that a player neither sees nor is told of leaves their undo as it was."""
    seen = [(inspect(game).history.event_count(outsider), game.view(outsider)) for game in (before, after)]
    if seen[0] == seen[1] and before.can_undo(outsider) != after.can_undo(outsider):
        raise Finding(
            "engine", f"{outsider} can tell that {step.player} took a secret step", [_block(before)]
        )


def _check_unseen(probed: ProbedRules, before: Game, step: Input, after: Game, outsider: str) -> None:
    for cell in Comparison(before, after).visibly_differing_cells(outsider):
        lines = probed.last_change(cell, before, [step])
        message = f"{outsider} sees {cell} change before they have answered"
        advice = "Keep it in state with 'seen by' until all have; or use 'negotiate' for open play"
        places = [*(places_of(lines)[:1] if lines else []), _block(before)]
        raise Finding("order", f"{message}. {advice}", places)


def _block(game: Game) -> Place:
    return Place(GameTester(game).block_position(), "the players act at the same time here")
