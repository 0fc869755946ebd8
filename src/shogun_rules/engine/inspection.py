"""What the project's own tools need of a game, beyond the public interface."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from shogun_rules.compiler.program import BLOCK, LOG, Program, State
from shogun_rules.engine import audit, events, questions, views
from shogun_rules.engine.audit import Breach
from shogun_rules.engine.chance import CHANCE_SEAT
from shogun_rules.engine.events import Event
from shogun_rules.engine.game import Game
from shogun_rules.engine.history import Entry, History, Origin
from shogun_rules.engine.machine import ACTION, EXPIRY, Machine
from shogun_rules.engine.rules import Rules
from shogun_rules.engine.wording import Json
from shogun_rules.ruleset.bundle import Bundle
from shogun_rules.syntax.source import Position

CLOCK = "(clock)"
"""Who gives the input "expire"."""


class Input(NamedTuple):
    player: str
    text: str

    def give_to(self, game: Game) -> None:
        if self == (CLOCK, "expire"):
            game.expire()
        else:
            game.apply(self.player, self.text)


def program_of(rules: Rules) -> Program:
    return rules._program


def bundle_of(rules: Rules) -> Bundle:
    return rules._bundle


def workings(game: Game) -> tuple[Machine, State]:
    return game._machine, game._state


def machine_of(rules: Rules, players: int) -> Machine:
    return rules._machine(players)


def described(rules: Rules) -> dict[Position, str]:
    """Each description, prompt, label and ruling with its constants filled in, by its `Text`'s position."""
    return rules._described()


def as_input(machine: Machine, entry: Entry) -> Input:
    if entry[0] == EXPIRY:
        return Input(CLOCK, "expire")
    _, seat, answer, where = entry
    action = questions.outcome(machine, where, answer) if seat == CHANCE_SEAT else machine.catalogue[answer]
    return Input(machine.names[seat], str(action))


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


def block_kind(game: Game) -> str | None:
    block = game._state[BLOCK]
    return block and ("negotiate" if block.negotiated else "together")


def running_block(game: Game) -> object:
    """One object for as long as a simultaneous block runs and nothing is undone; `None` outside one."""
    return game._state[BLOCK]


def whole_state(game: Game) -> dict[str, Json]:
    """The declared state with every secret."""
    return views.declared_state(game._machine, game._state, {})


def breaches(game: Game) -> list[Breach]:
    """Each invariant, pool and state clause that does not hold."""
    return audit.breaches(game._machine, game._state)


def scores(game: Game) -> dict[str, int]:
    """The true scores now, secret or not."""
    machine, s = game._machine, game._state
    with machine.running(s):
        return {machine.names[seat]: score for seat, score in machine.scores(s).items()}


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


def score_changes(game: Game) -> list[tuple[str, int, str]]:
    """Each change of a score so far, secret or not, as the player, the change and the rule that gave it."""
    machine, sites = game._machine, game._machine.program.events
    return [
        (machine.names[entry[2]], entry[3], sites[entry[0]].line.rule)
        for entry in game._history.backwards(game._state)
        if entry[0] >= 0 and sites[entry[0]].kind == "scored" and sites[entry[0]].automatic
    ][::-1]


def ratings(game: Game, player: str, *, peek: bool = False) -> list[int] | None:
    """The hints' rating of each legal action, or `None` if this decision has no hint.

    Hints read only what the player sees. `peek` skips the hiding, for playouts of a game already resampled.
    """
    machine, s = game._machine, game._state
    asked = machine.asked(s, machine.seat(player))
    decision = asked and machine.program.points[asked[1][0]].decision
    if not (asked and decision) or decision.hint_reads is None:
        return None
    seat, frame, ids = asked
    with machine.running(s):
        if decision.hint_reads and not peek:
            s = views.masked(
                machine, s, seat, [cell for name in decision.hint_reads for cell in machine.cells.of[name]]
            )
        hint = machine.code[f"hint{frame[0]}"]
        return [(hint(s, frame, action) or (0,))[0] for action in ids]


def standings(game: Game) -> dict[str, int] | None:
    """`hint standing` for each player. It reads every secret, so use it on a resample."""
    machine, s = game._machine, game._state
    if machine.program.standing is None:
        return None
    with machine.running(s):
        return {
            machine.names[seat]: machine.code[machine.program.standing](s, seat) for seat in machine.seats
        }


def information_set(game: Game, player: str) -> Hashable:
    """Equal for two positions in which the player is asked the same question and sees the same state."""
    machine, s, seat = game._machine, game._state, game._machine.seat(player)
    with machine.running(s):
        seen = views.observed(machine, s, seat)
    if machine.cells.secret:
        seen = [("hidden", *value) if type(value) is list else value for value in seen]
    _, frame, ids = machine.asked(s, seat) or (seat, (), [])
    return seat, frame, tuple(ids), game.round, tuple(seen)


def secret_cell_count(game: Game) -> int:
    return len(game._machine.cells.secret)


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


def question(game: Game, player: str) -> tuple[int, tuple[int, ...]]:
    """The point that asks a player who is to act, and the ids of their legal actions."""
    machine = game._machine
    asked = machine.asked(game._state, machine.seat_of[player])
    assert asked
    return asked[1][0], tuple(asked[2])


def event_counts(game: Game) -> dict[str, int]:
    """How many events of each kind there have been, secret or not. `chose` is left out."""
    sites, counts = game._machine.program.events, dict[str, int]()
    for entry in game._history.backwards(game._state):
        if entry[0] >= 0:
            kind = sites[entry[0]].kind
            counts[kind] = counts.get(kind, 0) + 1
    return counts


def player_in(game: Game, slot: int) -> str | None:
    """Whom a cell of type `player` or `player?` holds now, secret or not."""
    seat = game._state[slot]
    return None if seat is None else game._machine.names[seat]


def players_of(rules: Rules, count: int) -> tuple[str, ...]:
    """The players' names at this player count, without starting a game."""
    return rules._machine(count).players
