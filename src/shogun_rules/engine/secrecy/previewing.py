"""Whether a player may see where a step leads before they take it."""

from __future__ import annotations

from shogun_rules.compiler.program import ASKED, BLOCK, DRAWS, ENDING, LOG, State
from shogun_rules.engine.chance import CHANCE_SEAT
from shogun_rules.engine.machine import Asked, Machine
from shogun_rules.engine.questions import shown_by_question
from shogun_rules.engine.secrecy.tracking import ReadTracker
from shogun_rules.engine.secrecy.undoing import uses_a_kept_secret
from shogun_rules.engine.unavailable import failures


def teaches_nothing(machine: Machine, s: State, asked: Asked, action_id: int) -> bool:
    """Whether the player could work out for themselves all that this legal step would show them.

    Until a step reads a secret, it runs alike in every game that looks the same to the player. So the answer
    gives nothing away either.
    """
    seat, frame, _ = asked
    if seat == CHANCE_SEAT or uses_a_kept_secret(machine, frame, action_id):
        return False
    after = ReadTracker(s)
    after[LOG] = []
    try:
        machine.answer(after, seat, frame, action_id)
        if after[ASKED] and after[ASKED][0] == seat:
            _read_question(machine, after, after[ASKED])
    except Exception:  # A fault may hang on a secret too. Taking the step will report it.
        return False
    if after[DRAWS] != s[DRAWS] or after[BLOCK] is not s[BLOCK] or after[ENDING]:
        return False
    viewer = machine.viewer(seat)
    with machine.running(s):
        hidden = machine.cells.hidden_slots(s, viewer)
        still = machine.cells.hidden_slots(list.copy(after), viewer)
    is_shown = any(slot not in still or still[slot] > sized for slot, sized in hidden.items())
    return not (is_shown or after.has_read(hidden))


def _read_question(machine: Machine, s: State, asked: Asked) -> None:
    """Works out all that a prompt shows, so that what it reads is noted."""
    shown_by_question(machine, s, asked)
    for option in machine.decision(asked[1]).options:
        list(failures(machine, s, asked, option.family))
