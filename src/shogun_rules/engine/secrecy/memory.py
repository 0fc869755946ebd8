"""What a player remembers of where the hidden items of each pool are.

Play keeps no memory. It is worked out when a resample needs it, by playing the game again and watching the
moves. `native/library/remembering.c` does the same.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from shogun_rules.compiler.limits import MAX_SIGHTINGS
from shogun_rules.compiler.program import BLOCK, LOG, MOVES, State
from shogun_rules.compiler.python.values import Items, Moved, held, placed_cards, without
from shogun_rules.engine.cells import Cell
from shogun_rules.engine.chance import CHANCE_SEAT
from shogun_rules.engine.history import History, Memory, Origin, Sighting
from shogun_rules.engine.log import is_input
from shogun_rules.engine.machine import Machine, copied

_Sight = dict[int, bool]
"""The slots of the pools' cells that the player cannot see, and whether they see the size of each."""


class Trail:
    """A memory that is being changed: for each set of slots, the items that are somewhere among them."""

    def __init__(self, memory: Iterable[Sighting] = ()) -> None:
        self._items: dict[Items, Items] = {}
        for sighting in memory:
            self.add(*sighting)

    def memory(self) -> Memory:
        """The surest sightings come first."""
        return tuple(Sighting(slots, self._items[slots]) for slots in sorted(self._items, key=_surest))

    def add(self, slots: Iterable[int], items: Items) -> None:
        if items and (key := tuple(sorted(set(slots)))):
            self._items[key] = tuple(sorted(self._items.get(key, ()) + items))

    def found(self, slot: int, items: Items) -> None:
        """These items are seen in this cell, so they are no longer among those that are being followed."""
        for item in items:
            homes = [slots for slots, among in self._items.items() if item in among and slot in slots]
            if not homes:
                continue
            surest, *others = sorted(homes, key=_surest)
            self._take(surest, (item,))
            # It may have been another copy that was found. The first is then still where it might have been.
            for slots in others:
                copies = (item,) * self._items[slots].count(item)
                self._take(slots, copies)
                self.add(slots + surest, copies)

    def spread(self, slot: int, to: Items, *, leaves: bool) -> None:
        """What may be in this cell may now be in those. With `leaves`, it is here no more."""
        touched = [(slots, self._items.pop(slots)) for slots in list(self._items) if slot in slots]
        for slots, items in touched:
            self.add((each for each in slots + to if each != slot or not leaves), items)

    def _take(self, slots: Items, items: Items) -> None:
        self._items[slots] = without(self._items[slots], items)
        if not self._items[slots]:
            del self._items[slots]


def _surest(slots: Items) -> tuple[int, Items]:
    return len(slots), slots


class Recollection(NamedTuple):
    """One player's memory at some point of a game, and all that is needed to carry it on from there."""

    memory: Memory = ()
    at_block_start: Memory = ()
    """As the latest simultaneous block began."""
    state: State | None = None
    chunk: int = 0
    offset: int = 0
    """With `chunk`, how far the log has been read."""


def recollected(
    machine: Machine, history: History, s: State, seat: int | None, earlier: Recollection | None
) -> Recollection:
    """The player's memory now. `earlier` is from the past of the same game."""
    if not machine.cells.pooled_secrets:
        return Recollection()
    watcher = _Watcher(machine, seat)
    with machine.running(s):
        memory, at_block_start, state, chunk, offset = earlier or watcher.at_origin(history.origin)
        assert state
        state = copied(state)
        sight = watcher.sight(state)
        for index in range(chunk, len(history.chunks) + 1):
            entries = history.chunk(s, index)
            for entry in filter(is_input, entries[offset if index == chunk else 0 :]):
                before = state[:]
                state[LOG], state[MOVES] = [], []
                machine.redo(state, entry)
                memory, sight = watcher.after_step(memory, before, sight, state)
                if state[BLOCK] is not before[BLOCK]:
                    at_block_start = memory
    return Recollection(memory, at_block_start, state, index, len(entries))


def with_known_order(machine: Machine, memory: Memory, s: State, seat: int | None) -> Memory:
    """The memory, with the cards whose places in a hidden pile the player knows."""
    if seat is None or seat == CHANCE_SEAT:
        return memory
    for pile in machine.cells.secret_piles:
        known = placed_cards(s[machine.cells.known_slot(pile, seat)])
        if known and not machine.cells.masks(s, pile)[0] & machine.viewer(seat):
            trail = Trail(memory)
            trail.found(pile.slot, known)
            trail.add((pile.slot,), known)
            memory = trail.memory()
    return memory


class _Watcher:
    def __init__(self, machine: Machine, seat: int | None) -> None:
        self._machine = machine
        self._seat = seat
        self._viewer = machine.viewer(seat)
        self._cells = machine.cells.pooled_secrets
        self._rewritten = {cell.slot for cell in self._cells if cell.variable.tracking.rewritten}
        self._in_passing = {cell.slot for cell in machine.cells.secret if cell.variable.implicit}
        """A card that is turned up goes there and straight back."""
        self._covert = [
            cell
            for cell in self._cells
            if cell.variable.tracking.moves_to or cell.variable.tracking.swaps_with
        ]

    def sight(self, s: State) -> _Sight:
        return {cell.slot: sized for cell, sized in self._machine.cells.hidden(s, self._viewer, self._cells)}

    def at_origin(self, origin: Origin) -> Recollection:
        machine = self._machine
        if origin.snapshot is not None:
            memory = origin.memory if origin.seat == self._seat else ()
            return Recollection(memory, memory, origin.snapshot)
        # The rules say where everything starts. Who sees a cell may have no answer until the set-up has run.
        blank, state = machine.blank, machine.fresh(origin.seed)
        sight = {
            cell.slot: not cell.masks or bool(cell.masks[1] & self._viewer)
            for cell in self._cells
            if not (cell.masks and cell.masks[0] & self._viewer)
        }
        start = Trail(Sighting((slot,), held(blank, slot)) for slot in sight).memory()
        state[MOVES] = []
        machine.run(state, (machine.program.main, None))
        memory, _ = self.after_step(start, blank, sight, state)
        return Recollection(memory, memory, state)

    def after_step(self, memory: Memory, before: State, then: _Sight, s: State) -> tuple[Memory, _Sight]:
        """A cell is in sight during a step only if it is so both before and after."""
        moves, now = s[MOVES], self.sight(s)
        if not (moves or now != then or self._machine.cells.secret_piles or before is self._machine.blank):
            return memory, now
        trail = Trail(memory)
        for slot in now.keys() - then.keys():
            trail.add((slot,), held(before, slot))
        for move in moves:
            if self._in_passing.isdisjoint((move.source, move.destination)):
                self._watch(trail, move, then, now)
        for slot in sorted(then.keys() - now.keys()):
            trail.found(slot, held(s, slot))
            trail.spread(slot, (), leaves=True)
        self._doubt(trail, now)
        memory = self._lasting(trail.memory())[:MAX_SIGHTINGS]
        return with_known_order(self._machine, memory, s, self._seat), now

    def _lasting(self, memory: Memory) -> Memory:
        """Nothing can be followed through a cell that the rules also change by `=`, `+=` or `-=`."""
        return tuple(each for each in memory if self._rewritten.isdisjoint(each.slots))

    def _watch(self, trail: Trail, move: Moved, then: _Sight, now: _Sight) -> None:
        source, destination = move.source, move.destination
        from_hiding, into_hiding = (slot in then or slot in now for slot in (source, destination))
        if from_hiding and into_hiding and not move.witnesses & self._viewer:
            is_sized = then.get(source, True) and now.get(source, True)
            trail.spread(source, (destination,), leaves=move.emptied and is_sized)
            return
        if from_hiding:
            trail.found(source, move.items)
        if into_hiding:
            trail.add((destination,), move.items)

    def _doubt(self, trail: Trail, now: _Sight) -> None:
        """Allow for moves that the player would not notice, so that memory cannot tell of them."""
        covert = [(c.slot, to) for c in self._covert if c.slot in now and (to := self._unnoticed(c, now))]
        memory = None
        while covert and memory != (memory := trail.memory()):
            for slot, to in covert:
                trail.spread(slot, to, leaves=False)

    def _unnoticed(self, cell: Cell, now: _Sight) -> Items:
        """The hidden cells to which an item could move from this one with no change in sight."""
        of, tracking = self._machine.cells.of, cell.variable.tracking
        swapped = [c.slot for name in tracking.swaps_with for c in of[name] if c.slot in now]
        unsized = [c.slot for name in tracking.moves_to for c in of[name] if now.get(c.slot) is False]
        return (*swapped, *(() if now[cell.slot] else unsized))
