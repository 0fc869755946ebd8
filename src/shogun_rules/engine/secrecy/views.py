"""The state, as one player may know it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from attrs import field, frozen

from shogun_rules.compiler.program import BLOCK, ENDING, PHASE, ROUND, State
from shogun_rules.compiler.python.metering import refuel
from shogun_rules.engine.cells import Cell, size_of
from shogun_rules.engine.machine import Machine
from shogun_rules.engine.wording import Json

_UNKNOWN = [None]


@frozen
class Result:
    """How a game ended. `reason` is the name that the rules give to that ending."""

    winners: tuple[str, ...]
    scores: dict[str, int] = field(hash=False)
    reason: str
    text: str

    def to_json(self) -> dict[str, Json]:
        winners, scores = list(self.winners), dict(self.scores)
        return {"winners": winners, "scores": scores, "reason": self.reason, "text": self.text}


class Unseen(tuple[()]):
    """Stands in for a hidden bag or list: it has a size, and no items."""

    size: int

    def __len__(self) -> int:
        return self.size

    def __bool__(self) -> bool:
        return False

    # Remembered defs are looked up by their arguments, so this must never pass for a real empty bag.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, Unseen) and other.size == self.size

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return self.size


def result(machine: Machine, s: State) -> Result | None:
    if s[ENDING] is None:
        return None
    with machine.running(s):
        scores = {machine.names[seat]: score for seat, score in machine.scores(s).items()}
    return Result(
        tuple(machine.names[seat] for seat in s[ENDING].winners), scores, s[ENDING].reason, s[ENDING].text
    )


def view(machine: Machine, s: State, seat: int | None) -> dict[str, Json]:
    return {**heading(machine, s), "state": declared_state(machine, s, hidden_from(machine, s, seat))}


def hidden_from(machine: Machine, s: State, seat: int | None) -> Mapping[int, bool]:
    with machine.running(s):
        return machine.cells.hidden_slots(s, machine.viewer(seat))


def heading(machine: Machine, s: State) -> dict[str, Json]:
    """All of a view but its state. It is the same for everyone."""
    ended = result(machine, s)
    return {
        "players": list(machine.players),
        "round": s[ROUND],
        "phase": s[PHASE],
        "to_act": list(machine.to_act(s)),
        "time_limit": s[BLOCK] and s[BLOCK].seconds,
        "result": ended and ended.to_json(),
    }


def declared_state(machine: Machine, s: State, hidden: Mapping[int, bool]) -> dict[str, Json]:
    state = {}
    for variable in machine.program.variables:
        encode = machine.wording.encoder(variable.type)
        values = [
            _hidden(s[cell.slot], hidden[cell.slot]) if cell.slot in hidden else encode(s[cell.slot])
            for cell in machine.cells.of[variable.name]
        ]
        state[variable.name] = _nested(machine.cells.members[variable.name], iter(values))
    return state


def cell_json(machine: Machine, s: State, cell: Cell, hidden: Mapping[int, bool]) -> Json:
    """One cell, as `declared_state` has it."""
    if cell.slot in hidden:
        return _hidden(s[cell.slot], hidden[cell.slot])
    return machine.wording.json(s[cell.slot], cell.variable.type)


def _hidden(value: object, sized: bool) -> Json:
    return {"hidden": True, "size": size_of(value)} if sized else {"hidden": True}


def _nested(members: list[list[str]], values: Iterator[Json]) -> Json:
    if len(members) == 1:
        return dict(zip(members[0], values, strict=False))
    return {name: _nested(members[1:], values) for name in members[0]} if members else next(values)


def masked(machine: Machine, s: State, seat: int | None, among: list[Cell] | None = None) -> State:
    """A state for hints and drawings to read, with what the seat cannot see made empty."""
    cells, viewer, known = machine.cells, machine.viewer(seat), s[:]
    if among is None:
        hidden = cells.hidden_slots(s, viewer)
    else:
        hidden = {cell.slot: sized for cell, sized in cells.hidden(s, viewer, among)}
    stand_ins = machine.stand_ins
    for slot, sized in hidden.items():
        if sized and s[slot] and cells.at[slot].variable.type.collection:
            unseen = known[slot] = Unseen()
            unseen.size = len(s[slot])
        else:
            known[slot] = stand_ins[slot]
    refuel(known)
    return known


def concealed(s: State, hidden: Mapping[int, bool], sizes: bool = True) -> State:
    """The state for comparing, with a list in place of each hidden value. That holds its size, if seen."""
    known = s[:]
    for slot, sized in hidden.items():
        if sized and sizes:
            value = s[slot]
            known[slot] = [len(value) if type(value) is tuple else size_of(value)]
        else:
            known[slot] = _UNKNOWN
    return known


def observed(machine: Machine, s: State, seat: int | None, sizes: bool = True) -> list[object]:
    """Equal for two states exactly when the seat's views of them show the same state."""
    known = concealed(s, machine.cells.hidden_slots(s, machine.viewer(seat)), sizes)
    return [known[slot] for slot in machine.cells.at]


class Difference:
    """What differs between two states. Each viewer's share costs no more than the cells that differ."""

    def __init__(self, machine: Machine, before: State, after: State) -> None:
        self._machine, self._before, self._after = machine, before, after
        self._slots = machine.cells.changed(machine.cells.snapshot(before), machine.cells.snapshot(after))

    def seen_by(self, seat: int | None, sizes: bool = True) -> list[int]:
        """The slots of the cells that look different to the seat, in order."""
        cells, viewer = self._machine.cells, self._machine.viewer(seat)
        before, after = self._before, self._after
        was, now, slots = cells.hidden_slots(before, viewer), cells.hidden_slots(after, viewer), self._slots
        if was is not now:
            slots = sorted({*slots, *(slot for slot, _ in was.items() ^ now.items())})
        return [slot for slot in slots if _look(before, slot, was, sizes) != _look(after, slot, now, sizes)]


def _look(s: State, slot: int, hidden: Mapping[int, bool], sizes: bool) -> object:
    """One slot of `concealed`."""
    if slot not in hidden:
        return s[slot]
    return [size_of(s[slot])] if hidden[slot] and sizes else _UNKNOWN
