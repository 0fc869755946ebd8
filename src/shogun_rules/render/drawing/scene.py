"""What there is to draw: the `show` declarations, worked out on the state as one viewer knows it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from operator import itemgetter
from typing import Any, NamedTuple

from shogun_rules.compiler.program import FUEL, ShowInfo, State
from shogun_rules.engine import views
from shogun_rules.engine.cells import Cell
from shogun_rules.engine.machine import Machine
from shogun_rules.engine.wording import spaced
from shogun_rules.errors import RulesError
from shogun_rules.render.drawing.art import COLOURS, Livery, Token
from shogun_rules.ruleset.types import Type, row_of

MAX_SHAPES = 5_000
"""The most that one `show` draws."""
MAX_PLACES = 500
MAX_LOTS = 100


class Spot(NamedTuple):
    """Which place is meant. Rows of two tables may share a name."""

    table: str
    value: object
    words: str


class Place(NamedTuple):
    at: Spot
    shape: str
    position: tuple[int, int] | None
    label: str
    note: str
    owner: Livery | None
    colour: str
    closed: bool
    icon: str
    lots: int


class Link(NamedTuple):
    start: Spot
    end: Spot
    style: str


class Piece(NamedTuple):
    at: Spot
    lot: int
    token: Token


class Fact(NamedTuple):
    """A labelled value, or cards, in a player's panel or one with a heading."""

    panel: Livery | str
    label: str
    value: str
    cards: tuple[Token, ...] = ()


class Drawn(NamedTuple):
    """What one `show` comes to."""

    places: tuple[Place, ...] = ()
    links: tuple[Link, ...] = ()
    pieces: tuple[Piece, ...] = ()
    facts: tuple[Fact, ...] = ()


TROUBLE = "Not drawn"
"""The heading of the panel that tells of faults in the drawing."""


def trouble(name: str, message: str) -> Fact:
    return Fact(TROUBLE, spaced(name), message)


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
        self._troubles: list[Fact] = []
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
                reader = itemgetter(*slots) if slots else len
                self._read[n] = reader, reader(known)
                self._secrets_read |= {i: cells[i] for i in slots if i in cells and cells[i].variable.secret}
        return [*self._drawn, Drawn(facts=tuple(self._troubles))]

    def scores(self, s: State) -> list[int | None]:
        """In seat order; `None` for one that rests on something hidden from the viewer."""
        machine, score = self._machine, self._machine.program.score
        with machine.running(s):
            if score is None or self._sees_all or views.result(machine, s):
                return list(machine.scores(s).values())
            watched, scores = _Watched(s), list[int | None]()
            for seat in machine.seats:
                watched.read = set()
                value = machine.code[score](watched, seat)
                cells = [machine.cells.at[slot] for slot in watched.read if slot in machine.cells.at]
                hidden = any(machine.cells.hidden(s, machine.viewer(self._seat), cells))
                scores.append(None if hidden else value)
            return scores

    def _known(self, s: State, among: list[Cell] | None) -> State:
        if self._sees_all:
            return s
        with self._machine.running(s):
            return views.masked(self._machine, s, self._seat, among)

    def _passes(self, show: ShowInfo, s: State) -> list[_Pass]:
        with self._machine.running(s):
            found = self._machine.code[show.function](s)
        types = dict(zip(show.keys, show.types, strict=True))
        return [
            _Pass(self._machine, types, dict(zip(show.keys, values, strict=True)))
            for values in found[: MAX_SHAPES + 1]
        ]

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
                self._troubles += _fault(show, error).facts
        spare = [colour for colour in COLOURS.values() if colour not in chosen.values()] or [COLOURS["grey"]]
        plain = [number for number in range(len(rows)) if not chosen.get(number)]
        chosen |= {number: spare[i % len(spare)] for i, number in enumerate(plain)}
        return [Livery(machine.wording.words(n, row_of(table)), n, chosen[n]) for n in range(len(rows))]

    def _draw(self, show: ShowInfo, s: State) -> Drawn:
        try:
            passes = self._passes(show, s)
        except RulesError as error:  # A broken game is the one that people most need to look at.
            return _fault(show, error)
        if len(passes) > MAX_SHAPES:
            return Drawn(facts=(trouble(show.name, f"a show draws at most {MAX_SHAPES:,} shapes"),))
        if show.shape == "link":
            ends = ((each.spot("from"), each.spot("to"), each.name("style")) for each in passes)
            return Drawn(links=tuple(Link(start, end, style) for start, end, style in ends if start and end))
        if show.shape in ("fact", "card"):
            return Drawn(facts=tuple(self._facts(passes)))
        placed = [(at, each) for each in passes if (at := each.spot("at"))]
        if show.shape == "piece":
            tokens = ((at, each, self._token(each, "label", spaced(show.name))) for at, each in placed)
            return Drawn(
                pieces=tuple(
                    Piece(at, each.values.get("lot", 0), t) for at, each, t in tokens if t.count != 0
                )
            )
        return Drawn(places=tuple(self._place(show.shape, at, each) for at, each in placed))

    def _owner(self, each: _Pass) -> Livery | None:
        number: int | None = each.values.get("owner")
        return None if number is None else self.liveries[number]

    def _token(self, each: _Pass, label: str, key: str = "") -> Token:
        key = each.words("key") if "key" in each.values else key
        return Token(
            self._owner(each),
            each.colour(),
            each.name("icon"),
            each.values.get("count"),
            each.words(label),
            key,
        )

    def _place(self, shape: str, at: Spot, each: _Pass) -> Place:
        given = each.values
        return Place(
            at,
            shape,
            position=(given["x"], given["y"]) if "x" in given else None,
            label=each.words("label") if "label" in given else at.words,
            note=each.words("note"),
            owner=self._owner(each),
            colour=each.colour(),
            closed=given.get("closed", False),
            icon=each.name("icon"),
            lots=max(0, min(MAX_LOTS, given.get("lots", 0))),
        )

    def _facts(self, passes: list[_Pass]) -> Iterable[Fact]:
        for each in passes:
            panel, label = each.values["panel"], each.words("label")
            if panel is None:
                continue
            panel = panel if isinstance(panel, str) else self.liveries[panel]
            if "face" in each.values:
                if (card := self._token(each, "face")).label and card.count != 0:
                    yield Fact(panel, label, "", (card,))
            elif each.values["value"] is True:
                yield Fact(panel, label, "")
            elif cards := each.cards("value"):
                yield Fact(panel, label, "", cards)
            elif words := each.words("value"):
                yield Fact(panel, label, words)


def _fault(show: ShowInfo, error: RulesError) -> Drawn:
    first = error.diagnostics[0]
    return Drawn(facts=(trouble(show.name, f"{first.message} ({show.at})"),))


class _Pass(NamedTuple):
    """The properties from one pass of a `show`'s loops."""

    machine: Machine
    types: dict[str, Type]
    values: dict[str, Any]

    def words(self, key: str) -> str:
        value = self.values.get(key)
        if isinstance(value, views.Unseen):
            return f"{len(value)} hidden"
        if value is None or value is False or value == ():
            return ""
        return self.machine.wording.words(value, self.types[key])

    def name(self, key: str) -> str:
        value = self.values.get(key)
        return "" if value is None else str(self.machine.wording.json(value, self.types[key]))

    def colour(self) -> str:
        name = self.name("colour")
        return name if re.fullmatch("#[0-9a-fA-F]{6}", name) else COLOURS.get(name, "")

    def spot(self, key: str) -> Spot | None:
        value = self.values[key]
        return None if value is None else Spot(self.types[key].table, value, self.words(key))

    def cards(self, key: str) -> tuple[Token, ...]:
        """A card for each item of a list, or for each kind of item in a bag."""
        items, type_ = self.values[key], self.types[key]
        if not (type_.item and items):
            return ()
        counts = (
            {item: items.count(item) for item in items}.items()
            if type_.kind == "bag"
            else [(i, 1) for i in items]
        )
        return tuple(
            Token(count=count, label=self.machine.wording.words(item, type_.item)) for item, count in counts
        )
