"""Tokens, which tie a click to the question and the option that the player saw.

A token is a digest of what its player knows, so nothing is stored and no secret can change it. It covers the
question's and the option's words, and how many steps the player has taken. It also covers:

- in a turn of their own, all that they see, and their latest events;
- in a `together` block, their latest events, which the others' parts do not add to;
- in a `negotiate` block, what the option would do. Others' unrelated deals then leave it alone.
"""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator
from hashlib import blake2b
from typing import Any, NamedTuple

from shogun_rules.checker.types import Type
from shogun_rules.compiler.program import ANSWER, BLOCK, CHOOSER, LOG, PHASE, ROUND, State
from shogun_rules.compiler.python.metering import refuel
from shogun_rules.engine import events
from shogun_rules.engine.actions import Action
from shogun_rules.engine.cells import Snapshot
from shogun_rules.engine.chance import CHANCE_SEAT
from shogun_rules.engine.history import History
from shogun_rules.engine.log import ACTION, EXPIRY, RECOUNTED, Entry
from shogun_rules.engine.machine import Asked, Machine, copied
from shogun_rules.engine.secrecy import views
from shogun_rules.engine.secrecy.tracking import ReadTracker
from shogun_rules.engine.wording import Words

_LATEST_EVENTS = 8
_ENCODER = json.JSONEncoder(check_circular=False)
_FORM = re.compile(r"([0-9]{1,9})\.(-?[0-9]{1,18})\.[0-9a-f]{16}")


class Label(NamedTuple):
    """The part of a token that can be read."""

    undos: int
    """How often its player had had a step taken back. Undo leaves no other trace."""
    action_id: int


def label_of(token: str) -> Label | None:
    found = _FORM.fullmatch(token)
    return Label(int(found[1]), int(found[2])) if found else None


def digest(value: object) -> str:
    """A short digest of a JSON value, the same in every process."""
    return text_digest(_ENCODER.encode(value))


def text_digest(text: str) -> str:
    return blake2b(text.encode(), digest_size=8).hexdigest()


class Progress(NamedTuple):
    """How far one player has come. It is read from their own events, so a resample has the same."""

    cursor: events.Cursor = events.Cursor()
    steps: int = 0
    """Their actions, and the time limits that have run out."""
    latest: tuple[str, ...] = ()
    """The texts of their latest events."""

    def continued(self, machine: Machine, history: History, s: State, seat: int) -> Progress:
        entries, cursor = events.read(machine, history, s, seat, self.cursor)
        steps = len(history.inputs(s)) if seat == CHANCE_SEAT else self.steps + sum(map(_is_step, entries))
        with machine.running(s):
            texts = map(str, events.all_told(machine, entries[-_LATEST_EVENTS:]))
        return Progress(cursor, steps, (*self.latest, *texts)[-_LATEST_EVENTS:])


def _is_step(entry: Entry) -> bool:
    return entry[0] in (ACTION, EXPIRY) or (entry[0] == RECOUNTED and entry[2] in ("chose", "time_ran_out"))


class Mint:
    """Makes the tokens for one question, when they are wanted. It keeps its own copy of the state.

    `progress` is the game's own record by seat, which this brings up to date.
    """

    def __init__(
        self,
        machine: Machine,
        history: History,
        s: State,
        asked: Asked,
        progress: dict[int, Progress],
        undos: int,
    ) -> None:
        self._machine, self._history, self._state, self._undos = machine, history, copied(s), undos
        self._seat, self._frame, _ = asked
        self._progress, self._earlier = progress, progress.get(self._seat, Progress())
        # Not `cached_property`, whose lock in Python 3.11 would make every table wait for one slow game.
        self._moment: str | None = None
        self._known: tuple[State, Snapshot] | None = None

    def token(self, action: Action, question: Words, option: Words) -> str:
        if self._moment is None:
            self._known = self._known_state()
            self._moment = self._digest_of_moment()
        effect = self._known and self._effect(*self._known, action)
        shown = [[question.text, question.data], [[option.text, option.data]]]
        return f"{self._undos}.{action.id}.{digest([self._moment, str(action), shown, effect])}"

    def _digest_of_moment(self) -> str:
        machine, s, seat = self._machine, self._state, self._seat
        progress = self._progress[seat] = self._earlier.continued(machine, self._history, s, seat)
        moment: list[object] = [machine.names[seat], self._undos, progress.steps, s[ROUND], s[PHASE]]
        with machine.running(s):
            if not (s[BLOCK] and s[BLOCK].negotiated):
                moment += [progress.cursor.seen, *progress.latest]
            if not s[BLOCK]:
                moment.append(views.observed(machine, s, seat))
        return digest(moment)

    def _known_state(self) -> tuple[State, Snapshot] | None:
        """In a negotiation, the state with all that the player cannot see made empty."""
        machine, s = self._machine, self._state
        if not (s[BLOCK] and s[BLOCK].negotiated):
            return None
        known = s[:]
        for slot in views.hidden_from(machine, s, self._seat):
            # Not even the sizes of others' hands count, for any deal changes those.
            known[slot] = machine.stand_ins[slot]
        return known, machine.cells.snapshot(known)

    def _effect(self, known: State, before: Snapshot, action: Action) -> object:
        """What the action changes and tells, as far as the player can know."""
        machine = self._machine
        cells, after = machine.cells.at, known[:]
        if not self._run(after, action.id):
            # It needs something hidden, such as the other side's cards. Its terms are then taken to be
            # what it has read so far, and the cells that its arguments index.
            tracker = ReadTracker(known)
            self._run(tracker, action.id)
            slots = sorted({*tracker.values, *self._slots_named_by(action)} & cells.keys())
            return [[cells[slot].name, known[slot]] for slot in slots]
        changes = [
            (cells[slot].name, _difference(cells[slot].variable.type, known[slot], after[slot]))
            for slot in machine.cells.changed(before, machine.cells.snapshot(after))
        ]
        viewer, sites = machine.viewer(self._seat), machine.program.events
        # The engine's own events repeat the changes, with totals that others' deals would move.
        told = [e[2:] for e in after[LOG] if e[0] >= 0 and e[1] & viewer and not sites[e[0]].automatic]
        return changes, told

    def _slots_named_by(self, action: Action) -> Iterator[int]:
        machine = self._machine
        named = set(zip(action.types, machine.catalogue.held_as(action.id), strict=True))
        allowed = named | {(machine.program.player_table, self._seat)}
        tables = {table for table, _ in allowed}
        for variable in machine.program.variables:
            if tables.issuperset(variable.index_tables):
                for cell in machine.cells.of[variable.name]:
                    indexes = set(zip(variable.index_tables, cell.indexes, strict=True))
                    if indexes <= allowed and indexes & named:
                        yield cell.slot

    def _run(self, s: State, action_id: int) -> bool:
        """Whether the player's own part runs on to its next question, or its end, without a fault."""
        s[LOG], s[ANSWER], s[CHOOSER] = [], action_id, self._seat
        refuel(s)
        try:
            self._machine.run(s, self._frame)
        except Exception:  # Compiled code signals faults in Python's own exceptions too.
            return False
        return True


def _difference(type_: Type, before: Any, after: Any) -> object:
    """Adding to a number or a collection is the same change, whatever others have added."""
    if before is None or after is None:
        return after
    if type_.collection:
        copies = Counter(after)
        copies.subtract(before)
        return sorted([pair for pair in copies.items() if pair[1]])
    return after - before if type_.kind == "int" else after
