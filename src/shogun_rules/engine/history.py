"""A game's past, kept small and shared between its copies, and the way back through it."""

from __future__ import annotations

import marshal
import zlib
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from operator import is_
from typing import NamedTuple

from shogun_rules.compiler.program import LOG, State
from shogun_rules.engine.log import ACTION, Entry, is_input
from shogun_rules.engine.machine import Machine, copied

LOG_LENGTH = 256
"""The log is sealed into a chunk beyond this, so that a copy never costs more as the game grows."""
_SMALL_CHUNK = 512


def _packed(entries: list[Entry]) -> bytes:
    return zlib.compress(marshal.dumps(entries, 2), 1)


def _unpacked(chunk: bytes) -> list[Entry]:
    entries: list[Entry] = marshal.loads(zlib.decompress(chunk))
    return entries


class Told(NamedTuple):
    """One player's events, packed. Adding to them costs no more as they grow."""

    chunks: tuple[bytes, ...] = ()

    def entries(self) -> list[Entry]:
        return [entry for chunk in self.chunks for entry in _unpacked(chunk)]

    def extended(self, entries: list[Entry]) -> Told:
        if not entries:
            return self
        if self.chunks and len(self.chunks[-1]) < _SMALL_CHUNK:
            return Told((*self.chunks[:-1], _packed(_unpacked(self.chunks[-1]) + entries)))
        return Told((*self.chunks, _packed(entries)))

    def split(self, count: int) -> tuple[Told, list[Entry]]:
        """All but the last `count` entries, and those."""
        chunks, last = list(self.chunks), list[Entry]()
        while chunks and len(last) < count:
            last = _unpacked(chunks.pop()) + last
        cut = max(0, len(last) - count)
        return Told(tuple(chunks)).extended(last[:cut]), last[cut:]


class Sighting(NamedTuple):
    """A player knows that each of these items is in one of these hidden cells."""

    slots: tuple[int, ...]
    items: tuple[int, ...]


Memory = tuple[Sighting, ...]


class Origin(NamedTuple):
    """Where a game began: at a seed (`None` for manual chance), or at a resampled state."""

    seed: int | None
    snapshot: State | None = None
    told: Told = Told()
    """The events from before the snapshot."""
    seat: int | None = None
    memory: Memory = ()
    """What the player in `seat`, for whom the snapshot was dealt, remembered then."""

    def state(self, machine: Machine) -> State:
        return machine.start(self.seed) if self.snapshot is None else copied(self.snapshot)


class History(NamedTuple):
    origin: Origin
    chunks: tuple[bytes, ...] = ()
    checkpoints: tuple[tuple[int, State], ...] = ()
    """The state after each of the latest two chunks, so that going back a little replays a little."""

    def sealing(self, s: State) -> History:
        chunks = (*self.chunks, _packed(s[LOG]))
        s[LOG] = []
        return History(self.origin, chunks, (*self.checkpoints[-1:], (len(chunks), copied(s))))

    def chunk(self, s: State, index: int) -> list[Entry]:
        """The open log counts as the last chunk."""
        log: list[Entry] = _unpacked(self.chunks[index]) if index < len(self.chunks) else s[LOG]
        return log

    def backwards(self, s: State) -> Iterator[Entry]:
        for index in range(len(self.chunks), -1, -1):
            yield from reversed(self.chunk(s, index))

    def inputs(self, s: State) -> list[Entry]:
        return list(filter(is_input, self.backwards(s)))[::-1]


def rewound(machine: Machine, history: History, s: State, count: int) -> tuple[History, State]:
    """The game as it stood `count` inputs ago. Only the log of `s` is read, so `s` may be half-changed."""
    checkpoints = dict(history.checkpoints)
    latest_first: list[Entry] = []
    for index in range(len(history.chunks), -1, -1):
        latest_first += filter(is_input, reversed(history.chunk(s, index)))
        if index in checkpoints and len(latest_first) >= count:
            break
    earlier = copied(checkpoints[index]) if index else history.origin.state(machine)
    kept = tuple(checkpoint for checkpoint in history.checkpoints if checkpoint[0] <= index)
    return replayed(
        machine, History(history.origin, history.chunks[:index], kept), earlier, latest_first[count:][::-1]
    )


def seats_that_lose_steps(history: History, s: State, earlier: History, earlier_state: State) -> set[int]:
    """Whose actions an undo takes away, in going from the first game to the second."""
    shared = sum(takewhile(bool, map(is_, history.chunks, earlier.chunks)))

    def steps(of: History, state: State) -> Counter[int]:
        chunks = (of.chunk(state, index) for index in range(shared, len(of.chunks) + 1))
        return Counter(entry[1] for chunk in chunks for entry in chunk if entry[0] == ACTION)

    return set(steps(history, s) - steps(earlier, earlier_state))


def replayed(machine: Machine, history: History, s: State, inputs: list[Entry]) -> tuple[History, State]:
    with machine.running(s):
        for entry in inputs:
            machine.redo(s, entry)
            if len(s[LOG]) > LOG_LENGTH:
                history = history.sealing(s)
    return history, s
