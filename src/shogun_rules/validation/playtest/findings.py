"""What a playtest can find, and where in the rules."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from typing import Literal, NamedTuple

from attrs import frozen

from shogun_rules.compiler.program import Line
from shogun_rules.engine import inspection, records
from shogun_rules.engine.faults import RunTimeFault, is_authors
from shogun_rules.engine.game import Game
from shogun_rules.engine.records import Input
from shogun_rules.engine.saves import format as saves
from shogun_rules.syntax.source import Position

Kind = Literal["invariant", "fault", "no_move", "no_end", "leak", "order", "resample", "engine"]

_LAST_EVENTS = 12
_LOOK_BACK = 50


class Place(NamedTuple):
    at: Position
    role: str
    """What this line has to do with the finding."""


class Finding(Exception):
    """The first of the places is the likeliest to need mending."""

    def __init__(self, kind: Kind, message: str, places: Iterable[Place]) -> None:
        super().__init__(message)
        self.kind = kind
        self.message = message
        by_line: dict[str, Place] = {}
        for place in places:
            by_line.setdefault(str(place.at), place)
        self.places = tuple(by_line.values())

    @property
    def identity(self) -> tuple[str, Position]:
        return self.kind, self.places[0].at


@frozen
class Failure:
    """A finding, with the game in which it shows."""

    finding: Finding
    players: int
    seed: int
    game: Game | None
    """`None` if the set-up itself meets a fault."""
    next_input: Input | None
    """The input that meets a fault, which leaves the game as it was."""
    decisions: int

    def last_steps(self) -> list[str]:
        """For an event that leaks, they end with that event."""
        latest = list(islice(records.latest_events(self.game), _LOOK_BACK)) if self.game else []
        culprit = str(self.finding.places[0].at)
        end = next((n for n, e in enumerate(latest) if e.source == culprit and e.kind != "chose"), 0)
        steps = [event.text for event in latest[end * (self.finding.kind == "leak") :][:_LAST_EVENTS]][::-1]
        if self.next_input:
            steps.append(f"{self.next_input.player} chooses {self.next_input.text.replace('_', ' ')}.")
        return steps

    def save(self) -> str | None:
        message = f"{self.finding.places[0].at}: {self.finding.message}"
        return saves.dumps(self.game, saves.Finding(message, self.next_input)) if self.game else None


def of_fault(fault: RunTimeFault) -> Finding:
    if fault.refusals is None:
        return Finding("fault", fault.message, along(fault.trail))
    refusing = [Place(condition.at, f"'{condition.name}' refuses") for condition in fault.refusals]
    asking, *callers = along(fault.trail)
    return Finding("no_move", fault.message, [asking, *refusing, *callers])


def along(trail: list[Line]) -> list[Place]:
    """A line, and the calls that led to it."""
    first, *callers = trail
    return [
        Place(first.at, f"in '{first.rule}'" if is_authors(first) else "here"),
        *(Place(line.at, f"reached from '{line.rule}'") for line in callers if is_authors(line)),
    ]


def heading(game: Game) -> Place:
    """The game's first line, for a finding that no one rule is to blame for."""
    return Place(inspection.program_of(game.rules).lines[0].at, "here")


def cited(game: Game, source: str, role: str = "here") -> Place:
    """The line that an event, prompt or refusal gives as its `source`."""
    file, _, number = source.rpartition(":")
    line = inspection.bundle_of(game.rules).files[file].text.split("\n")[int(number) - 1]
    return Place(Position(file, int(number), len(line) - len(line.lstrip()) + 1), role)
