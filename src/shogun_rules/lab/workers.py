"""Where batches are played: in this process, in a pool of processes, or on a Dask cluster."""

from __future__ import annotations

import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, contextmanager
from functools import lru_cache, partial
from importlib import import_module
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from shogun_rules.errors import Error, UsageError
from shogun_rules.interrupts import InterruptGuard
from shogun_rules.lab.batches import Batch, play_batch
from shogun_rules.lab.plan import Plan
from shogun_rules.lab.results import WorkersLost

MOST_JOBS = 1024
MOST_JOBS_ON_WINDOWS = 61
"""Python refuses a larger pool there."""
CONNECT_SECONDS = 10
WORKER_WAIT_SECONDS = 60


class Workers(NamedTuple):
    submit: Callable[[range], Future[Batch]]
    capacity: Callable[[], int]
    """How many batches to have under way, so that no worker waits for its next."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def this_process(plan: Plan) -> Iterator[Workers]:
    def submit(numbers: range) -> Future[Batch]:
        future: Future[Batch] = Future()
        future.set_result(play_batch(plan, numbers))
        return future

    yield Workers(submit, lambda: 1)


class _ClusterEmpty(WorkersLost, UsageError):
    """A cluster has no workers: either none was started, or all have gone."""


_inherited_plan: list[Plan] = []
"""In a forked worker, the plan. It is never pickled, so any bot will do."""


def _start_worker(*plan: Plan) -> None:
    follow_parent()
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # A fork inherits the caller's handler.
    _inherited_plan[:] = plan


def follow_parent() -> None:
    """Makes this process leave Ctrl+C to its parent, and end when that does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _play_inherited(numbers: range) -> Batch:
    return play_batch(_inherited_plan[0], numbers)


def _play_from_file(path: Path, numbers: range) -> Batch:
    return play_batch(_plan_in(path), numbers)


@lru_cache(maxsize=1)
def _plan_in(path: Path) -> Plan:
    return _unpickled(path.read_bytes())


@contextmanager
def processes(plan: Plan, jobs: int) -> Iterator[Workers]:
    if sys.platform == "win32":
        jobs = min(jobs, MOST_JOBS_ON_WINDOWS)
    forked = multiprocessing.get_start_method() == "fork"
    with ExitStack() as stack:
        play: Callable[[range], Batch] = _play_inherited
        if not forked:
            # A worker reads the plan with its first batch: one that fails as it starts cannot say why.
            path = Path(stack.enter_context(TemporaryDirectory()), "plan.pickle")
            path.write_bytes(_pickled(plan, pickle.dumps))
            play = partial(_play_from_file, path)
        pool = ProcessPoolExecutor(jobs, initializer=_start_worker, initargs=(plan,) if forked else ())

        def submit(numbers: range) -> Future[Batch]:
            with InterruptGuard(defer=True):  # This may start processes and a thread.
                return pool.submit(play, numbers)

        def capacity() -> int:
            if _dead_workers(pool):  # The pool misses a worker that dies halfway through sending a batch.
                raise BrokenProcessPool
            return 2 * jobs

        try:
            yield Workers(submit, capacity)
            return
        except BrokenProcessPool:
            dead = _dead_workers(pool)
        finally:
            _end(pool)
        # A broken pool ends its other workers with SIGTERM, so any other status is the cause.
        statuses = (process.exitcode for process in dead)
        status = next((s for s in statuses if s and s != -signal.SIGTERM), -signal.SIGTERM)
        raise WorkersLost(f"A worker process died{_cause_of_death(status, forked)}")


def _dead_workers(pool: ProcessPoolExecutor) -> list[BaseProcess]:
    started = list(pool._processes.values())
    ended = wait([process.sentinel for process in started], timeout=0) if started else []
    return [process for process in started if process.sentinel in ended]


def _end(pool: ProcessPoolExecutor) -> None:
    """A game under way may last minutes. Before Python 3.14 there is no public way to end it."""
    with InterruptGuard(defer=True):
        for process in list(pool._processes.values()):
            process.kill()
        # While this end of the pipe is open, the pool waits for the rest of a batch that was cut short.
        pool._result_queue._writer.close()  # type: ignore[attr-defined]
        pool.shutdown()


def _cause_of_death(status: int, forked: bool) -> str:
    if status < 0:
        killed = -status == getattr(signal, "SIGKILL", None)
        return f" of signal {-status}" + "; it may have run out of memory" * killed
    if forked or status != 1:
        return f" with exit status {status}"
    return (
        " with exit status 1. A new worker imports the main script, so that must be a file, "
        'and must start the run under `if __name__ == "__main__":`'
    )


def _pickled(plan: Plan, dumps: Callable[[object], bytes]) -> bytes:
    try:
        return dumps(plan)
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        raise UsageError(f"bots must be picklable to play in other processes: {error}") from None


def _unpickled(data: bytes) -> Plan:
    try:
        plan: Plan = pickle.loads(data)
    except Exception as error:  # A bot's own code runs here, and may raise anything.
        raise UsageError(
            f"each worker needs the bots' modules, and this release of shogun-rules: {error}. "
            "If a bot is defined in a notebook or at the prompt, move it to a module, or play with jobs=1"
        ) from None
    return plan


def _play_pickled(plan: bytes, numbers: range) -> Batch:
    # Each batch gets bots of its own, as a worker's threads play side by side.
    return play_batch(_unpickled(plan), numbers)


@contextmanager
def cluster(plan: Plan, address: str) -> Iterator[Workers]:
    try:
        dask: Any = import_module("distributed")
    except ImportError:
        raise UsageError('a scheduler needs Dask: pip install ".[dask]"') from None
    pickled = _pickled(plan, import_module("cloudpickle").dumps)
    if not address.strip():
        raise UsageError("the scheduler's address is empty")
    try:
        client = dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise UsageError(f"cannot reach a Dask scheduler at {address:.200}: {error}") from None
    lost = f"The run lost the Dask scheduler at {address}"

    @contextmanager
    def talking() -> Iterator[None]:
        try:
            yield
        except Error:
            raise
        except Exception as error:  # Dask raises errors of many kinds once its scheduler has gone.
            raise WorkersLost(f"{lost}: {error}") from error

    try:
        with talking():
            # A task, unlike scattered data, is made again if the worker that held it dies.
            shared, executor = client.submit(bytes, pickled, pure=False), client.get_executor(pure=False)
        submit = partial(executor.submit, _play_pickled, shared)
        yield Workers(talking()(submit), talking()(_ClusterSize(client)))
    except CancelledError:
        raise WorkersLost(lost) from None
    except dask.KilledWorker:
        raise WorkersLost(
            "The same games killed several Dask workers; they may have run out of memory"
        ) from None
    finally:
        client.close()


class _ClusterSize:
    """Follows workers as they come and go, and gives up on a cluster that stays empty."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._threads = 0
        self._asked_at = float("-inf")
        self._had_workers_at = time.monotonic()

    def __call__(self) -> int:
        now = time.monotonic()
        if now - self._asked_at > 1:
            self._threads, self._asked_at = sum(self._client.nthreads().values()), now
            if self._threads:
                self._had_workers_at = now
            elif now - self._had_workers_at > WORKER_WAIT_SECONDS:
                raise _ClusterEmpty(f"the Dask cluster has had no workers for {WORKER_WAIT_SECONDS} seconds")
        return 2 * max(self._threads, 1)
