"""Whether a player may take back a step. The step is played again, watching what it reads."""

from __future__ import annotations

from typing import NamedTuple

from shogun_rules.checker.audiences.findings import Answer
from shogun_rules.compiler.program import ASKED, BLOCK, DRAWS, LOG, PARTS, Frame, State
from shogun_rules.compiler.python.metering import refuel
from shogun_rules.engine import events
from shogun_rules.engine.chance import CHANCE_SEAT
from shogun_rules.engine.history import History, Origin, replayed, rewound
from shogun_rules.engine.log import ACTION, PARTS_DONE, Entry, is_input
from shogun_rules.engine.machine import Asked, Machine, copied
from shogun_rules.engine.secrecy.flows import secret_flows
from shogun_rules.engine.secrecy.tracking import ReadTracker
from shogun_rules.engine.secrecy.views import Difference, observed


class _LastStep(NamedTuple):
    step: Entry
    later: list[Entry]
    """The others' inputs since, in the same simultaneous block."""


def without_last_step(
    machine: Machine, history: History, s: State, seat: int
) -> tuple[History, State] | None:
    """The game as it would be had the player not taken their last step, if they may take it back."""
    if (last := _last_step(history, s, seat)) is None:
        return None
    history, before = rewound(machine, history, s, len(last.later) + 1)
    if not _may_take_back(machine, before, s, last):
        return None
    return _replayed_if_legal(machine, history, before, last.later)


def can_undo(machine: Machine, history: History, s: State, seat: int, before: State) -> bool:
    """Whether `without_last_step` gives a game. It replays no history, given the state before that step."""
    last = _last_step(history, s, seat)
    return last is not None and _may_take_back(machine, before, s, last)


def _last_step(history: History, s: State, seat: int) -> _LastStep | None:
    later: list[Entry] = []
    for step in history.backwards(s):
        if step[0] == PARTS_DONE:
            return None
        if step[0] == ACTION and step[1] == seat:
            return None if seat == CHANCE_SEAT else _LastStep(step, later[::-1])
        if is_input(step):
            if s[BLOCK] is None:
                return None
            later.append(step)
    return None


def _may_take_back(machine: Machine, before: State, s: State, last: _LastStep) -> bool:
    (step, later), seat = last, last.step[1]
    # A step that opens a block is final at once: else another's secret answer would show in `can_undo`.
    if (before[BLOCK] is None) != (s[BLOCK] is None):
        return False
    with machine.running(before):
        after = _if_nothing_shown(machine, before, step)
        if after is None:
            return False
        is_negotiated = bool(later) and s[BLOCK].negotiated
        was_answered = is_negotiated and _was_answered(machine, copied(after), later, seat)
        return not was_answered or _was_a_draft(machine, before, after, later, seat)


def _replayed_if_legal(
    machine: Machine, history: History, s: State, later: list[Entry]
) -> tuple[History, State]:
    for entry in later:
        # A secret step that leaned on this one goes with it. Refusing the undo would give that step away.
        if (asked := machine.asked(s, entry[1])) and entry[2] in asked[2]:
            history, s = replayed(machine, history, s, [entry])
    return history, s


def _was_a_draft(machine: Machine, before: State, after: State, later: list[Entry], seat: int) -> bool:
    """Whether nobody else saw the step, and what they have done since looks the same without it."""
    others = [viewer for viewer in (*machine.seats, None) if viewer != seat]
    difference = Difference(machine, before, after)
    if before[PARTS].keys() != after[PARTS].keys() or any(
        _is_told(machine, after, viewer) or difference.seen_by(viewer) for viewer in others
    ):
        return False

    def played_on(start: State) -> tuple[object, State]:
        s = copied(start)
        s[LOG], s[ASKED] = [], None
        history, s = _replayed_if_legal(machine, History(Origin(None)), s, later)
        pairs = enumerate(zip(observed(machine, start, seat), observed(machine, s, seat), strict=True))
        changed = {place: new for place, (old, new) in pairs if old != new}
        return (changed, events.read(machine, history, s, seat, events.Cursor())[0], list(s[PARTS])), s

    (with_it, _), (without_it, s) = played_on(after), played_on(before)
    return with_it == without_it and bool(machine.options(s, s[PARTS][seat]))


def could_undo(machine: Machine, s: State, asked: Asked, action_id: int) -> bool:
    """Whether this legal step could be taken back, straight after it is taken."""
    seat, frame, _ = asked
    if seat == CHANCE_SEAT:
        return False
    try:
        refuel(s)
        after = _if_nothing_shown(machine, s, (ACTION, seat, action_id, frame[0]))
    except Exception:  # Taking the step will report its fault.
        return False
    return after is not None and after[BLOCK] is s[BLOCK] and (PARTS_DONE,) not in after[LOG]


def _if_nothing_shown(machine: Machine, before: State, step: Entry) -> State | None:
    """The state after the step, unless it rolled, drew or showed a secret to anyone."""
    _, seat, action, _ = step
    tracker = ReadTracker(before)
    tracker[LOG] = []
    frame = before[PARTS][seat] if before[PARTS] else before[ASKED][1]
    machine.functions[machine.decision(frame).refusal](tracker, frame, action)
    machine.answer(tracker, seat, frame, action)
    after = list.copy(tracker)
    if after[DRAWS] != before[DRAWS] or _reveals(machine, after):
        return None
    if uses_a_kept_secret(machine, frame, action):
        return None
    if after[ASKED] and after[ASKED][0] != CHANCE_SEAT:  # Listing the next options shows them to nobody else.
        listing = ReadTracker(after)
        machine.options(listing, after[ASKED][1])
        tracker.forget_those_of(listing)
    secret_block = before[BLOCK] and not before[BLOCK].negotiated
    difference = Difference(machine, before, after)
    for viewer in (*machine.seats, None):
        hidden = machine.cells.hidden_slots(before, machine.viewer(viewer))
        still_hidden = machine.cells.hidden_slots(after, machine.viewer(viewer))
        if hidden is not still_hidden and hidden.keys() - still_hidden.keys():
            return None
        if tracker.has_read(hidden):
            changed = difference.seen_by(viewer, sizes=False)
            if viewer == seat or changed or (not secret_block and _is_told(machine, after, viewer)):
                return None
    return after


def _reveals(machine: Machine, s: State) -> bool:
    return any(entry[0] >= 0 and machine.program.events[entry[0]].reveals for entry in s[LOG])


def uses_a_kept_secret(machine: Machine, frame: Frame, action: int) -> bool:
    """Whether the answer may read a secret that a local holds, which watching the state would miss."""
    flows = secret_flows(machine.bundle)
    answer = Answer(machine.program.points[frame[0]].line.at, machine.catalogue.family(action).name)
    return answer in flows.answers_using_secrets or not flows.complete


def _is_told(machine: Machine, s: State, seat: int | None) -> bool:
    return bool(events.read(machine, History(Origin(None)), s, seat, events.Cursor())[0])


def _was_answered(machine: Machine, after: State, later: list[Entry], seat: int) -> bool:
    """Whether others have since done anything that the player can see."""
    before = after[:]
    after[LOG] = []
    for entry in later:
        machine.redo(after, entry)
    return _is_told(machine, after, seat) or bool(Difference(machine, before, after).seen_by(seat))
