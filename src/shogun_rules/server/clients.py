"""One open connection, and what it has been told."""

from __future__ import annotations

import asyncio

from attrs import Factory, define

from shogun_rules.server.display import Display
from shogun_rules.server.limits import MAX_UNSENT_MESSAGES


@define(eq=False)
class Client:
    player: str | None
    wants_picture: bool = False
    cursor: str | None = None
    """Of its last update, which may be from before it connected."""
    told: object = None
    """Stands for its last update on this connection."""
    talk_read: int = 0
    """How many lines of the table's talk have been looked through for it."""
    display: Display | None = None
    outbox: asyncio.Queue[str | None] = Factory(asyncio.Queue)
    """`None` ends the connection."""
    _dropped: bool = False

    def send(self, message: str) -> None:
        """A client that does not read is dropped. It catches up when it connects again."""
        if self.outbox.qsize() >= MAX_UNSENT_MESSAGES:
            self.drop()
        if not self._dropped:
            self.outbox.put_nowait(message)

    def start_over(self) -> None:
        """Its next update tells everything, for one that was made for it could not be sent."""
        self.cursor = self.told = None
        if self.display:
            self.display.forget()

    def drop(self) -> None:
        if not self._dropped:
            self._dropped = True
            self.outbox.put_nowait(None)
