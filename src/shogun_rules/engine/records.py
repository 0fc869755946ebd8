"""What has happened in a game, read from its log with every secret."""

from __future__ import annotations

from collections.abc import Iterator

from shogun_rules.compiler.program import LOG
from shogun_rules.engine import events
from shogun_rules.engine.events import Event
from shogun_rules.engine.game import Game
from shogun_rules.engine.history import History, Origin
from shogun_rules.engine.inspection import scores, workings
from shogun_rules.engine.inspector.history import CLOCK as CLOCK
from shogun_rules.engine.inspector.history import Input as Input
from shogun_rules.engine.inspector.history import as_input as as_input
from shogun_rules.engine.machine import ACTION


def inputs(game: Game) -> list[Input]:
    return [as_input(game._machine, entry) for entry in game._history.inputs(game._state)]


def latest_events(game: Game, since: Game | None = None) -> Iterator[Event]:
    """Every player's events, secret or not, from the latest back. `since` is an earlier copy of the game."""
    history, s = game._history, game._state[:]
    if since:
        chunks = range(len(since._history.chunks), len(history.chunks) + 1)
        s[LOG] = [entry for index in chunks for entry in history.chunk(s, index)][len(since._state[LOG]) :]
        history = History(Origin(None))
    return events.everything(game._machine, history, s)


def event_count(game: Game, player: str | None) -> int:
    """As `len(game.events(player))`, without putting any into words."""
    return game._read(game._machine.seat(player), None)[1]


def event_counts(game: Game) -> dict[str, int]:
    """How many events of each kind there have been, secret or not. `chose` is left out."""
    sites, counts = game._machine.program.events, dict[str, int]()
    for entry in game._history.backwards(game._state):
        if entry[0] >= 0:
            kind = sites[entry[0]].kind
            counts[kind] = counts.get(kind, 0) + 1
    return counts


def score_changes(game: Game) -> list[tuple[str, int, str]]:
    """Each change of a score so far, secret or not, as the player, the change and the rule that gave it."""
    machine, sites = game._machine, game._machine.program.events
    return [
        (machine.names[entry[2]], entry[3], sites[entry[0]].line.rule)
        for entry in game._history.backwards(game._state)
        if entry[0] >= 0 and sites[entry[0]].kind == "scored" and sites[entry[0]].automatic
    ][::-1]


def scores_after(game: Game, round_: int) -> dict[str, int]:
    """The scores as that round ended: the game has already run on to a later round's first decision."""
    machine, s = workings(game)
    after = scores(game)
    earlier = dict(after)
    for entry in game._history.backwards(s):
        site = machine.program.events[entry[0]] if entry[0] >= 0 else None
        if site and site.automatic and site.kind == "scored":
            earlier[machine.names[entry[2]]] -= entry[3]
        elif site and site.automatic and site.kind == "phase":
            if entry[2] <= round_:
                break
            after = dict(earlier)
    return after


def has_repeated(game: Game, player: str, times: int) -> bool:
    """Whether the player has taken their latest action so many times in the running phase."""
    seat, sites, latest = game._machine.seat_of[player], game._machine.program.events, None
    for entry in game._history.backwards(game._state):
        if entry[0] >= 0 and sites[entry[0]].kind == "phase":
            break
        if entry[0] == ACTION and entry[1] == seat and latest in (None, entry[2]):
            latest, times = entry[2], times - 1
            if not times:
                return True
    return False
