"""No acknowledged step is lost, whatever happens to the process or the disk."""

import asyncio
import json
import random
import sqlite3
import stat
import threading
import time
from contextlib import closing, suppress
from http.client import HTTPException
from pathlib import Path

import pytest

import shogun_rules as sr
from shogun_rules.server.catalogue import Catalogue
from shogun_rules.server.clients import Client
from shogun_rules.server.lobby import Lobby
from shogun_rules.server.refusals import Refused
from shogun_rules.server.store import FILE_NAME, Store, StoreError
from support.games import rules_of
from support.server import COUNTING, Server, eventually, planted, token_of, update_of
from support.settings import budget

TIMED = """
phase play
  negotiate for p in players within 1 seconds
    p chooses word from [true] as speak
  end done
"""


def test_after_kill_9_at_any_moment_no_acknowledged_step_is_lost(tmp_path):
    keys = [planted(tmp_path, rules_of(COUNTING).new_game(2)).seats["p1"] for _ in range(3)]
    acknowledged, rng = dict.fromkeys(keys, 0), random.Random(1)

    def count_on(key):
        with suppress(OSError, HTTPException):
            while True:
                acknowledged[key] = server.act(key, "add 1")["view"]["state"]["count"]

    with Server(tmp_path) as server:
        for _ in range(budget(2, 15)):
            before, players = (
                dict(acknowledged),
                [threading.Thread(target=count_on, args=[key]) for key in keys],
            )
            for player in players:
                player.start()
            eventually(lambda before=before: all(acknowledged[key] > before[key] + 2 for key in keys))
            time.sleep(rng.random() / 10)
            server.kill()
            for player in players:
                player.join()
            server.start()

            # One more step may have been stored, and its reply lost.
            assert {server.update(key)["view"]["state"]["count"] - acknowledged[key] for key in keys} <= {
                0,
                1,
            }


def test_a_restart_keeps_the_list_the_talk_the_names_and_the_tokens(tmp_path):
    with Server(tmp_path) as server:
        one, two = server.table(names={"p1": "Ann"})["seats"].values()
        server.act(one, "mark a1")
        server.post(one, "talk", text="Your move", to="p2")
        before, tables = server.update(two), server.ask("GET", "/api/tables").body
        server.kill()
        server.start()

        assert server.update(two) | {"now": 0} == before | {"now": 0}
        assert (before["seats"]["p1"]["name"], before["talk"][0]["text"]) == ("Ann", "Your move")
        assert server.ask("GET", "/api/tables").body == tables
        assert server.post(two, "act", token=token_of(before, "mark b2")).status == 200


def test_a_database_of_version_1_opens_with_its_steps_talk_and_tokens(tmp_path):
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as database:
        database.executescript(Path(__file__).with_name("database_1.sql").read_text(encoding="utf-8"))

    with Server(tmp_path) as server:
        (table,) = server.ask("GET", "/api/tables").body["tables"]
        # That release gave this token for "give 1".
        update = server.post(table["seats"]["p2"], "act", token="0.0.b7fc887821c829cc").body

    assert update["view"]["state"]["gifts"] == {"p1": 2, "p2": 1}
    assert (update["seats"]["p1"]["name"], update["talk"][0]["text"]) == ("Ann", "Your turn")


def test_bots_and_clocks_resume_unasked_and_a_damaged_table_harms_no_other(tmp_path):
    game = sr.load("tic_tac_toe").new_game(2)
    planted(tmp_path, game, bots={"p1": "random", "p2": "random"})
    planted(tmp_path, rules_of(TIMED).new_game(2))
    damaged = planted(tmp_path, game)
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as database, database:
        database.execute("""INSERT INTO steps VALUES (3, 0, '{"kind": "expire", "at": 0}')""")

    with Server(tmp_path) as server:

        def tables():
            return server.ask("GET", "/api/tables").body["tables"]

        eventually(lambda: [table["over"] for table in tables()] == [False, True, True])
        assert "step 1 of the table" in tables()[0]["fault"]
        assert server.ask("GET", f"/api/seats/{damaged.spectator}").status == 503


def test_a_step_that_cannot_be_stored_is_refused_and_not_taken(tmp_path):
    listing = planted(tmp_path, rules_of(COUNTING).new_game(2))

    async def play(store):
        lobby = Lobby(store, Catalogue(), pace=0)
        room = lobby.chair(listing.seats["p1"]).room
        act = {"token": token_of(await update_of(room, "p1"), "add 1")}
        watcher = Client(None)
        await room.join(watcher)
        store._connection.execute("PRAGMA query_only = ON")
        with pytest.raises(Refused, match="could not be stored"):
            await room.command("p1", "act", act)
        store._connection.execute("PRAGMA query_only = OFF")
        assert (await update_of(room, "p1"))["view"]["state"]["count"] == 0
        assert watcher.outbox.qsize() == 2  # The greeting and the first update.

        await room.command("p1", "act", act)
        *_, news = (watcher.outbox.get_nowait() for _ in range(3))
        assert json.loads(news)["view"]["state"]["count"] == 1
        await lobby.close()

    with closing(Store(tmp_path)) as store:
        asyncio.run(play(store))
        (step,) = store.record(1).steps
    assert step["actions"] == ["add 1"]


def test_tables_share_a_flush_and_none_is_acknowledged_before_it(tmp_path, monkeypatch):
    listings = [planted(tmp_path, rules_of(COUNTING).new_game(2)) for _ in range(5)]
    batches, released, add_steps = [], threading.Event(), Store.add_steps

    def slow(store, batch):
        batches.append(len(batch))
        released.wait(30)
        add_steps(store, batch)

    async def play(lobby):
        rooms = [lobby.chair(listing.seats["p1"]).room for listing in listings]
        token = token_of(await update_of(rooms[0], "p1"), "add 1")  # The games are alike.
        acts = [asyncio.create_task(room.command("p1", "act", {"token": token})) for room in rooms]
        while sum(batches) + len(lobby._house.writer._waiting) < 5:
            await asyncio.sleep(0.01)
        assert not any(act.done() for act in acts)
        released.set()
        await asyncio.gather(*acts)
        await lobby.close()

    monkeypatch.setattr(Store, "add_steps", slow)
    with closing(Store(tmp_path)) as store:
        asyncio.run(play(Lobby(store, Catalogue(), pace=0)))
        assert [len(store.record(number).steps) for number in range(1, 6)] == [1] * 5
    assert len(batches) <= 2


def test_the_database_is_private_and_has_one_user(tmp_path):
    with closing(Store(tmp_path / "data")):
        assert {stat.S_IMODE(path.stat().st_mode) for path in (tmp_path / "data").iterdir()} == {0o600}
        with pytest.raises(StoreError, match="another server is using it"):
            Store(tmp_path / "data")


def test_a_newer_database_or_another_file_is_refused_and_left_alone(tmp_path):
    path = tmp_path / FILE_NAME
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 2")
    for content, words in [(path.read_bytes(), "has version 2"), (b"Notes. " * 100, "not a database")]:
        path.write_bytes(content)
        with pytest.raises(StoreError, match=words):
            Store(tmp_path)
        assert path.read_bytes() == content
