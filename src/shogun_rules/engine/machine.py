"""Runs a compiled program at one player count. It holds no game, so games and threads share it."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import lru_cache
from typing import Any, NamedTuple

from shogun_rules.checker.types import default_of
from shogun_rules.compiler.limits import FREE_STEPS, ITEMS_BUILT_PER_STEP, SHORT_TEXT, STEP_LIMIT
from shogun_rules.compiler.program import (
    ANSWER,
    ASKED,
    BLOCK,
    CHOOSER,
    DRAWS,
    ENDING,
    EVERYONE,
    FUEL,
    GROWTH,
    LOG,
    PARTS,
    ROUND,
    SEED,
    SPARE_FUEL,
    TICKET,
    TOLD,
    WORK,
    Decision,
    Frame,
    Program,
    State,
)
from shogun_rules.compiler.python.faults import Fault, Stuck
from shogun_rules.compiler.python.metering import pay, refuel
from shogun_rules.compiler.python.runtime import Code, Host, Probes
from shogun_rules.compiler.python.values import Items
from shogun_rules.engine.actions import Catalogue
from shogun_rules.engine.cells import Cell, Cells
from shogun_rules.engine.chance import CHANCE_SEAT, Chance
from shogun_rules.engine.faults import FaultReporter
from shogun_rules.engine.log import ACTION, CLOCK_STARTED, EXPIRY, PART, PARTS_DONE, SECRET_PARTS, Entry
from shogun_rules.engine.memo import Memo
from shogun_rules.engine.wording import Wording, Words
from shogun_rules.errors import UsageError
from shogun_rules.sources.bundle import Bundle
from shogun_rules.syntax.suggest import did_you_mean

CHANCE = "(chance)"
"""Who acts when a roll or draw is due, in a game with `chance="manual"`."""

_HEAVY_STEP = STEP_LIMIT - FREE_STEPS

Asked = tuple[int, Frame, list[int]]
"""The seat that is asked, the frame that waits, and the ids of the legal actions."""


class Block(NamedTuple):
    """A running `together` or `negotiate`."""

    negotiated: bool
    seconds: int | None
    starts: dict[int, Frame]
    then: Frame


class Ending(NamedTuple):
    reason: str
    text: str
    source: str
    winners: Items


class _Explaining(AbstractContextManager[None]):
    """A class, since `contextmanager` costs more than much of the code that runs in it."""

    def __init__(self, explained: Callable[[BaseException], BaseException]) -> None:
        self._explained = explained

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        if isinstance(error, Exception) and (fault := self._explained(error)) is not error:
            raise fault from None


class Machine:
    def __init__(
        self,
        bundle: Bundle,
        program: Program,
        catalogue: Catalogue,
        player_count: int,
        probes: Probes | None = None,
    ) -> None:
        self.bundle = bundle
        self.program = program
        self.catalogue = catalogue
        self.made_actions = catalogue.made
        code = Code(program)
        self.functions, self.statics = code.functions, code.statics
        self.wording = Wording(program, code.statics)
        self.cells = Cells(program, code)
        self.explained = FaultReporter(bundle, program, code, self.cells, self.wording).explained
        self._explaining = _Explaining(self.explained)
        self.labels: Memo[tuple[Any, ...], Words] = Memo(8192)
        """The words of options, by their point, action and values."""
        self.event_texts: Memo[Entry, str] = Memo(16_384)
        """Events as JSON text, by their entry in the log."""
        self.blank: State = [None] * program.slot_count
        for counter in (ROUND, DRAWS, TICKET, TOLD, GROWTH, WORK):
            self.blank[counter] = 0
        self.chance = chance = Chance(self.cells, code)
        host = Host(
            self._fill, self.cells.stored, chance.roll, chance.draw, self._begin, self._finish, _progress
        )
        with self.running(self.blank):
            code.load(self.blank, player_count, host, probes)
            self.cells.lay_out(self.blank)
        self.blank[WORK] = 0
        self.wording.forget()  # Until now, not every row's title was known.
        self._pieces: list[Callable[[State, Frame], Frame | None]] = [
            chance.resume if point.piece is None else code.functions[point.piece] for point in program.points
        ]

        rows = program.tables[program.player_table].rows
        self.seats: tuple[int, ...] = code.statics[program.players]
        self.players = tuple(rows[seat] for seat in self.seats)
        self.names = (*rows, CHANCE)
        self.seat_of = dict(zip(self.players, self.seats, strict=True)) | {CHANCE: CHANCE_SEAT}
        self.alone = [(name,) for name in self.names]
        self.spectator = 1 << len(rows)
        self.stand_ins = {cell.slot: self._stand_in(cell) for cell in self.cells.secret}
        """By slot, what hints and drawings read in place of a hidden cell."""
        self.names_of = lru_cache(maxsize=4096)(lambda seats: tuple(self.names[seat] for seat in seats))

    def _stand_in(self, cell: Cell) -> object:
        type_ = cell.variable.type
        return self.blank[cell.slot] if type_.kind == "row" and not type_.optional else default_of(type_)

    def seat(self, player: object) -> int | None:
        """`None` for a spectator."""
        if player is None:
            return None
        if isinstance(player, str) and player in self.seat_of:
            return self.seat_of[player]
        hint = did_you_mean(str(player)[:100], self.players) or f"; the players are {', '.join(self.players)}"
        raise UsageError(f"{player!r:.100} is not in this game{hint}")

    def viewer(self, seat: int | None) -> int:
        """The seat's bit in a mask of who sees something."""
        return self.spectator if seat is None or seat == CHANCE_SEAT else 1 << seat

    def running(self, s: State) -> AbstractContextManager[None]:
        """Run compiled code with a fresh limit of steps, and its faults as `RulesError`."""
        refuel(s)
        return self._explaining

    def fresh(self, seed: int | None) -> State:
        s = self.blank[:]
        s[LOG], s[SEED] = [], seed
        return s

    def start(self, seed: int | None) -> State:
        s = self.fresh(seed)
        with self.running(s):
            self.run(s, (self.program.main, None))
        return s

    def run(self, s: State, frame: Frame | None) -> None:
        s[ASKED] = None
        pieces = self._pieces
        while frame:
            frame = pieces[frame[0]](s, frame)

    def answer(self, s: State, seat: int, frame: Frame | None, action: int) -> None:
        """Take a legal action, and run on to the next decision. This is the hot path."""
        s[LOG].append((ACTION, seat, action, frame[0]))  # type: ignore[index]
        s[ANSWER] = action
        s[CHOOSER] = seat
        s[FUEL] = s[SPARE_FUEL] = STEP_LIMIT
        s[ASKED] = None
        parts, pieces = s[PARTS], self._pieces
        while frame:
            frame = pieces[frame[0]](s, frame)
        if parts is not None:
            s[PARTS] = parts = parts.copy()
            if (asked := s[ASKED]) and asked[0] == seat:
                parts[seat] = asked[1]
            else:
                self._note_part(s, parts, seat)
                if not parts:
                    self.run(s, self._close(s))
        if s[FUEL] < _HEAVY_STEP:
            s[WORK] += _HEAVY_STEP - s[FUEL]

    def expire(self, s: State) -> None:
        s[LOG].append((EXPIRY, EVERYONE, s[BLOCK].then[0]))
        refuel(s)
        self.run(s, self._close(s))
        s[WORK] += heavy_steps(s)

    def redo(self, s: State, entry: tuple[int, ...]) -> None:
        """Take again an input from the log, which was legal here."""
        if entry[0] == EXPIRY:
            self.expire(s)
        else:
            self.answer(s, entry[1], s[PARTS][entry[1]] if s[PARTS] else s[ASKED][1], entry[2])

    def to_act(self, s: State) -> tuple[str, ...]:
        if s[PARTS] is None:
            return self.alone[s[ASKED][0]] if s[ASKED] else ()
        return self.names_of(tuple(s[PARTS]))

    def asked(self, s: State, seat: int | None) -> Asked | None:
        """What this seat must answer. In a block, the options are worked out from the state as it is now."""
        asked: Asked | None = s[ASKED]
        if asked and asked[0] == seat:
            return asked
        if seat is None or not s[PARTS] or seat not in s[PARTS]:
            return None
        frame = s[PARTS][seat]
        refuel(s)
        try:
            ids = self.options(s, frame)
            if not ids:
                raise Stuck(s, frame)
        except Exception as error:
            raise self.explained(error) from None
        asked = s[ASKED] = (seat, frame, ids)
        return asked

    def decision(self, frame: Frame) -> Decision:
        decision = self.program.points[frame[0]].decision
        assert decision
        return decision

    def options(self, s: State, frame: Frame) -> list[int]:
        ids: list[int] = self.functions[self.decision(frame).legal](s, frame)
        return ids

    def scores(self, s: State) -> dict[int, int]:
        if self.program.score is None:
            return {seat: int(bool(s[ENDING]) and seat in s[ENDING].winners) for seat in self.seats}
        return {seat: self.functions[self.program.score](s, seat) for seat in self.seats}

    def start_part(self, s: State, parts: dict[int, Frame], seat: int, frame: Frame) -> None:
        s[LOG].append((PART, seat))
        self.run(s, frame)
        self._note_part(s, parts, seat)

    def _note_part(self, s: State, parts: dict[int, Frame], seat: int) -> None:
        asked = s[ASKED]
        if asked is None:
            parts.pop(seat, None)
        elif asked[0] == seat:
            parts[seat] = asked[1]
        else:
            raise Fault(
                f"{self.names[seat]}'s part of a simultaneous block asks another player", frame=asked[1]
            )

    # What compiled code calls.

    def _fill(self, s: State, template: int, values: Items) -> str:
        text = self.wording.fill(self.program.templates[template], values)
        if len(text) > SHORT_TEXT:
            pay(s, len(text) // ITEMS_BUILT_PER_STEP)
        return text

    def _begin(
        self, s: State, negotiated: bool, seconds: int | None, starts: dict[int, Frame], then: Frame
    ) -> Frame | None:
        s[BLOCK] = Block(negotiated, seconds, starts, then)
        if seconds is not None:
            s[LOG].append((CLOCK_STARTED, EVERYONE, then[0], seconds))
        if not negotiated:
            s[LOG].append((SECRET_PARTS,))
        parts: dict[int, Frame] = {}
        for seat in sorted(starts):
            self.start_part(s, parts, seat, starts[seat])
        if not parts:
            return self._close(s)
        s[PARTS] = parts
        return None

    def _close(self, s: State) -> Frame:
        block: Block = s[BLOCK]
        s[BLOCK] = s[PARTS] = None
        s[LOG].append((PARTS_DONE,))
        return block.then

    def _finish(self, s: State, site: int, named: Items | None, values: Items) -> None:
        if named is None:
            scores = self.scores(s)
            named = tuple(seat for seat, score in scores.items() if score == max(scores.values()))
        winners = tuple(seat for seat in self.seats if seat in named)
        event = self.program.events[site]
        s[ENDING] = Ending(
            event.reason, self.wording.fill(event.template, values), str(event.line.at), winners
        )
        s[LOG].append((site, EVERYONE, event.reason, winners, values))


def _progress(s: State, name: str) -> object:
    """What a scenario means by `to_act`, `time_limit`, `over` and `winners`."""
    if name == "to_act":
        return tuple(s[PARTS] or ([s[ASKED][0]] if s[ASKED] and s[ASKED][0] != CHANCE_SEAT else []))
    if name == "time_limit":
        return s[BLOCK] and s[BLOCK].seconds
    return s[ENDING] is not None if name == "over" else s[ENDING].winners if s[ENDING] else ()


def heavy_steps(s: State) -> int:
    """The steps taken since the state was last refuelled, beyond the free ones."""
    steps: int = max(0, _HEAVY_STEP - s[FUEL])
    return steps


def copied(s: State) -> State:
    twin = s[:]
    twin[LOG] = list(s[LOG])
    return twin
