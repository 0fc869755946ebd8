"""Where batches are played: in this process, in a pool of processes, or on a Dask cluster."""

from __future__ import annotations

import multiprocessing
import os
import pickle
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple

from shogun_rules.errors import Error, UsageError
from shogun_rules.lab.batches import Batch, play_batch
from shogun_rules.lab.plan import Plan

MOST_JOBS = 1024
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


_adopted: list[Plan] = []
"""In a process of the pool, the plan."""


def _adopt(plan: Plan) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to deal with.
    threading.Thread(target=_die_with_parent, daemon=True).start()
    _adopted[:] = [plan]


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _play_adopted(numbers: range) -> Batch:
    return play_batch(_adopted[0], numbers)


@contextmanager
def processes(plan: Plan, jobs: int) -> Iterator[Workers]:
    if multiprocessing.get_start_method() != "fork":
        _pickled(plan, pickle.dumps)
    pool = ProcessPoolExecutor(jobs, initializer=_adopt, initargs=(plan,))
    try:
        yield Workers(lambda numbers: pool.submit(_play_adopted, numbers), lambda: 2 * jobs)
    except BrokenProcessPool:
        raise Error("A worker process died; it may have run out of memory") from None
    finally:
        # A game under way may last minutes. Before Python 3.14 there is no public way to end it.
        for process in list(pool._processes.values()):
            process.kill()
        pool.shutdown()


def _pickled(plan: Plan, dumps: Callable[[object], bytes]) -> bytes:
    try:
        return dumps(plan)
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        raise UsageError(f"bots must be picklable to play in other processes: {error}") from None


def _play_pickled(plan: bytes, numbers: range) -> Batch:
    # Each batch gets bots of its own, as a worker's threads play side by side.
    try:
        unpickled = pickle.loads(plan)
    except (ImportError, AttributeError) as error:
        raise UsageError(
            f"each worker needs the bots' modules, and this release of shogun-rules: {error}"
        ) from None
    return play_batch(unpickled, numbers)


@contextmanager
def cluster(plan: Plan, address: str) -> Iterator[Workers]:
    try:
        dask: Any = import_module("distributed")
    except ImportError:
        raise UsageError("a scheduler needs Dask: pip install 'shogun-rules[dask]'") from None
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
            raise Error(f"{lost}: {error}") from error

    try:
        with talking():
            # A task, unlike scattered data, is made again if the worker that held it dies.
            shared, executor = client.submit(bytes, pickled, pure=False), client.get_executor(pure=False)
        submit = partial(executor.submit, _play_pickled, shared)
        yield Workers(talking()(submit), talking()(_ClusterSize(client)))
    except CancelledError:
        raise Error(lost) from None
    except dask.KilledWorker:
        raise Error("The same games killed several Dask workers; they may have run out of memory") from None
    finally:
        client.close()


class _ClusterSize:
    """Follows workers as they come and go, and gives up on a cluster that stays empty."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._threads = 0
        self._asked_at = float("-inf")
        self._staffed_at = time.monotonic()

    def __call__(self) -> int:
        now = time.monotonic()
        if now - self._asked_at > 1:
            self._threads, self._asked_at = sum(self._client.nthreads().values()), now
            if self._threads:
                self._staffed_at = now
            elif now - self._staffed_at > WORKER_WAIT_SECONDS:
                raise UsageError(f"the Dask cluster has had no workers for {WORKER_WAIT_SECONDS} seconds")
        return 2 * max(self._threads, 1)
