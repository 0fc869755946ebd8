"""A player's view, kept up to date at the cost of only what each step changes."""

from __future__ import annotations

from typing import Any

from shogun_rules.engine.events import address
from shogun_rules.engine.game import Game
from shogun_rules.engine.json_text import encoded
from shogun_rules.engine.secrecy import views
from shogun_rules.engine.wording import Json


class LiveView:
    """Follows one game for a player, or for a spectator (`None`)."""

    def __init__(self, game: Game, player: str | None) -> None:
        self._machine = machine = game._machine
        self._seat = machine.seat(player)
        self._heading = game.view(player)
        self._state: dict[str, Json] = self._heading.pop("state")
        self._before = game._state[:]
        self._members = {name: self._member(name) for name in self._state}
        self.text = self._text()
        """The view as JSON text."""

    def follow(self, game: Game) -> list[dict[str, Json]]:
        """Catch up. Returns each value that changed: the keys that lead to it, `before` and `after`."""
        machine, s = self._machine, game._state
        heading, hidden = views.heading(machine, s), views.hidden_from(machine, s, self._seat)
        with machine.running(s):
            cells, slots = machine.cells.at, views.Difference(machine, self._before, s).seen_by(self._seat)
        changes = [
            _change([key], self._heading[key], value)
            for key, value in heading.items()
            if value != self._heading[key]
        ]
        for slot in slots:
            keys, after = address(machine, cells[slot]), views.cell_json(machine, s, cells[slot], hidden)
            holder: Any = self._state
            for key in keys[:-1]:
                holder = holder[key]
            changes.append(_change(["state", *keys], holder[keys[-1]], after))
            holder[keys[-1]] = after
        self._heading, self._before = heading, s[:]
        if changes:
            self._members |= {name: self._member(name) for name in {cells[s].variable.name for s in slots}}
            self.text = self._text()
        return changes

    def _member(self, name: str) -> str:
        return encoded({name: self._state[name]})[1:-1]

    def _text(self) -> str:
        return f'{encoded(self._heading)[:-1]},"state":{{{",".join(self._members.values())}}}}}'


def _change(path: list[str], before: Json, after: Json) -> dict[str, Json]:
    return {"path": path, "before": before, "after": after}
