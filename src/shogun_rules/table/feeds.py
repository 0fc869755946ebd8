"""What one player has been told, so that a client gets only what is new.

It is all kept as JSON text. So it is encoded once, however many clients ask, and no caller can change it.
"""

from __future__ import annotations

import zlib
from array import array
from collections import deque
from typing import NamedTuple

from attrs import define

from shogun_rules.engine.api import Game, LiveView, encoded, inspect, text_digest

STEPS_KEPT = 100
"""How far behind a client may fall, in steps that it can see, and still be told what each changed."""
_EVENTS_KEPT = 50
"""Earlier ones are read from the game again."""


@define
class _Step:
    """A step that the player could see."""

    mark: str
    changes: str
    event_count: int
    """How many of the events up to this step still stand."""


class Missed(NamedTuple):
    """What a client has not been told."""

    events_from: int
    events: str
    steps: str


class Feed:
    """One player's steps. It moves on only when what they see changes.

    `before_own_step` is a copy of the game from just before the player's last step, if there is one to hand.
    """

    def __init__(self, game: Game, player: str | None, before_own_step: Game | None) -> None:
        self._player = player
        self._checksums = array("L", [0])
        """Of the first n events, for each n."""
        self._latest_events: list[str] = []
        self._add_events(game)
        self._view = LiveView(game, player)
        self._steps: deque[_Step] = deque(maxlen=STEPS_KEPT + 1)
        self._can_undo: bool | None = None
        self._move_on(game, "[]", before_own_step)

    @property
    def event_count(self) -> int:
        return len(self._checksums) - 1

    @property
    def mark(self) -> str:
        """Names the present view and events. It depends on nothing else, so it outlives a restart."""
        return self._steps[-1].mark

    @property
    def view(self) -> str:
        return self._view.text

    def can_undo(self) -> bool:
        """As of the last step that the player saw. Were it as of now, it would tell of a secret step."""
        if self._can_undo is None:
            game, player, before = self._game, self._player, self._before_own_step
            if player is None:
                return False
            self._can_undo = inspect(game).can_undo(player, before) if before else game.can_undo(player)
        return self._can_undo

    def follow(self, game: Game, before_undo: Game | None, before_own_step: Game | None) -> None:
        told = self.event_count, self._checksums[-1]
        if before_undo:
            kept = inspect(game).history.events_in_common(self._player, before_undo)
            del self._checksums[kept + 1 :]
            self._latest_events.clear()
            for step in self._steps:
                step.event_count = min(step.event_count, kept)
        self._add_events(game)
        changes = self._view.follow(game)
        if changes or told != (self.event_count, self._checksums[-1]):
            self._move_on(game, encoded(changes), before_own_step)

    def since(self, game: Game, mark: str) -> Missed:
        """What a client has missed since it was at this mark."""
        steps: list[str] = []
        for step in reversed(self._steps):
            if step.mark == mark:
                return Missed(step.event_count, self._events(game, step.event_count), _array(steps[::-1]))
            steps.append(f'{{"changes":{step.changes},"event_count":{step.event_count}}}')
        return Missed(0, self._events(game, 0), "[]")

    def _events(self, game: Game, first: int) -> str:
        skipped = len(self._latest_events) - (self.event_count - first)
        if skipped >= 0:
            return _array(self._latest_events[skipped:])
        return _array(inspect(game).history.event_texts(self._player, first))

    def _add_events(self, game: Game) -> None:
        for text in inspect(game).history.event_texts(self._player, self.event_count):
            self._checksums.append(zlib.crc32(text.encode(), self._checksums[-1]))
            self._latest_events.append(text)
        del self._latest_events[:-_EVENTS_KEPT]

    def _move_on(self, game: Game, changes: str, before_own_step: Game | None) -> None:
        mark = text_digest(f"{self.event_count} {self._checksums[-1]} {self.view}")
        self._steps.append(_Step(mark, changes, self.event_count))
        self._game, self._before_own_step = game.copy(), before_own_step
        self._can_undo = None


def _array(texts: list[str]) -> str:
    return f"[{','.join(texts)}]"
