"""What a person types, within a time limit."""

from __future__ import annotations

import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from types import ModuleType

_SECONDS_BETWEEN_RINGS = 0.1


class TimeUp(Exception):
    """The deadline passed before the line was finished."""


class Keyboard:
    def __init__(self) -> None:
        self._typed = sys.stdin is not None and sys.stdin.isatty()
        self._history: ModuleType | None = None
        if self._typed:
            with suppress(ImportError):
                self._history = import_module("readline")  # Importing it gives `input` line editing.

    def read(self, prompt: str, deadline: float | None = None) -> str:
        """Raises `EOFError` at the end of input. The deadline is a `time.monotonic()`."""
        if sys.stdin is None:
            raise EOFError
        with _alarm(deadline):
            line = input(prompt)
        if not self._typed:
            print()
        if deadline is not None and time.monotonic() >= deadline:
            raise TimeUp
        return line.strip()

    def wait(self, prompt: str) -> None:
        """A script has no need to pause."""
        if self._typed:
            self.read(prompt)

    def forget(self) -> None:
        """The up arrow must not show one person's secret choices to the next."""
        if self._history and hasattr(self._history, "clear_history"):
            self._history.clear_history()


@contextmanager
def _alarm(deadline: float | None) -> Iterator[None]:
    """Raises `TimeUp` at the deadline. Where there are no alarms, a late answer is still refused.

    It rings often, even with no deadline. `input` misses a signal that comes just as it starts to wait, such
    as Ctrl-C, until another wakes it.
    """
    if not (hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()):
        yield
        return

    def ring(*_: object) -> None:
        if deadline is not None and time.monotonic() >= deadline:
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise TimeUp

    before = signal.signal(signal.SIGALRM, ring)
    try:
        signal.setitimer(signal.ITIMER_REAL, _SECONDS_BETWEEN_RINGS, _SECONDS_BETWEEN_RINGS)
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
