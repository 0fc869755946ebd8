"""Makes another game that looks the same to one player.

`native/library/resampling.c` does the same for imagined games, draw for draw.
"""

from __future__ import annotations

from collections.abc import Iterator
from random import Random

from shogun_rules.compiler.program import (
    ANSWER,
    ASKED,
    BLOCK,
    CAUSE,
    DRAWS,
    GROWTH,
    LOG,
    PARTS,
    RESULT,
    SEED,
    TOLD,
    WORK,
    State,
)
from shogun_rules.compiler.python.faults import FAULTS
from shogun_rules.compiler.python.metering import refuel
from shogun_rules.compiler.python.values import held
from shogun_rules.engine import audit, events
from shogun_rules.engine.cells import Cell
from shogun_rules.engine.chance import Pending
from shogun_rules.engine.history import History, Memory, Origin, Told, rewound
from shogun_rules.engine.log import SECRET_PARTS, Entry, is_input
from shogun_rules.engine.luck import QuickSeed, any_of, below, next_seed
from shogun_rules.engine.machine import Machine, copied
from shogun_rules.engine.secrecy.memory import Recollection, with_known_order
from shogun_rules.engine.secrecy.pools import Misdeal
from shogun_rules.engine.secrecy.redrawing import redraw
from shogun_rules.engine.secrecy.views import observed
from shogun_rules.errors import ResampleError, RulesError

MAX_TRIES = 200
_MISFITS = (RulesError, *FAULTS)
STRICT_TRIES = 16
TRIES_FROM_BLOCK_START = 40
LONGEST_PART = 1_000


class Resampler:
    """All that one player knows of one position. It can give any number of games.

    Without `told`, the player's events, its games are only imagined: they have no events, and quick luck.
    """

    def __init__(
        self,
        machine: Machine,
        history: History,
        s: State,
        seat: int | None,
        told: Told | None,
        recollection: Recollection,
    ) -> None:
        self._machine = machine
        self._now = copied(s)
        self.seat = seat
        self._told = told
        self._excused: set[str] | None = None
        self._block_start: State | None = None
        with machine.running(s):
            self._hidden = machine.cells.hidden(s, machine.viewer(seat))
            self._observed = observed(machine, s, seat)
            self._memory = with_known_order(machine, recollection.memory, s, seat)
            if s[BLOCK] and not s[BLOCK].negotiated:
                self._find_block_start(history, s, recollection.at_block_start)

    def _find_block_start(self, history: History, s: State, memory: Memory) -> None:
        inputs = list(self._since_block_start(history, s))[::-1]
        self._own_inputs = [entry for entry in inputs if entry[1] == self.seat]
        start = self._block_start = rewound(self._machine, history, s, len(inputs))[1]
        self._memory_at_start = with_known_order(self._machine, memory, start, self.seat)
        # What the player has been shown since must stay as it is.
        hidden_now = {cell.slot for cell, _ in self._hidden}
        self._hidden_at_start = [
            (cell, sized)
            for cell, sized in self._machine.cells.hidden(start, self._machine.viewer(self.seat))
            if cell.slot in hidden_now or start[cell.slot] != s[cell.slot]
        ]

    @staticmethod
    def _since_block_start(history: History, s: State) -> Iterator[Entry]:
        for entry in history.backwards(s):
            if entry[0] == SECRET_PARTS:
                return
            if is_input(entry):
                yield entry

    def resample(self, rng: Random) -> tuple[History, State]:
        machine = self._machine
        for attempt in range(MAX_TRIES):
            lenient = attempt >= STRICT_TRIES
            try:
                if self._block_start is not None and attempt < TRIES_FROM_BLOCK_START:
                    origin, s = self._from_block_start(
                        self._block_start, rng, lenient, progress=attempt % 2 == 1
                    )
                else:
                    origin, s = self._from_now(rng, lenient)
                self._verify(s)
                return History(origin), s
            except Misdeal as misdeal:
                reason = str(misdeal)
            except _MISFITS as error:
                fault = machine.explained(error)
                if not isinstance(fault, RulesError):
                    raise
                reason = (
                    f"{fault.diagnostics[0].path}:{fault.diagnostics[0].line}: {fault.diagnostics[0].message}"
                )
        raise ResampleError(
            f"no other deal of the secrets was found in {MAX_TRIES} tries; in the last, {reason}"
        )

    def _redrawn(
        self, real: State, hidden: list[tuple[Cell, bool]], memory: Memory, rng: Random, lenient: bool
    ) -> State:
        machine, s = self._machine, real[:]
        refuel(s)
        s[LOG] = []
        s[DRAWS] = s[TOLD] = s[GROWTH] = s[WORK] = 0
        s[ANSWER] = s[RESULT] = s[CAUSE] = None
        if self._told is None:
            s[SEED] = QuickSeed(next_seed(rng))
        elif real[SEED] is not None:
            s[SEED] = rng.getrandbits(128)
        redraw(machine, s, self.seat, hidden, memory, rng, lenient)
        if s[BLOCK] and s[BLOCK].negotiated:
            parts = dict(s[PARTS])
            for seat in sorted(s[PARTS].keys() - {self.seat}):
                machine.start_part(s, parts, seat, s[BLOCK].starts[seat])
            s[PARTS] = parts
        if s[BLOCK]:
            s[ASKED] = None
        elif s[ASKED]:
            s[ASKED] = self._asked_again(s, {cell.slot for cell, _ in hidden}, rng)
        s[LOG] = [(SECRET_PARTS,)] if s[BLOCK] and not s[BLOCK].negotiated else []
        return s

    def _asked_again(self, s: State, hidden: set[int], rng: Random) -> tuple[object, ...]:
        seat, frame, _ = s[ASKED]
        if not isinstance(frame, Pending):
            ids = self._machine.options(s, frame)
        else:
            if frame.faces:
                frame = frame._replace(remaining=frame.remaining + len(frame.got), got=())
            elif frame.destination in hidden:
                hand = held(s, frame.destination)
                frame = frame._replace(got=tuple(rng.sample(hand, min(len(hand), len(frame.got)))))
            ids = sorted(set(frame.outcomes(s)))
        if not ids:
            raise Misdeal(f"{self._machine.names[seat]} had no legal action")
        return seat, frame, ids

    def _from_now(self, rng: Random, lenient: bool) -> tuple[Origin, State]:
        s = self._redrawn(self._now, self._hidden, self._memory, rng, lenient)
        return Origin(s[SEED], s, self._told or Told(), self.seat, self._memory), copied(s)

    def _from_block_start(
        self, real: State, rng: Random, lenient: bool, progress: bool
    ) -> tuple[Origin, State]:
        """Play the secret block again: the player's own steps as they were, and the others' at random."""
        machine, start = (
            self._machine,
            self._redrawn(real, self._hidden_at_start, self._memory_at_start, rng, lenient),
        )
        s, block = copied(start), start[BLOCK]
        for entry in self._own_inputs:
            asked = machine.asked(s, self.seat)
            if not asked or entry[2] not in asked[2] or s[BLOCK] is not block:
                raise Misdeal("the player's own step was not legal")
            machine.redo(s, entry)
        for seat in start[PARTS]:
            if seat != self.seat:
                finished = seat not in self._now[PARTS]
                for _ in range(LONGEST_PART if finished else below(rng, 4) * progress):
                    if s[BLOCK] is not block or not (asked := machine.asked(s, seat)):
                        break
                    machine.answer(s, seat, asked[1], any_of(rng, asked[2]))
        if s[BLOCK] is not block:
            raise Misdeal("the block ended")
        if self._told is None:
            return Origin(start[SEED], start), s
        again, _ = events.read(machine, History(Origin(None)), s, self.seat, events.Cursor())
        earlier, lately = self._told.split(len(again))
        if lately != again:
            raise Misdeal("the player's events differed")
        return Origin(start[SEED], start, earlier, self.seat, self._memory_at_start), s

    def _verify(self, s: State) -> None:
        machine = self._machine
        refuel(s)
        if machine.to_act(s) != machine.to_act(self._now):
            raise Misdeal("other players were to act")
        if (seen := observed(machine, s, self.seat)) != self._observed:
            cells = zip(machine.cells.at.values(), seen, self._observed, strict=True)
            raise Misdeal(f"{next(cell.name for cell, now, real in cells if now != real)} looked different")
        for seat in s[PARTS] or ():
            machine.asked(s, seat)
        refuel(s)
        for breach in audit.broken_invariants(machine, s):
            if self._excused is None:  # What the real game breaks, no deal can mend.
                refuel(self._now)
                self._excused = {real.name for real in audit.broken_invariants(machine, self._now)}
            if breach.name not in self._excused:
                raise Misdeal(f"{breach.at}: {breach.message}")
