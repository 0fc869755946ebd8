"""Rolls and draws, one die or card at a time, from the seed or from the caller."""

from __future__ import annotations

from hashlib import sha256
from typing import Any, NamedTuple

from shogun_rules.checker.types import MAX_ITEMS
from shogun_rules.compiler.limits import MAX_TOLD
from shogun_rules.compiler.program import (
    ANSWER,
    ASKED,
    CHANCE_POINT,
    DRAWS,
    LOG,
    MOVES,
    RESULT,
    SEED,
    TOLD,
    Frame,
    State,
)
from shogun_rules.compiler.python import values
from shogun_rules.compiler.python.faults import Fault, told_too_much, too_many
from shogun_rules.compiler.python.metering import pay
from shogun_rules.compiler.python.runtime import Code
from shogun_rules.compiler.python.values import Items, held
from shogun_rules.engine.cells import Cell, Cells
from shogun_rules.engine.luck import QuickSeed, stream
from shogun_rules.errors import UsageError

CHANCE_SEAT = -1
STEPS_PER_NUMBER = 4
"""The cost of a die or a card."""


class Pending(NamedTuple):
    """The frame of a roll or draw that waits for the caller."""

    point: int
    caller: Frame
    site: int
    remaining: int
    got: Items
    faces: Items | None = None
    source: int = 0
    destination: int = 0
    order: int = 0
    """The slot of the source's order, if it is a pile."""

    def outcomes(self, s: State) -> Items:
        return self.faces or _loose(s, self.source, self.order)


def _loose(s: State, source: int, order: int) -> Items:
    """What a draw can give. In a pile, the cards that have a place in its order are left out."""
    if order and s[order]:
        return values.without(s[source], values.placed_cards(s[order]))
    return held(s, source)


def checked_seed(seed: Any) -> int | None:
    if seed is None:
        return None
    if not hasattr(seed, "__index__") or int(seed).bit_length() > 256:
        raise UsageError("a seed is a whole number of at most 256 bits")
    return int(seed)


def below(s: State, count: int) -> int:
    """The game's next random number. Saves depend on this, so it never changes."""
    s[DRAWS] = number = s[DRAWS] + 1
    if type(s[SEED]) is QuickSeed:
        return (stream(s[SEED].value, number) >> 32) * count >> 32
    return int.from_bytes(sha256(b"%d:%d" % (s[SEED], number)).digest()[:8]) % count


class Chance:
    def __init__(self, cells: Cells, code: Code) -> None:
        self._cells = cells
        self._functions = code.functions

    def roll(
        self, s: State, then: Frame, site: int, count: int, faces: Items, got: Items = ()
    ) -> Frame | None:
        if count > 0:
            if count > MAX_ITEMS:
                too_many()
            if not faces:
                raise Fault("there is nothing here for chance to pick from")
            if s[SEED] is None:
                return self._wait(s, Pending(CHANCE_POINT, then, site, count, got, faces))
            pay(s, STEPS_PER_NUMBER * count)
            got += tuple([faces[below(s, len(faces))] for _ in range(count)])
        s[RESULT] = tuple(sorted(got))
        return then

    def draw(
        self, s: State, then: Frame, site: int, count: int, source: int, destination: int, got: Items = ()
    ) -> Frame | None:
        deck, hand = self._cell(source), self._cell(destination)
        between_bags = deck.variable.type.collection and hand.variable.type.collection
        move = values.move_one if between_bags else _move_between_any
        order = self._cells.order_slot(deck) if deck.variable.pile else 0
        if source == destination:
            raise Fault("this draws from {cell} to itself", source)
        for remaining in range(count, 0, -1):
            if s[source] == () and deck.variable.refill is not None:
                discards = self._functions[deck.variable.refill](s, *deck.indexes)
                if discards != destination:
                    s[source], s[discards] = s[discards], ()
                    if s[MOVES] is not None:
                        values.note_move(s, discards, source, s[source])
            items = _loose(s, source, order)
            if not items:
                break
            if s[SEED] is None:
                return self._wait(
                    s, Pending(CHANCE_POINT, then, site, remaining, got, None, source, destination, order)
                )
            pay(s, STEPS_PER_NUMBER)
            got += (items[below(s, len(items))],)
            move(s, got[-1], source, destination)
        if got and not hand.variable.implicit:  # To turn up a card of a pile is no event.
            (sees_deck, counts_deck), (sees_hand, counts_hand) = (
                self._cells.masks(s, deck),
                self._cells.masks(s, hand),
            )
            s[TOLD] += 1 + len(got)
            if s[TOLD] > MAX_TOLD:
                told_too_much()
            told = counts_deck | counts_hand
            s[LOG].append((site, told, sees_deck | sees_hand, source, destination, len(got), got))
        return then

    def resume(self, s: State, frame: Frame) -> Frame | None:
        """Take the caller's outcome."""
        due, outcome = Pending(*frame), s[ANSWER]
        s[LOG][-1] = (*s[LOG][-1][:-1], due.site)  # A save needs the site to name the outcome.
        if not due.faces:
            _move_between_any(s, outcome, due.source, due.destination)
        return self.go_on(s, due._replace(remaining=due.remaining - 1, got=(*due.got, outcome)))

    def go_on(self, s: State, due: Pending) -> Frame | None:
        if due.faces:
            return self.roll(s, due.caller, due.site, due.remaining, due.faces, due.got)
        return self.draw(s, due.caller, due.site, due.remaining, due.source, due.destination, due.got)

    def _cell(self, slot: int) -> Cell:
        if slot not in self._cells.at:
            raise Fault("this draws from, or for, something that is not in play")
        return self._cells.at[slot]

    @staticmethod
    def _wait(s: State, due: Pending) -> Frame | None:
        s[ASKED] = (CHANCE_SEAT, due, sorted(set(due.outcomes(s))))
        return None


def _move_between_any(s: State, item: int, source: int, destination: int) -> None:
    values.move(s, (item,), source, destination)
