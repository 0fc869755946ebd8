"""Divides the tables among shards, so that they can use every core, and calls them."""

from __future__ import annotations

import asyncio
import multiprocessing
import pickle
import socket
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from threading import Thread
from typing import Any, TypeVar, TypeVarTuple

from shogun_rules.server.shard.messages import LENGTH, ShardError, framed
from shogun_rules.server.shard.serving import Loop, Sittings, serve_as_process

FEW_TABLES = 8
"""Another process is started only when each has this many, for it takes some 100 MB."""
_ENDED = "The process that held this table has ended."

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


class Shard(asyncio.Protocol):
    """The server's end of one shard."""

    def __init__(self, *, own_process: bool) -> None:
        self.games: dict[int, str] = {}
        """The title of each table that it holds, by id."""
        self.has_ended = False
        self._call_ids = count()
        self._waiting: dict[int, asyncio.Future[Any]] = {}
        self._received = bytearray()
        ours, theirs = socket.socketpair()
        if own_process:
            context = multiprocessing.get_context("spawn")
            with theirs:
                context.Process(target=serve_as_process, args=[theirs], daemon=True).start()
        else:
            Thread(target=Loop(theirs).run, daemon=True).start()
        loop = asyncio.get_running_loop()
        self._connected = loop.create_task(loop.create_connection(lambda: self, sock=ours))

    async def call(self, method: Callable[[Sittings, *Arguments], T], *arguments: *Arguments) -> T:
        """Raises `ShardError`."""
        transport, _ = await asyncio.shield(self._connected)
        if self.has_ended:
            raise ShardError(_ENDED)
        call_id = next(self._call_ids)
        transport.write(framed((call_id, method, arguments)))
        reply: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._waiting[call_id] = reply
        return await reply

    async def release(self, table_id: int) -> None:
        with suppress(ShardError):
            await self.call(Sittings.close, table_id)
        del self.games[table_id]

    async def close(self) -> None:
        transport, _ = await self._connected
        transport.abort()

    def data_received(self, data: bytes) -> None:
        received = self._received
        received += data
        while len(received) >= LENGTH.size:
            end = LENGTH.size + LENGTH.unpack_from(received)[0]
            if len(received) < end:
                break
            call_id, result, error = pickle.loads(received[LENGTH.size : end])
            del received[:end]
            self._settle(call_id, result, error)

    def connection_lost(self, _error: Exception | None) -> None:
        self.has_ended = True
        for call_id in list(self._waiting):
            self._settle(call_id, None, _ENDED)

    def _settle(self, call_id: int, result: object, error: str | None) -> None:
        reply = self._waiting.pop(call_id)
        if not reply.cancelled():
            reply.set_result(result) if error is None else reply.set_exception(ShardError(error))


class Shards:
    """With no `processes`, the one shard is a thread of the server's own."""

    def __init__(self, processes: int) -> None:
        self._processes = processes
        self._shards: list[Shard] = []

    def place(self, table_id: int, title: str) -> Shard:
        """The shard for a table that is being opened. Games differ in cost, so each is spread evenly."""
        self._shards = shards = [shard for shard in self._shards if not shard.has_ended]
        if len(shards) < max(1, self._processes) and all(len(one.games) >= FEW_TABLES for one in shards):
            try:
                shards.append(Shard(own_process=self._processes > 0))
            except OSError as error:
                if not shards:
                    raise ShardError(f"No process could be started: {error}. Try --processes 0.") from None
        shard = min(shards, key=lambda one: (Counter(one.games.values())[title], len(one.games)))
        shard.games[table_id] = title
        return shard

    async def close(self) -> None:
        for shard in self._shards:
            await shard.close()
