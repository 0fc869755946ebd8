"""A resampled state in the words of the rule files, so that its save outlives this compiler."""

from __future__ import annotations

import json
from typing import Any

from attrs import frozen

from shogun_rules.checker.types import MAX_ITEMS, Type, list_of
from shogun_rules.compiler.program import (
    ASKED,
    BLOCK,
    ENDING,
    LOG,
    PARTS,
    PHASE,
    ROUND,
    TICKET,
    EventSite,
    Frame,
    State,
)
from shogun_rules.engine import events
from shogun_rules.engine.chance import CHANCE_SEAT, Pending
from shogun_rules.engine.events import Event
from shogun_rules.engine.history import Entry, Origin, Told
from shogun_rules.engine.machine import ACTION, RECOUNTED, SECRET_PARTS, Block, Ending, Machine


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
        events=[told for entry in origin.told.entries() for told in _as_told(machine, entry)],
    )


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

    def value(self, plain: Any, type_: Type) -> Any:
        if plain is None and type_.optional:
            return None
        if type_.item and type(plain) is list and len(plain) <= MAX_ITEMS:
            items = [self.value(item, type_.item) for item in plain]
            return tuple(sorted(items) if type_.kind == "bag" else items)
        if type_.kind == "row":
            return self._machine.program.tables[type_.table].rows.index(plain)
        if type(plain) is not {"int": int, "bool": bool, "text": str}.get(type_.kind):
            raise ValueError(f"{plain!r:.40} is no {type_}")
        return plain

    def frame(self, stack: list[_Place]) -> Frame:
        frame = None
        for place in reversed(stack):
            point = self._points[place.at]
            locals_ = self._machine.program.points[point].locals
            frame = (
                point,
                frame,
                *(self.value(place.locals[name], type_.or_none) for name, type_ in locals_),
            )
        if frame is None:
            raise ValueError("a rule stands nowhere")
        return frame

    def pending(self, chance: _Chance, caller: Frame) -> Pending:
        sites = self._machine.program.events
        site = [_site_key(site) for site in sites].index(chance.at)
        items = list_of(sites[site].template.types[0].items)
        slots = {cell.name: slot for slot, cell in self._machine.cells.at.items()}
        got, faces = self.value(chance.got, items), self.value(chance.faces, items.or_none)
        if len(chance.cells) != (0 if faces else 2):
            raise ValueError("chance needs either its faces or two cells")
        return Pending(0, caller, site, chance.remaining, got, faces, *(slots[name] for name in chance.cells))


def read(machine: Machine, snapshot: Snapshot, seed: int | None) -> Origin:
    reader, seat_of, s = _Reader(machine), machine.seat_of, machine.fresh(seed)
    s[ROUND], s[PHASE] = snapshot.round, snapshot.phase
    for cell in machine.cells.at.values():
        s[cell.slot] = reader.value(snapshot.cells[cell.name], cell.variable.type)
        if cell.variable.origins and (made := snapshot.origins.get(cell.name)):
            s[cell.slot + cell.variable.origins] = (
                seat_of[made.chooser],
                made.order,
                reader.frame(made.stack),
            )
            s[TICKET] = max(s[TICKET], made.order)
    waiting = {seat_of[name]: reader.frame(stack) for name, stack in snapshot.waiting.items()}
    if snapshot.ending:
        s[ENDING] = Ending(*snapshot.ending[:3], tuple(seat_of[name] for name in snapshot.ending[3]))
    elif block := snapshot.block:
        starts = {seat_of[name]: reader.frame(stack) for name, stack in block.starts.items()}
        s[BLOCK] = Block(block.negotiated, block.seconds, starts, reader.frame(block.then))
        s[PARTS] = dict(sorted(waiting.items()))
        s[LOG] = [] if block.negotiated else [(SECRET_PARTS,)]
        for seat in waiting:
            machine.asked(s, seat)
    else:
        _ask_again(machine, s, reader, snapshot, waiting)
    told: list[Entry] = []
    for entry in snapshot.events:
        mask = sum({machine.viewer(machine.seat(name)) for name in entry.to})
        event = entry.event
        told.append((RECOUNTED, mask, event.kind, json.dumps(event.data), event.text, event.source))
    return Origin(seed, s, Told().extended(told))


def _ask_again(
    machine: Machine, s: State, reader: _Reader, snapshot: Snapshot, waiting: dict[int, Frame]
) -> None:
    ((seat, frame),) = waiting.items()
    if snapshot.chance:
        due = reader.pending(snapshot.chance, frame)
        s[ASKED] = (seat, due, sorted(set(due.outcomes(s))))
    else:
        with machine.running(s):
            s[ASKED] = (seat, frame, machine.options(s, frame))
    if not s[ASKED][2]:
        raise ValueError("the decision has no answer")
