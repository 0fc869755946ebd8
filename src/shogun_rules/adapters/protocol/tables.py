"""The protocol's methods for a `Table`. A table goes by the name of its game."""

from __future__ import annotations

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence

from attrs import asdict

from shogun_rules.adapters.protocol import replies
from shogun_rules.adapters.protocol.lines import ProtocolError
from shogun_rules.adapters.protocol.replies import Object
from shogun_rules.engine.api import Game
from shogun_rules.engine.saves.recordings import read_json
from shogun_rules.errors import SaveError
from shogun_rules.table import Table
from shogun_rules.table.journal import parsed
from shogun_rules.table.seats import is_built_in

SECONDS_FOR_BOTS = 1
"""After this, `tick` starts no more bots' decisions, so that other requests get their turn."""


class TableMethods(ABC):
    _tables: dict[str, Table]

    @abstractmethod
    def _game(self, name: str) -> Game: ...

    @abstractmethod
    def _hold(self, game: Game) -> Object: ...

    @abstractmethod
    def _in_time(self, steps: Sequence[Object]) -> Iterator[Object]: ...

    def new_table(
        self,
        game: str,
        bots: Mapping[str, str] | None = None,
        names: Mapping[str, str] | None = None,
        turn_limit: int | None = None,
        timed: bool = True,
        seed: int | str | None = None,
    ) -> Object:
        if game in self._tables:
            raise ProtocolError("usage", f"{game} is at a table already")
        for bot in (bots or {}).values():
            _require_built_in(bot)
        luck = None if seed is None else int(seed)
        self._tables[game] = Table(
            self._game(game), bots, names, turn_limit=turn_limit, timed=timed, seed=luck
        )
        return self._table_status(game)

    def update(
        self, game: str, player: str | None, cursor: str | None = None, undoable: bool = False
    ) -> Object:
        return self._table(game).update(player, cursor, undoable=undoable)

    def act(self, game: str, player: str, tokens: Sequence[str], undo: int = 0) -> Object:
        self._table(game).act(player, tokens, undo=undo)
        return self._table_status(game)

    def preview(
        self, game: str, player: str, steps: Sequence[str] = (), undo: int = 0, undoable: bool = False
    ) -> Object:
        return self._table(game).preview(player, steps, undo=undo, undoable=undoable)

    def draft(self, game: str, player: str) -> Sequence[Object]:
        return self._table(game).draft(player)

    def rename(self, game: str, player: str, name: str) -> Object:
        self._table(game).rename(player, name)
        return self._table_status(game)

    def set_bot(self, game: str, player: str, bot: str | None) -> Object:
        if bot is not None:
            _require_built_in(bot)
        self._table(game).set_bot(player, bot)
        return self._table_status(game)

    def tick(self, game: str) -> Object:
        table, end = self._table(game), time.monotonic() + SECONDS_FOR_BOTS
        table.tick()
        while turn := table.bot_turn():
            table.play(turn.decide())
            if time.monotonic() >= end:
                break
        return self._table_status(game)

    def journal(self, game: str, since: int = 0) -> Sequence[Object]:
        return self._table(game).journal(since)

    def dump_table(self, game: str) -> str:
        return replies.sendable(self._table(game).dumps())

    def load_table(self, save: str, journal: str = "[]") -> Object:
        (start, steps), later = parsed(save, trusted=False), read_json(journal, trusted=False)
        if not isinstance(later, list):
            raise SaveError("'journal' must be the JSON text of a list of steps")
        table = Table.restore(start, self._in_time([*steps, *later]))
        name = self._hold(table.game)["game"]
        self._tables[name] = table
        return self._table_status(name)

    def _table(self, name: str) -> Table:
        self._game(name)
        if name not in self._tables:
            raise ProtocolError("usage", f"{name} is not at a table; call 'new_table' first")
        return self._tables[name]

    def _table_status(self, name: str) -> Object:
        table = self._tables[name]
        return replies.status(name, table.game) | {
            "seats": {player: asdict(seat) for player, seat in table.seats.items()},
            "wake_at": table.wake_at,
            "bots_to_play": table.bot_turn() is not None,
        }


def _require_built_in(bot: str) -> None:
    if not is_built_in(bot):
        raise ProtocolError("usage", f"a request cannot name a bot from a module, such as {bot!r:.100}")
