"""A game's present position, with every secret."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Literal, NamedTuple

from attrs import frozen

from shogun_rules.compiler.program import BLOCK
from shogun_rules.engine import audit
from shogun_rules.engine.game import Game
from shogun_rules.engine.inspector.declarations import Decision
from shogun_rules.engine.inspector.history import HistoryInspector, true_scores
from shogun_rules.engine.inspector.rules import inspector_of
from shogun_rules.engine.secrecy import views
from shogun_rules.engine.wording import Json
from shogun_rules.syntax.source import Position


class Question(NamedTuple):
    """What a player is asked. It is a tuple because the lab makes and hashes one at every decision."""

    decision: Decision
    action_ids: tuple[int, ...]
    """The `Action.id` of each legal action."""


@frozen
class Breach:
    """An invariant, a pool or a clause of some state that does not hold."""

    name: str
    at: Position
    message: str


class GameInspector:
    """From `inspect(game)`. It follows the game as that is played on."""

    __slots__ = ("_game",)

    def __init__(self, game: Game) -> None:
        self._game = game

    @property
    def history(self) -> HistoryInspector:
        return HistoryInspector(self._game)

    def whole_state(self) -> dict[str, Json]:
        """The state as in a view, with nothing hidden."""
        return views.declared_state(self._game._machine, self._game._state, {})

    def value(self, name: str) -> Json:
        """The value of a state variable that has no indexes."""
        machine = self._game._machine
        (cell,) = machine.cells.of[name]
        return machine.wording.json(self._game._state[cell.slot], cell.variable.type)

    def scores(self) -> dict[str, int]:
        """Each player's score. Where the rules keep none, a winner has 1 and everyone else 0."""
        return true_scores(self._game)

    def breaches(self) -> list[Breach]:
        found = audit.breaches(self._game._machine, self._game._state)
        return [Breach(breach.name, breach.at, breach.message) for breach in found]

    @property
    def block_kind(self) -> Literal["together", "negotiate"] | None:
        """The kind of simultaneous block that is running, if any."""
        block = self._game._state[BLOCK]
        return None if block is None else "negotiate" if block.negotiated else "together"

    @property
    def block_token(self) -> object:
        """The same object (by `is`) while one simultaneous block runs with no undo; `None` outside one."""
        return self._game._state[BLOCK]

    def question(self, player: str) -> Question:
        """What is asked of a player who is to act."""
        game = self._game
        asked = game._machine.asked(game._state, game._machine.seat_of[player])
        assert asked
        return Question(inspector_of(game._rules)._decision_at[asked[1][0]], tuple(asked[2]))

    def information_set(self, player: str) -> Hashable:
        """A key that two positions share if the player is asked the same question and sees the same state."""
        machine, s = self._game._machine, self._game._state
        seat = machine.seat(player)
        with machine.running(s):
            seen = views.observed(machine, s, seat)
        if machine.cells.secret:
            seen = [("hidden", *value) if type(value) is list else value for value in seen]
        _, frame, ids = machine.asked(s, seat) or (seat, (), [])
        return seat, frame, tuple(ids), self._game.round, tuple(seen)

    def ratings(self, player: str, *, peek: bool = False) -> list[int] | None:
        """The hints' rating of each legal action, or `None` if this decision has no hint.

        Hints read only what the player sees. `peek` skips the hiding, for a game that is already a resample.
        """
        machine, s = self._game._machine, self._game._state
        asked = machine.asked(s, machine.seat(player))
        decision = asked and machine.program.points[asked[1][0]].decision
        if not (asked and decision) or decision.hint_reads is None:
            return None
        seat, frame, ids = asked
        with machine.running(s):
            if decision.hint_reads and not peek:
                read = [cell for name in decision.hint_reads for cell in machine.cells.of[name]]
                s = views.masked(machine, s, seat, read)
            hint = machine.code[f"hint{frame[0]}"]
            return [(hint(s, frame, action) or (0,))[0] for action in ids]

    def standings(self) -> dict[str, int] | None:
        """`hint standing` for each player, if the rules have one. It reads secrets: ask it of a resample."""
        machine, s = self._game._machine, self._game._state
        if machine.program.standing is None:
            return None
        standing = machine.code[machine.program.standing]
        with machine.running(s):
            return {machine.names[seat]: standing(s, seat) for seat in machine.seats}
