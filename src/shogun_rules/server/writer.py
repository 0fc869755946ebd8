"""Stores the steps of all tables. Those that come while the disk is busy share its next flush."""

from __future__ import annotations

import asyncio
from collections import deque
from time import monotonic

from shogun_rules.server.store import NewSteps, Store

_BUSY_TABLES = 3
_REST_SECONDS = 0.01


class Writer:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._waiting: list[NewSteps] = []
        self._next_write: asyncio.Task[None] | None = None
        self._disk = asyncio.Lock()
        self._latest_tables: deque[int] = deque(maxlen=_BUSY_TABLES)
        self._last_flush = 0.0

    async def add(self, steps: NewSteps) -> None:
        """Returns once they are on the disk. Raises `StoreError`."""
        self._waiting.append(steps)
        self._latest_tables.append(steps.table_id)
        self._next_write = self._next_write or asyncio.create_task(self._write())
        await asyncio.shield(self._next_write)

    async def _write(self) -> None:
        async with self._disk:
            # A flush costs much the same for any number of steps. So a busy server lets some gather.
            rest = self._last_flush + _REST_SECONDS - monotonic()
            if rest > 0 and len(set(self._latest_tables)) == _BUSY_TABLES:
                await asyncio.sleep(rest)
            batch, self._waiting, self._next_write = self._waiting, [], None
            await asyncio.to_thread(self._store.add_steps, batch)
            self._last_flush = monotonic()
