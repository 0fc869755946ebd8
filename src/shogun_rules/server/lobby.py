"""All the tables, and the keys to their seats."""

from __future__ import annotations

import asyncio
import time

from attrs import frozen

from shogun_rules.engine.api import Json, inspect
from shogun_rules.errors import RulesError, UsageError
from shogun_rules.server.catalogue import Catalogue
from shogun_rules.server.driver import Driver
from shogun_rules.server.limits import MAX_TABLES, RateLimit, request_limit
from shogun_rules.server.refusals import Refused
from shogun_rules.server.requests import Fields
from shogun_rules.server.room import House, Room
from shogun_rules.server.shards import Shards
from shogun_rules.server.store import Listing, Store, StoredTable, new_key
from shogun_rules.server.workers import Workers
from shogun_rules.server.writer import Writer
from shogun_rules.table import Table


@frozen
class Chair:
    """What a key opens: a player's seat, or with `None` the spectators' place."""

    room: Room
    player: str | None
    limit: RateLimit

    def count_request(self) -> None:
        if not self.limit.allows():
            raise Refused("limit", f"A key may make {self.limit.per_second} requests a second.")


class Lobby:
    """`processes` is the most shards that are started. With 0, the tables stay in this process."""

    def __init__(self, store: Store, catalogue: Catalogue, pace: float, processes: int = 0) -> None:
        self.store, self.catalogue, self.workers = store, catalogue, Workers()
        self._house = House(
            store, Writer(store), Shards(processes), lambda room: Driver(room, self.workers, pace).run()
        )
        self._rooms: dict[int, Room] = {}
        self._chairs: dict[str, Chair] = {}
        self._being_made = 0
        for stored in store.tables():
            self._admit(stored)

    async def resume(self) -> None:
        """Take up the unfinished tables, latest first. One that is asked for sooner is taken up then."""
        for room in reversed(list(self._rooms.values())):
            if not room.stored.over:
                await room.wake()

    async def close(self) -> None:
        for room in list(self._rooms.values()):
            await room.close()
        await self._house.shards.close()
        self.workers.close()

    def chair(self, key: str) -> Chair:
        if key not in self._chairs:
            raise Refused("not_found", "No seat has this key. Ask the host for your link.")
        return self._chairs[key]

    def tables(self) -> list[Json]:
        return [room.to_json() for room in reversed(self._rooms.values())]

    async def create(self, fields: Fields) -> Room:
        if len(self._rooms) + self._being_made >= MAX_TABLES:
            raise Refused("limit", f"A server holds {MAX_TABLES:,} tables. Remove one first.")
        self._being_made += 1
        try:
            room = self._admit(await asyncio.to_thread(self._stored_table, fields))
        finally:
            self._being_made -= 1
        await room.wake()
        return room

    async def remove(self, table_id: int) -> None:
        if table_id not in self._rooms:
            raise Refused("not_found", "There is no such table.")
        room = self._rooms.pop(table_id)
        self._chairs = {key: chair for key, chair in self._chairs.items() if chair.room is not room}
        await room.close()
        await asyncio.to_thread(self.store.remove, table_id)

    def seating(self, name: str, variants: list[str]) -> Json:
        """The players' names at each player count."""
        rules = self.catalogue.rules(name, variants)
        try:
            return {"players": {count: inspect(rules).players(count) for count in rules.players}}
        except RulesError as error:
            raise Refused("rules", str(error)) from None

    def _stored_table(self, fields: Fields) -> StoredTable:
        rules, bots = (
            self.catalogue.rules(fields.get("rules"), fields.get("variants")),
            fields.get("bots", {}),
        )
        try:
            game = rules.new_game(fields["players"])
            table = Table(game, bots, fields.get("names"), turn_limit=fields.get("turn_limit"))
        except UsageError as error:
            raise Refused("bad_request", str(error)) from None
        except RulesError as error:
            raise Refused("rules", str(error)) from None
        seats = {player: new_key() for player in game.players if player not in bots}
        listing = Listing(
            rules.title, list(rules.variants), list(game.players), time.time(), seats, new_key()
        )
        return self.store.add(listing, table.start(), over=game.over)

    def _admit(self, stored: StoredTable) -> Room:
        room = self._rooms[stored.id] = Room(self._house, stored)
        for player, key in [*stored.listing.seats.items(), (None, stored.listing.spectator)]:
            self._chairs[key] = Chair(room, player, request_limit())
        return room
