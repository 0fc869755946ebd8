"""What has happened in a game, with every secret."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from attrs import frozen

from shogun_rules.compiler.program import LOG
from shogun_rules.engine import events
from shogun_rules.engine.actions import Action
from shogun_rules.engine.events import Event
from shogun_rules.engine.game import Game
from shogun_rules.engine.history import History, Origin
from shogun_rules.engine.log import ACTION, Entry
from shogun_rules.engine.questions import CLOCK, written_input


class Input(NamedTuple):
    """One step of a game: a player's action, an outcome of chance, or the end of a time limit."""

    player: str
    text: str

    def give_to(self, game: Game) -> None:
        if self == EXPIRE:
            game.expire()
        else:
            game.apply(self.player, self.text)


EXPIRE = Input(CLOCK, "expire")


@frozen
class ScoreChange:
    player: str
    change: int
    rule: str


class HistoryInspector:
    """From `inspect(game).history`."""

    __slots__ = ("_game",)

    def __init__(self, game: Game) -> None:
        self._game = game

    def inputs(self) -> list[Input]:
        """Every input so far, in order."""
        game = self._game
        return [Input(*written_input(game._machine, entry)) for entry in game._history.inputs(game._state)]

    def latest_events(self, since: Game | None = None) -> Iterator[Event]:
        """Every player's events, from the latest back. `since` is an earlier copy of the game to stop at."""
        game = self._game
        history, s = game._history, game._state[:]
        if since:
            chunks = range(len(since._history.chunks), len(history.chunks) + 1)
            entries = [entry for index in chunks for entry in history.chunk(s, index)]
            s[LOG] = entries[len(since._state[LOG]) :]
            history = History(Origin(None))
        return events.everything(game._machine, history, s)

    def event_texts(self, player: str | None, since: int) -> list[str]:
        """Each of `game.events` as JSON text, which is quicker to get."""
        game, machine = self._game, self._game._machine
        entries, _ = game._read(machine.seat(player), since)
        with machine.running(game._state):
            return events.json_texts(machine, entries) if entries else []

    def event_count(self, player: str | None) -> int:
        """The same as `len(game.events(player))`, without the cost of their words."""
        return self._game._read(self._game._machine.seat(player), None)[1]

    def events_in_common(self, player: str | None, other: Game) -> int:
        """How many of the player's first events are the same in another game, such as one before an undo."""
        seat = self._game._machine.seat(player)
        ours, theirs = (game._read(seat, 0)[0] for game in (self._game, other))
        return sum(takewhile(bool, map(eq, ours, theirs)))

    def event_counts(self) -> dict[str, int]:
        """How many events of each kind there have been. `chose` is left out."""
        sites = self._game._machine.program.events
        return Counter(sites[entry[0]].kind for entry in self._backwards() if entry[0] >= 0)

    def score_changes(self) -> list[ScoreChange]:
        """Each change of a score so far, in order."""
        names, sites = self._game._machine.names, self._game._machine.program.events
        return [
            ScoreChange(names[entry[2]], entry[3], sites[entry[0]].line.rule)
            for entry in self._backwards()
            if entry[0] >= 0 and sites[entry[0]].kind == "scored" and sites[entry[0]].automatic
        ][::-1]

    def scores_after(self, round_: int) -> dict[str, int]:
        """The scores at the end of an earlier round. Round 0 is the set-up."""
        machine = self._game._machine
        after = true_scores(self._game)
        earlier = dict(after)
        for entry in self._backwards():
            site = machine.program.events[entry[0]] if entry[0] >= 0 else None
            if site and site.automatic and site.kind == "scored":
                earlier[machine.names[entry[2]]] -= entry[3]
            elif site and site.automatic and site.kind == "phase":
                if entry[2] <= round_:
                    break
                after = dict(earlier)
        return after

    def last_action(self, player: str) -> Action | None:
        machine = self._game._machine
        own = (entry for entry in self._backwards() if entry[:2] == (ACTION, machine.seat_of[player]))
        return next((machine.catalogue[entry[2]] for entry in own), None)

    def has_repeated(self, player: str, times: int) -> bool:
        """Whether the player has taken their latest action so many times in the running phase."""
        machine = self._game._machine
        seat, sites, latest = machine.seat_of[player], machine.program.events, None
        for entry in self._backwards():
            if entry[0] >= 0 and sites[entry[0]].kind == "phase" and sites[entry[0]].automatic:
                break
            if entry[0] == ACTION and entry[1] == seat and latest in (None, entry[2]):
                latest, times = entry[2], times - 1
                if not times:
                    return True
        return False

    def _backwards(self) -> Iterator[Entry]:
        return self._game._history.backwards(self._game._state)


def true_scores(game: Game) -> dict[str, int]:
    machine, s = game._machine, game._state
    with machine.running(s):
        return {machine.names[seat]: score for seat, score in machine.scores(s).items()}
