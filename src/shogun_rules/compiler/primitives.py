"""All that compiled rules can call, apart from what the engine adds. Bags are sorted tuples."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NoReturn

from shogun_rules.checker.types import MAX_ITEMS, MAX_NUMBER
from shogun_rules.compiler.program import MAX_CALL_DEPTH, STEP_LIMIT, Frame, State
from shogun_rules.syntax.source import Position

Items = tuple[Any, ...]

_MOST_REMEMBERED = 20_000


class Fault(Exception):
    """A rule cannot go on. `{cell}` and `{items}` in the message stand for the slot and the items."""

    def __init__(
        self,
        message: str,
        slot: int | None = None,
        items: Items = (),
        frame: Frame | None = None,
        at: Position | None = None,
    ) -> None:
        self.message = message
        self.slot = slot
        self.items = items
        self.frame = frame
        self.at = at


class Runaway(Fault):
    """Rules that do not come to an end."""


class Stuck(Fault):
    """A decision with no legal action."""

    def __init__(self, s: State, frame: Frame) -> None:
        super().__init__("a player must decide here, and has no legal action", frame=frame)
        self.state = s


def exhausted() -> NoReturn:
    raise Runaway(f"the rules took over {STEP_LIMIT:,} steps without reaching a decision or the end")


def deeper(frame: Frame) -> Frame:
    caller: Frame | None = frame
    for _ in range(MAX_CALL_DEPTH):
        if caller is None:
            return frame
        caller = caller[1]
    raise Runaway(f"rules run each other more than {MAX_CALL_DEPTH} deep", frame=frame)


def missing() -> NoReturn:
    raise Fault("a value here is none, where a real one is needed")


def stuck(s: State, frame: Frame) -> NoReturn:
    raise Stuck(s, frame)


def not_seated() -> NoReturn:
    raise Fault("this asks someone who is not playing")


def unlisted(number: int, lowest: int, highest: int) -> NoReturn:
    raise Fault(
        f"this offers {number}, but its numbers run from {lowest} to {highest}; "
        "give the range constant ends, and narrow it with 'require'"
    )


def out_of_bounds(slot: int, value: int, lowest: int, highest: int) -> NoReturn:
    bounded(value)
    bound = f"at least {lowest}" if value < lowest else f"at most {highest}"
    raise Fault(f"{{cell}} would become {value}, but must be {bound}", slot)


def bounded(number: int) -> int:
    if -MAX_NUMBER <= number <= MAX_NUMBER:
        return number
    raise Fault(f"a number here grows beyond {MAX_NUMBER:,}")


def limited(items: Items) -> Items:
    if len(items) > MAX_ITEMS:
        _too_many()
    return items


def _too_many() -> NoReturn:
    raise Fault(f"a bag or list here grows beyond {MAX_ITEMS:,} items")


def need_all(items: Items) -> Items:
    return missing() if None in items else items


def remember(memo: dict[Any, Any], key: Any, value: Any) -> Any:
    if len(memo) > _MOST_REMEMBERED:
        memo.clear()
    memo[key] = value
    return value


def span(low: int, high: int) -> Items:
    if high - low >= MAX_ITEMS:
        _too_many()
    return tuple(range(low, high + 1))


def item_at(items: Items, position: int) -> Any:
    if 0 < position <= len(items):
        return items[position - 1]
    raise Fault(f"this asks for item {position} of a list of {len(items)}")


def repeated(item: Any, count: int) -> Items:
    if 0 <= count <= MAX_ITEMS:
        return (item,) * count
    if count < 0:
        raise Fault(f"a bag cannot hold {count} of something")
    _too_many()


def to_bag(items: Iterable[Any]) -> Items:
    return tuple(sorted(items))


def merged(bags: Iterable[Items]) -> Items:
    return limited(tuple(sorted(sum(bags, ()))))


def bag_plus(one: Items, other: Items) -> Items:
    if not (one and other):
        return one or other
    if len(one) + len(other) > MAX_ITEMS:
        _too_many()
    return tuple(sorted(one + other))


def bag_times(bag: Items, count: int) -> Items:
    if len(bag) * count > MAX_ITEMS:
        _too_many()
    return tuple(sorted(bag * len(repeated(0, count)))) if bag else ()


def minus(items: Items, unwanted: Items) -> Items:
    left = list(items)
    for item in unwanted:
        if item in left:
            left.remove(item)
    return tuple(left)


def contains(bag: Items, wanted: Items) -> bool:
    if len(wanted) > len(bag):
        return False
    previous = None
    for item in wanted:
        if item != previous:
            if bag.count(item) < wanted.count(item):
                return False
            previous = item
    return True


def ranked(kind: str, values: list[Any], keys: list[int]) -> Items:
    if kind == "sorted":
        return limited(tuple([values[i] for i in sorted(range(len(keys)), key=keys.__getitem__)]))
    best = max(keys, default=0) if kind == "highest" else min(keys, default=0)
    return limited(tuple([value for value, key in zip(values, keys, strict=True) if key == best]))


def mask_of_all(seats: Iterable[int | None]) -> int:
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


class Routes(dict[int, Sequence[int | None]]):
    """The distances from each place on a graph, searched when first asked for."""

    def __init__(self, graph: tuple[Items, ...]) -> None:
        self._graph = graph

    def __missing__(self, start: int) -> Sequence[int | None]:
        found = {start: 0}
        queue = [start]
        for place in queue:
            for neighbour in self._graph[place]:
                if neighbour not in found:
                    found[neighbour] = found[place] + 1
                    queue.append(neighbour)
        distances = self[start] = [found.get(place) for place in range(len(self._graph))]
        return distances


_routes: dict[int, tuple[object, Routes]] = {}


def distance(graph: tuple[Items, ...], start: int, end: int) -> int | None:
    if id(graph) not in _routes:
        _routes[id(graph)] = graph, Routes(graph)
    return _routes[id(graph)][1][start][end]


# Moving items between slots. A `?` cell holds `None` or one item.
# A destination is read by counting from the end, which tells undo that its items were not looked at.


def move_one(s: State, item: Any, source: int, destination: int) -> None:
    bag = s[source]
    if item not in bag:
        raise Fault("{cell} does not hold {items}", source, (item,))
    place = bag.index(item)
    s[source] = bag[:place] + bag[place + 1 :]
    bag = s[destination - len(s)]
    if not bag:
        s[destination] = (item,)
        return
    if len(bag) >= MAX_ITEMS:
        _too_many()
    place = bisect(bag, item)
    s[destination] = bag[:place] + (item,) + bag[place:]  # noqa: RUF005 - faster than unpacking


def held(s: State, slot: int) -> Items:
    value = s[slot]
    return value if isinstance(value, tuple) else () if value is None else (value,)


def move(s: State, wanted: Items, source: int, destination: int, up_to: bool = False) -> None:
    if not wanted:
        return
    left, moved = list(held(s, source)), []
    for item in wanted:
        if item in left:
            left.remove(item)
            moved.append(item)
        elif not up_to:
            raise Fault("{cell} does not hold {items}", source, wanted)
    s[source] = tuple(left) if type(s[source]) is tuple else left[0] if left else None
    there = s[destination - len(s)]
    if type(there) is tuple:
        s[destination] = limited(tuple(sorted([*there, *moved])))
    elif moved:
        if there is not None or len(moved) > 1:
            raise Fault("{cell} holds one item, and has no room for {items}", destination, tuple(moved))
        s[destination] = moved[0]


def namespace() -> dict[str, Any]:
    """The globals of compiled rules. Python's own built-ins are left out."""
    helpers = (
        *(exhausted, deeper, missing, stuck, not_seated, unlisted, out_of_bounds, bounded, limited),
        *(need_all, remember, span, item_at, repeated, to_bag, merged, bag_plus, bag_times, minus),
        *(contains, ranked, mask_of_all, clockwise, seated, distance, move_one, held, move),
        *(abs, len, max, min, range, tuple, frozenset, KeyError),
    )
    return {helper.__name__: helper for helper in helpers} | {"unique": dict.fromkeys, "__builtins__": {}}
