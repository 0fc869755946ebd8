"""Tables are divided among processes, and outlive them."""

import asyncio
import json
import multiprocessing
from collections import Counter
from contextlib import closing
from unittest.mock import Mock

import pytest

from shogun_rules.server.catalogue import Catalogue
from shogun_rules.server.clients import Client
from shogun_rules.server.lobby import Lobby
from shogun_rules.server.shard.messages import ShardError
from shogun_rules.server.shards import FEW_TABLES, Shards
from shogun_rules.server.store import Store
from support.games import rules_of
from support.server import COUNTING, PATIENCE, Server, planted, token_of, update_of


def placed(titles, processes):
    async def place():
        shards = Shards(processes)
        found = [shards.place(number, title) for number, title in enumerate(titles)]
        await shards.close()
        return [Counter(shard.games.values()) for shard in dict.fromkeys(found)]

    return asyncio.run(place())


def test_a_few_tables_share_one_process():
    assert placed(["chess"] * FEW_TABLES, processes=4) == [{"chess": FEW_TABLES}]


def test_each_game_is_spread_evenly_over_no_more_processes_than_allowed():
    assert placed(["chess", "go"] * 20, processes=2) == [{"chess": 10, "go": 10}] * 2


def test_a_process_that_cannot_be_started_is_explained(monkeypatch):
    monkeypatch.setattr("multiprocessing.context.SpawnProcess.start", Mock(side_effect=OSError("No memory")))

    with pytest.raises(ShardError, match=r"No memory\. Try --processes 0"):
        placed(["chess"], processes=2)


def test_a_table_goes_on_when_its_process_is_killed(tmp_path):
    listing = planted(tmp_path, rules_of(COUNTING).new_game(2))

    async def play(lobby):
        room, watcher = lobby.chair(listing.seats["p1"]).room, Client(None, wants_picture=True)
        others = multiprocessing.active_children()

        async def count():
            await room.command("p1", "act", {"token": token_of(await update_of(room, "p1"), "add 1")})

        await room.join(watcher)
        await room.command("p1", "talk", {"text": "One"})
        await count()
        (shard,) = set(multiprocessing.active_children()) - set(others)
        shard.kill()
        async with asyncio.timeout(PATIENCE):
            while room.status:
                await asyncio.sleep(0.01)
        await count()
        messages = [json.loads(watcher.outbox.get_nowait()) for _ in range(watcher.outbox.qsize())]
        await lobby.close()
        return messages

    with closing(Store(tmp_path)) as store:
        _hello, *updates = asyncio.run(play(Lobby(store, Catalogue(), pace=0, processes=1)))

    assert [update["view"]["state"]["count"] for update in updates] == [0, 0, 1, 2]
    assert [len(update["talk"]) for update in updates] == [0, 1, 0, 0]
    # The new process cannot know what the page shows, so it sends all of it.
    assert (updates[-1]["events_from"], all(updates[-1]["picture"]["panels"])) == (0, True)


def test_tables_can_stay_in_the_servers_own_process(tmp_path):
    with Server(tmp_path, "--processes", 0) as server:
        one, two = server.table()["seats"].values()
        server.act(one, "mark a1")

        assert len(server.update(two)["prompt"]["options"]) == 8
