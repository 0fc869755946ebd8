"""A saved game played again step by step, with all its secrets or as one viewer saw it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from shogun_rules.engine.api import CHANCE, CLOCK, Event, Game, Input, inspect, load
from shogun_rules.engine.saves import recordings as saves
from shogun_rules.errors import IllegalAction, RulesError, RulesNotFound, SaveError, UsageError, require_type
from shogun_rules.syntax.suggest import did_you_mean
from shogun_rules.words import spaced

SPECTATOR = "spectator"


class Viewer(NamedTuple):
    """A player, a spectator (`None`), or someone who sees every secret."""

    player: str | None = None
    sees_all: bool = False

    def __str__(self) -> str:
        return "with every secret shown" if self.sees_all else f"as {self.player or 'a spectator'} saw it"


class Step(NamedTuple):
    game: Game
    """The game after the step. The next step changes this same object."""
    input: Input | None
    """`None` at the start, and where the viewer did not see it."""
    decision: str
    """The input in words."""
    events: list[Event]

    def told(self) -> list[Event]:
        """The events that `decision` does not already tell."""
        return [event for event in self.events if not (self.decision and event.kind == "chose")]


class Verdict(NamedTuple):
    """What is wrong with a save. It may well tell secrets."""

    kind: str
    """"stopped" where the inputs cannot be played to the end; "finding" where `playtest` saved the game."""
    message: str
    number: int | None = None
    input: Input | None = None
    """The first that fails, if one does. `number` counts from 1."""
    reproduced: tuple[str, ...] = ()
    """For a finding, the faults that showed on playing it again."""

    def __str__(self) -> str:
        if self.kind == "stopped":
            return f"The replay stops: {self.message}"
        again = "\n".join(["Played again:", *self.reproduced]) if self.reproduced else _NOT_REPRODUCED
        return f"playtest found: {self.message}\n{again}"


_NOT_REPRODUCED = (
    "Played again, it meets no fault and breaks no invariant. Only playtest sees a leak, an order that "
    "matters, or a game that never ends."
)


class Replay:
    """A save being played. After `steps`, `game` is the last position and `verdict` any fault."""

    def __init__(self, recording: saves.Recording, viewer: Viewer) -> None:
        self._recording = recording
        self.viewer = viewer
        self.game = recording.start
        self.verdict: Verdict | None = None

    def steps(self) -> Iterator[Step]:
        """The start, and then one for each input, even those of which the viewer learns nothing."""
        recording, viewer = self._recording, self.viewer
        new_events = _AllNewEvents() if viewer.sees_all else _new_events_for(viewer.player)
        before, played = recording.start, 0
        yield Step(before, None, "", new_events(before))
        try:
            for given, self.game in recording.steps():
                played += 1
                seen = viewer.sees_all or given.player == viewer.player
                yield Step(
                    self.game,
                    given if seen else None,
                    _in_words(before, given) if seen else "",
                    new_events(self.game),
                )
                before = self.game.copy()
        except SaveError as error:
            failing = recording.inputs[played : played + 1]
            self.verdict = (
                Verdict("stopped", str(error), played + 1, *failing)
                if failing
                else Verdict("stopped", str(error))
            )
            return
        if finding := recording.finding:
            given_next = Input(*finding.input) if finding.input else None
            number = played + 1 if given_next else None
            self.verdict = Verdict(
                "finding", finding.message, number, given_next, _faults(before.copy(), given_next)
            )


def open_replay(
    save: str | Path,
    rules: str | None = None,
    variants: Sequence[str] = (),
    search_path: Sequence[str] = (),
    viewer: str | None = None,
    *,
    trusted: bool = False,
) -> Replay:
    """The replay of a saved game, under its own rules unless `rules` or `variants` name others.

    `viewer` is a player or "spectator". Without one, every secret is shown.
    """
    require_type("save", save, (str, Path))
    recording = _read(Path(save), rules, variants, search_path, trusted)
    return Replay(recording, _viewer(recording.start, viewer))


def _read(
    save: Path, rules: str | None, variants: Sequence[str], search_path: Sequence[str], trusted: bool
) -> saves.Recording:
    try:
        if rules is not None:
            return saves.read_file(save, load(rules, variants, search_path), trusted=trusted)
        recording = saves.read_file(save, trusted=trusted)
        if not variants:
            return recording
        name = recording.start.rules.name
        try:
            load(name, (), search_path)
        except RulesNotFound:
            raise UsageError(f"Say where the rules of {name} are, with --rules or --search-path") from None
        return saves.read_file(save, load(name, variants, search_path), trusted=trusted)
    except SaveError as error:
        raise SaveError(f"{save}: {error}") from error


def _viewer(game: Game, player: str | None) -> Viewer:
    if player is None:
        return Viewer(sees_all=True)
    if player in game.players:
        return Viewer(player)
    if player == SPECTATOR:
        return Viewer()
    known = [*game.players, SPECTATOR]
    hint = did_you_mean(player[:100], known) or f"; choose from {', '.join(known)}"
    raise UsageError(f"{player!r:.100} is not in this game{hint}")


def _faults(game: Game, given: Input | None) -> tuple[str, ...]:
    try:
        if given:
            given.give_to(game)
        if broken := inspect(game).breaches():
            return tuple(f"{breach.at}: {breach.message}" for breach in broken)
        for player in game.to_act:
            game.prompt(player)
    except (RulesError, IllegalAction) as error:
        return (str(error),)
    return ()


def _in_words(before: Game, given: Input) -> str:
    if given.player in (CHANCE, CLOCK):
        return ""  # The events tell of these.
    with suppress(RulesError):  # A faulty label must not hide the rest of the game.
        prompt = before.prompt(given.player)
        for option in prompt.options if prompt else ():
            if prompt and str(option.action) == given.text:
                return f"{spaced(given.player)}: {prompt.text} → {option.text}"
    return f"{spaced(given.player)}: {spaced(given.text)}"


def _new_events_for(player: str | None) -> Callable[[Game], list[Event]]:
    read = 0

    def new_events(game: Game) -> list[Event]:
        nonlocal read
        fresh = game.events(player, since=read)
        read += len(fresh)
        return fresh

    return new_events


class _AllNewEvents:
    """Everyone's events since the last call."""

    def __init__(self) -> None:
        self._earlier: Game | None = None

    def __call__(self, game: Game) -> list[Event]:
        earlier, self._earlier = self._earlier, game.copy()
        return list(inspect(game).history.latest_events(earlier))[::-1]
