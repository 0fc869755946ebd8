"""Serving an author's file: its saves, its mistakes, and its faults in play."""

import asyncio
import socket
import threading
from contextlib import closing

import pytest
from click.testing import CliRunner

from shogun_rules.cli import main
from shogun_rules.server.catalogue import Catalogue
from shogun_rules.server.lobby import Lobby
from shogun_rules.server.refusals import Refused
from shogun_rules.server.store import Store
from shogun_rules.table import BotTurn, Table
from support.server import Server, eventually, token_of, update_of

GAME = """game purse "The purse"
players 2
round play
state coins: Int = {coins}
phase play
  p1 chooses divisor from 0..1 as share
  coins = coins mod divisor
  end done
"""


@pytest.fixture(scope="module")
def serving(tmp_path_factory):
    path = tmp_path_factory.mktemp("my games") / "purse.rules"
    path.write_text(GAME.format(coins=1))
    with Server(tmp_path_factory.mktemp("data"), path) as server:
        yield server, path


def coins(server, table):
    return server.update(table["spectator"])["view"]["state"]["coins"]


def test_new_tables_get_the_last_save_and_running_ones_keep_theirs(serving):
    server, path = serving
    path.write_text(GAME.format(coins=3))
    old = server.table("purse")

    path.write_text(GAME.format(coins=4))

    assert (coins(server, server.table("purse")), coins(server, old)) == (4, 3)
    path.unlink()
    server.kill()
    path.write_text(GAME.format(coins="oops"))
    server.start()
    assert coins(server, old) == 3


@pytest.mark.parametrize(
    ("text", "words"), [(GAME.format(coins="oops"), "purse.rules:4:20"), ("", "purse.rules")]
)
def test_a_mistake_is_shown_to_the_host_until_it_is_mended(serving, text, words):
    server, path = serving
    path.write_text(text)

    reply = server.ask("POST", "/api/tables", {"rules": "purse", "players": 2})

    assert (reply.status, words in reply.body["text"]) == (409, True)
    assert words in server.ask("GET", "/api/games").body["mistake"]
    assert server.table("tic_tac_toe")["seats"]
    path.write_text(GAME.format(coins=5))
    assert server.ask("GET", "/api/games").body["mistake"] is None
    assert coins(server, server.table("purse")) == 5


def fault_of(server, table):
    return next(t["fault"] for t in server.ask("GET", "/api/tables").body["tables"] if t["id"] == table["id"])


def test_a_fault_in_play_refuses_the_step_and_only_the_host_learns_why(serving):
    server, path = serving
    path.write_text(GAME.format(coins=6))
    table = server.table("purse")
    key = table["seats"]["p1"]

    reply = server.post(key, "act", token=token_of(server.update(key), "share 0"))

    assert (reply.status, reply.body["condition"], "purse.rules" in str(reply.body)) == (409, "fault", False)
    assert "purse.rules:7" in fault_of(server, table)
    assert server.act(key, "share 1")["view"]["result"]


def test_a_bot_that_meets_a_fault_stops_and_says_so(serving):
    server, path = serving
    path.write_text(
        GAME.format(coins=6).replace("0..1", "0..0").replace("coins mod divisor", "1 mod (coins - 6)")
    )
    table = server.table("purse", bots={"p1": "random"})

    assert "fault" in eventually(lambda: server.update(table["seats"]["p2"])["trouble"])
    assert "purse.rules:7" in fault_of(server, table)


def test_a_served_variant_is_in_force_unless_the_host_leaves_it_out(tmp_path):
    path = tmp_path / "mine.rules"
    path.write_text('variant mine of tic_tac_toe "Mine"\n')
    catalogue = Catalogue(str(path))

    for name in (None, "mine", "tic_tac_toe"):
        assert catalogue.rules(name, None).variants == ("mine",)
    assert catalogue.rules("tic_tac_toe", []).variants == ()
    with pytest.raises(Refused, match="no variant"):
        catalogue.rules("kuhn_poker", ["mine"])


@pytest.mark.parametrize(("class_", "method"), [(BotTurn, "decide"), (Table, "play")], ids=["bot", "rules"])
def test_a_table_that_takes_for_ever_stalls_no_other(tmp_path, monkeypatch, class_, method):
    entered, released, real = threading.Event(), threading.Event(), getattr(class_, method)
    finished = []

    def slow(*arguments):
        entered.set()
        finished.append(released.wait(30))
        return real(*arguments)

    async def play(lobby):
        await lobby.create({"rules": "tic_tac_toe", "players": 2, "bots": {"p1": "random"}})
        assert await asyncio.to_thread(entered.wait, 30)
        other = await lobby.create({"rules": "tic_tac_toe", "players": 2})
        await other.command("p1", "act", {"token": token_of(await update_of(other, "p1"), "mark a1")})
        assert (await update_of(other, "p2"))["prompt"]
        assert finished == []
        released.set()
        await lobby.close()

    monkeypatch.setattr(class_, method, slow)
    with closing(Store(tmp_path)) as store:
        asyncio.run(play(Lobby(store, Catalogue(), pace=0)))


def test_a_slip_on_the_command_line_is_explained(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        slips = {
            ("--port", str(taken.getsockname()[1])): "Cannot listen on 127.0.0.1",
            ("no_such_game",): "no_such_game",
            ("--url", "https://example.org/games"): "no path",
            ("--variant", "short_game"): "needs RULES",
        }
        for arguments, words in slips.items():
            result = CliRunner().invoke(main, ["serve", "--data", str(tmp_path), *arguments])
            assert (result.exit_code, words in result.output) == (2, True), result.output
