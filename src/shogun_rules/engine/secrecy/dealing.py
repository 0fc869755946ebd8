"""Deals items at random into places that each take only some of them.

`native/library/dealing.c` does the same, draw for draw.
"""

from __future__ import annotations

from collections.abc import Container
from random import Random
from typing import NamedTuple

from shogun_rules.engine.luck import below, shuffle


class Place(NamedTuple):
    room: int
    takes: Container[int] | None
    """`None` if it takes anything."""


def deal(items: list[int], places: list[Place], rng: Random) -> list[list[int]] | None:
    """Fill each place exactly, or give `None` if that cannot be done. There is an item for each space."""
    shuffle(rng, items)
    if all(place.takes is None for place in places):
        return [[items.pop() for _ in range(place.room)] for place in places]
    homes = {
        item: [
            index
            for index, place in enumerate(places)
            if place.room and (place.takes is None or item in place.takes)
        ]
        for item in set(items)
    }
    dealt: list[list[int]] = [[] for _ in places]
    room = [place.room for place in places]
    for item in sorted(items, key=lambda item: len(homes[item])):
        ticket = below(rng, sum([room[index] for index in homes[item]]))
        for index in homes[item]:
            ticket -= room[index]
            if ticket < 0:
                dealt[index].append(item)
                room[index] -= 1
                break
        else:
            if not _make_room(item, homes, dealt, room):
                return None
    return dealt


def _make_room(item: int, homes: dict[int, list[int]], dealt: list[list[int]], room: list[int]) -> bool:
    """Find the shortest chain of items that can each move on, so that this one fits."""
    arriving: dict[int, tuple[int, int | None]] = dict.fromkeys(homes[item], (item, None))
    queue = list(arriving)
    for index in queue:
        if room[index]:
            room[index] -= 1
            place: int | None = index
            while place is not None:
                moved, origin = arriving[place]
                dealt[place].append(moved)
                if origin is not None:
                    dealt[origin].remove(moved)
                place = origin
            return True
        for resident in dealt[index]:
            for other in homes[resident]:
                if other not in arriving:
                    arriving[other] = (resident, index)
                    queue.append(other)
    return False
