"""A resampled state in the words of the rule files, so that its save outlives this compiler."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from attrs import frozen

from shogun_rules.checker.types import MAX_ITEMS, MAX_NUMBER, Type, bag_of, list_of
from shogun_rules.compiler.program import (
    ASKED,
    BLOCK,
    CHANCE_POINT,
    DEPTH_LOCAL,
    ENDING,
    LOG,
    PARTS,
    PHASE,
    ROUND,
    SEED,
    TICKET,
    EventSite,
    Frame,
    Point,
    State,
    VariableInfo,
)
from shogun_rules.engine import events
from shogun_rules.engine.chance import CHANCE_SEAT, Pending
from shogun_rules.engine.events import Event
from shogun_rules.engine.history import Origin, Sighting, Told
from shogun_rules.engine.log import ACTION, RECOUNTED, SECRET_PARTS, Entry
from shogun_rules.engine.machine import CHANCE, Block, Ending, Machine
from shogun_rules.engine.wording import MAX_WORDS, too_many_words


@frozen
class _Place:
    """Where one rule stands. A stack of them lists the innermost first."""

    at: str
    locals: dict[str, Any]


@frozen
class _Origin:
    chooser: str
    order: int
    stack: list[_Place]


@frozen
class _Block:
    negotiated: bool
    seconds: int | None
    starts: dict[str, list[_Place]]
    then: list[_Place]


@frozen
class _Chance:
    at: str
    remaining: int
    got: list[Any]
    faces: list[Any] | None
    cells: list[str]


@frozen
class _Told:
    to: list[str | None]
    """`None` stands for spectators."""
    event: Event


@frozen
class _Sighting:
    cells: list[str]
    items: list[Any]


@frozen
class _Memory:
    player: str | None
    sightings: list[_Sighting]


@frozen
class Snapshot:
    round: int
    phase: str | None
    cells: dict[str, Any]
    origins: dict[str, _Origin]
    waiting: dict[str, list[_Place]]
    block: _Block | None
    chance: _Chance | None
    ending: tuple[str, str, str, list[str]] | None
    events: list[_Told]
    memory: _Memory | None = None
    """Saves before format 3 have none."""


def _site_key(site: EventSite) -> str:
    return f"{site.kind} {site.line.at}:{site.line.at.column}"


def _plain(machine: Machine, value: Any, type_: Type) -> Any:
    """Bags are written as lists."""
    if value is None:
        return None
    return (
        [_plain(machine, item, type_.item) for item in value]
        if type_.item
        else machine.wording.json(value, type_)
    )


def written(machine: Machine, origin: Origin) -> Snapshot:
    s, names = origin.snapshot, machine.names
    assert s is not None

    def stack(frame: Frame | None) -> list[_Place]:
        places = []
        while frame:
            point = machine.program.points[frame[0]]
            values = zip(point.locals, frame[2:], strict=True)
            places.append(_Place(point.key, {name: _plain(machine, v, type_) for (name, type_), v in values}))
            frame = frame[1]
        return places

    waiting = dict(s[PARTS] or ([s[ASKED][:2]] if s[ASKED] else []))
    chance = None
    if due := waiting.get(CHANCE_SEAT):
        site, waiting[CHANCE_SEAT] = machine.program.events[due.site], due.caller
        got, faces = (
            _plain(machine, items, list_of(site.template.types[0].items)) for items in (due.got, due.faces)
        )
        cells = [] if faces else [machine.cells.at[slot].name for slot in (due.source, due.destination)]
        chance = _Chance(_site_key(site), due.remaining, got, faces, cells)
    made = {c.name: s[c.slot + c.variable.origins] for c in machine.cells.at.values() if c.variable.origins}
    block, ending = s[BLOCK], s[ENDING]
    return Snapshot(
        round=s[ROUND],
        phase=s[PHASE],
        cells={
            cell.name: _plain(machine, s[cell.slot], cell.variable.type) for cell in machine.cells.at.values()
        },
        origins={
            name: _Origin(names[o[0]], o[1], stack((o[2][0], None, *o[2][2:])))
            for name, o in made.items()
            if o
        },
        waiting={names[seat]: stack(frame) for seat, frame in waiting.items()},
        block=block
        and _Block(
            block.negotiated,
            block.seconds,
            {names[seat]: stack(f) for seat, f in block.starts.items()},
            stack(block.then),
        ),
        chance=chance,
        ending=ending and (*ending[:3], [names[seat] for seat in ending.winners]),
        events=list(_all_told(machine, origin)),
        memory=_Memory(
            None if origin.seat is None else names[origin.seat],
            [_written_sighting(machine, sighting) for sighting in origin.memory],
        ),
    )


def _written_sighting(machine: Machine, sighting: Sighting) -> _Sighting:
    cells = [machine.cells.at[slot] for slot in sighting.slots]
    items = _plain(machine, sighting.items, list_of(cells[0].variable.type.items))
    return _Sighting([cell.name for cell in cells], items)


def _all_told(machine: Machine, origin: Origin) -> Iterator[_Told]:
    length = 0
    for entry in origin.told.entries():
        for told in _as_told(machine, entry):
            length += len(told.event.text)
            if length > MAX_WORDS:
                raise too_many_words(machine.program.lines[0].at)
            yield told


def _as_told(machine: Machine, entry: Entry) -> list[_Told]:
    """A draw reads one way to those who saw its items, and another way to the rest."""
    readings: dict[Entry, _Told] = {}
    for player in (*machine.players, None):
        viewer = machine.viewer(machine.seat(player))
        if (1 << entry[1] if entry[0] == ACTION else entry[1]) & viewer:
            known = entry if entry[0] == ACTION else events.as_known(machine, entry, viewer)
            if known[2:] not in readings:
                readings[known[2:]] = _Told([], events.told(machine, known))
            readings[known[2:]].to.append(player)
    return list(readings.values())


class _Reader:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._points = {point.key: index for index, point in enumerate(machine.program.points) if index}
        self._cells = {cell.name: cell for cell in machine.cells.at.values()}

    def value(self, plain: Any, type_: Type, is_local: bool = False) -> Any:
        """A local may be waiting for its first value, or hold a sum beyond the limit of numbers."""
        if plain is None and (type_.optional or is_local):
            return None
        if type_.item and type(plain) is list and len(plain) <= MAX_ITEMS:
            items = [self.value(item, type_.item) for item in plain]
            return tuple(sorted(items) if type_.kind == "bag" else items)
        if type_.kind == "row":
            return self._machine.catalogue.row_indexes[type_.table][plain]
        if type(plain) is not {"int": int, "bool": bool, "text": str}.get(type_.kind):
            raise ValueError(f"{plain!r:.40} is no {type_}")
        if isinstance(plain, int) and abs(plain) > MAX_NUMBER and not is_local:
            raise ValueError(f"numbers go up to {MAX_NUMBER:,}")
        return plain

    def point(self, frame: Frame) -> Point:
        point: Point = self._machine.program.points[frame[0]]
        return point

    def frame(self, stack: list[_Place], start: int | None) -> Frame:
        """Each rule must be the one that the next is waiting for, and the last must begin at `start`."""
        frame = None
        for place in reversed(stack):
            number = self._points[place.at]
            point = self._machine.program.points[number]
            if point.start != (self.point(frame).resumes if frame else start or point.start):
                raise ValueError(f"the rules cannot stand at {place.at} there")
            known = {DEPTH_LOCAL: 0} | place.locals  # Format 1 did not count the depth.
            frame = (number, frame, *(self.value(known[name], type_, True) for name, type_ in point.locals))
        if frame is None:
            raise ValueError("a rule stands nowhere")
        return frame

    def origin(self, made: _Origin, variable: VariableInfo) -> tuple[int, int, Frame]:
        frame = self.frame(made.stack, None)
        decision, site = self.point(frame).decision, self.point(frame).chance_site
        rolled = site is not None and self.point(frame).key.startswith("roll ")
        if not (
            variable.name in decision.stores
            if decision
            else rolled
            and self._machine.program.events[site or 0].template.types[0] == variable.type.required
        ):
            raise ValueError(f"'{variable.name}' is not filled at {self.point(frame).key}")
        return self._machine.seat_of[made.chooser], made.order, frame

    def pending(self, chance: _Chance, caller: Frame) -> Pending:
        sites = self._machine.program.events
        site = self.point(caller).chance_site
        if (
            site is None
            or _site_key(sites[site]) != chance.at
            or not self.point(caller).key.startswith("after ")
        ):
            raise ValueError(f"no roll or draw is due at {self.point(caller).key}")
        items = list_of(sites[site].template.types[0].items)
        got, faces = self.value(chance.got, items), self.value(chance.faces, items.or_none)
        cells = [self._cells[name] for name in chance.cells]
        if (bool(faces), len(cells)) != ((False, 2) if sites[site].kind == "drew" else (True, 0)):
            raise ValueError("a roll needs its faces, and a draw its two cells")
        if any(cell.variable.type.items != items.item for cell in cells):
            raise ValueError("a draw is between cells that hold other things")
        slots = [*(cell.slot for cell in cells), *map(self._machine.cells.order_slot, cells[:1])]
        return Pending(CHANCE_POINT, caller, site, chance.remaining, got, faces, *slots)

    def sighting(self, seen: _Sighting) -> Sighting:
        cells, pool_of = [self._cells[name] for name in seen.cells], self._machine.program.pool_of
        if len({pool_of[cell.variable.name] for cell in cells}) != 1:
            raise ValueError("a memory is of the cells of one pool")
        items = self.value(seen.items, bag_of(cells[0].variable.type.items))
        return Sighting(tuple(sorted({cell.slot for cell in cells})), items)


def read(machine: Machine, snapshot: Snapshot, seed: int | None) -> Origin:
    reader, s = _Reader(machine), machine.fresh(seed)
    s[ROUND], s[PHASE] = snapshot.round, snapshot.phase
    for cell in machine.cells.at.values():
        s[cell.slot] = reader.value(snapshot.cells[cell.name], cell.variable.type)
        if cell.variable.origins and (made := snapshot.origins.get(cell.name)):
            s[cell.slot + cell.variable.origins] = reader.origin(made, cell.variable)
            s[TICKET] = max(s[TICKET], made.order)
    if snapshot.ending:
        s[ENDING] = Ending(*snapshot.ending[:3], tuple(_seat(machine, name) for name in snapshot.ending[3]))
    elif not snapshot.waiting:
        raise ValueError("the game is not over, and nobody is to act")
    elif snapshot.block:
        _resume_block(machine, s, reader, snapshot.block, snapshot.waiting)
    else:
        _ask_again(machine, s, reader, snapshot)
    told: list[Entry] = []
    for entry in snapshot.events:
        mask = sum({machine.viewer(machine.seat(name)) for name in entry.to})
        event = entry.event
        told.append((RECOUNTED, mask, event.kind, json.dumps(event.data), event.text, event.source))
    memory = snapshot.memory or _Memory(None, [])
    sightings = tuple(map(reader.sighting, memory.sightings))
    return Origin(seed, s, Told().extended(told), machine.seat(memory.player), sightings)


def _seat(machine: Machine, name: str) -> int:
    return machine.seats[machine.players.index(name)]


def _resume_block(
    machine: Machine, s: State, reader: _Reader, block: _Block, waiting: dict[str, list[_Place]]
) -> None:
    then = reader.frame(block.then, machine.program.main)
    part = reader.point(then).resumes
    starts = {_seat(machine, name): reader.frame(stack, part) for name, stack in block.starts.items()}
    parts = {_seat(machine, name): reader.frame(stack, part) for name, stack in waiting.items()}
    if part is None or not machine.program.points[part].key.startswith("part "):
        raise ValueError(f"there is no simultaneous block at {reader.point(then).key}")
    if any(frame[0] != part for frame in starts.values()) or not parts.keys() <= starts.keys():
        raise ValueError("a player's part does not start where the block does")
    s[BLOCK] = Block(block.negotiated, block.seconds, starts, then)
    s[PARTS] = dict(sorted(parts.items()))
    s[LOG] = [] if block.negotiated else [(SECRET_PARTS,)]
    for seat, frame in parts.items():
        _require_decision(reader.point(frame))
        machine.asked(s, seat)


def _ask_again(machine: Machine, s: State, reader: _Reader, snapshot: Snapshot) -> None:
    ((name, stack),) = snapshot.waiting.items()
    frame = reader.frame(stack, machine.program.main)
    if snapshot.chance:
        if name != CHANCE or s[SEED] is not None:
            raise ValueError("only manual chance can be waited for")
        due = reader.pending(snapshot.chance, frame)
        s[ASKED] = (CHANCE_SEAT, due, sorted(set(due.outcomes(s))))
    else:
        _require_decision(reader.point(frame))
        with machine.running(s):
            s[ASKED] = (_seat(machine, name), frame, machine.options(s, frame))
    if not s[ASKED][2]:
        raise ValueError("the decision has no answer")


def _require_decision(point: Point) -> None:
    if point.decision is None:
        raise ValueError(f"nothing is asked at {point.key}")
