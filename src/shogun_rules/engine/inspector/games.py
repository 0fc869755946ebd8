"""A game's present position, with every secret."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from hashlib import sha256
from itertools import repeat
from typing import Literal, NamedTuple

from attrs import frozen

from shogun_rules.checker.types import Type
from shogun_rules.compiler.program import ASKED, BLOCK, PARTS
from shogun_rules.engine import audit
from shogun_rules.engine.actions import Action
from shogun_rules.engine.chance import Pending
from shogun_rules.engine.game import Game
from shogun_rules.engine.inspector.declarations import Decision
from shogun_rules.engine.inspector.history import HistoryInspector, true_scores
from shogun_rules.engine.inspector.rules import inspector_of
from shogun_rules.engine.questions import Legal
from shogun_rules.engine.secrecy import undoing, views
from shogun_rules.engine.secrecy.previewing import teaches_nothing
from shogun_rules.engine.tokens import label_of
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

    def action_ids(self, player: str) -> Sequence[int]:
        """The `id` of each of `game.actions(player)`, without the cost of making those. Do not change it."""
        machine = self._game._machine
        asked = machine.asked(self._game._state, machine.seat_of[player])
        return asked[2] if asked else ()

    @property
    def outcome_type(self) -> Type:
        """The type of the die or card that is due. Ask only while `CHANCE` is to act."""
        site = Pending(*self._game._state[ASKED][1]).site
        return self._game._machine.program.events[site].template.types[0].items

    def chance_outcomes(self) -> list[tuple[int, float]]:
        """The `id` and probability of each outcome, in order of id. Ask only while `CHANCE` is to act."""
        s = self._game._state
        _, due, ids = s[ASKED]
        items = Pending._make(due).outcomes(s)
        if len(items) == len(ids):
            return list(zip(ids, repeat(1 / len(ids))))
        return [(outcome, items.count(outcome) / len(items)) for outcome in ids]

    def apply_id(self, player: str, action_id: int) -> bool:
        """As `game.apply`, by the `id` of an action or outcome. An illegal one gives `False`."""
        game = self._game
        asked = game._machine.asked(game._state, game._machine.seat_of[player])
        if asked is None or action_id not in asked[2]:
            return False
        game.apply(player, Legal(asked, action_id))  # type: ignore[arg-type]
        return True

    def action_for(self, player: str, token: str, *, or_text: bool = False) -> Action:
        """The legal action with this token, or else with this text. Raises `IllegalAction` if none has."""
        game, label = self._game, label_of(token)
        by_id = {action.id: action for action in game.actions(player)}
        if label is None and or_text:
            return by_id[game._judged(player, token, None).action_id]
        return by_id[game._judged(player, label and by_id.get(label.action_id), token).action_id]

    def token_for(self, player: str, action: Action) -> str:
        """The token of one legal action, without the cost of the others'."""
        game = self._game
        return game._token(game._judged(player, action, None))

    @property
    def undos(self) -> dict[str, int]:
        """How often each player has had a step taken back. Tokens depend on it, and no save holds it."""
        return {self._game._machine.names[seat]: count for seat, count in self._game._undos.items()}

    @undos.setter
    def undos(self, counts: Mapping[str, int]) -> None:
        seat_of = self._game._machine.seat_of
        self._game._undos = {seat: counts[name] for name, seat in seat_of.items() if name in counts}

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """Puts the game back as it was, if an error leaves the block."""
        game, before = self._game, self._game.copy()
        try:
            yield
        except BaseException:
            game._restore(before._history, before._state)
            game._undos = before._undos
            raise

    def can_undo(self, player: str, before: Game) -> bool:
        """As `game.can_undo`, but quicker. `before` is a copy from just before the player's last step."""
        game = self._game
        seat = game._machine.seat_of[player]
        return undoing.can_undo(game._machine, game._history, game._state, seat, before._state)

    def can_preview(self, player: str, action: Action) -> bool:
        """Whether this legal step would show its player nothing that they could not work out themselves."""
        machine, s = self._game._machine, self._game._state
        asked = machine.asked(s, machine.seat(player))
        return asked is not None and teaches_nothing(machine, s, asked, action.id)

    def continuation(self) -> str:
        """A digest of where each running rule stands, and of its locals."""
        s = self._game._state
        frames = [s[BLOCK].then, sorted(s[PARTS].items())] if s[BLOCK] else s[ASKED] and s[ASKED][:2]
        return sha256(repr(frames).encode()).hexdigest()[:32]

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
        if not (asked and decision) or decision.hint is None:
            return None
        seat, frame, ids = asked
        with machine.running(s):
            if decision.hint_reads and not peek:
                cells = (cell for name in decision.hint_reads for cell in machine.cells.of[name])
                read = [cell for cell in cells if s[cell.slot] != machine.stand_ins[cell.slot]]
                s = views.masked(machine, s, seat, read)
            hint = machine.functions[decision.hint]
            return [hint(s, frame, action) for action in ids]

    def standings(self) -> dict[str, int] | None:
        """`hint standing` for each player, if the rules have one. It reads secrets: ask it of a resample."""
        machine, s = self._game._machine, self._game._state
        if machine.program.standing is None:
            return None
        standing = machine.functions[machine.program.standing]
        with machine.running(s):
            return {machine.names[seat]: standing(s, seat) for seat in machine.seats}
