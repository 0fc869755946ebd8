"""The operations on lists and bags that are too long to write out in compiled code."""

from __future__ import annotations

from bisect import bisect, bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

from shogun_rules.checker.types import MAX_ITEMS
from shogun_rules.compiler.limits import ITEMS_BUILT_PER_STEP, ITEMS_SCANNED_PER_STEP, SMALL
from shogun_rules.compiler.program import MOVES, WITNESSES, State
from shogun_rules.compiler.python.faults import Fault, too_many
from shogun_rules.compiler.python.metering import pay

Items = tuple[Any, ...]

_FEW = 8
"""Up to this many items are quickest to look for one by one."""


def span(low: int, high: int) -> Items:
    return tuple(range(low, high + 1)) if high - low < MAX_ITEMS else too_many()


def item_at(items: Items, position: int) -> Any:
    if 0 < position <= len(items):
        return items[position - 1]
    raise Fault(f"this asks for item {position} of a list of {len(items)}")


def take(count: int, items: Items) -> Items:
    return items[:count] if count > 0 else ()


def repeated(item: Any, count: int) -> Items:
    if count < 0:
        raise Fault(f"a bag cannot hold {count} of something")
    return (item,) * count if count <= MAX_ITEMS else too_many()


def merged(bags: Sequence[Items]) -> Items:
    return tuple(sorted(chain(*bags))) if sum(map(len, bags)) <= MAX_ITEMS else too_many()


def bag_plus(one: Items, other: Items) -> Items:
    if not (one and other):
        return one or other
    return tuple(sorted(one + other)) if len(one) + len(other) <= MAX_ITEMS else too_many()


def bag_times(bag: Items, count: int) -> Items:
    if len(bag) * count > MAX_ITEMS:
        too_many()
    return tuple(sorted(bag * len(repeated(0, count)))) if bag else ()


def without(items: Items, unwanted: Items) -> Items:
    if len(unwanted) <= _FEW:
        left = list(items)
        for item in unwanted:
            if item in left:
                left.remove(item)
        return tuple(left)
    left, due = [], Counter(unwanted)
    for item in items:
        if due.get(item):
            due[item] -= 1
        else:
            left.append(item)
    return tuple(left)


def contains(bag: Items, wanted: Items) -> bool:
    place = 0
    for item in wanted:  # Both are sorted, so each is found beyond the last.
        place = bisect_left(bag, item, place)
        if place == len(bag) or bag[place] != item:
            return False
        place += 1
    return True


def rank_sorted(values: list[Any], keys: list[int]) -> Items:
    return tuple([values[i] for i in sorted(range(len(keys)), key=keys.__getitem__)])


def rank_highest(values: list[Any], keys: list[int]) -> Items:
    best = max(keys, default=0)
    return tuple([value for value, key in zip(values, keys, strict=True) if key == best])


def rank_lowest(values: list[Any], keys: list[int]) -> Items:
    best = min(keys, default=0)
    return tuple([value for value, key in zip(values, keys, strict=True) if key == best])


def audience_of(seats: Iterable[int | None]) -> int:
    mask = 0
    for seat in seats:
        if seat is not None:
            mask |= 1 << seat
    return mask


@lru_cache(maxsize=1024)
def clockwise(seat: int, players: Items) -> Items:
    if seat not in players:
        raise Fault("this names someone who is not playing")
    start = players.index(seat)
    return players[start:] + players[:start]


def seated(count: int, players: Items) -> Items:
    if len(players) != count:
        raise Fault(f"in a game of {count}, this seats {len(players)} players")
    return players


def distances(graph: Sequence[Items], start: int) -> Items:
    found: list[int | None] = [None] * len(graph)
    found[start], frontier, steps = 0, [start], 0
    while frontier:
        reached, frontier, steps = frontier, [], steps + 1
        for neighbour in chain(*map(graph.__getitem__, reached)):
            if found[neighbour] is None:
                found[neighbour] = steps
                frontier.append(neighbour)
    return tuple(found)


# Moving items between slots. A `?` cell holds `None` or one item.
# A destination is read by counting from the end, which tells a `ReadTracker` that only its size matters.


def held(s: State, slot: int) -> Items:
    value = s[slot]
    return value if isinstance(value, tuple) else () if value is None else (value,)


def placed_cards(order: Items) -> Items:
    """The bag of the cards that a pile's order names."""
    return tuple(sorted(item for item in order if item is not None))


class Moved(NamedTuple):
    source: int
    destination: int
    items: Items
    emptied: bool
    """Whether it left nothing in the source."""
    witnesses: int


def note_move(s: State, source: int, destination: int, items: Items) -> None:
    if items and source != destination:
        s[MOVES].append(Moved(source, destination, items, not held(s, source), s[WITNESSES] or 0))


def move_one(s: State, item: Any, source: int, destination: int) -> None:
    """As `move`, for the common case of one item between two bags."""
    bag, there = s[source], s[destination - len(s)]
    if len(bag) + len(there) > SMALL:
        pay(s, (len(bag) + len(there)) // ITEMS_SCANNED_PER_STEP)
    if item not in bag:
        raise Fault("{cell} does not hold {items}", source, (item,))
    if source != destination:
        if len(there) >= MAX_ITEMS:
            too_many()
        place = bag.index(item)
        s[source] = bag[:place] + bag[place + 1 :]
        place = bisect(there, item)
        s[destination] = there[:place] + (item,) + there[place:]  # noqa: RUF005 - faster than unpacking
        if s[MOVES] is not None:
            note_move(s, source, destination, (item,))


def move_all(s: State, source: int, destination: int) -> None:
    move(s, held(s, source), source, destination)


def move(s: State, wanted: Items, source: int, destination: int, up_to: bool = False) -> None:
    if not wanted:
        return
    items = held(s, source)
    count = len(items) + len(held(s, destination - len(s))) + len(wanted) - 1
    if count > SMALL:
        pay(s, count // (ITEMS_BUILT_PER_STEP if wanted[1:] else ITEMS_SCANNED_PER_STEP))
    left = () if wanted is items else without(items, wanted)
    moved = wanted
    if len(items) - len(left) < len(wanted):
        if not up_to:
            raise Fault("{cell} does not hold {items}", source, wanted)
        moved = without(items, left)
    s[source] = left if type(s[source]) is tuple else left[0] if left else None
    there = s[destination - len(s)]
    if type(there) is tuple:
        s[destination] = bag_plus(there, moved)
    elif moved:
        if there is not None or len(moved) > 1:
            raise Fault("{cell} holds one item, and has no room for {items}", destination, moved)
        s[destination] = moved[0]
    if s[MOVES] is not None:
        note_move(s, source, destination, moved)
