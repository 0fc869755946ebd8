import json
import random

import attrs
import pytest

import shogun_rules as sr
from shogun_rules.adapters.protocol import session
from support.protocol import Client
from support.settings import budget


@pytest.fixture
def call():
    return Client()


def poker(call, first="king", second="jack"):
    game = call("new_game", rules="kuhn_poker", players=2, chance="manual")["game"]
    for card in (first, second):
        call("apply", game=game, player="(chance)", action=f"draw {card}")
    return game


@pytest.mark.parametrize(("name", "players"), [*budget([], [("senji", 3)]), ("edo", 2), ("kuhn_poker", 2)])
def test_a_whole_game_is_the_librarys(call, name, players):
    twin, rng, steps = sr.load(name).new_game(players, seed=5), random.Random(1), 0
    status = call("new_game", rules=name, players=players, seed=5)
    game = status["game"]
    while not status["over"]:
        player = rng.choice(status["to_act"])
        if steps % budget(150, 10) == 0:
            assert call("view", game=game, player=player) == twin.view(player)
            listed = call("actions", game=game, player=player)
            assert [(a["text"], a["data"], a["id"]) for a in listed] == [
                (str(a), a.data, a.id) for a in twin.actions(player)
            ]
            assert [
                (o["action"], o["text"]) for o in call("prompt", game=game, player=player)["options"]
            ] == [
                (action, option.text)
                for action, option in zip(listed, twin.prompt(player).options, strict=True)
            ]
        action = rng.choice(twin.actions(player))
        twin.apply(player, action)
        status = call("apply", game=game, player=player, action=str(action))
        assert status["to_act"] == list(twin.to_act)
        steps += 1
    assert status["result"] == twin.view(None)["result"]
    for viewer in (twin.players[0], None):
        assert call("events", game=game, player=viewer, since=2) == [
            attrs.asdict(event) for event in twin.events(viewer)[2:]
        ]
    assert call("prompt", game=game, player=twin.players[0]) is None


@pytest.mark.parametrize("name", ["senji", "edo", "tic_tac_toe"])
def test_the_rules_can_be_read(call, name):
    rules, told = sr.load(name), call("describe", rules=name)
    assert (told["constants"], told["tables"], told["graphs"]) == (
        rules.constants,
        rules.tables,
        rules.graphs,
    )
    assert told["subsets"] == {str(count): rules.subsets(count) for count in told["players"]}
    assert told["descriptions"] == rules.descriptions


def test_the_catalogue_of_actions_comes_in_pages(call, monkeypatch):
    monkeypatch.setattr(session, "ACTIONS_PER_REPLY", 2)
    page = call("all_actions", rules="tic_tac_toe", start=3)
    assert page["total"] == 9
    assert [(a["id"], a["text"]) for a in page["actions"]] == [(3, "mark a2"), (4, "mark b2")]
    assert call("all_actions", rules="tic_tac_toe", start=10**30)["actions"] == []


def test_games_are_held_apart_and_a_name_is_never_used_again(call):
    first = poker(call)
    second = call("copy", game=first)["game"]
    call("apply", game=first, player="p1", action="bet")
    assert [call("status", game=game)["to_act"] for game in (first, second)] == [["p2"], ["p1"]]
    assert call("close", game=second) is None
    third = poker(call)
    assert call.error("status", game=second)["kind"] == "unknown_game"
    assert call("about")["games"] == [first, third]


def test_there_is_a_limit_on_open_games(call, monkeypatch):
    monkeypatch.setattr(session, "MAX_GAMES", 2)
    first, _ = poker(call), poker(call)
    assert call.error("copy", game=first)["kind"] == "too_many_games"
    call("close", game=first)
    assert poker(call)


def test_manual_chance_has_exact_odds(call):
    game = call("new_game", rules="kuhn_poker", players=2, chance="manual")["game"]
    odds = {a["text"]: a["probability"] for a in call("actions", game=game, player="(chance)")}
    assert odds == {"draw jack": [1, 3], "draw queen": [1, 3], "draw king": [1, 3]}


def test_a_seed_too_long_for_a_json_number_goes_as_text(call):
    seed = 2**200 + 1
    game = call("new_game", rules="senji", players=3, seed=str(seed))["game"]
    assert call("view", game=game, player="red") == sr.load("senji").new_game(3, seed).view("red")


def test_a_refusal_names_its_condition_and_changes_nothing(call):
    game = call("new_game", rules="tic_tac_toe", players=2)["game"]
    call("apply", game=game, player="p1", action="mark b2")
    before = call("dumps", game=game)
    error = call.error("apply", game=game, player="p2", action="mark b2")
    assert (error["kind"], error["refusal"]["condition"]) == ("illegal_action", "empty")
    assert call("why_not", game=game, player="p2", action="mark b2") == error["refusal"]
    assert call("why_not", game=game, player="p2", action="mark a1") is None
    assert call.error("apply", game=game, player="p2", action="mark z9")["kind"] == "unknown_action"
    assert call("dumps", game=game) == before


def test_a_player_undoes_only_what_showed_nothing_and_a_referee_anything(call):
    game = poker(call)
    call("apply", game=game, player="p1", action="bet")
    assert call("can_undo", game=game, player="p1") is True
    assert call("undo", game=game, player="p1")["to_act"] == ["p1"]
    call("apply", game=game, player="p1", action="bet")
    call("apply", game=game, player="p2", action="call")
    assert call("can_undo", game=game, player="p2") is False
    assert call.error("undo", game=game, player="p2")["kind"] == "illegal_action"
    assert call("undo_last", game=game)["to_act"] == ["p2"]


def test_the_clock_ends_a_timed_phase(call):
    status = call("new_game", rules="senji", players=3, seed=1)
    game = status["game"]
    assert call.error("expire", game=game)["kind"] == "illegal_action"
    while status["time_limit"] is None:
        player = status["to_act"][0]
        action = call("actions", game=game, player=player)[0]["text"]
        status = call("apply", game=game, player=player, action=action)
    assert (status["phase"], status["time_limit"]) == ("winter", 4 * 60)
    assert call("expire", game=game)["time_limit"] is None


def test_a_resample_keeps_my_card_and_deals_theirs_afresh(call):
    game, dealt = poker(call, "king", "jack"), set()
    for seed in range(12):
        other = call("resample", game=game, player="p1", seed=seed)["game"]
        dealt.add(tuple(call("view", game=other, player=p)["state"]["hand"][p] for p in ("p1", "p2")))
    assert dealt == {("king", "jack"), ("king", "queen")}


def test_no_reply_about_a_player_depends_on_what_they_cannot_see():
    def transcript(theirs):
        call = Client()
        game = poker(call, "king", theirs)
        asked = [
            (method, {"game": game, "player": "p1"}) for method in ("view", "events", "prompt", "can_undo")
        ]
        asked += [("apply", {"game": game, "player": "p1", "action": a}) for a in ("call", "x", "bet")]
        asked += [("status", {"game": game}), ("apply", {"game": game, "player": "p2", "action": "fold"})]
        return [call.ask(*request) for request in asked * 2], call("view", game=game, player="p2")

    (mine, theirs), (mine_again, theirs_again) = transcript("jack"), transcript("queen")
    assert mine == mine_again
    assert theirs != theirs_again


def test_a_save_moves_between_sessions_and_the_library_with_its_variants(call):
    game = call("new_game", rules="senji", variants=["short_game"], players=3, seed=2)["game"]
    save, other = call("dumps", game=game), Client("edo")
    loaded = other("loads", save=save)["game"]
    assert other("view", game=loaded, player="red") == sr.loads(save).view("red")
    assert other("describe", game=loaded)["constants"]["winning_honour"] == 40
    replayed = other("loads", save=save, rules="senji")["game"]
    assert other("describe", game=replayed)["constants"]["winning_honour"] == 60
    assert other.error("loads", save=save[:-9])["kind"] == "save"


def test_arguments_that_the_game_refuses(call):
    game = poker(call)
    assert call.error("new_game", rules="senji", players=2)["kind"] == "usage"
    assert call.error("new_game", rules="senji", players=3, seed=2**300)["kind"] == "usage"
    assert call.error("view", game=game, player="p9")["kind"] == "usage"
    assert call.error("describe", game=game, rules="edo")["kind"] == "usage"


def test_a_fault_in_the_rules_is_located_and_leaves_the_game_open(tmp_path):
    path = tmp_path / "pit.rules"
    path.write_text(
        'game pit "Pit"\nplayers 1\nround dig\nstate\n  depth: Int  at least 0\n'
        'phase dig\n  p1 chooses n from 0..1 "How far?"\n  depth -= n\n'
    )
    call = Client(str(path))
    game = call("new_game", players=1)["game"]
    error = call.error("apply", game=game, player="p1", action="n 1")
    assert (error["kind"], error["diagnostics"][0]["line"]) == ("rules", 8)
    assert call("apply", game=game, player="p1", action="n 0")["round"] == 2


def test_a_fault_of_our_own_costs_no_game(call, monkeypatch):
    game = poker(call)
    monkeypatch.setattr(sr.Game, "dumps", lambda _: json.loads(None))
    assert call.error("dumps", game=game)["kind"] == "internal"
    assert call("status", game=game)["to_act"] == ["p1"]
