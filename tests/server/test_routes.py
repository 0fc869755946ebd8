"""Playing through HTTP and WebSockets, and what a bad request gets."""

import asyncio
import json
from contextlib import ExitStack, closing
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from websockets.exceptions import ConnectionClosed

from shogun_rules.server.catalogue import Catalogue
from shogun_rules.server.clients import Client
from shogun_rules.server.limits import RateLimit
from shogun_rules.server.lobby import Lobby
from shogun_rules.server.refusals import Refused
from shogun_rules.server.requests import COMMANDS
from shogun_rules.server.store import Store
from support.server import all_received, eventually, received, token_of, update_of
from support.settings import budget


def test_two_people_play_a_game_to_its_end(server):
    table = server.table()
    one, two = table["seats"]["p1"], table["seats"]["p2"]
    assert len({one, two, table["spectator"]}) == 3
    assert server.update(two)["prompt"] is None
    assert server.ask("GET", f"/seats/{one}/replay").status == 409

    for key, square in zip([one, two] * 3, ["a1", "b1", "a2", "b2", "a3"], strict=False):
        update = server.act(key, f"mark {square}")

    assert update["view"]["result"]["winners"] == ["p1"]
    assert server.update(table["spectator"])["view"]["result"]["winners"] == ["p1"]
    assert "as p2 saw it" in server.ask("GET", f"/seats/{two}/replay").body
    assert "Tic-tac-toe" in server.ask("GET", f"/seats/{two}/rules").body


def test_a_token_serves_once_and_only_its_own_seat(server):
    table = server.table()
    token = token_of(server.update(table["seats"]["p1"]), "mark b2")
    keys = [table["seats"]["p2"], table["spectator"], table["seats"]["p1"], table["seats"]["p1"]]

    replies = [server.post(key, "act", token=token) for key in keys]

    assert [reply.status for reply in replies] == [409, 409, 200, 409]
    assert replies[-1].body["condition"] == "stale"
    assert len(server.update(keys[0])["prompt"]["options"]) == 8


@pytest.mark.parametrize("bot", ["greedy", "random", "ismcts"])
def test_a_bot_has_no_key_and_answers_by_itself(server, bot):
    table = server.table(bots={"p1": bot})
    assert list(table["seats"]) == ["p2"]

    assert len(eventually(lambda: server.update(table["seats"]["p2"])["prompt"])["options"]) == 8


def test_a_bot_takes_over_from_someone_who_leaves_until_they_return(server):
    one, two = server.table()["seats"].values()

    server.post(one, "leave")
    eventually(lambda: server.update(two)["prompt"])
    server.post(one, "return")
    server.post(two, "act", token=server.update(two)["prompt"]["options"][0]["token"])

    assert len(server.update(one)["prompt"]["options"]) == 7


def test_a_turn_that_runs_over_is_finished_by_a_bot(server):
    table = server.table(turn_limit=1)

    assert len(eventually(lambda: server.update(table["seats"]["p2"])["prompt"])["options"]) < 9


def test_a_socket_gets_each_step_and_catches_up_from_its_cursor(server):
    one, two = server.table()["seats"].values()
    with server.socket(one) as socket:
        hello, first = all_received(socket)
        socket.send(json.dumps({"id": 7, "command": "act", "token": token_of(first, "mark a1")}))
        second, reply = all_received(socket)
    assert (hello["player"], reply) == ("p1", {"type": "reply", "id": 7, "result": None})

    server.act(two, "mark c3")
    with server.socket(one, f"since={second['cursor']}") as socket:
        _, third = all_received(socket)

    assert third["events_from"] == len(first["events"]) + len(second["events"])
    assert first["events"] + second["events"] + third["events"] == server.update(one)["events"]
    assert len(third["prompt"]["options"]) == 7


def test_private_talk_reaches_only_the_two(server):
    table = server.table("edo", 3)
    keys = [*table["seats"].values(), table["spectator"]]

    server.post(keys[0], "talk", text="Good\nevening \x1b[31m")
    server.post(keys[0], "talk", text="Psst", to="p2")

    heard = [[line["text"] for line in server.update(key)["talk"]] for key in keys]
    greeting = "Good evening \\x1b[31m"
    assert heard == [[greeting, "Psst"], [greeting, "Psst"], [greeting], [greeting]]
    assert server.post(keys[3], "talk", text="Boo").status == 409


def test_a_removed_table_is_gone(server):
    table = server.table()
    with server.socket(table["spectator"]) as socket:
        all_received(socket)
        assert server.ask("DELETE", f"/api/tables/{table['id']}").status == 204
        with pytest.raises(ConnectionClosed):
            received(socket)

    assert server.ask("GET", f"/api/seats/{table['spectator']}").status == 404
    assert table["id"] not in [one["id"] for one in server.ask("GET", "/api/tables").body["tables"]]


def test_an_unknown_key_gets_404(server):
    for path in ("/api/seats/nobody", "/seats/nobody", "/seats/nobody/rules", "/page/..%2Fapp.py"):
        assert server.ask("GET", path).status == 404
    assert server.post("nobody", "act", token="x").status == 404
    with server.socket("nobody") as socket:
        assert "No seat has this key" in received(socket)["text"]


GOOD = {"rules": "tic_tac_toe", "players": 2}


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (b"{", "not readable JSON"),
        (b"\xff", "not UTF-8"),
        (b"[" * 9000, "nests at most"),
        ([], "a JSON object"),
        ({"players": 2}, "must name its 'rules'"),
        ({"rules": "tic_tac_toe"}, "'players' must be"),
        (GOOD | {"players": True}, "'players' must be"),
        (GOOD | {"players": 3}, "is for 2 players"),
        (GOOD | {"rules": "rulesets/examples/tic_tac_toe.rules"}, "no game"),
        (GOOD | {"variants": ["../x"]}, "no variant"),
        (GOOD | {"variants": "x"}, "a list of strings"),
        (GOOD | {"bots": {"p1": "os:getcwd"}}, "one of greedy"),
        (GOOD | {"bots": {"p9": "greedy"}}, "not in this game"),
        (GOOD | {"names": {"p1": "\ud800"}}, "visible characters"),
        (GOOD | {"turn_limit": 0}, "above 0"),
        (GOOD | {"save": "{}"}, "takes no 'save'"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_malformed_table_gets_400_and_the_reason(server, body, words):
    reply = server.ask("POST", "/api/tables", body)

    assert (reply.status, reply.body["condition"]) == (400, "bad_request")
    assert words in reply.body["text"]


VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.text(max_size=8)
    | st.sampled_from(["p2", "0.1." + "a" * 16]),
    lambda inner: st.lists(inner, max_size=3),
    max_leaves=4,
)
FIELDS = st.dictionaries(
    st.sampled_from(["token", "tokens", "undo", "text", "to", "name", "x"]), VALUES, max_size=2
)


def test_no_command_with_odd_fields_takes_a_step_or_breaks_the_server(server):
    key = server.table()["seats"]["p1"]

    @settings(max_examples=budget(40, 1500))
    @given(st.sampled_from(sorted(COMMANDS.keys() - {"leave"})), FIELDS)
    def send(command, fields):
        assert server.post(key, command, **fields).status in (200, 400, 409, 429)

    send()
    assert len(server.update(key)["prompt"]["options"]) == 9


def test_a_socket_outlives_bad_messages_but_not_a_huge_one(server):
    key = server.table()["seats"]["p1"]
    with server.socket(key) as socket:
        all_received(socket)
        for message in ("", "nonsense", b"\xff", '{"command": []}', '{"command": "act"}', " " * 16_385):
            socket.send(message)
        conditions = [message["refusal"]["condition"] for message in all_received(socket)]
        assert conditions == ["bad_request"] * 5 + ["too_large"]

        socket.send(" " * 70_000)
        with pytest.raises(ConnectionClosed):
            received(socket)


def test_the_stated_limits_hold(server):
    one, two = server.table()["seats"].values()

    assert server.post(one, "act", token="x" * 16_384).status == 413
    assert [server.post(one, "talk", text="x" * n).status for n in (0, 500, 501)] == [400, 200, 400]
    statuses = [server.post(two, "talk", text="Hello").status for _ in range(60)]
    assert (set(statuses[:20]), 429 in statuses) == ({200}, True)
    with ExitStack() as stack:
        firsts = [received(stack.enter_context(server.socket(one)))["type"] for _ in range(9)]
    assert firsts == ["hello"] * 8 + ["trouble"]


def test_a_table_takes_only_so_many_steps_lines_and_spectators(tmp_path, monkeypatch):
    monkeypatch.setattr("shogun_rules.server.shard.sitting.MAX_STEPS", 2)
    monkeypatch.setattr("shogun_rules.server.shard.talk.MAX_TALK_LINES", 3)

    async def until_refused(request):
        for done in range(200):
            try:
                await request()
            except Refused as refused:
                return done, refused.status
        return None

    async def fill(lobby):
        room = await lobby.create(GOOD)

        async def act():
            updates = [await update_of(room, player) for player in ("p1", "p2")]
            (update,) = (one for one in updates if one["prompt"])
            await room.command(update["player"], "act", {"token": update["prompt"]["options"][0]["token"]})

        assert await until_refused(lambda: room.join(Client(None))) == (100, 429)
        for player in ("p1", "p2"):
            assert await until_refused(partial(room.command, player, "talk", {"text": "Hi"})) == (3, 429)
        assert await until_refused(act) == (2, 429)
        await lobby.close()

    with closing(Store(tmp_path)) as store:
        asyncio.run(fill(Lobby(store, Catalogue(), pace=0)))


def test_a_flood_with_one_key_is_refused_and_leaves_the_others_alone(server):
    one, two = server.table()["seats"].values()
    with server.socket(two) as socket:
        all_received(socket)
        for _ in range(8):
            for _ in range(400):
                socket.send("{}")
            conditions = {message["refusal"]["condition"] for message in all_received(socket)}

    assert "limit" in conditions
    assert server.act(one, "mark a1")["prompt"] is None


def test_a_full_server_takes_no_more_tables_until_one_is_removed(tmp_path, monkeypatch):
    monkeypatch.setattr("shogun_rules.server.lobby.MAX_TABLES", 2)

    async def fill(lobby):
        made = await asyncio.gather(*(lobby.create(GOOD) for _ in range(3)), return_exceptions=True)
        assert [isinstance(one, Refused) and one.status for one in made] == [False, False, 429]
        await lobby.remove(1)
        await lobby.create(GOOD)
        await lobby.close()

    with closing(Store(tmp_path)) as store:
        asyncio.run(fill(Lobby(store, Catalogue(), pace=0)))


def test_a_client_that_does_not_read_is_dropped():
    client = Client("p1")
    for _ in range(600):
        client.send("news")

    assert [client.outbox.get_nowait() for _ in range(client.outbox.qsize())] == ["news"] * 500 + [None]


def test_a_rate_limit_refills_but_saves_up_no_more_than_its_burst():
    times = iter([0, 0, 0, 0, 0.5, 0.5, 100, 100, 100])
    limit = RateLimit(burst=2, per_second=2, clock=lambda: next(times))

    assert [limit.allows() for _ in range(8)] == [True, True, False, True, False, True, True, False]
