"""Processes for work that is known to be long, which a shard would take out of its tables' time."""

from __future__ import annotations

import asyncio
import multiprocessing
import os
import pickle
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from typing import Generic, TypeVar

from attrs import frozen

from shogun_rules.lab.workers import follow_parent

T = TypeVar("T")


@frozen
class Job(Generic[T]):
    """A pickled call. The server passes it from a shard to a worker unopened, for it may hold a game."""

    pickled: bytes

    @staticmethod
    def of(work: Callable[[], T]) -> Job[T]:
        return Job(pickle.dumps(work))

    def __call__(self) -> T:
        work: Callable[[], T] = pickle.loads(self.pickled)
        return work()


class Workers:
    def __init__(self) -> None:
        self._processes: ProcessPoolExecutor | None = None

    async def run(self, job: Job[T]) -> T:
        try:
            return await self._submitted(job)
        except BrokenExecutor:  # The system has ended a worker.
            self.close()
            return await self._submitted(job)

    def _submitted(self, job: Job[T]) -> asyncio.Future[T]:
        if self._processes is None:
            context = multiprocessing.get_context("spawn")
            self._processes = ProcessPoolExecutor(mp_context=context, initializer=_start_worker)
        return asyncio.wrap_future(self._processes.submit(job))

    def close(self) -> None:
        if self._processes:
            self._processes.shutdown(wait=False, cancel_futures=True)
            self._processes = None


def _start_worker() -> None:
    follow_parent()
    if hasattr(os, "nice"):
        os.nice(10)
