"""The scene as data, and the names that tie drawn things to options."""

import json
from xml.etree import ElementTree

import pytest

import shogun_rules as sr
from shogun_rules.render import board, scene
from support.games import play, play_on, rules_of
from support.pictures import isles

CREW = """
table sailor
  ann
  bob
show crew as piece for one in sailor, here in isle where here == east
  at = here
  label = "Sailor {one}"
show captain as fact
  panel = "Ship"
  label = "Captain"
  value = bob
"""


def names_in_svg(svg):
    groups = (one for one in ElementTree.fromstring(svg).iter() if "data-names" in one.attrib)
    return {(one.get("class"), name) for one in groups for name in one.get("data-names").split()}


def test_the_scene_holds_the_places_links_and_pieces_that_the_rules_show():
    game = play(isles().new_game(2, seed=1), "p1: offer 2", "p2: offer 1", "p1: sail middle")

    found = scene(game, "p1")

    assert json.loads(json.dumps(found)) == found
    assert [(p["name"], p["label"], p["x"]) for p in found["places"]] == [
        ("isle:west", "West", 0),
        ("isle:middle", "Middle", 1),
        ("isle:east", "East", 2),
    ]
    assert [(p["at"], p["owner"], p["icon"]) for p in found["pieces"]] == [
        ("isle:middle", "p1", "ship"),
        ("isle:west", "p2", "ship"),
    ]
    assert found["scores"] == {"p1": 1, "p2": 0}
    bids = [fact["value"] for panel in found["panels"] for fact in panel["facts"] if fact["label"] == "Bid"]
    assert bids == ["2", "hidden"]


def test_a_number_made_from_a_secret_is_withheld_beside_that_secret():
    doubled = 'show doubled as fact\n  panel = "Twice"\n  label = "{2 * bid[p2]}"\n  value = bid[p2]\n'
    game = play(isles(doubled).new_game(2, seed=1), "p1: offer 2", "p2: offer 3")

    facts = [scene(game, player)["panels"][-1]["facts"][0] for player in game.players]

    assert [(fact["label"], fact["value"]) for fact in facts] == [("?", "hidden"), ("6", "3")]


def test_each_link_is_given_once():
    ways = "show ways as link for here in isle, there in ferry[here]\n  from = here\n  to = there\n"

    assert scene(isles(ways).new_game(2))["links"] == [
        {"from": "isle:west", "to": "isle:middle", "style": "road"},
        {"from": "isle:middle", "to": "isle:east", "style": "road"},
    ]


def test_things_are_named_by_their_rows_in_the_scene_and_in_the_svg():
    game = isles(CREW).new_game(2, seed=1)
    (gem,) = game.view("p1")["state"]["hand"]["p1"]["items"]

    found = scene(game, "p1")

    assert [piece["names"] for piece in found["pieces"]] == [[], [], ["sailor:ann"], ["sailor:bob"]]
    assert [card["names"] for card in found["panels"][0]["facts"][0]["cards"]] == [[f"gem:{gem}"]]
    assert found["panels"][2]["facts"][0]["names"] == ["sailor:bob"]
    assert names_in_svg(board(game, "p1")) == {
        *(("place", f"isle:{isle}") for isle in ("west", "middle", "east")),
        ("token", "sailor:ann"),
        ("token", "sailor:bob"),
        ("token", f"gem:{gem}"),
        ("fact", "sailor:bob"),
    }


@pytest.mark.parametrize("name", ["senji", "edo"])
def test_a_scene_rests_on_no_secret(name):
    game = sr.load(name).new_game(3, seed=3)
    for seed in range(3):
        play_on(game, seed, decisions=40)
        for viewer in (game.players[0], None):
            assert scene(game, viewer) == scene(game.resample(viewer, seed), viewer)


def test_a_card_whose_face_is_worked_out_is_still_named_by_its_row():
    game = sr.load("senji").new_game(3, seed=3)
    player = game.players[0]
    while not (held := game.view(player)["state"]["cards"][player]["items"]):
        play_on(game, 1, decisions=1)

    assert {("token", f"diplomacy_card:{card}") for card in held} <= names_in_svg(board(game, player))


def test_rules_with_no_show_have_their_view_as_tables():
    text = "state coins[player]: Int = 3\nphase play\n  p1 chooses done from [true]\n  end over\n"

    assert scene(rules_of(text).new_game(2))["tables"] == [[["", "p1", "p2"], ["coins", "3", "3"]]]


def test_a_place_also_has_the_name_that_it_picks():
    game = sr.load("connect_four").new_game(2)

    third_column = [place["name"] for place in scene(game)["places"] if place["picks"] == "Int:3"]

    assert sorted(third_column) == [f"cell:c{row}" for row in range(1, 7)]
    assert {("place", "Int:3"), ("area", "Int:3")} <= names_in_svg(board(game))
