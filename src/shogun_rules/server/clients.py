"""One open connection, and the messages that wait for it."""

from __future__ import annotations

import asyncio

from attrs import Factory, define

from shogun_rules.server.limits import MAX_UNSENT_MESSAGES


@define(eq=False)
class Client:
    player: str | None
    wants_picture: bool = False
    cursor: str | None = None
    """Of its last update before it connected."""
    outbox: asyncio.Queue[str | None] = Factory(asyncio.Queue)
    """`None` ends the connection."""
    _dropped: bool = False

    def send(self, message: str) -> None:
        """A client that does not read is dropped. It catches up when it connects again."""
        if self.outbox.qsize() >= MAX_UNSENT_MESSAGES:
            self.drop()
        if not self._dropped:
            self.outbox.put_nowait(message)

    def drop(self) -> None:
        if not self._dropped:
            self._dropped = True
            self.outbox.put_nowait(None)
