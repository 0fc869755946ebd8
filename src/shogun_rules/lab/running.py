"""Hands out a plan's games in batches, and adds up what comes back."""

from __future__ import annotations

import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from shogun_rules.lab.batches import Batch
from shogun_rules.lab.plan import Plan
from shogun_rules.lab.tally import Tally
from shogun_rules.lab.workers import Workers

BATCH_SECONDS = 0.25
"""Long enough that handing out costs little, and short enough that Ctrl-C loses little."""
LARGEST_BATCH = 5_000


def run(
    plan: Plan,
    tally: Tally,
    pool: AbstractContextManager[Workers],
    folder: Path | None,
    progress: Callable[[int], object] | None,
) -> None:
    """Play the plan's games into `tally`. However the run ends, that holds every batch that was finished."""
    following, size = 1, 1
    pending: set[Future[Batch]] = set()
    with suppress(KeyboardInterrupt), pool as workers:
        try:
            while tally.played < plan.games:
                capacity = workers.capacity()
                while len(pending) < capacity and (left := plan.games - following + 1):
                    # Batches shrink towards the end, so that the workers finish together.
                    count = max(1, min(size, left // capacity))
                    pending.add(workers.submit(range(following, following + count)))
                    following += count
                for future in wait(pending, timeout=1, return_when=FIRST_COMPLETED).done:
                    with _uninterrupted():
                        pending.remove(future)
                        _keep(future.result(), tally, folder)
                    size = _next_size(size, future.result())
                if progress:
                    progress(tally.played)
        finally:
            with _uninterrupted():
                for future in pending:
                    if future.done() and not future.cancelled() and not future.exception():
                        _keep(future.result(), tally, folder)


def _keep(batch: Batch, tally: Tally, folder: Path | None) -> None:
    tally.merge(batch.tally)
    if folder:
        for name, text in batch.saves.items():
            (folder / name).write_text(text, encoding="utf-8")


def _next_size(size: int, batch: Batch) -> int:
    fitting = int(BATCH_SECONDS * batch.tally.played / max(batch.seconds, 1e-6))
    return max(1, min(fitting, 4 * size, LARGEST_BATCH))


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Holds Ctrl-C back, so that no batch is half added and no save half written."""
    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGINT) is None:
        yield
        return
    held: list[int] = []
    usual = signal.signal(signal.SIGINT, lambda number, _: held.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
    if held:
        signal.raise_signal(signal.SIGINT)
