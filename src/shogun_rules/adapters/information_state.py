"""All that one player has seen and done, as a string of bounded length."""

from __future__ import annotations

import json
from collections.abc import Iterator
from hashlib import sha256
from typing import NamedTuple

from shogun_rules.adapters.sequential import SequentialGame
from shogun_rules.engine.api import CHANCE, Json

LONGEST_PAST = 2_000
"""Beyond this many characters, the past is folded into its SHA-256."""

compact = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False).encode


class InformationState(NamedTuple):
    """All that a player knows at `position`, which came after `moves` moves and is never played on.

    Events are not enough: a rule may show a card for a while and announce nothing. So each change of view is
    noted too. A step that the player cannot see adds nothing, not even to a count.
    """

    player: str | None
    position: SequentialGame
    moves: int = 0
    text: str = ""
    view: dict[str, Json] | None = None
    events_read: int = 0

    @classmethod
    def first(cls, player: str | None, position: SequentialGame) -> InformationState:
        return cls(player, position, text=f"player {compact(player)}")._updated_unless_dealing()

    def after(self, move: int) -> InformationState:
        return self._replace(
            position=self.position.after(move), moves=self.moves + 1
        )._updated_unless_dealing()

    def __str__(self) -> str:
        return self._updated().text if self.position.actor == CHANCE else self.text

    def _updated_unless_dealing(self) -> InformationState:
        # Nothing is kept from the middle of a deal, or the order of a hand's cards would split its states.
        return self if self.position.actor == CHANCE else self._updated()

    def _updated(self) -> InformationState:
        game, player = self.position.game, self.player
        view, events = game.view(player), game.events(player, self.events_read)
        lines = [f"{event.kind} {compact(event.data)} at {event.source}" for event in events]
        lines += changes(self.view, view)
        if player == self.position.actor and (prompt := game.prompt(player)):
            legal = [option.action.id for option in prompt.options]
            shown = [option.data for option in prompt.options if option.data]
            lines.append(f"asked {compact([prompt.data, legal, *shown])} at {prompt.source}")
        if not lines:
            return self
        past = self.text
        if len(past) > LONGEST_PAST:
            past = f"past {sha256(past.encode()).hexdigest()}"
        return self._replace(
            text="\n".join([past, *lines]), view=view, events_read=self.events_read + len(events)
        )


def changes(before: Json, now: Json, path: str = "view") -> Iterator[str]:
    """A line for each part of a view that differs."""
    if type(before) is type(now) is dict and before.keys() == now.keys():
        for key, value in now.items():
            if value != before[key]:
                yield from changes(before[key], value, f"{path}.{key}")
    else:
        yield f"{path} = {compact(now)}"
