"""A picture follows the view: equal views give equal pictures, and each number drawn is the view's."""

import re
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import shogun_rules as sr
from shogun_rules.engine.api import ShowEvaluator
from shogun_rules.engine.saves import recordings as saves
from shogun_rules.render import board
from shogun_rules.render.drawing.pictures import Painter
from shogun_rules.render.replay import Replay, Viewer
from shogun_rules.render.replay_page import replay_page
from support.games import SHIPPED, label, play, play_on, rules_of, state
from support.pictures import labels, reading, tooltips
from support.settings import budget


def page_of(game, viewer):
    return replay_page(Replay(saves.read(saves.dumps(game)), Viewer(viewer)))


def numbers(game, viewer, sees_all=False):
    """Each number of each shape, with the show, the property and the place or panel that it belongs to."""
    evaluator = ShowEvaluator(game.rules, len(game.players), viewer, sees_all=sees_all)
    found = {("score", *pair) for pair in evaluator.scores(game).items() if pair[1] is not None}
    for show in evaluator.shows(game):
        for shape in show.shapes:
            where = shape.get("panel"), shape.get("at"), shape.get("owner")
            for key, value in shape.items():
                found |= {
                    (show.name, key, where, number)
                    for number in re.findall(r"\d+", value.words)
                    if not value.words.endswith("hidden")
                }
    return found


@pytest.mark.parametrize("ruleset", SHIPPED, ids=label)
def test_a_shipped_picture_is_whole_true_and_rests_on_no_secret(ruleset):
    rules = sr.load(*ruleset)
    game = rules.new_game(rules.players[-1], seed=2)
    for seed in range(budget(1 if ruleset[1] else 4, 30)):
        play_on(game, seed, decisions=131 if seed or ruleset[1] else 9)
        true_numbers = numbers(game, None, sees_all=True)
        for viewer in (game.players[0], None):
            picture, twin = board(game, viewer), game.resample(viewer, seed)
            assert "Not drawn" not in labels(picture)
            assert picture == board(twin, viewer)
            assert numbers(game, viewer) <= true_numbers
    twins = [game.resample(None, seed) for seed in (1, 2)]
    assert page_of(twins[0], None) == page_of(twins[1], None)


def test_senji_draws_the_sizes_in_the_view():
    game = sr.load("senji").new_game(4, seed=7)
    for seed in range(budget(4, 30)):
        now, words = state(game), reading(board(game))
        assert f"Hanafuda deck {now['deck']['size']} Samurai deck {now['samurai_deck']['size']}" in words
        for name, variable in (("Hanafuda", "hand"), ("Diplomacy", "cards")):
            sizes = [now[variable][player]["size"] for player in game.players]
            assert re.findall(rf"{name} (\d+) hidden", words) == [str(size) for size in sizes if size]
        play_on(game, seed, decisions=97)


# Each player digs in secret for a number of gems of one kind, and the game waits.
HOARD = """
score worth
table gem(price: Int)
  ruby  5
  opal  2
state
  hoard[player]: bag of gem  {seen}
  dug[player]: Int           seen by player
  kind[player]: gem = ruby   seen by player
def worth(p: player): Int = {number}
phase play
  together for p in players
    p chooses kind[p] from gem as seek
    p chooses dug[p] from 0..3 as dig
    hoard[p] = {{kind[p]: dug[p]}}
  p1 chooses done from [true]
  end over
show camp as site
  at = 1
show plain as fact for p in players
  panel = p
  label = "Plain"
  value = {number}
show worded as fact for p in players
  panel = p
  label = "Worded"
  value = "{{worth(p)}} of 9"
"""
PRICES = {"ruby": 5, "opal": 2}
NUMBERS = {
    "size(hoard[p])": lambda kind, dug: dug,
    "size(hoard[p]) * 2 + 1": lambda kind, dug: dug * 2 + 1,
    "hoard[p][opal]": lambda kind, dug: dug * (kind == "opal"),
    "sum(one.price for one in hoard[p])": lambda kind, dug: dug * PRICES[kind],
    "dug[p] + 1": lambda kind, dug: dug + 1,
    "kind[p].price": lambda kind, dug: PRICES[kind],
}
OPEN, SIZED, SECRET = "", "seen by player, size seen by all", "seen by player"
DIGS = st.tuples(st.sampled_from(list(PRICES)), st.integers(0, 3))


@cache
def hoard_rules(seen, number):
    return rules_of(HOARD.format(seen=seen, number=number))


def dug(rules, dig):
    kind, amount = dig
    return play(rules.new_game(2, seed=1), f"p1: seek {kind}", f"p1: dig {amount}", "seek ruby", "dig 1")


@pytest.mark.parametrize("number", NUMBERS)
@pytest.mark.parametrize("seen", [OPEN, SIZED, SECRET])
@settings(max_examples=budget(6, 60), derandomize=True, deadline=None)
@given(first=DIGS, second=DIGS)
def test_a_number_is_drawn_if_the_view_gives_it_and_is_never_wrong(seen, number, first, second):
    one, other = (dug(hoard_rules(seen, number), dig) for dig in (first, second))
    true = str(NUMBERS[number](*first))
    is_public = "hoard" in number and (seen == OPEN or (seen == SIZED and number.startswith("size")))

    for viewer in ("p1", "p2", None):
        drawn = re.search(r"worth (\S+) Plain (\S+) Worded (\S+) of 9", reading(board(one, viewer))).groups()
        if is_public or viewer == "p1":
            assert drawn == (true, true, true)
        else:
            assert set(drawn) <= {true, "?", "hidden"}
        if one.view(viewer) == other.view(viewer):
            assert board(one, viewer) == board(other, viewer)
            assert page_of(one, viewer) == page_of(other, viewer)


@pytest.mark.parametrize("seen", [OPEN, SIZED, SECRET])
def test_following_a_game_notices_that_only_a_size_has_changed(seen):
    rules = hoard_rules(seen, "size(hoard[p])")
    follower = Painter(rules.new_game(2), None)
    for amount in (0, 1, 3, 0):
        game = dug(rules, ("ruby", amount))
        assert follower.picture(game) == Painter(game, None).picture(game)


def test_a_count_that_depends_on_a_secret_is_left_off_its_piece():
    extra = "show crew as piece for p in players\n  at = 1\n  owner = p\n  count = dug[p] + 1\n"
    game = dug(rules_of(HOARD.format(seen=SECRET, number="0") + extra), ("ruby", 3))
    assert tooltips(board(game, "p1")) == ["p1, crew, 4", "p2, crew"]
