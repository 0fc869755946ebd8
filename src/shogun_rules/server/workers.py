"""Where work is done off the event loop, so that nothing slow holds up another table."""

from __future__ import annotations

import asyncio
import multiprocessing
import os
import signal
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, ThreadPoolExecutor, wait
from threading import Thread
from typing import TypeVar

from shogun_rules.server.limits import MAX_TABLES

_PATIENCE_SECONDS = 0.025

T = TypeVar("T")


class Workers:
    def __init__(self) -> None:
        # Threads start only as they are needed. With too few, slow tables would keep the others waiting.
        self.threads = ThreadPoolExecutor(2 * MAX_TABLES)
        self._processes: ProcessPoolExecutor | None = None

    async def in_thread(self, work: Callable[[], T]) -> T:
        """The event loop stands still for quick work, and goes on without any that proves slow.

        Threads share one core. If the loop ran meanwhile, the two would interrupt each other at every
        socket's read and write, which costs more than it gains.
        """
        await asyncio.sleep(0)  # Else a table of bots would never let the others in.
        running = self.threads.submit(work)
        wait([running], _PATIENCE_SECONDS)
        return running.result() if running.done() else await asyncio.wrap_future(running)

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
