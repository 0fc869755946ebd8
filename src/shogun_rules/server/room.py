"""One table on the event loop: its clients, its bots and its clock."""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from attrs import asdict, frozen

from shogun_rules.engine.api import Game, Json
from shogun_rules.errors import Error, IllegalAction, SaveError, UsageError
from shogun_rules.server.clients import Client
from shogun_rules.server.limits import MAX_CONNECTIONS_OF_A_SEAT, MAX_SPECTATORS
from shogun_rules.server.refusals import Refused
from shogun_rules.server.requests import Fields
from shogun_rules.server.sitting import FAULT, Sitting
from shogun_rules.server.store import Store, StoredTable, StoreError
from shogun_rules.server.workers import Workers
from shogun_rules.server.writer import Writer
from shogun_rules.table import BotMove, BotTurn, Table

_log = logging.getLogger(__name__)
_READING = ("preview", "draft")
_RETRY_SECONDS = 5

T = TypeVar("T")


@frozen
class House:
    """What all rooms share."""

    store: Store
    writer: Writer
    workers: Workers
    pace: float
    """The seconds between bots' public steps, while anyone is watching."""


class Room:
    """Its work is done in a thread, one piece at a time, so slow rules hold up this table alone."""

    def __init__(self, house: House, stored: StoredTable, table: Table | None = None) -> None:
        self.stored, self._house = stored, house
        self._sitting = Sitting(house.store, stored, table) if table else None
        self._clients: list[Client] = []
        self._lock = asyncio.Lock()
        self._changed = asyncio.Event()
        self._driver: asyncio.Task[None] | None = None
        self._beat_began = 0.0
        """When the bots began to think of their next public step."""
        self._closed = False
        self._damage: str | None = None

    def to_json(self) -> dict[str, Json]:
        """For the host's list. It has the keys."""
        found = {"id": self.stored.id, **asdict(self.stored.listing), "over": self.stored.over}
        sitting = self._sitting
        if sitting is None:
            return found | {"fault": self._damage}
        game, seats = sitting.table.game, sitting.table.seats
        seated = {player: asdict(seats[player]) for player in game.players}
        return found | {"fault": sitting.fault, "round": game.round, "phase": game.phase, "seated": seated}

    # What clients ask.

    async def update(self, player: str | None, since: str | None) -> Json:
        return await self._work(lambda sitting: sitting.update(player, since))

    async def game(self) -> Game:
        """A copy, for slow work that need not hold up the table."""
        return await self._work(lambda sitting: sitting.table.game.copy())

    async def command(
        self, player: str | None, name: str, fields: Fields, client: Client | None = None
    ) -> Json:
        """A change is stored, and told to every client, before this returns."""
        if player is None:
            raise Refused("seated", "A spectator only watches.")

        def carry_out(sitting: Sitting) -> Json:
            result = sitting.command(player, name, fields)
            if name == "preview" and client and client.display:
                ahead = sitting.table.look_ahead(player, fields.get("tokens", ()), undo=fields.get("undo", 0))
                result["picture"] = client.display.changes(ahead)
            return result

        result = await self._work(carry_out, changes=name not in _READING)
        if name not in _READING:
            self._changed.set()
        return result

    async def join(self, client: Client) -> None:
        most = MAX_SPECTATORS if client.player is None else MAX_CONNECTIONS_OF_A_SEAT

        def welcome(sitting: Sitting) -> list[str | None]:
            if sum(other.player == client.player for other in self._clients) >= most:
                raise Refused("limit", f"This link is open in {most} places already. Close one of them.")
            messages = [sitting.greeting(client), sitting.news(client)]
            self._clients = [*self._clients, client]
            return messages

        for message in filter(None, await self._work(welcome)):
            client.send(message)

    async def leave(self, client: Client) -> None:
        async with self._lock:
            self._clients = [other for other in self._clients if other is not client]
            if self.stored.over and not self._clients:
                self._sitting = None

    async def close(self) -> None:
        async with self._lock:
            self._closed = True
            if self._driver:
                self._driver.cancel()
            for client in self._clients:
                client.drop()

    # The one way to the table.

    async def _work(self, work: Callable[[Sitting], T], *, changes: bool = False) -> T:
        """Raises `Refused`. The caller goes on before other work starts, so messages keep their order."""
        async with self._lock:
            if self._closed:
                raise Refused("not_found", "This table has been put away.")
            try:
                try:
                    in_thread = partial(self._in_thread, work, changes)
                    result, messages = await self._house.workers.in_thread(in_thread)
                finally:
                    await self._store_new_steps()
            except Error as error:
                raise self._refusal_for(error) from None
            finally:
                if self._driver is None and self._sitting:
                    self._driver = asyncio.create_task(self._drive())
            for client, message in messages:
                client.send(message)
            return result

    async def _store_new_steps(self) -> None:
        if (sitting := self._sitting) and (new := sitting.unstored()):
            await self._house.writer.add(new)
            sitting.note_stored(new)

    def _refusal_for(self, error: Error) -> Refused:
        if isinstance(error, StoreError | SaveError):
            # What is in memory may be ahead of the disk, so it is read from the disk again.
            _log.error("Table %d: %s", self.stored.id, error)
            self._sitting, self._damage = None, str(error)
            for client in self._clients:
                client.start_over()
            return Refused("storage", "The table could not be stored or read. Tell the host.")
        if isinstance(error, IllegalAction):
            return Refused(**asdict(error.refusal)) if error.refusal else Refused("refused", str(error))
        if isinstance(error, UsageError):
            return Refused("bad_request", str(error))
        if self._sitting:
            self._sitting.fault = str(error)
        return Refused("fault", FAULT)

    def _in_thread(self, work: Callable[[Sitting], T], changes: bool) -> tuple[T, list[tuple[Client, str]]]:
        if self._sitting is None:
            self._sitting, self._damage = Sitting(self._house.store, self.stored), None
        sitting = self._sitting
        result = work(sitting)
        news = ((client, sitting.news(client)) for client in self._clients if changes)
        return result, [(client, message) for client, message in news if message]

    # Bots and the clock.

    async def wake(self) -> None:
        """Take the table up, so that its bots and its clock run though nobody has asked for it."""
        with suppress(Refused):
            await self._work(lambda _: None)

    async def _drive(self) -> None:
        self._beat_began = time.monotonic()
        while not self.stored.over:
            self._changed.clear()
            try:
                wait = await self._next_step()
            except Exception as error:
                wait = await self._stopped_by(error)
            if wait != 0:
                with suppress(TimeoutError):
                    async with asyncio.timeout(wait):
                        await self._changed.wait()
                self._beat_began = time.monotonic()
        self._driver = None

    async def _next_step(self) -> float | None:
        """Let the clock or a bot take a step. Returns the seconds until there may be another."""
        wake_at = self._wake_at()
        if wake_at is not None and wake_at <= time.time():
            await self._work(Sitting.tick, changes=True)
        elif turn := await self._bot_turn():
            workers = self._house.workers
            move = await (workers.in_process if turn.bot == "ismcts" else workers.in_thread)(turn.decide)
            await self._wait_for_the_beat(move)
            await self._work(lambda sitting: sitting.play(move), changes=True)
        else:
            return (wake_at := self._wake_at()) and max(0.001, wake_at - time.time())
        return 0

    async def _wait_for_the_beat(self, move: BotMove) -> None:
        """A public step comes a whole number of beats after the last, which hides how long the bot thought.

        Other steps do not wait, for then a longer pause would tell of more secret ones.
        """
        pace = self._house.pace
        if pace and self._clients and await self._work(lambda sitting: sitting.table.is_public(move)):
            await asyncio.sleep(pace - (time.monotonic() - self._beat_began) % pace)
            self._beat_began = time.monotonic()

    async def _bot_turn(self) -> BotTurn | None:
        if self._sitting and not self._sitting.bot_to_act:
            return None
        return await self._work(lambda sitting: sitting.table.bot_turn())

    def _wake_at(self) -> float | None:
        return self._sitting.wake_at if self._sitting else None

    async def _stopped_by(self, error: Exception) -> float | None:
        """A fault waits until a person or the clock changes something. The disk is tried again."""
        if self._sitting is None:
            return _RETRY_SECONDS

        def stop(sitting: Sitting) -> None:
            sitting.stuck = True
            sitting.fault = sitting.fault if str(error) == FAULT else str(error) or repr(error)

        with suppress(Refused):
            await self._work(stop, changes=True)
        left = (self._wake_at() or 0) - time.time()
        return left if left > 0 else None
