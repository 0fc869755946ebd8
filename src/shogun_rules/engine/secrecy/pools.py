"""Deals the hidden part of a pool again, in keeping with its clauses and with a player's memory.

`native/library/pools.c` does the same, draw for draw.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from itertools import groupby
from random import Random
from typing import NamedTuple

from shogun_rules.compiler.program import State
from shogun_rules.compiler.python.values import Items, contains, without
from shogun_rules.engine.cells import Cell
from shogun_rules.engine.history import Memory
from shogun_rules.engine.luck import any_of
from shogun_rules.engine.machine import Machine
from shogun_rules.engine.secrecy.dealing import Place, deal
from shogun_rules.engine.secrecy.memory import Trail
from shogun_rules.words import listed

_SINGLE_CELL_ODDS = 0.9
"""A cell for a single card is far more often full than a coin would make it."""


class Misdeal(Exception):
    """This try did not fit what the player knows."""


class _Kind(NamedTuple):
    """Items that are dealt alike."""

    item: int
    slots: Items | None
    """Where the player knows them to be, or `None` for anywhere."""


def kinds_taken(machine: Machine, s: State, cell: Cell, items: Iterable[int]) -> set[int] | None:
    """Those that the cell's `only if` allows, or `None` if it has no such clause."""
    if cell.variable.only is None:
        return None
    allows, indexes = machine.functions[cell.variable.only], cell.indexes
    return {item for item in items if allows(s, *indexes, item)}


def put(s: State, cell: Cell, items: list[int]) -> None:
    s[cell.slot] = tuple(sorted(items)) if cell.variable.type.collection else items[0] if items else None


def deal_pool(
    machine: Machine,
    s: State,
    holders: list[tuple[Cell, int | None]],
    items: Items,
    memory: Memory,
    rng: Random,
) -> None:
    """Each holder comes with its size, if the player sees that."""
    given: dict[int, list[int]] = {}
    slots = {cell.slot for cell, _ in holders}
    trail = Trail(sighting for sighting in memory if slots.issuperset(sighting.slots))
    for cell, size in holders:
        needs = cell.variable.required
        required: Items = () if needs is None else machine.functions[needs](s, *cell.indexes)
        if required:
            if not contains(items, required) or (size is not None and len(required) > size):
                raise Misdeal(f"{cell.name} cannot hold what its 'at least' asks")
            items = without(items, required)
            trail.found(cell.slot, required)
        given[cell.slot] = list(required)
    open_ = [(cell, size) for cell, size in holders if size is None or size > len(given[cell.slot])]
    kinds, numbers = _kinds(items, trail.memory(), {cell.slot for cell, _ in open_})
    sized = [
        (cell, Place(size - len(given[cell.slot]), _takes(machine, s, cell, kinds)))
        for cell, size in open_
        if size is not None
    ]
    unsized = [(cell, _takes(machine, s, cell, kinds)) for cell, size in open_ if size is None]
    # The holders of unknown size first share one place, and then split it.
    spare = Place(len(numbers) - sum(place.room for _, place in sized), None)
    if unsized and all(takes is not None for _, takes in unsized):
        spare = spare._replace(takes=set().union(*(takes or () for _, takes in unsized)))
    dealt = deal(numbers, [*(place for _, place in sized), spare], rng) if spare.room >= 0 else None
    if dealt is None:
        raise Misdeal(
            f"no deal fits {listed(list(dict.fromkeys(cell.variable.name for cell, _ in holders)))}"
        )
    for (cell, _), share in zip(sized, dealt, strict=False):
        given[cell.slot] += [kinds[number].item for number in share]
    for number in dealt[-1]:
        free = [
            cell
            for cell, takes in unsized
            if (takes is None or number in takes) and (cell.variable.type.collection or not given[cell.slot])
        ]
        if not free:
            raise Misdeal("an item has nowhere to go")
        single = [cell for cell in free if not cell.variable.type.collection]
        home = any_of(rng, single if single and rng.random() < _SINGLE_CELL_ODDS else free)
        given[home.slot].append(kinds[number].item)
    for cell, _ in holders:
        put(s, cell, given[cell.slot])


def _kinds(items: Items, memory: Memory, open_slots: Collection[int]) -> tuple[list[_Kind], list[int]]:
    """The kinds, and for each item the number of its kind. The remembered ones come first."""
    groups: list[tuple[Items | None, Items]] = []
    for slots, seen in memory:
        if not set(slots).issuperset(open_slots) and contains(items, seen):
            groups.append((slots, seen))
            items = without(items, seen)
    kinds, numbers = list[_Kind](), list[int]()
    for where, members in (*groups, (None, items)):
        for item, copies in groupby(members):
            numbers += [len(kinds) for _ in copies]
            kinds.append(_Kind(item, where))
    return kinds, numbers


def _takes(machine: Machine, s: State, cell: Cell, kinds: list[_Kind]) -> set[int] | None:
    """The numbers of the kinds that may go in the cell, or `None` if nothing limits any cell like it."""
    if cell.variable.only is None and not (kinds and kinds[0].slots):
        return None
    near = [(n, item) for n, (item, slots) in enumerate(kinds) if slots is None or cell.slot in slots]
    allowed = kinds_taken(machine, s, cell, [item for _, item in near])
    return {number for number, item in near if allowed is None or item in allowed}
