"""Runs a compiled program at one player count. It holds no game, so games and threads share it."""

from __future__ import annotations

import marshal
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

from shogun_rules.compiler import primitives
from shogun_rules.compiler.primitives import Fault, Items, Stuck
from shogun_rules.compiler.program import (
    ANSWER,
    ASKED,
    BLOCK,
    CHOOSER,
    DRAWS,
    ENDING,
    EVERYONE,
    FUEL,
    LOG,
    PARTS,
    ROUND,
    SEED,
    STEP_LIMIT,
    TICKET,
    Frame,
    Program,
    State,
)
from shogun_rules.engine.actions import Catalogue
from shogun_rules.engine.cells import Cells
from shogun_rules.engine.chance import CHANCE_SEAT, Chance
from shogun_rules.engine.faults import explained
from shogun_rules.engine.wording import Wording
from shogun_rules.errors import UsageError
from shogun_rules.sources.bundle import Bundle
from shogun_rules.syntax.suggest import did_you_mean

CHANCE = "(chance)"
"""Who acts when a roll or draw is due, in a game with `chance="manual"`."""

# A log entry starts with an event's site, or with one of these.
ACTION = -1  # seat, action id, point
EXPIRY = -2  # audience, point
SECRET_PARTS = -3
PART = -4  # seat
PARTS_DONE = -5
RECOUNTED = -6  # audience, and the fields of an `Event` from a saved resample, its data as JSON
CLOCK_STARTED = -7  # audience, point, seconds

Asked = tuple[int, Frame, list[int]]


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


class Machine:
    def __init__(
        self,
        bundle: Bundle,
        program: Program,
        catalogue: Catalogue,
        player_count: int,
        extras: Mapping[str, Any],
    ) -> None:
        self.bundle = bundle
        self.program = program
        self.catalogue = catalogue
        self.made_actions = catalogue.made
        self.code = code = primitives.namespace() | dict(extras)
        self.wording = Wording(program, code)
        self.blank: State = [None] * program.slot_count
        self.blank[ROUND] = self.blank[DRAWS] = self.blank[TICKET] = 0
        code.update(
            s=self.blank, player_count=player_count, fill=self._fill, begin=self._begin, finish=self._finish
        )
        with self.running(self.blank):
            exec(marshal.loads(program.code), code)
            self.cells = Cells(program, code, self.blank)
        chance = Chance(self.cells, code)
        code.update(roll=chance.roll, draw=chance.draw)
        self.pieces: list[Callable[[State, Frame], Frame | None]] = [chance.resume]
        self.pieces += [code[f"piece{point}"] for point in range(1, len(program.points))]

        rows = program.tables[program.player_table].rows
        self.seats: tuple[int, ...] = code[program.players]
        self.players = tuple(rows[seat] for seat in self.seats)
        self.names = (*rows, CHANCE)
        self.seat_of = dict(zip(self.players, self.seats, strict=True)) | {CHANCE: CHANCE_SEAT}
        self.alone = [(name,) for name in self.names]
        self.spectator = 1 << len(rows)
        self.names_of = lru_cache(maxsize=4096)(lambda seats: tuple(self.names[seat] for seat in seats))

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

    @contextmanager
    def running(self, s: State) -> Iterator[None]:
        """Run compiled code with a fresh limit of steps, and its faults as `RulesError`."""
        s[FUEL] = STEP_LIMIT
        try:
            yield
        except Exception as error:
            fault = explained(self, error)
            raise fault from (error.__cause__ if fault is error else None)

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
        pieces = self.pieces
        while frame:
            frame = pieces[frame[0]](s, frame)

    def answer(self, s: State, seat: int, frame: Frame | None, action: int) -> None:
        """Take a legal action, and run on to the next decision. This is the hot path."""
        s[LOG].append((ACTION, seat, action, frame[0]))  # type: ignore[index]
        s[ANSWER] = action
        s[CHOOSER] = seat
        s[FUEL] = STEP_LIMIT
        s[ASKED] = None
        parts, pieces = s[PARTS], self.pieces
        while frame:
            frame = pieces[frame[0]](s, frame)
        if parts is not None:
            s[PARTS] = parts = parts.copy()
            if (asked := s[ASKED]) and asked[0] == seat:
                parts[seat] = asked[1]
                return
            self._note_part(s, parts, seat)
            if not parts:
                self.run(s, self._close(s))

    def expire(self, s: State) -> None:
        s[LOG].append((EXPIRY, EVERYONE, s[BLOCK].then[0]))
        s[FUEL] = STEP_LIMIT
        self.run(s, self._close(s))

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
        s[FUEL] = STEP_LIMIT
        try:
            ids = self.options(s, frame)
            if not ids:
                raise Stuck(s, frame)
        except Exception as error:
            raise explained(self, error) from None
        asked = s[ASKED] = (seat, frame, ids)
        return asked

    def options(self, s: State, frame: Frame) -> list[int]:
        ids: list[int] = self.code[f"options{frame[0]}"](s, frame)
        return ids

    def scores(self, s: State) -> dict[int, int]:
        if self.program.score is None:
            return {seat: int(bool(s[ENDING]) and seat in s[ENDING].winners) for seat in self.seats}
        return {seat: self.code[self.program.score](s, seat) for seat in self.seats}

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

    def _fill(self, template: int, values: Items) -> str:
        return self.wording.fill(self.program.templates[template], values)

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

    def _finish(self, s: State, site: int, reason: str, named: Items | None, values: Items) -> None:
        if named is None:
            scores = self.scores(s)
            named = tuple(seat for seat, score in scores.items() if score == max(scores.values()))
        winners = tuple(seat for seat in self.seats if seat in named)
        event = self.program.events[site]
        s[ENDING] = Ending(reason, self.wording.fill(event.template, values), str(event.line.at), winners)
        s[LOG].append((site, EVERYONE, reason, winners, values))


def copied(s: State) -> State:
    twin = s[:]
    twin[LOG] = list(s[LOG])
    return twin
