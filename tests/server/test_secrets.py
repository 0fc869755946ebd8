"""Two games that differ only in secrets send an outsider the same messages, and as many."""

import asyncio
import json
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest

import shogun_rules as sr
from shogun_rules.server.catalogue import Catalogue
from shogun_rules.server.clients import Client
from shogun_rules.server.lobby import Lobby
from shogun_rules.server.store import Store
from shogun_rules.table import BotTurn
from support.games import play_on, rules_of
from support.pictures import isles
from support.server import Server, all_received, planted

# What p1 does in each of two games. A list is sent as one act, after a look ahead.
SECRET_PLAY = [
    ["offer 0"],
    ["dither", "dither", "undo", "whisper", "bad token", ["dither", "dither"], "offer 3"],
]


def twins_with_other_gems():
    """Two deals in which p2 has the same gem, and p1 does not."""
    games = [isles(players="3").new_game(3, seed=seed) for seed in range(20)]
    hand = {(game, p): game.view(p)["state"]["hand"][p] for game in games for p in ("p1", "p2")}
    first = games[0]
    return first, next(
        g for g in games if hand[g, "p2"] == hand[first, "p2"] and hand[g, "p1"] != hand[first, "p1"]
    )


def senji_at_winter():
    game = sr.load("senji").new_game(3, seed=5)
    play_on(game, until=lambda game: game.phase == "winter")
    return game


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    data = tmp_path_factory.mktemp("data")
    small = [planted(data, game) for game in twins_with_other_gems()]
    large = [planted(data, senji_at_winter(), timed=False) for _ in range(2)]
    with Server(data) as server:
        yield server, small, large


def heard_by(server, keys, play):
    """All that each key's socket gets while `play` runs, without the time of day."""
    with ExitStack() as stack:
        sockets = [stack.enter_context(server.socket(key, "picture=1")) for key in keys]
        heard = [all_received(socket) for socket in sockets]
        play()
        for messages, socket, key in zip(heard, sockets, keys, strict=True):
            messages += [*all_received(socket), server.update(key)]
    return [[json.dumps(message | {"now": 0}) for message in messages] for messages in heard]


def test_secret_cards_steps_undos_and_talk_show_in_no_message(tables):
    server, listings, _ = tables

    def play(keys, secret_steps):
        for step in secret_steps:
            if step == "undo":
                assert server.post(keys["p1"], "undo").status == 200
            elif step == "whisper":
                assert server.post(keys["p1"], "talk", text="Psst", to="p3").status == 200
            elif step == "bad token":
                assert server.post(keys["p1"], "act", token="x").status == 409
            elif isinstance(step, list):
                tokens = []
                for _ in step:
                    ahead = server.post(keys["p1"], "preview", tokens=tokens).body
                    tokens.append(ahead["prompt"]["options"][0]["token"])
                assert server.post(keys["p1"], "act", tokens=tokens).status == 200
            else:
                server.act(keys["p1"], step)
        for player, action in [("p2", "offer 1"), ("p3", "offer 1"), ("p1", "sail middle")]:
            server.act(keys[player], action)

    first, second = (
        heard_by(
            server,
            [listing.seats["p2"], listing.spectator, listing.seats["p1"]],
            lambda listing=listing, steps=steps: play(listing.seats, steps),
        )
        for listing, steps in zip(listings, SECRET_PLAY, strict=True)
    )

    assert first[:2] == second[:2]
    # The greeting, the first update, four public steps, and the update that was asked for.
    assert len(first[0]) == 7
    assert len(first[2]) < len(second[2])


def test_a_secret_offer_in_senji_shows_in_no_message_to_the_third_player(tables):
    server, _, listings = tables
    giver, taker, third = listings[0].players

    def play(keys, haggles):
        server.act(keys[third], f"make_offer {taker} secretly")
        server.act(keys[third], "cancel")
        if haggles:
            options = server.act(keys[giver], f"make_offer {taker} secretly")["prompt"]["options"]
            gifts = [one["action"]["text"] for one in options if one["action"]["name"] == "give"]
            for action in (gifts[0], "propose"):
                server.act(keys[giver], action)
            server.act(keys[taker], f"decline {giver}")
        server.act(keys[giver], "finish")

    first, second = (
        heard_by(
            server,
            [listing.seats[third], listing.spectator],
            lambda listing=listing, haggles=haggles: play(listing.seats, haggles),
        )
        for listing, haggles in zip(listings, (False, True), strict=True)
    )

    assert first == second


@pytest.mark.parametrize(("secret_steps", "beats"), [(0, 1), (2, 1), (4, 2)])
def test_a_bots_public_step_falls_on_a_beat_however_long_it_thinks(
    tmp_path, monkeypatch, secret_steps, beats
):
    rules = rules_of(f"""
phase play
  for n in 0..{secret_steps}
    p1 chooses thought from [1] as think
  p2 chooses word from [1] as say
""")
    listing = planted(tmp_path, rules.new_game(2), bots={"p1": "random"})
    clock, decide, sleep = SimpleNamespace(now=0), BotTurn.decide, asyncio.sleep

    def think(turn):
        clock.now += 3
        return decide(turn)

    async def wait(seconds):
        clock.now += seconds
        await sleep(0)

    async def watch(lobby):
        watcher = Client(None)
        await lobby.chair(listing.spectator).room.join(watcher)
        *_, news = [await watcher.outbox.get() for _ in range(3)]
        assert json.loads(news)["view"]["to_act"] == ["p2"]
        await lobby.close()

    monkeypatch.setattr(BotTurn, "decide", think)
    monkeypatch.setattr("shogun_rules.server.driver.time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(asyncio, "sleep", wait)
    with closing(Store(tmp_path)) as store:
        asyncio.run(watch(Lobby(store, Catalogue(), pace=10)))
    assert clock.now == 10 * beats
