"""Counts the work on large lists and bags, and on defs whose values are remembered."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from shogun_rules.compiler.limits import (
    ITEMS_BUILT_PER_STEP,
    ITEMS_SCANNED_PER_STEP,
    SMALL,
    STEP_LIMIT,
)
from shogun_rules.compiler.program import FUEL, SPARE_FUEL, TOLD, WORK, State
from shogun_rules.compiler.python.faults import exhausted

_MOST_REMEMBERED = 4_000_000
"""In items, of which an entry itself counts as a few."""
_ITEMS_PER_ENTRY = 16


def refuel(s: State) -> None:
    s[FUEL] = s[SPARE_FUEL] = STEP_LIMIT


def pay(s: State, steps: int) -> None:
    s[FUEL] = fuel = s[FUEL] - steps
    if fuel < 0:
        exhausted()


def item_count(value: Any) -> int:
    """The items of a list or bag, with those of the lists within it. Anything else has none."""
    if not isinstance(value, tuple):
        return 0
    if not value or type(value[0]) is int:
        return len(value)
    return len(value) + sum([len(inner) for inner in value if isinstance(inner, tuple)])


def scanned(s: State, items: Any) -> Any:
    if (count := item_count(items)) > SMALL:
        pay(s, count // ITEMS_SCANNED_PER_STEP)
    return items


def built(s: State, items: Any) -> Any:
    if (count := item_count(items)) > SMALL:
        pay(s, count // ITEMS_BUILT_PER_STEP)
    return items


def told(s: State, items: Any) -> Any:
    """The event that shows the items tests the limit."""
    s[TOLD] += item_count(items)
    return items


class Memory:
    """The remembered values of defs that read no state, for all games at one player count."""

    def __init__(self) -> None:
        self._tables: list[dict[Any, Any]] = []
        self._items = 0

    def new_table(self) -> dict[Any, Any]:
        self._tables.append({})
        return self._tables[-1]

    def work_out(
        self,
        s: State,
        table: dict[Any, Any],
        key: Any,
        function: Callable[..., Any],
        arguments: tuple[Any, ...],
    ) -> Any:
        """This spends spare fuel, so that a game's own steps do not depend on what is remembered."""
        fuel, spare = s[FUEL], s[SPARE_FUEL]
        if spare is None:
            value = function(s, *arguments)
        else:
            s[FUEL], s[SPARE_FUEL] = spare, None
            try:
                value = function(s, *arguments)
                s[WORK] += spare - s[FUEL]
            finally:
                s[FUEL], s[SPARE_FUEL] = fuel, s[FUEL]
        self._items += _ITEMS_PER_ENTRY + item_count(value) + sum(map(item_count, arguments))
        if self._items > _MOST_REMEMBERED:
            self._items = 0
            for each in self._tables:
                each.clear()
        table[key] = value
        return value
