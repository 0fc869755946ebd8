"""Events: the log, as one player may know it."""

from __future__ import annotations

import json
from collections.abc import Iterator
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

from attrs import field, frozen

from shogun_rules.checker.types import bag_of, list_of, row_of
from shogun_rules.compiler.program import EVERYONE, EventSite, State
from shogun_rules.compiler.python.faults import Fault
from shogun_rules.engine.cells import Cell
from shogun_rules.engine.chance import CHANCE_SEAT
from shogun_rules.engine.history import History
from shogun_rules.engine.json_text import encoded
from shogun_rules.engine.log import (
    ACTION,
    CLOCK_STARTED,
    EXPIRY,
    PART,
    PARTS_DONE,
    RECOUNTED,
    SECRET_PARTS,
    Entry,
)
from shogun_rules.engine.machine import Machine
from shogun_rules.engine.wording import LONGEST_KEPT, MAX_WORDS, Json, too_many_words
from shogun_rules.syntax.source import Position
from shogun_rules.words import spaced


@frozen
class Event:
    """Something that happened. `source` is the `file:line` of the rule that did it."""

    kind: str
    data: dict[str, Json] = field(hash=False)
    text: str
    source: str

    def __str__(self) -> str:
        return self.text

    def to_json(self) -> dict[str, Json]:
        return {"kind": self.kind, "data": self.data, "text": self.text, "source": self.source}


class Cursor(NamedTuple):
    """How far a player's events have been read, so that asking for the new ones costs only those."""

    chunk: int = -1
    offset: int = 0
    seen: int = 0
    in_secret: bool = False
    part: int = -1
    held_back: tuple[tuple[int, Entry], ...] = ()


def read(
    machine: Machine, history: History, s: State, seat: int | None, cursor: Cursor
) -> tuple[list[Entry], Cursor]:
    """The entries after the cursor that this seat may know, with all else taken out of them."""
    viewer = machine.viewer(seat)
    chunk, offset, seen, in_secret, part, held = cursor
    held_back, known = list(held), []
    for index in range(chunk, len(history.chunks) + 1):
        entries = history.origin.told.entries() if index < 0 else history.chunk(s, index)
        for entry in entries[offset if index == chunk else 0 :]:
            tag = entry[0]
            if tag >= 0 or tag == RECOUNTED:
                if not entry[1] & viewer:
                    continue
                entry = as_known(machine, entry, viewer)
                # Others' doings come when all have finished, in seat order, whoever was quickest.
                held_back.append((part, entry)) if in_secret and part != seat else known.append(entry)
            elif tag in (CLOCK_STARTED, EXPIRY):
                known.append(entry)
            elif tag in (ACTION, PART):
                part = entry[1]
                if tag == ACTION and part == seat and viewer != machine.spectator:
                    known.append(entry)
            elif tag in (SECRET_PARTS, PARTS_DONE):
                in_secret = tag == SECRET_PARTS
                known += [entry for _, entry in sorted(held_back, key=itemgetter(0))]
                held_back = []
    return known, Cursor(index, len(entries), seen + len(known), in_secret, part, tuple(held_back))


def as_known(machine: Machine, entry: Entry, viewer: int) -> Entry:
    """An event of the viewer's, without who else got it, and without drawn items that they did not see."""
    tag, audience, *values = entry
    if tag >= 0 and (site := machine.program.events[tag]).kind == "drew" and site.automatic:
        seers = values[0] if values[0] == EVERYONE else values[0] & viewer
        values = [seers, *values[1:4], values[4] if seers else None]
    elif audience == EVERYONE:
        return entry
    return (tag, audience if audience == EVERYONE else viewer, *values)


def everything(machine: Machine, history: History, s: State) -> Iterator[Event]:
    """Every player's events, secret or not, from the latest back."""
    for entry in chain(history.backwards(s), reversed(history.origin.told.entries())):
        if entry[0] not in (SECRET_PARTS, PART, PARTS_DONE) and entry[:2] != (ACTION, CHANCE_SEAT):
            yield told(machine, entry)


def all_told(machine: Machine, entries: list[Entry]) -> list[Event]:
    found, length = [], 0
    for entry in entries:
        try:
            found.append(told(machine, entry))
        except Fault as fault:
            raise Fault(fault.message, at=_place(machine, entry)) from None
        length += len(found[-1].text)
        if length > MAX_WORDS:
            raise too_many_words(_place(machine, entry))
    return found


def json_texts(machine: Machine, entries: list[Entry]) -> list[str]:
    """Each event as JSON text. Most are told to several players, so short ones are kept."""
    texts = {entry: machine.event_texts.get(entry, "") for entry in entries}
    missing = [entry for entry in entries if not texts[entry]]
    for entry, event in zip(missing, all_told(machine, missing), strict=True):
        text = texts[entry] = encoded(event.to_json())
        if len(text) <= LONGEST_KEPT:
            machine.event_texts.keep(entry, text)
    return [texts[entry] for entry in entries]


def _place(machine: Machine, entry: Entry) -> Position:
    return (machine.program.events[entry[0]].line if entry[0] >= 0 else machine.program.lines[0]).at


def told(machine: Machine, entry: Entry) -> Event:
    if entry[0] == RECOUNTED:
        return Event(entry[2], json.loads(entry[3]), *entry[4:])
    if entry[0] == ACTION:
        _, seat, action_id, point = entry
        player, action = machine.names[seat], machine.catalogue[action_id]
        data = {"player": player, "action": str(action), "name": action.name, "arguments": action.data}
        return Event(
            "chose",
            data,
            f"{player} chooses {spaced(str(action))}.",
            str(machine.program.points[point].line.at),
        )
    if entry[0] in (CLOCK_STARTED, EXPIRY):
        source = str(machine.program.points[entry[2]].line.at)
        if entry[0] == EXPIRY:
            return Event("time_ran_out", {}, "Time has run out.", source)
        return Event("clock_started", {"seconds": entry[3]}, f"The clock starts: {entry[3]} seconds.", source)
    site, values = machine.program.events[entry[0]], entry[2:]
    tell = _AUTOMATIC.get(site.kind, _as_written) if site.automatic else _as_written
    return Event(site.kind, *tell(machine, site, values), str(site.line.at))


_Told = tuple[dict[str, Json], str]


def _as_written(machine: Machine, site: EventSite, values: Entry) -> _Told:
    return machine.wording.data(site.template, values), machine.wording.fill(site.template, values)


def _phase(machine: Machine, site: EventSite, values: Entry) -> _Told:
    (round_,), name = values, str(site.template.parts[0])
    return {"phase": name, "round": round_}, f"{f'Round {round_}' if round_ else 'Set-up'}: {spaced(name)}."


def _scored(machine: Machine, site: EventSite, values: Entry) -> _Told:
    seat, change, score = values
    data = {"player": machine.names[seat], "change": change, "score": score, "rule": site.line.rule}
    who = machine.wording.words(seat, row_of(machine.program.player_table))
    amount = f"{abs(change)} {spaced(machine.program.score_name)}"
    return data, f"{who} {'gains' if change > 0 else 'loses'} {amount}, and has {score}."


def _ended(machine: Machine, site: EventSite, values: Entry) -> _Told:
    reason, winners, shown = values
    data, text = _as_written(machine, site, shown)
    players = list_of(row_of(machine.program.player_table))
    verdict = (
        f"{machine.wording.words(winners, players)} {'win' if winners[1:] else 'wins'}"
        if winners
        else "Nobody wins"
    )
    return data | {"reason": reason, "winners": machine.wording.json(winners, players)}, f"{text} {verdict}."


def _drew(machine: Machine, site: EventSite, values: Entry) -> _Told:
    _, source, destination, count, got = values
    deck, hand = machine.cells.at[source], machine.cells.at[destination]
    bag, items = bag_of(deck.variable.type.items), got and tuple(sorted(got))
    data: dict[str, Json] = {
        "from": address(machine, deck),
        "to": address(machine, hand),
        "count": count,
        "items": items and machine.wording.json(items, bag),
    }
    what, origin = machine.wording.words(items, bag) if items else str(count), _in_words(machine, deck)
    if hand.variable.index_tables[:1] == (machine.program.player_table,):
        return data, f"{spaced(data['to'][1])} draws {what} from {origin}."
    name, *indexes = map(spaced, data["to"])
    heading = name[:1].upper() + name[1:] + f" ({', '.join(indexes)})" * bool(indexes)
    return data, f"{heading}: {what}{',' if items else ''} drawn from {origin}."


def _rolled(machine: Machine, site: EventSite, values: Entry) -> _Told:
    (result, slot), (type_,) = values, site.template.types
    cell, words = machine.cells.at.get(slot), machine.wording.words(result, type_)
    data = {"result": machine.wording.json(result, type_), "to": cell and address(machine, cell)}
    if type_.collection:
        return data, f"The dice show {words}."
    return data, f"Chance picks {words}{f' for {_in_words(machine, cell)}' if cell else ''}."


def address(machine: Machine, cell: Cell) -> list[str]:
    """The keys that lead to the cell in a view's state."""
    rows = zip(cell.variable.index_tables, cell.indexes, strict=True)
    return [cell.variable.name, *(machine.program.tables[table].rows[index] for table, index in rows)]


def _in_words(machine: Machine, cell: Cell) -> str:
    name, *indexes = map(spaced, address(machine, cell))
    if cell.variable.index_tables == (machine.program.player_table,):
        return f"{indexes[0]}'s {name}"
    return f"the {name}" + f" ({', '.join(indexes)})" * bool(indexes)


_AUTOMATIC = {"phase": _phase, "scored": _scored, "ended": _ended, "drew": _drew, "rolled": _rolled}
