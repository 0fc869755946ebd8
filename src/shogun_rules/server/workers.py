"""Where work is done off the event loop, so that nothing slow holds up another table."""

from __future__ import annotations

import asyncio
import multiprocessing
import os
import signal
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from threading import Thread
from typing import TypeVar

_AT_ONCE = 2
"""One runs, and the next is ready. Threads share one core, and more would only interrupt each other."""
_PATIENCE_SECONDS = 0.025

T = TypeVar("T")


class Workers:
    def __init__(self) -> None:
        self._turns = asyncio.Semaphore(_AT_ONCE)
        self._processes: ProcessPoolExecutor | None = None

    async def in_thread(self, work: Callable[[], T]) -> T:
        """Work starts in the order that it came. Once it proves slow, the rest no longer waits for it."""
        async with self._turns:
            running = asyncio.get_running_loop().run_in_executor(None, work)
            await asyncio.wait([running], timeout=_PATIENCE_SECONDS)
        return await running

    async def in_process(self, work: Callable[[], T]) -> T:
        """For work that is known to be long, which a thread would take out of every table's time."""
        try:
            return await self._submitted(work)
        except BrokenExecutor:  # The system has ended a worker.
            self.close()
            return await self._submitted(work)

    def _submitted(self, work: Callable[[], T]) -> asyncio.Future[T]:
        if self._processes is None:
            context = multiprocessing.get_context("spawn")
            self._processes = ProcessPoolExecutor(mp_context=context, initializer=_start_worker)
        return asyncio.wrap_future(self._processes.submit(work))

    def close(self) -> None:
        if self._processes:
            self._processes.shutdown(wait=False, cancel_futures=True)
            self._processes = None


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(10)
    Thread(target=_end_with_server, daemon=True).start()


def _end_with_server() -> None:
    server = multiprocessing.parent_process()
    assert server
    server.join()
    os._exit(0)
