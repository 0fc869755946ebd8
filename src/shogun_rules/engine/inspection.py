"""What the project's own tools need of a game, beyond the public interface."""

from __future__ import annotations

from collections.abc import Hashable

from shogun_rules.compiler.program import BLOCK, Program, State
from shogun_rules.engine import audit
from shogun_rules.engine.audit import Breach
from shogun_rules.engine.game import Game
from shogun_rules.engine.machine import Machine
from shogun_rules.engine.rules import Rules
from shogun_rules.engine.secrecy import views
from shogun_rules.engine.wording import Json
from shogun_rules.sources.bundle import Bundle
from shogun_rules.syntax.source import Position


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


def question(game: Game, player: str) -> tuple[int, tuple[int, ...]]:
    """The point that asks a player who is to act, and the ids of their legal actions."""
    machine = game._machine
    asked = machine.asked(game._state, machine.seat_of[player])
    assert asked
    return asked[1][0], tuple(asked[2])


def player_in(game: Game, slot: int) -> str | None:
    """Whom a cell of type `player` or `player?` holds now, secret or not."""
    seat = game._state[slot]
    return None if seat is None else game._machine.names[seat]


def players_of(rules: Rules, count: int) -> tuple[str, ...]:
    """The players' names at this player count, without starting a game."""
    return rules._machine(count).players
