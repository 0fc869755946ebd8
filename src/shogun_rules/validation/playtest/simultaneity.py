"""Secret choices made at the same time: their order must not matter, and their timing must not show."""

from __future__ import annotations

from shogun_rules.compiler.program import BLOCK
from shogun_rules.engine import inspection, records
from shogun_rules.engine.game import Game
from shogun_rules.engine.records import CLOCK, Input
from shogun_rules.engine.secrecy import views
from shogun_rules.errors import IllegalAction
from shogun_rules.validation.playtest import blame
from shogun_rules.validation.playtest.findings import Finding, Place, along, cited
from shogun_rules.validation.probes import Probes

_ADVICE = "In 'together', each part may use only what is its player's own; do the rest after it"


def check_order(probes: Probes, start: Game, steps: list[Input], end: Game) -> None:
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
    (machine, one), (_, other) = inspection.workings(end), inspection.workings(game)
    if any(one[slot] != other[slot] for slot in machine.cells.at):
        raise _state_differs(probes, start, steps, reordered)
    for viewer in (*game.players, None):
        since = records.event_count(start, viewer)
        told, again = end.events(viewer, since), game.events(viewer, since)
        if told != again:
            odd = [cited(game, event.source) for event in told + again if (event in told) != (event in again)]
            raise Finding("order", f"the events depend on who answers first. {_ADVICE}", [*odd[:1], block])


def _state_differs(probes: Probes, start: Game, steps: list[Input], reordered: list[Input]) -> Finding:
    machine, s = inspection.workings(start)

    def played(inputs: list[Input]) -> Game:
        game = start.copy()
        for step in inputs:
            step.give_to(game)
        return game

    # What follows the block may spread the difference, so prefer a cell that a part itself wrote.
    (_, one), (_, other) = inspection.workings(played(steps)), inspection.workings(played(reordered))
    (_, within) = inspection.workings(played(steps[:-1]))
    differing = [slot for slot in machine.cells.at if one[slot] != other[slot]]
    slot = next((slot for slot in differing if within[slot] != s[slot]), differing[0])
    inputs = steps[:-1] if within[slot] != s[slot] else steps
    lines = blame.last_change(machine, probes, slot, s, lambda: played(inputs))
    message = f"{machine.cells.at[slot].name} depends on who answers first. {_ADVICE}"
    return Finding("order", message, [*(along(lines)[:1] if lines else []), _block(start)])


def check_timing(probes: Probes, before: Game, step: Input, after: Game, outsider: str) -> None:
    """For a step that leaves its `together` running."""

    def noticed(game: Game) -> object:
        waiting = [player for player in game.to_act if player != step.player]
        return waiting, records.event_count(game, outsider), game.can_undo(outsider)

    if before.prompt(outsider) != after.prompt(outsider):
        asked = after.prompt(outsider)
        places = [cited(after, asked.source, "asked here")] if asked else []
        message = f"what {outsider} is asked changes when {step.player} answers. {_ADVICE}"
        raise Finding("order", message, [*places, _block(before)])
    if outsider in after.to_act:
        _check_unseen(probes, before, step, after, outsider)
    if noticed(before) != noticed(after):
        raise Finding(
            "engine", f"{outsider} can tell that {step.player} took a secret step", [_block(before)]
        )


def check_unnoticed(before: Game, step: Input, after: Game, outsider: str) -> None:
    """In a negotiation, a step that a player neither sees nor is told of leaves their undo as it was."""
    seen = [(records.event_count(game, outsider), game.view(outsider)) for game in (before, after)]
    if seen[0] == seen[1] and before.can_undo(outsider) != after.can_undo(outsider):
        raise Finding(
            "engine", f"{outsider} can tell that {step.player} took a secret step", [_block(before)]
        )


def _check_unseen(probes: Probes, before: Game, step: Input, after: Game, outsider: str) -> None:
    (machine, s), (_, later) = inspection.workings(before), inspection.workings(after)
    seen = (views.observed(machine, state, machine.seat(outsider), sizes=False) for state in (s, later))
    for cell, was, now in zip(machine.cells.at.values(), *seen, strict=True):
        if was != now:
            lines = blame.last_change(machine, probes, cell.slot, s, lambda: step.give_to(before.copy()))
            message = f"{outsider} sees {cell.name} change before they have answered"
            advice = "Keep it in state with 'seen by' until all have; or use 'negotiate' for open play"
            raise Finding(
                "order", f"{message}. {advice}", [*(along(lines)[:1] if lines else []), _block(before)]
            )


def _block(game: Game) -> Place:
    machine, s = inspection.workings(game)
    return Place(machine.program.points[s[BLOCK].then[0]].line.at, "the players act at the same time here")
