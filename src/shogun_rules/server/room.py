"""One table on the event loop: its clients, and the one way to its shard and to the disk."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import TypeVar, TypeVarTuple, cast

from attrs import asdict, frozen

from shogun_rules.engine.api import Json, encoded
from shogun_rules.server.clients import Client
from shogun_rules.server.limits import MAX_CONNECTIONS_OF_A_SEAT, MAX_SPECTATORS
from shogun_rules.server.refusals import Refused
from shogun_rules.server.requests import Fields
from shogun_rules.server.shard.messages import Caller, Outcome, ShardError, Status
from shogun_rules.server.shard.serving import Sittings
from shogun_rules.server.shard.sitting import Sitting
from shogun_rules.server.shards import Shard, Shards
from shogun_rules.server.store import NewSteps, Store, StoredTable, StoreError
from shogun_rules.server.writer import Writer
from shogun_rules.table import BotMove

_log = logging.getLogger(__name__)

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


@frozen
class House:
    """What all rooms share."""

    store: Store
    writer: Writer
    shards: Shards
    drive: Callable[[Room], Coroutine[None, None, None]]
    """Runs a room's bots and its clock, until its game is over."""


class Room:
    """Its shard does one piece of its work at a time, so slow rules hold up this table alone."""

    def __init__(self, house: House, stored: StoredTable) -> None:
        self.stored, self._house = stored, house
        self._status: Status | None = None
        self.stirred = asyncio.Event()
        """Set when the bots or the clock may have something new to do."""
        self._shard: Shard | None = None
        self._clients: dict[int, Client] = {}
        """By id."""
        self._lock = asyncio.Lock()
        self._driver: asyncio.Task[None] | None = None
        self._closed = False
        self._damage: str | None = None

    @property
    def status(self) -> Status | None:
        """As of the last stored step. `None` while no shard holds the table."""
        return None if self._shard is None or self._shard.has_ended else self._status

    @property
    def is_watched(self) -> bool:
        return bool(self._clients)

    def to_json(self) -> dict[str, Json]:
        """For the host's list. It has the keys."""
        summary = self._status.summary if self._status else {"fault": self._damage}
        return {"id": self.stored.id, **asdict(self.stored.listing), "over": self.stored.over, **summary}

    async def wake(self) -> None:
        """Take the table up, so that its bots and its clock run though nobody has asked for it."""
        with suppress(Refused):
            await self.work(Sitting.status)

    # What clients ask.

    async def command(
        self, player: str | None, name: str, fields: Fields, client: Client | None = None
    ) -> Json:
        """A change is stored, and told to every client, before this returns."""
        if player is None:
            raise Refused("seated", "A spectator only watches.")
        return await self.work(Sitting.command, player, name, fields, id(client) if client else None)

    async def join(self, client: Client) -> None:
        most = MAX_SPECTATORS if client.player is None else MAX_CONNECTIONS_OF_A_SEAT
        async with self._lock:
            if sum(other.player == client.player for other in self._clients.values()) >= most:
                raise Refused("limit", f"This link is open in {most} places already. Close one of them.")
            art, update = await self._work(Sitting.join, _caller(client), client.cursor)
            self._clients[id(client)] = client
        listing = self.stored.listing
        hello = {"type": "hello", "player": client.player, "title": listing.title}
        client.send(encoded(hello | ({"art": art} if art else {}) | {"variants": listing.variants}))
        if update:
            client.send(update)

    async def leave(self, client: Client) -> None:
        async with self._lock:
            del self._clients[id(client)]
            if self.stored.over and not self._clients:
                await self._put_down()
            elif self.status:
                with suppress(Refused):
                    await self._work(Sitting.leave, id(client))

    async def close(self) -> None:
        async with self._lock:
            self._closed = True
            if self._driver:
                self._driver.cancel()
            for client in self._clients.values():
                client.drop()
            await self._put_down()

    # The one way to the table.

    async def work(self, method: Callable[[Sitting, *Arguments], T], *arguments: *Arguments) -> T:
        """Raises `Refused`. The caller goes on before other work starts, so messages keep their order."""
        async with self._lock:
            return await self._work(method, *arguments)

    async def decide(self) -> BotMove:
        """`Sitting.decide`, which holds up no other work. Raises `ShardError`."""
        if self._shard is None:
            raise ShardError("the table has been put down")
        return await self._shard.call(Sittings.decide, self.stored.id)

    async def _work(self, method: Callable[[Sitting, *Arguments], T], *arguments: *Arguments) -> T:
        if self._closed:
            raise Refused("not_found", "This table has been put away.")
        try:
            shard = await self._opened()
            outcome = await shard.call(Sittings.work, self.stored.id, method, *arguments)
            await self._store(outcome)
        except (StoreError, ShardError) as error:
            # What is in memory may be ahead of the disk, so it is read from the disk again.
            _log.error("Table %d: %s", self.stored.id, error)
            self._damage = str(error)
            await self._put_down()
            raise Refused("storage", "The table could not be stored or read. Tell the host.") from None
        status, wake_at = outcome.status, self._status and self._status.wake_at
        self._status, self.stored.over = status, status.over
        if outcome.steps and (status.bot_to_act or status.over or status.wake_at != wake_at):
            self.stirred.set()
        if not self.stored.over and (self._driver is None or self._driver.done()):
            self._driver = asyncio.create_task(self._house.drive(self))
        for client_id, message in outcome.news:
            if client := self._clients.get(client_id):
                client.send(message)
        if outcome.refused:
            raise outcome.refused
        return cast(T, outcome.result)

    async def _opened(self) -> Shard:
        if self._shard is None or self._shard.has_ended:
            record = await asyncio.to_thread(self._house.store.record, self.stored.id)
            self._shard = self._house.shards.place(self.stored.id, self.stored.listing.title)
            callers = list(map(_caller, self._clients.values()))
            self._status = await self._shard.call(Sittings.open, self.stored.id, record, callers)
            self._damage = None
            self.stirred.set()
        return self._shard

    async def _store(self, outcome: Outcome) -> None:
        if outcome.steps:
            over = None if outcome.status.over == self.stored.over else outcome.status.over
            await self._house.writer.add(NewSteps(self.stored.id, outcome.steps, over))
        for number, line in outcome.talk:
            await asyncio.to_thread(self._house.store.add_talk, self.stored.id, number, line)

    async def _put_down(self) -> None:
        shard, self._shard, self._status = self._shard, None, None
        if shard:
            await shard.release(self.stored.id)


def _caller(client: Client) -> Caller:
    return Caller(id(client), client.player, client.wants_picture)
