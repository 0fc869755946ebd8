"""Tokens and tables through the protocol. The client checks every message against the schema."""

import json

import pytest

from support.protocol import Client


@pytest.fixture
def call():
    return Client()


@pytest.fixture
def game(call):
    return call("new_game", rules="tic_tac_toe", players=2)["game"]


def test_a_prompt_has_tokens_and_on_request_what_to_grey_out(call, game):
    option = call("prompt", game=game, player="p1")["options"][4]
    click = {"game": game, "player": "p1", "action": "mark b2", "token": option["token"]}
    assert call("why_not", **click) is None
    call("apply", **click)

    prompt = call("prompt", game=game, player="p2", unavailable=True, undoable=True)

    assert call.error("apply", **click)["refusal"]["condition"] == "stale"
    assert [(o["text"], o["refusal"]["condition"]) for o in prompt["unavailable"]] == [("B2", "empty")]
    assert all(option["undoable"] for option in prompt["options"])
    assert len(call("scene", game=game, player=None)["pieces"]) == 1


def test_a_person_plays_a_bot_at_a_table_that_is_stored_and_restored(call, game):
    status = call("new_table", game=game, bots={"p2": "random"}, names={"p1": "Ann"}, turn_limit=600, seed=1)
    assert status["wake_at"] == call("update", game=game, player=None)["turn_deadlines"]["p1"]
    save = call("dump_table", game=game)
    tokens = call("preview", game=game, player="p1", steps=["mark b2"])["tokens"]
    assert call("act", game=game, player="p1", tokens=tokens)["bots_to_play"]
    assert [step["text"] for step in call("draft", game=game, player="p1")] == ["B2"]
    seen = call("update", game=game, player="p1")
    call("undo", game=game, player="p1", token=seen["undo_token"])
    assert call("update", game=game, player="p1", cursor=seen["cursor"])["steps"][0]["changes"]
    call("rename", game=game, player="p1", name="Bo")
    call("set_bot", game=game, player="p1", bot="greedy")
    while (status := call("tick", game=game))["bots_to_play"]:
        pass

    restored = call("load_table", save=save, journal=json.dumps(call("journal", game=game)))

    assert status["over"]
    assert restored | {"game": game} == status
    assert restored["seats"]["p1"] == {"name": "Bo", "bot": "greedy"}


def test_a_game_at_a_table_is_changed_only_through_it(call, game):
    assert "new_table" in call.error("update", game=game, player=None)["message"]
    assert "from a module" in call.error("new_table", game=game, bots={"p2": "this:Bot"})["message"]
    call("new_table", game=game)

    for method, params in [
        ("apply", {"player": "p1", "action": "mark b2"}),
        ("undo_last", {}),
        ("new_table", {}),
        ("set_bot", {"player": "p1", "bot": "this:Bot"}),
    ]:
        assert call.error(method, game=game, **params)["kind"] == "usage"
    assert call.error("load_table", save=call("dump_table", game=game), journal="{}")["kind"] == "save"
    call("close", game=game)
    assert call.error("tick", game=game)["kind"] == "unknown_game"
