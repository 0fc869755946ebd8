"""Runs a table's bots and its clock."""

from __future__ import annotations

import asyncio
import time
from contextlib import suppress

from shogun_rules.server.refusals import FAULT, Refused
from shogun_rules.server.room import Room
from shogun_rules.server.shard.sitting import Sitting
from shogun_rules.server.workers import Job, Workers
from shogun_rules.table import BotMove

_RETRY_SECONDS = 5


class Driver:
    """`pace` is the seconds between bots' public steps, while anyone is watching."""

    def __init__(self, room: Room, workers: Workers, pace: float) -> None:
        self._room, self._workers, self._pace = room, workers, pace
        self._beat_began = time.monotonic()
        """When the bots began to think of their next public step."""

    async def run(self) -> None:
        room = self._room
        while not room.stored.over:
            room.stirred.clear()
            try:
                wait = await self._next_step()
            except Exception as error:
                wait = await self._stopped_by(error)
            if wait != 0:
                with suppress(TimeoutError):
                    async with asyncio.timeout(wait):
                        await room.stirred.wait()
                self._beat_began = time.monotonic()

    async def _next_step(self) -> float | None:
        """Let the clock or a bot take a step. Returns the seconds until there may be another."""
        room, wake_at = self._room, self._wake_at()
        if wake_at is not None and wake_at <= time.time():
            await room.work(Sitting.tick)
        elif (room.status is None or room.status.bot_to_act) and (turn := await room.work(Sitting.next_turn)):
            move = await (self._workers.run(turn) if isinstance(turn, Job) else room.decide())
            await self._wait_for_the_beat(move)
            await room.work(Sitting.play, move)
        else:
            return (wake_at := self._wake_at()) and max(0.001, wake_at - time.time())
        return 0

    async def _wait_for_the_beat(self, move: BotMove) -> None:
        """A public step comes a whole number of beats after the last, which hides how long the bot thought.

        Other steps do not wait, for then a longer pause would tell of more secret ones.
        """
        if self._pace and self._room.is_watched and await self._room.work(Sitting.is_public, move):
            await asyncio.sleep(self._pace - (time.monotonic() - self._beat_began) % self._pace)
            self._beat_began = time.monotonic()

    def _wake_at(self) -> float | None:
        return self._room.status.wake_at if self._room.status else None

    async def _stopped_by(self, error: Exception) -> float | None:
        """A fault waits until a person or the clock changes something. A disk or a shard is tried again."""
        if self._room.status is None:
            self._room.stirred.clear()
            return _RETRY_SECONDS
        with suppress(Refused):
            await self._room.work(Sitting.stop, None if str(error) == FAULT else str(error) or repr(error))
        left = (self._wake_at() or 0) - time.time()
        return left if left > 0 else None
