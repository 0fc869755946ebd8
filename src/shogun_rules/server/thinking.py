"""Where bots think, so that none holds up a table."""

from __future__ import annotations

import asyncio
import multiprocessing
import os
import signal
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from threading import Thread

from shogun_rules.table import BotMove, BotTurn


class Thinkers:
    """A bot that searches gets a process, since threads would share one core with every table."""

    def __init__(self) -> None:
        self._processes: ProcessPoolExecutor | None = None

    async def decide(self, turn: BotTurn) -> BotMove:
        if turn.bot != "ismcts":
            return await asyncio.to_thread(turn.decide)
        try:
            return await self._in_process(turn)
        except BrokenExecutor:  # The system has ended a worker.
            self.close()
            return await self._in_process(turn)

    def _in_process(self, turn: BotTurn) -> asyncio.Future[BotMove]:
        if self._processes is None:
            context = multiprocessing.get_context("spawn")
            self._processes = ProcessPoolExecutor(mp_context=context, initializer=_start_worker)
        return asyncio.wrap_future(self._processes.submit(turn.decide))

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
