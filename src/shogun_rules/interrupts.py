"""Makes Ctrl-C safe around threads and pools.

Python raises `KeyboardInterrupt` between any two steps. Inside `threading` or `concurrent.futures` that can
leave a lock taken or a thread unaccounted for, and inside a finalizer it is dropped.
"""

from __future__ import annotations

import signal
import threading
from collections.abc import Callable
from types import FrameType

SECONDS_BETWEEN_CHECKS = 0.05
"""How long a block that defers Ctrl-C may wait for something without checking for it."""


class InterruptGuard:
    """Keeps what Ctrl-C raises in a `with` block, and raises it at `check` and when the block ends.

    With `defer`, the block is interrupted nowhere else. The program's own signal handler still decides
    whether Ctrl-C raises anything.
    """

    def __init__(self, *, defer: bool) -> None:
        self._defer = defer
        self._raised: BaseException | None = None
        self._usual: Callable[[int, FrameType | None], object] | None = None

    def __enter__(self) -> InterruptGuard:
        usual = signal.getsignal(signal.SIGINT)
        if callable(usual) and threading.current_thread() is threading.main_thread():
            self._usual = usual
            signal.signal(signal.SIGINT, self._handle)
        return self

    def __exit__(self, *_: object) -> None:
        if self._usual:
            signal.signal(signal.SIGINT, self._usual)
        self.check()

    def check(self) -> None:
        if self._raised:
            raise self._raised

    def _handle(self, number: int, frame: FrameType | None) -> None:
        assert self._usual
        try:
            self._usual(number, frame)
        except BaseException as error:
            self._raised = error
            if not self._defer:
                # Raised while the block is being entered or left, this skips `__exit__`.
                signal.signal(signal.SIGINT, self._usual)
                raise
            signal.signal(signal.SIGINT, self._handle)  # A guard around this one has just put its own back.
