"""What a playtest asks of one game, and does to it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container
from functools import lru_cache
from random import Random
from typing import NamedTuple

from shogun_rules.compiler.program import BLOCK, DRAWS, SEED
from shogun_rules.engine import audit
from shogun_rules.engine.cells import Cell
from shogun_rules.engine.game import Game
from shogun_rules.engine.inspector.declarations import StateVariable
from shogun_rules.engine.inspector.games import Breach
from shogun_rules.engine.inspector.rules import inspector_of
from shogun_rules.engine.machine import Block, Machine
from shogun_rules.engine.secrecy import redrawing, views
from shogun_rules.engine.secrecy.memory import Recollection
from shogun_rules.syntax.source import Position


class Holding(NamedTuple):
    """A number that a player has, or one sort of item."""

    variable: str
    cell: str
    item: object


class GameTester:
    """A key is a value that serves only to be compared with another game's."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._machine = game._machine

    def state_key(self) -> object:
        """Equal for games with the same state that have rolled and drawn equally often."""
        s = self._game._state
        return [s[slot] for slot in self._machine.cells.at], s[DRAWS]

    def view_key(self, viewer: str | None) -> object:
        """Equal for games whose states look the same to the viewer."""
        return views.observed(self._machine, self._game._state, self._machine.seat(viewer))

    def question_key(self, player: str) -> object:
        """Equal for games that ask the player at the same place, with the same callers and locals."""
        asked = self._machine.asked(self._game._state, self._machine.seat(player))
        return asked[1] if asked else None

    def holdings(self, player: str, shared: Container[str] = ()) -> Counter[Holding]:
        """The numbers, and the items in bags and lists, in the state that has the player as an index.

        The `shared` state counts too, if no player is an index of it.
        """
        s, held = self._game._state, Counter[Holding]()
        own, common = _cells_by_holder(self._machine)
        for cell in (*own[player], *(cell for cell in common if cell.variable.name in shared)):
            variable, value = cell.variable, s[cell.slot]
            if not value:
                continue
            if not variable.type.collection:
                held[Holding(variable.name, cell.name, None)] = value
            elif variable.secret:  # One hidden card is as good as another.
                held[Holding(variable.name, cell.name, None)] = len(value)
            else:
                held.update(Holding(variable.name, cell.name, item) for item in value)
        return held

    def resample_by_sight(self, viewer: str | None, rng: Random) -> Game:
        """As `Game.resample`, for a viewer who remembers no card. That varies more, and replays nothing."""
        game, machine = self._game, self._machine
        resampler = game._resampler_for(machine.seat(viewer), Recollection())
        return Game(game.rules, machine, *resampler.resample(Random(rng.getrandbits(63))))

    def block_position(self) -> Position:
        """Where the running simultaneous block is written."""
        block: Block = self._game._state[BLOCK]
        point: int = block.then[0]
        return self._machine.program.points[point].line.at

    def take_luck_from(self, other: Game) -> None:
        """Make the game's rolls and draws from now on use the same random numbers as the other's."""
        s, source = self._game._state, other._state
        s[SEED], s[DRAWS] = source[SEED], source[DRAWS]

    def lost_in_resamples(self, player: str) -> list[StateVariable]:
        """The hidden state that a resample for the player can only put back to its start value."""
        machine, s = self._machine, self._game._state
        hidden = machine.cells.hidden(s, machine.viewer(machine.seat(player)))
        names = dict.fromkeys(cell.variable.name for cell in redrawing.forgotten(machine, s, hidden))
        return [inspector_of(self._game.rules).variables[name] for name in names]

    def evaluate_shows(self, viewer: str | None) -> None:
        """Work out every `show` from what the viewer sees. Raises `RulesError` if one meets a fault."""
        machine, s = self._machine, self._game._state
        with machine.running(s):
            known = views.masked(machine, s, machine.seat(viewer))
            for show in machine.program.shows:
                machine.functions[show.function](known)


@lru_cache(maxsize=8)
def _cells_by_holder(machine: Machine) -> tuple[dict[str, list[Cell]], list[Cell]]:
    """The cells that hold numbers or items: those of each player, and those of nobody."""
    own: dict[str, list[Cell]] = {player: [] for player in machine.players}
    common, player_table = [], machine.program.player_table
    for cell in machine.cells.at.values():
        variable = cell.variable
        if variable.implicit or not (variable.type.collection or variable.type.kind == "int"):
            continue
        indexes = set(zip(variable.index_tables, cell.indexes, strict=True))
        for player in own:
            if (player_table, machine.seat_of[player]) in indexes:
                own[player].append(cell)
        if player_table not in variable.index_tables:
            common.append(cell)
    return own, common


class Auditor:
    """Follows one game, and looks again only at what depends on state that has changed."""

    def __init__(self, game: Game, only: Container[Position] | None = None) -> None:
        """`only` keeps to the invariants, pools and state that are declared at these places."""
        self._game = game
        self._auditor = audit.Auditor(game._machine, only)

    def breaches(self) -> list[Breach]:
        return [Breach(b.name, b.at, b.message) for b in self._auditor.breaches(self._game._state)]
