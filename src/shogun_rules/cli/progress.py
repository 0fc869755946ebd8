"""Shows how many games are done, on standard error."""

from __future__ import annotations

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_SECONDS_BETWEEN_LINES = 5


@contextmanager
def notices_shown() -> Iterator[None]:
    """The library logs what takes long, such as compiling, and why it plays more slowly than it could."""
    log, handler = logging.getLogger("shogun_rules"), logging.StreamHandler(sys.stderr)
    level = log.level
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)


@contextmanager
def progress_bar(games: int) -> Iterator[Callable[[int], None]]:
    """A bar on a terminal, and elsewhere a line now and then."""
    if not sys.stderr.isatty():
        yield _every(
            _SECONDS_BETWEEN_LINES, lambda done: print(f"Played {done:,} of {games:,} games", file=sys.stderr)
        )
        return
    from rich import progress
    from rich.console import Console

    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
    # Refreshing by hand needs no thread, which would be unsafe when the workers fork.
    with progress.Progress(
        "Playing",
        *columns,
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    ) as bar:
        task = bar.add_task("", total=games)
        yield _every(0.1, lambda done: bar.update(task, completed=done, refresh=True))


def _every(seconds: float, show: Callable[[int], None]) -> Callable[[int], None]:
    shown_at = time.monotonic()

    def advance(done: int) -> None:
        nonlocal shown_at
        if time.monotonic() - shown_at > seconds:
            show(done)
            shown_at = time.monotonic()

    return advance
