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
from shogun_rules.compiler.python.values import Items, held
from shogun_rules.engine.cells import Cell, size_of
from shogun_rules.engine.luck import any_of
from shogun_rules.engine.machine import Machine
from shogun_rules.engine.secrecy.dealing import Place, deal
from shogun_rules.words import listed


class Misdeal(Exception):
    """This try did not fit what the player knows."""


_MISFITS = (Misdeal, *FAULTS)
_SINGLE_CELL_ODDS = 0.9
"""A cell for a single card is far more often full than a coin would make it."""


def redraw(machine: Machine, s: State, hidden: list[tuple[Cell, bool]], rng: Random, lenient: bool) -> None:
    """The outcome depends on the hidden cells only through what the player could work out.

    If `lenient`, an old choice that can no longer be asked gets any value of its type.
    """
    pools: dict[int, list[tuple[Cell, int | None]]] = {}
    items: dict[int, list[int]] = {}
    origins = []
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
        _deal_pool(machine, s, holders, sorted(items[pool]), rng)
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


def _takes(machine: Machine, s: State, cell: Cell, kinds: set[int]) -> set[int] | None:
    if cell.variable.only is None:
        return None
    allows, indexes = machine.functions[cell.variable.only], cell.indexes
    return {item for item in kinds if allows(s, *indexes, item)}


def _put(s: State, cell: Cell, items: list[int]) -> None:
    s[cell.slot] = tuple(sorted(items)) if cell.variable.type.collection else items[0] if items else None


def _fill_at_random(machine: Machine, s: State, cell: Cell, size: int, rng: Random) -> None:
    """For state of a known size that no pool or choice accounts for."""
    table = machine.program.tables.get(cell.variable.type.items.table)
    kinds = set(range(len(table.rows) if table else 1))
    allowed = _takes(machine, s, cell, kinds)
    if size and allowed == set():
        raise Misdeal(f"nothing fits in {cell.name}")
    choices = sorted(allowed or kinds)
    _put(s, cell, [any_of(rng, choices) for _ in range(size)])


def _deal_pool(
    machine: Machine, s: State, holders: list[tuple[Cell, int | None]], items: list[int], rng: Random
) -> None:
    kinds = set(items)
    given: dict[int, list[int]] = {}
    sized: list[tuple[Cell, Place]] = []
    unsized: list[tuple[Cell, set[int] | None]] = []
    for cell, size in holders:
        required: Items = (
            machine.functions[cell.variable.required](s, *cell.indexes)
            if cell.variable.required is not None
            else ()
        )
        given[cell.slot] = list(required)
        for item in required:
            if item not in items or (size is not None and len(required) > size):
                raise Misdeal(f"{cell.name} cannot hold what its 'at least' asks")
            items.remove(item)
        if size is None:
            unsized.append((cell, _takes(machine, s, cell, kinds)))
        elif size > len(required):
            sized.append((cell, Place(size - len(required), _takes(machine, s, cell, kinds))))
    # The holders of unknown size first share one place, and then split it.
    spare = Place(len(items) - sum(place.room for _, place in sized), None)
    if unsized and all(takes is not None for _, takes in unsized):
        spare = spare._replace(takes=set().union(*(takes or () for _, takes in unsized)))
    dealt = deal(items, [*(place for _, place in sized), spare], rng) if spare.room >= 0 else None
    if dealt is None:
        raise Misdeal(
            f"no deal fits {listed(list(dict.fromkeys(cell.variable.name for cell, _ in holders)))}"
        )
    for (cell, _), share in zip(sized, dealt, strict=False):
        given[cell.slot] += share
    for item in dealt[-1]:
        free = [
            cell
            for cell, takes in unsized
            if (takes is None or item in takes) and (cell.variable.type.collection or not given[cell.slot])
        ]
        if not free:
            raise Misdeal("an item has nowhere to go")
        single = [cell for cell in free if not cell.variable.type.collection]
        given[any_of(rng, single if single and rng.random() < _SINGLE_CELL_ODDS else free).slot].append(item)
    for cell, _ in holders:
        _put(s, cell, given[cell.slot])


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
        _put(s, cell, [any_of(rng, faces) for _ in range(1 if count is None else count)])
        return
    stored = machine.functions[point.decision.stores[cell.variable.name]]
    values = [stored(s, frame, action) for action in machine.options(s, frame)]
    fitting = [value for value in values if size is None or size_of(value) == size]
    if not fitting:
        raise Misdeal(f"the choice of {cell.name} has no legal answer now")
    s[cell.slot] = any_of(rng, fitting)
