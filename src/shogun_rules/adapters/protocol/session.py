"""The protocol's methods. Each public method of `Session` is one, and its parameters are the request's."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from itertools import count
from typing import Literal

from shogun_rules import render
from shogun_rules.adapters.protocol import replies
from shogun_rules.adapters.protocol.lines import MAX_LINE_BYTES, ProtocolError
from shogun_rules.adapters.protocol.registry import RulesRegistry
from shogun_rules.adapters.protocol.replies import Object
from shogun_rules.adapters.protocol.tables import TableMethods
from shogun_rules.engine.api import Game, Rules
from shogun_rules.engine.saves import recordings as saves
from shogun_rules.errors import SaveError

VERSION = 1
MAX_GAMES = 100_000
MAX_SECONDS_TO_OPEN = 7
"""Of processor time. Every other request waits while a save is played again."""
ACTIONS_PER_REPLY = 10_000


class Session(TableMethods):
    def __init__(self, registry: RulesRegistry) -> None:
        self._registry = registry
        self._games: dict[str, Game] = {}
        self._tables = {}
        self._numbers = count(1)

    def about(self) -> Object:
        default = self._registry.default
        return {
            "protocol": VERSION,
            "version": version("shogun-rules"),
            "default": default and {"rules": default.name, "variants": default.variants},
            "games": list(self._games),
            "limits": {"line_bytes": MAX_LINE_BYTES, "games": MAX_GAMES},
        }

    def list(self) -> Sequence[Object]:
        return [
            {
                "name": name,
                "title": game.outline.description or name,
                "variants": [{"name": v, "description": h.outline.description} for v, h in variants.items()],
            }
            for name, (game, variants) in self._registry.games().items()
        ]

    def describe(
        self, rules: str | None = None, variants: Sequence[str] = (), game: str | None = None
    ) -> Object:
        return replies.description(self._rules(rules, variants, game))

    def all_actions(
        self, rules: str | None = None, variants: Sequence[str] = (), game: str | None = None, start: int = 0
    ) -> Object:
        actions = self._rules(rules, variants, game).actions
        page = actions[start : start + ACTIONS_PER_REPLY]
        return {"total": len(actions), "actions": [action.to_json() for action in page]}

    def new_game(
        self,
        players: int,
        rules: str | None = None,
        variants: Sequence[str] = (),
        seed: int | str | None = None,
        chance: Literal["seeded", "manual"] = "seeded",
    ) -> Object:
        return self._hold(self._rules(rules, variants).new_game(players, _number(seed), chance))

    def loads(self, save: str, rules: str | None = None, variants: Sequence[str] = ()) -> Object:
        other = self._rules(rules, variants) if rules is not None or variants else None
        recording = saves.read(save, other)
        game, deadline = recording.start, time.process_time() + MAX_SECONDS_TO_OPEN
        for number, (_, game) in enumerate(recording.steps(), 1):
            if time.process_time() > deadline:
                raise _too_slow(f"action {number:,} of {len(recording.inputs):,}, in round {game.round}")
        return self._hold(game)

    def copy(self, game: str) -> Object:
        return self._hold(self._game(game).copy())

    def resample(self, game: str, player: str | None, seed: int | str | None = None) -> Object:
        return self._hold(self._game(game).resample(player, _number(seed)))

    def close(self, game: str) -> None:
        self._game(game)
        del self._games[game]
        self._tables.pop(game, None)

    def status(self, game: str) -> Object:
        return replies.status(game, self._game(game))

    def view(self, game: str, player: str | None) -> Object:
        return self._game(game).view(player)

    def events(self, game: str, player: str | None, since: int = 0) -> Sequence[Object]:
        return [event.to_json() for event in self._game(game).events(player, since)]

    def scene(self, game: str, player: str | None) -> Object:
        return render.scene(self._game(game), player)

    def prompt(
        self, game: str, player: str | None, unavailable: bool = False, undoable: bool = False
    ) -> Object | None:
        prompt = self._game(game).prompt(player, unavailable=unavailable, undoable=undoable)
        return prompt.to_json() if prompt else None

    def actions(self, game: str, player: str | None) -> Sequence[Object]:
        return [action.to_json() for action in self._game(game).actions(player)]

    def why_not(self, game: str, player: str, action: str, token: str | None = None) -> Object | None:
        refusal = self._game(game).why_not(player, action, token)
        return refusal.to_json() if refusal else None

    def apply(self, game: str, player: str, action: str, token: str | None = None) -> Object:
        self._without_table(game).apply(player, action, token)
        return self.status(game)

    def expire(self, game: str) -> Object:
        (self._tables.get(game) or self._game(game)).expire()
        return self.status(game)

    def can_undo(self, game: str, player: str) -> bool:
        return self._game(game).can_undo(player)

    def undo(self, game: str, player: str, token: str | None = None) -> Object:
        if game in self._tables or token is not None:
            self._table(game).undo(player, token)
        else:
            self._game(game).undo(player)
        return self.status(game)

    def undo_last(self, game: str) -> Object:
        """Take back the last input. It is separate from `undo`, so that forgetting 'player' is an error."""
        self._without_table(game).undo()
        return self.status(game)

    def dumps(self, game: str) -> str:
        return replies.sendable(self._game(game).dumps())

    def _rules(self, name: str | None, variants: Sequence[str], game: str | None = None) -> Rules:
        if game is None:
            return self._registry.rules(name, tuple(dict.fromkeys(variants)))
        if name is not None or variants:
            raise ProtocolError("usage", "give either 'game', or 'rules' and 'variants'")
        return self._game(game).rules

    def _game(self, name: str) -> Game:
        if name not in self._games:
            raise ProtocolError("unknown_game", f"no game {name!r:.100} is open")
        return self._games[name]

    def _without_table(self, name: str) -> Game:
        if name in self._tables:
            raise ProtocolError("usage", f"{name} is at a table, so change it with 'act' and 'undo'")
        return self._game(name)

    def _in_time(self, steps: Sequence[Object]) -> Iterator[Object]:
        deadline = time.process_time() + MAX_SECONDS_TO_OPEN
        for number, step in enumerate(steps, 1):
            if time.process_time() > deadline:
                raise _too_slow(f"step {number:,} of {len(steps):,}")
            yield step

    def _hold(self, game: Game) -> Object:
        if len(self._games) >= MAX_GAMES:
            raise ProtocolError("too_many_games", f"{MAX_GAMES:,} games are open; 'close' one first")
        status = replies.status(f"g{next(self._numbers)}", game)
        self._games[status["game"]] = game
        return status


METHODS = {
    name: method for name, method in (vars(Session) | vars(TableMethods)).items() if not name.startswith("_")
}


def _too_slow(place: str) -> SaveError:
    return SaveError(f"opening a save may take {MAX_SECONDS_TO_OPEN} seconds, which ran out at {place}")


def _number(seed: int | str | None) -> int | None:
    return None if seed is None else int(seed)
