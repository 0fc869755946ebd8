import re
import subprocess
import sys
from collections import Counter

import pytest

import shogun_rules as sr
from shogun_rules.engine.api import ShowEvaluator
from shogun_rules.render import board
from shogun_rules.render.drawing.art import COLOURS
from shogun_rules.render.drawing.pictures import Painter, empty_map
from support.games import SHIPPED, play, play_on, rules_of, state
from support.pictures import ISLES, isles, labels, reading, tooltips
from support.rulesets import house_rule
from support.settings import budget


def senji_in_summer():
    game = sr.load("senji").new_game(4, seed=3)
    return play_on(game, until=lambda game: game.phase == "summer")


def test_senji_shows_places_owners_units_and_samurai():
    game = senji_in_summer()
    now, tables, picture = state(game), game.rules.tables, board(game)
    for name, cells in tables["place"].items():
        assert (cells["title"].upper() if cells["home"] else cells["title"]) in labels(picture), name
    expected = [f"{owner}, fortress" for owner in now["owner"].values()]
    for player in game.players:
        expected += [f"{player}, units, {count}" for count in now["units"][player].values() if count]
        heroes = now["retinue"][player]["items"]
        expected += [f"{player}, samurai, {tables['samurai'][hero]['title']}" for hero in heroes]
        assert f"honour {now['honour'][player]}" in reading(picture)
    assert Counter(t for t in tooltips(picture) if re.match(r"\w+, (fortress|units|samurai)", t)) == Counter(
        expected
    )
    assert labels(picture).count("not in play") == 6


def test_senji_shows_an_order_to_its_owner_and_to_all_once_revealed():
    game = senji_in_summer()

    def orders(player):
        return Counter(t for t in tooltips(board(game, player)) if t.startswith("order"))

    own = [
        order for here, order in state(game, "red")["order_at"].items() if state(game)["owner"][here] == "red"
    ]
    assert orders(None) == {"order, face down": 12}
    assert orders("red") == Counter(
        [f"order, face down, {order}" for order in own] + ["order, face down"] * 9
    )
    here = next(here for here, owner in state(game)["owner"].items() if owner == "green")
    order = state(game, "green")["order_at"][here]
    play(game, f"activate {here}")
    assert orders(None) == {"order, face down": 11, f"order, revealed, {order}": 1}


def senji_in_winter(variants=()):
    return play_on(sr.load("senji", variants).new_game(4, seed=3), until=lambda game: game.phase == "winter")


@pytest.mark.parametrize(("manner", "viewers"), [("openly", 5), ("secretly", 2)])
def test_senji_shows_an_offer_to_those_who_may_see_it(manner, viewers):
    steps = [
        f"make_offer green {manner}",
        "give red_trade_2",
        "ask_for_card",
        "ask green_relative_5",
        "propose",
    ]
    game = play(senji_in_winter(), *(f"red: {step}" for step in steps))
    offer = f"Offer: red to green, {manner} Gives trade 2 Asks for relative 5"
    everyone = [*game.players, None]
    assert [viewer for viewer in everyone if offer in reading(board(game, viewer))] == everyone[:viewers]


def test_senji_shows_a_bid_face_down_and_after_a_tie_face_up():
    game = senji_in_winter()
    for player in ("red", "green"):
        play(game, f"{player}: bid_on first_blue", f"{player}: bid {player}_relative_3")
    prize = state(game)["on_sale"]["first_blue"].replace("_", " ")
    assert f"Bids for {prize} red, face down 1 hidden green, face down 1 hidden" in reading(board(game))
    assert "red, face down red relative 3 green, face down 1 hidden" in reading(board(game, "red"))
    game.expire()
    assert f"Bids for {prize} Face up relative 3 relative 3" in reading(board(game))


def test_senji_shows_a_cards_title(tmp_path):
    game = senji_in_winter([house_rule(tmp_path, "senji", 'set red_relative_5.title = "The heir"')])
    assert "The heir (relative 5)" in labels(board(game, "red"))


def test_senji_keeps_its_straits_when_provinces_get_other_titles(tmp_path):
    def straits(variants):
        shows = ShowEvaluator(sr.load("senji", variants), 6, None).shows()
        (links,) = [show.shapes for show in shows if show.name == "straits"]
        return {(link["from"].data, link["to"].data) for link in links}

    renamed = house_rule(tmp_path, "senji", 'set iyo.title = "Иё"\nset hizen.title = "肥前"')
    assert straits([renamed]) == straits([])
    assert {("nagato", "hizen"), ("iyo", "bungo"), ("kii", "tosa")} <= straits([renamed])
    assert not {("iyo", "tosa"), ("hizen", "bungo"), ("omi", "kii")} & straits([renamed])


@pytest.mark.parametrize("players", [2, 3, 4])
def test_edo_shows_the_side_in_play_with_buildings_samurai_and_merchant(players):
    game = sr.load("edo").new_game(players, seed=1)
    play_on(game, until=lambda game: game.round and any(b["size"] for b in state(game)["samurai"].values()))
    now, picture = state(game), board(game)
    titles = {
        game.rules.tables["space"][here]["title"].upper() for here in game.rules.subsets(players)["place"]
    }
    others = {cells["title"].upper() for cells in game.rules.tables["space"].values()} - titles
    assert titles <= {text.upper() for text in labels(picture)}
    assert not others & {text.upper() for text in labels(picture)}
    expected = ["merchant"] + [
        f"{p}, samurai" for p, bag in now["samurai"].items() for _ in range(bag["size"])
    ]
    for city, kinds in now["buildings"].items():
        expected += [f"{p}, {kind}" for p, kind in zip(now["builders"][city], kinds, strict=True)]
    assert len(expected) > players + 1
    assert Counter(t for t in tooltips(picture) if re.match(r"p\d, |merchant", t)) == Counter(expected)


@pytest.mark.parametrize("name", ["senji", "edo"])
def test_no_variant_that_ships_loses_a_drawing(name):
    def drawings(variants):
        rules = sr.load(name, variants)
        return {show.name for show in ShowEvaluator(rules, rules.players[0], None).shows()}

    for game, variants in SHIPPED:
        assert game != name or drawings(variants) >= drawings(())


@pytest.mark.parametrize(("name", "viewer"), [("senji", "green"), ("edo", "p2"), ("kuhn_poker", "p1")])
def test_following_a_game_gives_the_same_pictures_as_drawing_each_afresh(name, viewer):
    rules = sr.load(name)
    game = rules.new_game(rules.players[0], seed=5)
    follower = Painter(game, viewer)
    for seed in range(budget(300, 1500)):
        assert follower.picture(game) == Painter(game, viewer).picture(game)
        play_on(game, seed, decisions=1)


def test_a_fact_is_shown_only_to_those_who_see_it():
    game = play(isles().new_game(2, seed=1), "p1: offer 2", "p2: offer 3")
    (gem,) = state(game, "p1")["hand"]["p1"]["items"]
    assert f"Hand {gem} Bid 2 p2 points 0 Hand 1 hidden Bid hidden" in reading(board(game, "p1"))
    assert reading(board(game)).count("Hand 1 hidden Bid hidden") == 2


def test_a_hidden_score_is_a_question_mark_until_the_end():
    rules = isles(text=ISLES.replace("points[player]: Int", "points[player]: Int  seen by player"))
    game = play(rules.new_game(2, seed=1), "offer 0", "offer 0", "sail middle", "sail middle")
    assert re.findall(r"points (\S+)", reading(board(game, "p2"))) == ["?", "1"]
    scores = play_on(game).result.scores
    assert re.findall(r"points (\S+)", reading(board(game))) == [str(scores["p1"]), str(scores["p2"])]


def test_rules_that_show_nothing_get_tables():
    game = isles(text=ISLES[: ISLES.index("show isles")]).new_game(2, seed=1)
    (gem,) = state(game, "p2")["hand"]["p2"]["items"]
    assert f"hand 1 hidden {gem}" in reading(board(game, "p2"))
    assert "boat West West" in reading(board(game, "p2"))
    assert gem not in board(game, "p1")
    assert empty_map(game.rules, 2) is None


def test_without_their_colours_no_two_players_look_alike():
    text = "table spot\n  here\nphase play\n  end over\nshow a as site\n  at = here\n"
    text += "show b as piece for p in players\n  at = here\n  owner = p\n"
    picture = board(rules_of(text, players="9").new_game(9))
    tokens = re.findall(r"<title>p\d, b</title>(.*?)</g></g>", re.sub(r"#[0-9a-f]{6}", "", picture))
    tokens = [re.findall(r' d="[^"]+"', token)[0] for token in tokens]
    assert len(tokens) == 9 and len(set(tokens[:6])) == 6
    assert [text for text in labels(picture) if text.startswith("#")] == ["#7", "#8", "#9"] * 2


def test_players_take_the_colour_of_their_name_or_their_seat():
    game = sr.load("senji").new_game(6)
    assert [style.colour for style in Painter(game, None).styles] == [COLOURS[p] for p in game.players]
    game = isles('show first as seat\n  owner = p2\n  colour = "red"').new_game(2)
    assert [style.colour for style in Painter(game, None).styles] == [COLOURS["blue"], COLOURS["red"]]


def test_a_new_building_is_drawn_with_no_work(tmp_path):
    lines = "after preparation\n  place_building(p1, temple, first(open_cities))"
    picture = board(sr.load("edo", ["temples", house_rule(tmp_path, "edo", lines)]).new_game(3, seed=1))
    assert "p1, temple" in tooltips(picture)
    assert "T temple" in reading(picture)


def test_a_new_province_is_drawn_with_no_work(tmp_path):
    lines = 'extend table place\n  sado "Sado" yellow 650 100\nextend graph border\n  sado: echigo, north_sea'
    assert "SADO" in labels(empty_map(sr.load("senji", [house_rule(tmp_path, "senji", lines)]), 6))


def test_the_empty_map_has_places_and_nothing_else():
    picture = empty_map(isles(), 2)
    assert (labels(picture), tooltips(picture)) == (["West", "Middle", "East"], [])


@pytest.mark.parametrize(
    ("extra", "told"),
    [
        ('show bad as fact\n  panel = p1\n  label = "A"\n  value = 1 / points[p1]', "t.rules:"),
        ("show far as site\n  at = 1\nshow bad as piece\n  at = 2", "2 is not on the map"),
        ("show bad as piece for a in 1..80, b in 1..80\n  at = west", "at most 5,000 shapes"),
        ("show bad as site for a in 1..501\n  at = a", "at most 500 places"),
    ],
)
def test_what_cannot_be_drawn_is_told_in_the_picture(extra, told):
    words = reading(board(isles(extra).new_game(2, seed=1)))
    assert told in words.partition("Not drawn")[2]
    assert "Hand 1 hidden" in words


def test_an_unknown_viewer_is_refused():
    with pytest.raises(sr.UsageError, match="did you mean 'red'"):
        board(sr.load("senji").new_game(3), "redd")


def test_a_notebook_shows_the_spectators_board_and_imports_nothing_for_it_until_then():
    script = """
import sys, shogun_rules as sr
game = sr.load("edo").new_game(2, seed=1)
assert not {"numpy", "jinja2", "shogun_rules.render.drawing"} & set(sys.modules)
print(game._repr_html_())
"""
    html = subprocess.run(
        [sys.executable, "-X", "utf8", "-c", script], capture_output=True, check=True
    ).stdout
    assert (
        html.decode().partition("\n")[2].strip()
        == board(sr.load("edo").new_game(2, seed=1)).partition("\n")[2].strip()
    )


def test_a_score_that_meets_a_fault_does_not_stop_the_picture():
    text = ISLES.replace("score points", "score share\ndef share(p: player) = 6 / points[p]")
    game = play(isles(text=text).new_game(2, seed=1), "offer 0", "offer 0", "sail middle")
    assert re.findall(r"share (\S+)", reading(board(game))) == ["6", "?"]
