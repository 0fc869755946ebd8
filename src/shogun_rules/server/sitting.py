"""A table with its talk and its storage. All here may take long, so it runs off the event loop."""

from __future__ import annotations

import time
from collections import Counter

from shogun_rules.engine.api import Json, encoded, inspect
from shogun_rules.errors import RulesError, printable
from shogun_rules.server.clients import Client
from shogun_rules.server.display import Artist, Display
from shogun_rules.server.limits import MAX_STEPS, MAX_TALK_LENGTH, MAX_TALK_LINES, talk_limit
from shogun_rules.server.refusals import Refused
from shogun_rules.server.requests import BOTS, Fields
from shogun_rules.server.store import NewSteps, Store, StoredTable
from shogun_rules.table import BotMove, Table

FAULT = "The rules have a fault here. The host's page says where."
"""A fault's own message may tell secrets."""


class Sitting:
    """Use it from one thread at a time."""

    def __init__(self, store: Store, stored: StoredTable, table: Table | None = None) -> None:
        """Without a new `table`, the stored one is taken up again."""
        self._store, self._stored = store, stored
        self._talk: list[Json] = []
        self._steps_stored = 0
        if table is None:
            record = store.record(stored.id)
            table = Table.restore(record.start, record.steps, trusted=True)
            self._talk, self._steps_stored = record.talk, len(record.steps)
        self.table = table
        self._lines_said = Counter(line["from"] for line in self._talk)
        self._talk_limits = {player: talk_limit() for player in table.game.players}
        self._artist: Artist | None = None
        self.fault: str | None = None
        """The latest fault in the rules, for the host."""
        self.stuck = False
        """Whether a bot or the clock has met a fault, so that the game waits for ever."""
        self.wake_at = table.wake_at
        """As of the last stored step. Unlike the table, any thread may read it."""
        self.bot_to_act = table.bot_to_act
        """The same goes for this."""

    def unstored(self) -> NewSteps | None:
        steps, over = self.table.journal(self._steps_stored), self.table.game.over
        change = None if over == self._stored.over else over
        return NewSteps(self._stored.id, self._steps_stored, steps, change) if steps else None

    def note_stored(self, new: NewSteps) -> None:
        self._steps_stored += len(new.steps)
        self._stored.over = self.table.game.over
        self.wake_at, self.bot_to_act = self.table.wake_at, self.table.bot_to_act

    def command(self, player: str, name: str, fields: Fields) -> Json:
        """Carry out one of `requests.COMMANDS`. Those that change something return `None`."""
        table, undo = self.table, fields.get("undo", 0)
        self._require_room_for_steps()
        match name:
            case "preview":
                return table.preview(player, fields.get("tokens", ()), undo=undo)
            case "draft":
                return {"steps": table.draft(player)}
            case "act":
                if ("token" in fields) == ("tokens" in fields):
                    raise Refused("bad_request", "An act has a 'token', or a list of 'tokens'.")
                table.act(player, fields["token"] if "token" in fields else fields["tokens"], undo=undo)
                self.stuck = False
            case "undo":
                table.undo(player, fields.get("token"))
                self.stuck = False
            case "talk":
                self._say(player, fields["text"], fields.get("to"))
            case "rename":
                table.rename(player, fields["name"])
            case "leave":
                table.set_bot(player, fields.get("bot", BOTS[0]))
            case "return":
                table.set_bot(player, None)
        return None

    def play(self, move: BotMove) -> None:
        self._require_room_for_steps()
        if self.table.play(move):
            self.stuck = False

    def tick(self) -> None:
        if self.table.tick():
            self.stuck = False

    def _require_room_for_steps(self) -> None:
        if self._steps_stored >= MAX_STEPS:
            raise Refused("limit", f"A table takes at most {MAX_STEPS:,} steps.")

    def _say(self, player: str, text: str, to: str | None) -> None:
        if not text.strip() or len(text) > MAX_TALK_LENGTH:
            raise Refused("bad_request", f"A line of talk has 1 to {MAX_TALK_LENGTH} characters.")
        if to is not None and to not in self.table.game.players:
            raise Refused("bad_request", f"{to!r:.100} is not at this table.")
        if self._lines_said[player] >= MAX_TALK_LINES:
            raise Refused("limit", f"A seat may say {MAX_TALK_LINES:,} lines in a game.")
        if not self._talk_limits[player].allows():
            raise Refused("limit", "That is too much talk at once. Wait a moment.")
        line = {"from": player, "to": to, "text": printable(" ".join(text.split())), "at": time.time()}
        self._store.add_talk(self._stored.id, len(self._talk), line)
        self._talk.append(line)
        self._lines_said[player] += 1

    def update(self, player: str | None, since: str | None = None) -> dict[str, Json]:
        """The table's update, with the talk that the player may hear."""
        return self.table.update(player, since) | self._extras(player, 0)

    def _extras(self, player: str | None, talk_read: int) -> dict[str, Json]:
        heard = [
            line
            for line in self._talk[talk_read:]
            if line["to"] is None or player in (line["from"], line["to"])
        ]
        block = inspect(self.table.game).block_kind
        return {"block": block, "talk": heard, "trouble": FAULT if self.stuck else None}

    def greeting(self, client: Client) -> str:
        game, listing = self.table.game, self._stored.listing
        fields: dict[str, Json] = {"player": client.player, "title": listing.title}
        if client.wants_picture:
            self._artist = self._artist or Artist(game)
            client.display = Display(self._artist, client.player)
            fields["art"] = client.display.art()
        return encoded({"type": "hello", **fields, "variants": listing.variants})

    def news(self, client: Client) -> str | None:
        """The client's next message, if there is something new that its player may know."""
        extras = self._extras(client.player, client.talk_read)
        try:
            cursor = self.table.cursor(client.player)
            is_new = client.told != (cursor, extras["trouble"])
            update = self.table.update_text(client.player, client.cursor) if is_new or extras["talk"] else ""
        except RulesError as error:
            self.fault, told, client.told = str(error), client.told, FAULT
            return None if told == FAULT else encoded({"type": "trouble", "text": FAULT})
        client.cursor, client.told, client.talk_read = cursor, (cursor, extras["trouble"]), len(self._talk)
        if client.display and is_new:
            extras["picture"] = client.display.changes(self.table.game)
        return f'{{"type":"update",{update[1:-1]},{encoded(extras)[1:]}' if update else None
