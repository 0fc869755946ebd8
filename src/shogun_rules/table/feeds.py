"""What one player has been told, so that a client gets only what is new."""

from __future__ import annotations

import json
import marshal
import zlib
from array import array
from collections import deque
from collections.abc import Iterator

from attrs import define

from shogun_rules.engine.api import Game, Json, digest, inspect

STEPS_KEPT = 100
"""How far behind a client may fall, in steps that it can see, and still be told what each changed."""


def fresh(value: Json) -> Json:
    """A deep copy of a JSON value, which the caller may change."""
    return marshal.loads(marshal.dumps(value))


def changes(before: Json, after: Json, path: tuple[str, ...] = ()) -> Iterator[dict[str, Json]]:
    """Each value that differs between two views, with the keys that lead to it."""
    if before == after:
        return
    if _is_index(before) and _is_index(after):
        for key in after:
            yield from changes(before[key], after[key], (*path, key))
    else:
        yield {"path": list(path), "before": before, "after": after}


def _is_index(value: Json) -> bool:
    """Whether it is a level of a view, and not one value such as a bag."""
    if not isinstance(value, dict) or value.get("hidden") is True:
        return False
    return not (
        value.keys() == {"size", "items"} and type(value["size"]) is int and type(value["items"]) is dict
    )


@define
class _Step:
    """A step that the player could see."""

    mark: str
    changes: list[dict[str, Json]]
    event_count: int
    """How many of the events up to this step still stand."""


class Feed:
    """One player's steps. It moves on only when what they see changes."""

    def __init__(self, game: Game, player: str | None) -> None:
        self._player = player
        self._checksums = array("L", [0])
        """Of the first n events, for each n."""
        self._add_events(game)
        self._view = game.view(player)
        self._game = game.copy()
        self._can_undo: bool | None = None
        self._steps = deque([_Step(self._mark(), [], self.event_count)], STEPS_KEPT + 1)

    @property
    def event_count(self) -> int:
        return len(self._checksums) - 1

    @property
    def mark(self) -> str:
        """Names the present view and events. It depends on nothing else, so it outlives a restart."""
        return self._steps[-1].mark

    def view(self) -> Json:
        return fresh(self._view)

    def can_undo(self) -> bool:
        """As of the last step that the player saw. Were it as of now, it would tell of a secret step."""
        if self._can_undo is None:
            self._can_undo = self._player is not None and self._game.can_undo(self._player)
        return self._can_undo

    def follow(self, game: Game, before_undo: Game | None) -> None:
        told = self.event_count, self._checksums[-1]
        if before_undo:
            kept = inspect(game).history.events_in_common(self._player, before_undo)
            del self._checksums[kept + 1 :]
            for step in self._steps:
                step.event_count = min(step.event_count, kept)
        self._add_events(game)
        view, self._view = self._view, game.view(self._player)
        changed = list(changes(view, self._view))
        if changed or told != (self.event_count, self._checksums[-1]):
            self._steps.append(_Step(self._mark(), changed, self.event_count))
            self._game, self._can_undo = game.copy(), None

    def since(self, mark: str) -> tuple[int, list[dict[str, Json]]]:
        """How many of a client's events stand, and the steps that it has missed."""
        missed: list[dict[str, Json]] = []
        for step in reversed(self._steps):
            if step.mark == mark:
                return step.event_count, fresh(missed[::-1])
            missed.append({"changes": step.changes, "event_count": step.event_count})
        return 0, []

    def _add_events(self, game: Game) -> None:
        for event in game.events(self._player, self.event_count):
            self._checksums.append(zlib.crc32(json.dumps(event.to_json()).encode(), self._checksums[-1]))

    def _mark(self) -> str:
        return digest([self.event_count, self._checksums[-1], self._view])
