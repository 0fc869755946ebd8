"""How much a client may ask of the server."""

from __future__ import annotations

from collections.abc import Callable
from time import monotonic

MAX_MESSAGE_BYTES = 16_384
MAX_TABLES = 1_000
MAX_STEPS = 200_000
"""At one table, so that bots in a game with no end cannot fill the disk."""
MAX_UNSENT_MESSAGES = 500
MAX_CONNECTIONS_OF_A_SEAT = 8
MAX_SPECTATORS = 100
MAX_TALK_LENGTH = 500
MAX_TALK_LINES = 2_000
"""For each seat. One count for the whole table would tell of others' private talk."""


class RateLimit:
    """A token bucket: `burst` uses at once, and then `per_second`."""

    def __init__(self, burst: int, per_second: float, clock: Callable[[], float] = monotonic) -> None:
        self.burst, self.per_second, self._clock = burst, per_second, clock
        self._left, self._counted = float(burst), clock()

    def allows(self) -> bool:
        """Whether one more use is allowed now. If so, it is counted."""
        now = self._clock()
        self._left = min(self.burst, self._left + (now - self._counted) * self.per_second)
        self._counted = now
        if self._left < 1:
            return False
        self._left -= 1
        return True


def request_limit() -> RateLimit:
    """For each key. It lets a program play a whole game at full speed."""
    return RateLimit(burst=2_000, per_second=100)


def talk_limit() -> RateLimit:
    return RateLimit(burst=20, per_second=1)
