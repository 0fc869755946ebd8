"""Hands out a plan's games in batches, and adds up what comes back."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from shogun_rules.interrupts import SECONDS_BETWEEN_CHECKS, InterruptGuard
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
    with suppress(KeyboardInterrupt), pool as workers, InterruptGuard(defer=False) as guard:
        try:
            while tally.played < plan.games:
                guard.check()
                capacity = workers.capacity()
                while len(pending) < capacity and (left := plan.games - following + 1):
                    # Batches shrink towards the end, so that the workers finish together.
                    count = max(1, min(size, left // capacity))
                    pending.add(workers.submit(range(following, following + count)))
                    following += count
                # So that no batch is half added, no save half written, and no lock left taken.
                with InterruptGuard(defer=True):
                    for future in wait(pending, SECONDS_BETWEEN_CHECKS, FIRST_COMPLETED).done:
                        pending.remove(future)
                        _keep(future.result(), tally, folder)
                        size = _next_size(size, future.result())
                if progress:
                    progress(tally.played)
        finally:
            with InterruptGuard(defer=True):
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
