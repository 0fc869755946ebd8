"""A table's open connections, and what each has been told."""

from __future__ import annotations

from collections.abc import Iterator

from attrs import define

from shogun_rules.engine.api import Json, encoded, inspect
from shogun_rules.errors import RulesError
from shogun_rules.server.refusals import FAULT
from shogun_rules.server.shard.display import Artist, Display
from shogun_rules.server.shard.messages import Caller
from shogun_rules.server.shard.talk import Talk
from shogun_rules.table import Table


@define
class _Listener:
    player: str | None
    display: Display | None
    cursor: str | None
    """Of its last update, which may be from before it connected."""
    talk_read: int
    """How many lines of the table's talk have been looked through for it."""
    told: object = None
    """Stands for its last update on this connection."""


class Audience:
    def __init__(self, table: Table, talk: Talk) -> None:
        self._table, self._talk = table, talk
        self._listeners: dict[int, _Listener] = {}
        self._artist: Artist | None = None
        self.fault: str | None = None
        """The latest fault in the rules. It may tell secrets, so it is for the host alone."""
        self.stuck = False
        """Whether a bot or the clock has met a fault, so that the game waits for ever."""

    def add(self, caller: Caller, cursor: str | None = None, talk_read: int = 0) -> None:
        display = None
        if caller.wants_picture:
            self._artist = self._artist or Artist(self._table.game)
            display = Display(self._artist, caller.player)
        self._listeners[caller.id] = _Listener(caller.player, display, cursor, talk_read)

    def remove(self, caller_id: int) -> None:
        self._listeners.pop(caller_id, None)

    def display_of(self, caller_id: int) -> Display | None:
        listener = self._listeners.get(caller_id)
        return listener.display if listener else None

    def update(self, player: str | None, since: str | None) -> str:
        """For a client that is not connected, as JSON text. It has all the talk."""
        return f"{self._table.update_text(player, since)[:-1]},{encoded(self._extras(player, 0))[1:]}"

    def _extras(self, player: str | None, talk_read: int) -> dict[str, Json]:
        """What the server adds to a table's update."""
        return {
            "block": inspect(self._table.game).block_kind,
            "talk": self._talk.heard_by(player, talk_read),
            "trouble": FAULT if self.stuck else None,
        }

    def news(self) -> Iterator[tuple[int, str]]:
        for caller_id in self._listeners:
            if message := self.news_for(caller_id):
                yield caller_id, message

    def news_for(self, caller_id: int) -> str | None:
        """The connection's next message, if there is something new that its player may know."""
        listener, table = self._listeners[caller_id], self._table
        extras = self._extras(listener.player, listener.talk_read)
        try:
            cursor = table.cursor(listener.player)
            is_new = listener.told != (cursor, self.stuck)
            update = table.update_text(listener.player, listener.cursor) if is_new or extras["talk"] else ""
        except RulesError as error:
            self.fault, told, listener.told = str(error), listener.told, FAULT
            return None if told == FAULT else encoded({"type": "trouble", "text": FAULT})
        listener.cursor, listener.told = cursor, (cursor, self.stuck)
        listener.talk_read = len(self._talk.lines)
        if not update:
            return None
        picture = f'"picture":{listener.display.changes(table.game)},' if listener.display and is_new else ""
        return f'{{"type":"update",{update[1:-1]},{picture}{encoded(extras)[1:]}'
