"""Works out the `show` declarations on the state as one viewer knows it."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from operator import itemgetter
from typing import Any

from shogun_rules.checker.types import TEXT, row_of
from shogun_rules.compiler.program import ENDING, FUEL, ShowInfo, State
from shogun_rules.engine.cells import Cell, size_of
from shogun_rules.engine.machine import Machine
from shogun_rules.engine.secrecy import views
from shogun_rules.errors import RulesError
from shogun_rules.render.drawing.art import COLOURS, Livery
from shogun_rules.render.drawing.properties import Properties, drawn
from shogun_rules.render.drawing.scene import MAX_SHAPES, Drawn, trouble


class _Watched(list[Any]):
    """A state that notes which of its slots are read."""

    def __init__(self, s: State) -> None:
        super().__init__(s)
        self.read: set[int] = set()

    def __getitem__(self, slot: Any) -> Any:
        self.read.update(range(len(self))[slot] if isinstance(slot, slice) else (slot,))
        return list.__getitem__(self, slot)


class Onlooker:
    """Follows one game for one viewer. A `show` is worked out again only when what it read has changed."""

    def __init__(self, machine: Machine, seat: int | None, *, sees_all: bool = False) -> None:
        self._machine, self._seat, self._sees_all = machine, seat, sees_all
        self._shows = [show for show in machine.program.shows if show.shape != "seat"]
        self._drawn = [Drawn()] * len(self._shows)
        self._read: dict[int, tuple[Callable[[State], object], object]] = {}
        self._secrets_read: dict[int, Cell] = {}
        self.liveries = self._liveries()
        """For each row of the players' table, whether or not it is in this game."""

    def look(self, s: State) -> list[Drawn]:
        known = self._known(s, list(self._secrets_read.values()))
        stale = [
            n
            for n in range(len(self._shows))
            if n not in self._read or self._read[n][0](known) != self._read[n][1]
        ]
        if stale:
            known, cells = self._known(s, None), self._machine.cells.at
            watched = _Watched(known)
            for n in stale:
                watched.read = set()
                self._drawn[n] = self._draw(self._shows[n], watched)
                slots = watched.read - {FUEL}
                reader: Callable[[State], object] = itemgetter(*slots) if slots else len
                self._read[n] = reader, reader(known)
                self._secrets_read |= {i: cells[i] for i in slots if i in cells and cells[i].variable.secret}
        return self._drawn[:]

    def scores(self, s: State) -> list[int | None]:
        """In seat order; `None` for one that rests on something hidden from the viewer, or meets a fault."""
        if self._machine.program.score is None:
            return list(self._machine.scores(s).values())
        watched = _Watched(s)
        return [self._score(self._machine.program.score, watched, seat) for seat in self._machine.seats]

    def _score(self, function: str, s: _Watched, seat: int) -> int | None:
        machine, s.read = self._machine, set()
        with suppress(RulesError), machine.running(s):
            score: int = machine.code[function](s, seat)
            cells = [machine.cells.at[slot] for slot in s.read if slot in machine.cells.at]
            if (
                self._sees_all
                or s[ENDING]
                or not any(machine.cells.hidden(s, machine.viewer(self._seat), cells))
            ):
                return score
        return None

    def _known(self, s: State, among: list[Cell] | None) -> State:
        """The state with its hidden cells emptied, and then, slot for slot, what to say of each of those."""
        machine, among = self._machine, [] if self._sees_all else among
        said: list[str | None] = [None] * len(s)
        with machine.running(s):
            for cell, sized in machine.cells.hidden(s, machine.viewer(self._seat), among):
                size = size_of(s[cell.slot]) if sized else None
                counted = size and cell.variable.type.collection
                said[cell.slot] = f"{size} hidden" if counted else "" if size == 0 else "hidden"
            return views.masked(machine, s, self._seat, among) + said

    def _passes(self, show: ShowInfo, s: State) -> list[Properties]:
        with self._machine.running(s):
            found = self._machine.code[show.function](s)
        passes, types = [], dict(zip(show.keys, show.types, strict=True))
        for each in found[: MAX_SHAPES + 1]:
            values = dict(zip(show.keys, each, strict=True))
            hidden = s[len(s) // 2 + values["cell"]] if "cell" in values else None
            given = (
                (types, values) if hidden is None else (types | {"value": TEXT}, values | {"value": hidden})
            )
            passes.append(Properties(self._machine.wording, *given))
        return passes

    def _draw(self, show: ShowInfo, s: State) -> Drawn:
        try:
            passes = self._passes(show, s)
        except RulesError as error:
            return _fault(show, error)
        if len(passes) > MAX_SHAPES:
            return Drawn(facts=(trouble(show.name, f"a show draws at most {MAX_SHAPES:,} shapes"),))
        return drawn(show, passes, self.liveries)

    def _liveries(self) -> list[Livery]:
        machine = self._machine
        table = machine.program.player_table
        rows = machine.program.tables[table].rows
        chosen = {number: COLOURS[name] for number, name in enumerate(rows) if name in COLOURS}
        for show in machine.program.shows:
            try:
                for each in self._passes(show, machine.fresh(None)) if show.shape == "seat" else ():
                    chosen[each.values["owner"]] = each.colour()
            except RulesError as error:
                self._drawn.append(_fault(show, error))
        spare = [colour for colour in COLOURS.values() if colour not in chosen.values()] or [COLOURS["grey"]]
        plain = [number for number in range(len(rows)) if not chosen.get(number)]
        chosen |= {number: spare[i % len(spare)] for i, number in enumerate(plain)}
        return [Livery(machine.wording.words(n, row_of(table)), n, chosen[n]) for n in range(len(rows))]


def _fault(show: ShowInfo, error: RulesError) -> Drawn:
    return Drawn(facts=(trouble(show.name, f"{error.diagnostics[0].message} ({show.at})"),))
