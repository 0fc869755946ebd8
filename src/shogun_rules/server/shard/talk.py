"""Table talk, open and private."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Sequence

from shogun_rules.engine.api import Json
from shogun_rules.errors import printable
from shogun_rules.server.limits import MAX_TALK_LENGTH, MAX_TALK_LINES, talk_limit
from shogun_rules.server.refusals import Refused


class Talk:
    def __init__(self, players: Sequence[str], lines: list[Json]) -> None:
        self.lines = lines
        self._lines_said = Counter(line["from"] for line in lines)
        self._limits = {player: talk_limit() for player in players}

    def say(self, player: str, text: str, to: str | None) -> None:
        if not text.strip() or len(text) > MAX_TALK_LENGTH:
            raise Refused("bad_request", f"A line of talk has 1 to {MAX_TALK_LENGTH} characters.")
        if to is not None and to not in self._limits:
            raise Refused("bad_request", f"{to!r:.100} is not at this table.")
        if self._lines_said[player] >= MAX_TALK_LINES:
            raise Refused("limit", f"A seat may say {MAX_TALK_LINES:,} lines in a game.")
        if not self._limits[player].allows():
            raise Refused("limit", "That is too much talk at once. Wait a moment.")
        text = printable(" ".join(text.split()))
        self.lines.append({"from": player, "to": to, "text": text, "at": time.time()})
        self._lines_said[player] += 1

    def heard_by(self, player: str | None, since: int) -> list[Json]:
        """Of the lines after the first `since`, those that the player may hear."""
        lines = self.lines[since:]
        return [line for line in lines if line["to"] is None or player in (line["from"], line["to"])]
