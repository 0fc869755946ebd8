"""Draws afresh all the state that one player cannot see.

`native/library/redrawing.c` does the same, draw for draw.
"""

from __future__ import annotations

from collections.abc import Iterator
from random import Random

from shogun_rules.checker.types import MAX_ITEMS
from shogun_rules.compiler.program import State
from shogun_rules.compiler.python.faults import FAULTS
from shogun_rules.compiler.python.metering import refuel
from shogun_rules.compiler.python.values import held, placed_cards, without
from shogun_rules.engine.cells import Cell, size_of
from shogun_rules.engine.history import Memory
from shogun_rules.engine.luck import any_of, below
from shogun_rules.engine.machine import Machine
from shogun_rules.engine.secrecy.pools import Misdeal, deal_pool, kinds_taken, put

_MISFITS = (Misdeal, *FAULTS)


def redraw(
    machine: Machine,
    s: State,
    seat: int | None,
    hidden: list[tuple[Cell, bool]],
    memory: Memory,
    rng: Random,
    lenient: bool,
) -> None:
    """The outcome depends on the hidden cells only through what the player could work out.

    If `lenient`, an old choice that can no longer be asked gets any value of its type.
    """
    pools: dict[int, list[tuple[Cell, int | None]]] = {}
    items: dict[int, list[int]] = {}
    origins = []
    real = s[:] if machine.cells.secret_piles else s
    for cell, sized in hidden:
        if (pool := machine.program.pool_of.get(cell.variable.name)) is not None:
            pools.setdefault(pool, []).append((cell, size_of(s[cell.slot]) if sized else None))
            items.setdefault(pool, []).extend(held(s, cell.slot))
            s[cell.slot] = () if cell.variable.type.collection else None
            continue
        size = size_of(s[cell.slot]) if sized else None
        s[cell.slot] = machine.blank[cell.slot]
        if cell.variable.origins and (origin := s[cell.slot + cell.variable.origins]):
            origins.append((origin[:2], cell, size))
        elif size is not None and size != size_of(s[cell.slot]):
            _fill_at_random(machine, s, cell, size, rng)
    for pool, holders in pools.items():
        deal_pool(machine, s, holders, tuple(sorted(items[pool])), memory, rng)
    for pile in machine.cells.secret_piles:
        _reorder(machine, real, s, pile, seat, rng)
    for _, cell, size in sorted(origins, key=lambda origin: origin[0]):
        try:
            _remake(machine, s, cell, size, rng)
        except _MISFITS:
            if not lenient:
                raise
            refuel(s)
            if size is not None or cell.variable.type.required.kind == "row":
                _fill_at_random(machine, s, cell, 1 if size is None else size, rng)


def forgotten(machine: Machine, s: State, hidden: list[tuple[Cell, bool]]) -> Iterator[Cell]:
    """The hidden cells that have changed, and that `redraw` can only put back to their start."""
    for cell, _ in hidden:
        variable, slot = cell.variable, cell.slot
        explained = variable.name in machine.program.pool_of or (
            variable.origins and s[slot + variable.origins]
        )
        if not (explained or variable.implicit) and s[slot] != machine.blank[slot]:
            yield cell


def _fill_at_random(machine: Machine, s: State, cell: Cell, size: int, rng: Random) -> None:
    """For state of a known size that no pool or choice accounts for."""
    table = machine.program.tables.get(cell.variable.type.items.table)
    kinds = set(range(len(table.rows) if table else 1))
    allowed = kinds_taken(machine, s, cell, kinds)
    if size and allowed == set():
        raise Misdeal(f"nothing fits in {cell.name}")
    choices = sorted(allowed or kinds)
    put(s, cell, [any_of(rng, choices) for _ in range(size)])


def _reorder(machine: Machine, real: State, s: State, pile: Cell, seat: int | None, rng: Random) -> None:
    """Put other cards in the places of a pile's order that the player does not know.

    Everyone knows which places are fixed, and who has seen each.
    """
    cells = machine.cells
    own = real[cells.known_slot(pile, seat)] if seat is not None and seat in machine.seats else ()
    order = list(real[cells.order_slot(pile)])
    known = placed_cards(own)
    # A pile that is in no pool has been filled with no regard to the known cards.
    others = list(without(s[pile.slot], known)[: len(s[pile.slot]) - len(known)])
    s[pile.slot] = tuple(sorted((*known, *others)))
    for place, item in enumerate(order):
        if item is not None and (place >= len(own) or own[place] is None):
            if not others:
                raise Misdeal(f"{pile.name} has too few cards")
            order[place] = others.pop(below(rng, len(others)))
    s[cells.order_slot(pile)] = tuple(order)
    for slot in (cells.known_slot(pile, each) for each in machine.seats):
        s[slot] = tuple(None if old is None else new for old, new in zip(real[slot], order, strict=False))


def _remake(machine: Machine, s: State, cell: Cell, size: int | None, rng: Random) -> None:
    assert cell.variable.origins
    frame = s[cell.slot + cell.variable.origins][2]
    point = machine.program.points[frame[0]]
    if point.decision is None:
        assert point.piece is not None
        faces, count = machine.functions[point.piece](s, frame)
        if not faces:
            raise Misdeal(f"there is nothing to roll for {cell.name}")
        count = count if count is None or size is None else size
        if count is not None and count > MAX_ITEMS:
            raise Misdeal(f"there are too many dice for {cell.name}")
        put(s, cell, [any_of(rng, faces) for _ in range(1 if count is None else count)])
        return
    stored = machine.functions[point.decision.stores[cell.variable.name]]
    values = [stored(s, frame, action) for action in machine.options(s, frame)]
    fitting = [value for value in values if size is None or size_of(value) == size]
    if not fitting:
        raise Misdeal(f"the choice of {cell.name} has no legal answer now")
    s[cell.slot] = any_of(rng, fitting)
