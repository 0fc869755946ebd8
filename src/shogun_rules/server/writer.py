"""Stores the steps of all tables. Those that come while the disk is busy share its next flush."""

from __future__ import annotations

import asyncio

from shogun_rules.server.store import NewSteps, Store


class Writer:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._waiting: list[NewSteps] = []
        self._next_write: asyncio.Task[None] | None = None
        self._disk = asyncio.Lock()

    async def add(self, steps: NewSteps) -> None:
        """Returns once they are on the disk. Raises `StoreError`."""
        self._waiting.append(steps)
        self._next_write = self._next_write or asyncio.create_task(self._write())
        await asyncio.shield(self._next_write)

    async def _write(self) -> None:
        async with self._disk:
            batch, self._waiting, self._next_write = self._waiting, [], None
            await asyncio.to_thread(self._store.add_steps, batch)
