"""A game in play, and the rules that make games. Each leads to the other."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import lru_cache, partial
from operator import itemgetter
from random import Random
from types import EllipsisType
from typing import Any, ClassVar, Literal

from attrs import evolve

from shogun_rules.cache import cached
from shogun_rules.compiler.program import ASKED, BLOCK, ENDING, LOG, PARTS, PHASE, ROUND, Program, State
from shogun_rules.engine import events, questions
from shogun_rules.engine.actions import Action
from shogun_rules.engine.chance import CHANCE_SEAT, checked_seed
from shogun_rules.engine.compiled import CompiledRules
from shogun_rules.engine.events import Cursor, Event
from shogun_rules.engine.history import LOG_LENGTH, History, Origin, Told, rewound, seats_that_lose_steps
from shogun_rules.engine.log import Entry, is_input
from shogun_rules.engine.machine import CHANCE, Asked, Block, Machine
from shogun_rules.engine.questions import Legal, Option, Prompt
from shogun_rules.engine.secrecy import views
from shogun_rules.engine.secrecy.memory import Recollection, recollected
from shogun_rules.engine.secrecy.resampling import Resampler
from shogun_rules.engine.secrecy.undoing import could_undo, without_last_step
from shogun_rules.engine.secrecy.views import Result
from shogun_rules.engine.tokens import Mint, Progress, label_of
from shogun_rules.engine.unavailable import unavailable_options
from shogun_rules.errors import IllegalAction, Refusal, UnknownAction, UsageError, require_type
from shogun_rules.sources.bundle import Bundle


class Rules(CompiledRules):
    """A game with its variants, from `load`. It never changes, and serves any number of games and threads."""

    __slots__ = ()

    def new_game(
        self, players: int, seed: int | None = None, chance: Literal["seeded", "manual"] = "seeded"
    ) -> Game:
        """Start a game. With `chance="manual"`, the caller supplies each roll and draw as `CHANCE`."""
        if chance not in ("seeded", "manual"):
            raise UsageError(f"chance is 'seeded' or 'manual', not {chance!r}")
        machine, seed = self._machine(players), checked_seed(seed)
        if seed is None:
            seed = int.from_bytes(os.urandom(16))
        origin = Origin(seed if chance == "seeded" else None)
        return Game(self, machine, History(origin), origin.state(machine))

    def __reduce__(self) -> tuple[Any, ...]:
        return from_bundle, (self._bundle,)

    def __deepcopy__(self, memo: object) -> Rules:
        return self


@lru_cache(maxsize=16)
def from_bundle(bundle: Bundle) -> Rules:
    return Rules(bundle, cached("program", bundle.digest(), lambda: _compiled(bundle)))


def _compiled(bundle: Bundle) -> Program:
    # With a warm cache, none of these is ever imported.
    from shogun_rules.checker.check import check
    from shogun_rules.compiler.compiling import compile_rules
    from shogun_rules.overlay.layering import overlay

    return compile_rules(check(overlay(bundle)))


class Game:
    """One game, from `Rules.new_game` or `loads`. Use each from one thread at a time."""

    __slots__ = (
        "__weakref__",
        "_cursors",
        "_history",
        "_machine",
        "_progress",
        "_recollections",
        "_resampler",
        "_rules",
        "_state",
        "_told",
        "_undos",
    )

    _picture: ClassVar[Callable[[Game], str]]
    """Set by the package, since drawing stands above the engine."""

    def __init__(self, rules: Rules, machine: Machine, history: History, state: State) -> None:
        self._rules = rules
        self._machine = machine
        self._undos: dict[int, int] = {}
        """By seat, for tokens. Copies share it, so it is replaced and never changed."""
        self._restore(history, state)

    def _restore(self, history: History, state: State) -> None:
        self._history = history
        self._state = state
        # How far each player's events have been read and packed, and their memory worked out.
        # Copies share these, so they are replaced and never changed.
        self._cursors: dict[int | None, Cursor] = {}
        self._told: dict[int | None, tuple[Cursor, Told]] = {}
        self._recollections: dict[int | None, Recollection] = {}
        self._progress: dict[int, Progress] = {}
        self._resampler: Resampler | None = None

    @property
    def rules(self) -> Rules:
        return self._rules

    @property
    def players(self) -> tuple[str, ...]:
        """The players' names, in seat order."""
        return self._machine.players

    @property
    def to_act(self) -> tuple[str, ...]:
        """Who owes a decision now."""
        s = self._state
        if parts := s[PARTS]:
            return self._machine.names_of(tuple(parts))
        return self._machine.alone[s[ASKED][0]] if s[ASKED] else ()

    @property
    def over(self) -> bool:
        return self._state[ENDING] is not None

    @property
    def result(self) -> Result | None:
        return views.result(self._machine, self._state)

    @property
    def round(self) -> int:
        """1 in the first round, and 0 during the set-up."""
        return self._state[ROUND]  # type: ignore[no-any-return]

    @property
    def phase(self) -> str | None:
        return self._state[PHASE]  # type: ignore[no-any-return]

    @property
    def time_limit(self) -> int | None:
        """The seconds that the running phase allows in all, after which the frontend calls `expire`."""
        block: Block | None = self._state[BLOCK]
        return block.seconds if block else None

    def prompt(
        self, player: str | None, *, unavailable: bool = False, undoable: bool = False
    ) -> Prompt | None:
        """What is being asked of the player, with words and a token for each legal action.

        `unavailable` adds the options worth showing greyed out. With `undoable`, each option says whether
        it could be taken back.
        """
        machine, s = self._machine, self._state
        asked = machine.asked(s, machine.seat(player))
        if asked is None:
            return None
        token = self._mint(asked).token
        prompt = questions.prompt(
            machine, s, asked, token, partial(could_undo, machine, s, asked) if undoable else None
        )
        return evolve(prompt, unavailable=unavailable_options(machine, s, asked)) if unavailable else prompt

    def _mint(self, asked: Asked, undos: int | None = None) -> Mint:
        undos = self._undos.get(asked[0], 0) if undos is None else undos
        return Mint(self._machine, self._history, self._state, asked, self._progress, undos)

    def actions(self, player: str | None) -> tuple[Action, ...]:
        """The player's legal actions, in a stable order."""
        machine = self._machine
        asked = self._state[ASKED]
        if asked is None or machine.names[asked[0]] != player:
            asked = machine.asked(self._state, machine.seat(player))
            if asked is None:
                return ()
        if asked[0] == CHANCE_SEAT:
            return questions.outcomes(machine, self._state, asked)
        ids = asked[2]
        try:
            return itemgetter(*ids)(machine.made_actions) if len(ids) > 1 else (machine.made_actions[ids[0]],)
        except KeyError:
            return tuple(machine.catalogue[action_id] for action_id in ids)

    def apply(self, player: str, action: Action | Option | str, token: str | None = None) -> None:
        """Take an action. An illegal one raises `IllegalAction` and changes nothing.

        With its option's `token`, it is refused as `stale` unless all is still as the player saw it.
        """
        machine, s = self._machine, self._state
        asked = s[ASKED]
        if not (
            type(action) is Action
            and asked is not None
            and machine.names[asked[0]] == player
            and (answer := action.id) in asked[2]
            and machine.made_actions.get(answer) is action
            and asked[0] != CHANCE_SEAT
            and token is None
        ):
            asked, answer = action if type(action) is Legal else self._judged(player, action, token)  # type: ignore[comparison-overlap]
        logged = len(s[LOG])
        self._resampler = None
        try:
            machine.answer(s, asked[0], asked[1], answer)
        except BaseException as error:
            raise self._rolled_back(logged, error) from None
        if logged > LOG_LENGTH:
            self._history = self._history.sealing(s)

    def _judged(self, player: str, action: object, token: str | None) -> Legal:
        verdict = self._verdict(player, action, token)
        if isinstance(verdict, Refusal):
            unknown = verdict.condition == questions.UNKNOWN_ACTION
            raise (UnknownAction if unknown else IllegalAction)(str(verdict), verdict)
        # A save counts no undos, so a token from before it may know of more than this game does.
        if token and (label := label_of(token)) and label.undos:
            self._undos = self._undos | {verdict.asked[0]: label.undos}
        return verdict

    def _verdict(self, player: str, action: object, token: str | None) -> Legal | Refusal:
        machine, s = self._machine, self._state
        verdict = questions.judge(machine, s, player, action)
        if token is None or player not in (*machine.players, CHANCE):
            return verdict
        require_type("token", token, str)
        label = label_of(token)
        if isinstance(verdict, Legal) and label:
            spent = label.undos < self._undos.get(verdict.asked[0], 0)
            if not spent and token == self._token(verdict, label.undos):
                return verdict
        return questions.stale(machine, s)

    def _token(self, answer: Legal, undos: int | None = None) -> str:
        machine, s, (seat, frame, ids) = self._machine, self._state, answer.asked
        action = self.actions(machine.names[seat])[ids.index(answer.action_id)]
        with machine.running(s):
            question, (words,) = questions.shown_by_question(machine, s, (seat, frame, [action.id]))
        return self._mint(answer.asked, undos).token(action, question, words)

    def _rolled_back(self, logged: int, error: BaseException) -> BaseException:
        """Faults are rare, so no state is saved before each step: it is played again from a checkpoint."""
        del self._state[LOG][logged:]
        self._restore(*rewound(self._machine, self._history, self._state, 0))
        return self._machine.explained(error)

    def why_not(self, player: str, action: Action | Option | str, token: str | None = None) -> Refusal | None:
        """`None` if the action is legal; else the condition that it fails."""
        verdict = self._verdict(player, action, token)
        return verdict if isinstance(verdict, Refusal) else None

    def expire(self) -> None:
        """The frontend's clock has run out. Raises `IllegalAction` if no time limit is running."""
        s = self._state
        if self.time_limit is None:
            raise IllegalAction("No time limit is running")
        logged = len(s[LOG])
        self._resampler = None
        try:
            self._machine.expire(s)
        except BaseException as error:
            raise self._rolled_back(logged, error) from None
        if logged > LOG_LENGTH:
            self._history = self._history.sealing(s)

    def view(self, player: str | None) -> dict[str, Any]:
        """All that the player may know of the present, ready for JSON. `None` is a spectator."""
        return views.view(self._machine, self._state, self._machine.seat(player))

    def events(self, player: str | None, since: int = 0) -> list[Event]:
        """What has happened, as the player may know it, leaving out their first `since` events."""
        if type(since) is not int or since < 0:
            raise UsageError("'since' is the number of events already read: 0 or more")
        machine = self._machine
        entries, _ = self._read(machine.seat(player), since)
        with machine.running(self._state):
            return events.all_told(machine, entries)

    def _read(self, seat: int | None, since: int | None) -> tuple[list[Entry], int]:
        """The seat's entries after the first `since`, or after the last read; and how many it has in all."""
        start = self._cursors.get(seat, Cursor())
        if since is not None and since < start.seen:
            start = Cursor()
        entries, cursor = events.read(self._machine, self._history, self._state, seat, start)
        self._cursors = self._cursors | {seat: cursor}
        return entries[0 if since is None else since - start.seen :], cursor.seen

    def copy(self) -> Game:
        """An independent game."""
        twin = object.__new__(Game)
        twin._rules = self._rules
        twin._machine = self._machine
        twin._history = self._history
        twin._cursors = self._cursors
        twin._progress = self._progress.copy()
        twin._told = self._told
        twin._recollections = self._recollections
        twin._undos = self._undos
        twin._resampler = None
        twin._state = s = self._state[:]
        s[LOG] = s[LOG][:]
        return twin

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> Game:
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (
            self._rules,
            len(self.players),
            self._history._replace(checkpoints=()),
            self._state,
            self._undos,
        )

    def resample(self, player: str | None, seed: int | None = None) -> Game:
        """A game that looks the same to the player, with all that is hidden from them drawn afresh."""
        machine, seat = self._machine, self._machine.seat(player)
        if self._resampler is None or self._resampler.seat != seat:
            self._resampler = self._resampler_for(seat, self._recollect(seat))
        guess = Game(self._rules, machine, *self._resampler.resample(Random(checked_seed(seed))))
        if seat in self._undos:
            guess._undos = {seat: self._undos[seat]}
        return guess

    def _resampler_for(self, seat: int | None, recollection: Recollection) -> Resampler:
        cursor, told = self._told.get(seat, (Cursor(), Told()))
        entries, cursor = events.read(self._machine, self._history, self._state, seat, cursor)
        told = told.extended(entries)
        self._told = self._told | {seat: (cursor, told)}
        return Resampler(self._machine, self._history, self._state, seat, told, recollection)

    def _recollect(self, seat: int | None) -> Recollection:
        now = recollected(self._machine, self._history, self._state, seat, self._recollections.get(seat))
        self._recollections = self._recollections | {seat: now}
        return now

    def can_undo(self, player: str) -> bool:
        """Whether the player's last step showed nothing new, and nobody has acted on it."""
        return self._without_last_step(player) is not None

    def undo(self, player: str | EllipsisType = ...) -> None:
        """Take back the game's last input, whatever it showed; or, if they may, the player's last step."""
        if player is ...:  # Not `None`, which elsewhere means a spectator.
            if not any(map(is_input, self._history.backwards(self._state))):
                raise IllegalAction("There is nothing to take back")
            self._take_back(*rewound(self._machine, self._history, self._state, 1))
        elif earlier := self._without_last_step(player):
            self._take_back(*earlier)
        else:
            raise IllegalAction(
                f"{player or 'A spectator'} has no step that showed nothing new, and that nobody has acted on"
            )

    def _take_back(self, history: History, state: State) -> None:
        seats = seats_that_lose_steps(self._history, self._state, history, state)
        self._undos = self._undos | {seat: self._undos.get(seat, 0) + 1 for seat in seats}
        self._restore(history, state)

    def _without_last_step(self, player: str) -> tuple[History, State] | None:
        seat = self._machine.seat(player)
        return None if seat is None else without_last_step(self._machine, self._history, self._state, seat)

    def dumps(self, *, trusted: bool = False) -> str:
        """The game as JSON text, for `loads`. It holds every secret.

        Raises `SaveError` if `loads` would refuse it as too large or too slow, unless both are `trusted`.
        """
        from shogun_rules.engine.saves.writing import written  # It needs cattrs, which is slow to import.

        return written(self._machine, self._history, self._state, trusted=trusted)

    def __repr__(self) -> str:
        now = "over" if self.over else f"round {self.round}, {self.phase}, to act: {', '.join(self.to_act)}"
        return f"<Game of {self._rules.name}: {now}>"

    def _repr_html_(self) -> str:
        return Game._picture(self)


def _unpickled(
    rules: Rules, players: int, history: History, state: State, undos: dict[int, int] | None = None
) -> Game:
    game = Game(rules, rules._machine(players), history, state)
    game._undos = undos or {}
    return game
