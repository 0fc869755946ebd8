"""What a playtest can find, and where in the rules."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Literal, NamedTuple

from attrs import frozen

from shogun_rules.engine.api import Breach, Game, Input, inspect
from shogun_rules.engine.inspector.testing import NegativeCost, RuleLine, ToldSecret, fault_of
from shogun_rules.engine.saves import recordings as saves
from shogun_rules.errors import RulesError
from shogun_rules.syntax.source import Position

Kind = Literal["invariant", "fault", "no_move", "no_end", "leak", "order", "resample", "engine"]

IF_MEANT = "If it is meant to be told, say 'reveal' in place of 'announce'"
MOST_FAILURES = 8
_LAST_EVENTS = 12
_LOOK_BACK = 50


class Place(NamedTuple):
    at: Position
    role: str
    """What this line has to do with the finding."""


class Finding(Exception):
    """Something wrong that a game shows. The first of its places is the likeliest to need mending."""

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
        """The latest events in words. For an event that leaks, they end with that event."""
        latest = list(islice(inspect(self.game).history.latest_events(), _LOOK_BACK)) if self.game else []
        culprit = str(self.finding.places[0].at)
        end = next((n for n, e in enumerate(latest) if e.source == culprit and e.kind != "chose"), 0)
        steps = [event.text for event in latest[end * (self.finding.kind == "leak") :][:_LAST_EVENTS]][::-1]
        if self.next_input:
            steps.append(f"{self.next_input.player} chooses {self.next_input.text.replace('_', ' ')}.")
        return steps

    def save(self) -> str | None:
        """The text of a save of the game, for `replay`."""
        message = f"{self.finding.places[0].at}: {self.finding.message}"
        return saves.dumps(self.game, saves.Finding(message, self.next_input)) if self.game else None


def of_error(error: Finding | RulesError) -> Finding:
    """The finding for what a game raised. An error that is no fault at run time is raised again."""
    if isinstance(error, Finding):
        return error
    fault = fault_of(error)
    if fault is None:
        raise error
    if fault.refusals is None:
        return Finding("fault", fault.message, places_of(fault.trail))
    refusing = [Place(condition.at, f"'{condition.name}' refuses") for condition in fault.refusals]
    asking, *callers = places_of(fault.trail)
    return Finding("no_move", fault.message, [asking, *refusing, *callers])


def of_breach(breach: Breach, cause: Sequence[RuleLine]) -> Finding:
    declared = Place(breach.at, f"'{breach.name}' is declared here")
    if not cause:
        return Finding("invariant", breach.message, [declared])
    culprit, *callers = places_of(cause)
    return Finding("invariant", f"{breach.message} after this line", [culprit, declared, *callers])


def of_mistake(mistake: ToldSecret | NegativeCost) -> Finding:
    if isinstance(mistake, ToldSecret):
        told = f"this tells {mistake.viewer or 'a spectator'} of '{mistake.variable}'"
        return Finding("leak", f"{told}, which is hidden from them. {IF_MEANT}", places_of(mistake.trail))
    taking = f"this takes away -{mistake.gain}, so {mistake.cell or 'the number'} goes up"
    message = f"{taking}. Has a cost gone below 0? 'max(0, ...)' stops it there"
    return Finding("fault", message, places_of(mistake.trail))


def places_of(trail: Sequence[RuleLine]) -> list[Place]:
    """A line, and the calls that led to it."""
    first, *callers = trail
    return [
        Place(first.at, f"in '{first.rule}'" if first.in_named_rule else "here"),
        *(Place(line.at, f"reached from '{line.rule}'") for line in callers if line.in_named_rule),
    ]


def heading(game: Game) -> Place:
    """The game's first line, for a finding that no one rule is to blame for."""
    return Place(inspect(game.rules).heading, "here")


def cited(game: Game, source: str, role: str = "here") -> Place:
    """The line that an event, prompt or refusal gives as its `source`."""
    file, _, number = source.rpartition(":")
    line = inspect(game.rules).bundle.files[file].text.split("\n")[int(number) - 1]
    return Place(Position(file, int(number), len(line) - len(line.lstrip()) + 1), role)
