"""What `resample` keeps, and what it forgets."""

import json
import pickle
from collections import Counter
from textwrap import indent

import pytest

import shogun_rules as sr
from shogun_rules.engine.api import inspect
from support.auction import auction, in_turns
from support.games import play, play_on, rules_of, seen_by, state


def dealt(*cards):
    return play(auction().new_game(2, chance="manual"), *(f"draw {card}" for card in cards))


def test_hidden_cards_are_dealt_again_fairly_from_what_the_player_has_not_seen():
    game = dealt("crown", "crown", "bell", "bell")

    hands = [state(game.resample("p1", seed), "p2")["hand"]["p2"]["items"] for seed in range(500)]

    # p1 holds two of the four crowns, so a fifth of the 1,000 cards are crowns: within four deviations.
    cards = sum(map(Counter, hands), Counter())
    assert cards.total() == 1000
    assert 150 < cards["crown"] < 250


def test_a_resample_looks_the_same_to_its_player_and_leaves_the_game_alone():
    game = play(dealt("crown", "acorn", "bell", "bell"), "p1: mark crown", "p2: mark bell", "p2: bid 2")
    before = game.dumps()

    for seed in range(20):
        assert seen_by(game.resample("p1", seed), "p1") == seen_by(game, "p1")
    assert game.dumps() == before


def test_a_secret_choice_is_made_again_through_its_own_conditions():
    game = play(dealt("crown", "acorn", "bell", "bell"), "p2: mark bell", "p2: bid 2")

    guesses = [inspect(game.resample("p1", seed)).whole_state() for seed in range(200)]

    made = {(guess["marked"]["p2"], guess["bid"]["p2"]) for guess in guesses}
    worth = {"acorn": 1, "bell": 2, "crown": 3}
    assert made == {(card, bid) for card in worth for bid in range(worth[card] + 1)}
    assert all(guess["marked"]["p2"] in guess["hand"]["p2"]["items"] for guess in guesses)


@pytest.mark.parametrize("written", [sr.Game.dumps, pickle.dumps], ids=["save", "pickle"])
def test_nothing_of_the_real_secrets_is_left_in_a_resample(written):
    one = play(dealt("crown", "acorn", "bell", "bell"), "p2: mark bell", "p2: bid 2", "p1: mark acorn")
    other = play(dealt("crown", "acorn", "acorn", "crown"), "p1: mark acorn", "p2: mark crown", "p2: bid 0")

    assert written(one.resample("p1", 5)) == written(other.resample("p1", 5))


def test_the_dice_to_come_are_drawn_afresh():
    game = in_turns()

    rolled = {state(play(game.resample("p1", seed), "gamble"))["points"]["p1"] for seed in range(60)}

    assert rolled == {1, 2, 3, 4, 5, 6}
    assert json.loads(game.resample("p1", 1).dumps())["seed"] != json.loads(game.dumps())["seed"]


def test_a_resample_follows_the_game_as_it_moves_on():
    game = in_turns()
    game.resample("p1")

    play(game, "boast")

    assert state(game.resample("p1"))["points"]["p1"] == 1


DEAL = """
setup deal
table card(rank: Int)
  low   1
  high  2
state
  deck: bag of card = {low: 6, high: 6}  seen by nobody, size seen by all
  kept: bag of card  seen by p2, size seen by all CLAUSE
pool cards: deck, kept
phase deal
  move {high: COUNT} from deck to kept
phase play
  p1 chooses again from [true]
"""


@pytest.mark.parametrize("clause", [", only if it == high", "\ninvariant only_high: low not in kept"])
def test_a_deal_keeps_to_only_if_and_to_the_invariants(clause):
    game = rules_of(DEAL.replace("CLAUSE", clause).replace("COUNT", "2")).new_game(2)

    assert all(state(game.resample("p1", seed), "p2")["kept"]["items"] == {"high": 2} for seed in range(30))


def test_running_out_of_tries_is_reported_as_such():
    text = DEAL.replace("CLAUSE", "\ninvariant only_high: low not in kept").replace("COUNT", "30")
    game = rules_of(text.replace("low: 6, high: 6", "low: 90, high: 30")).new_game(2)

    with pytest.raises(sr.ResampleError, match=r"200 tries.*only_high"):
        game.resample("p1", 1)


@pytest.mark.parametrize("name", ["senji", "edo", "kuhn_poker"])
def test_a_resample_at_any_point_saves_and_plays_to_the_end(name):
    rules = sr.load(name)
    game = rules.new_game(rules.players[0], 2)

    for seed in range(12):
        player = game.players[seed % len(game.players)]
        guess = play_on(game, seed, decisions=47 if name != "kuhn_poker" else 1).resample(player, seed)
        loaded = sr.loads(guess.dumps())

        assert seen_by(loaded, player) == seen_by(game, player)
        assert inspect(guess).breaches() == []
        assert play_on(loaded).result == play_on(guess).result


THROW = """
table sign
  rock
  paper
  scissors
state thrown: sign?  seen by p2
phase play
CHOICE
  p1 chooses guess from sign
  end shown "It was {thrown}."
"""


@pytest.mark.parametrize(
    ("choice", "action", "possible"),
    [
        ("p2 chooses thrown from sign as throw", "throw rock", {"rock", "paper", "scissors"}),
        ("p2 chooses mine from sign where it != paper\nthrown = mine", "mine rock", {"rock", "scissors"}),
        ("p2 may choose mine from [rock]\nthrown = mine", "pass", {"rock", None}),
        (
            "p2 chooses\n  option fist\n    thrown = rock\n  option other(s from [paper])\n    thrown = s",
            "fist",
            {"rock", "paper"},
        ),
        # Remaking this would tell a bot that p2 did not rest.
        ("p2 chooses\n  option fist\n    thrown = rock\n  option rest", "fist", {None}),
    ],
)
def test_a_secret_that_comes_straight_from_an_answer_is_made_again(choice, action, possible):
    game = play(rules_of(THROW.replace("CHOICE", indent(choice, "  "))).new_game(2, 1), action)

    assert {state(game.resample("p1", seed), "p2")["thrown"] for seed in range(40)} == possible


def test_an_old_choice_that_can_no_longer_be_asked_does_not_stop_a_resample():
    choice = "  p2 chooses thrown from sign where not spent\n  spent = true"
    game = play(rules_of("state spent: Bool" + THROW.replace("CHOICE", choice)).new_game(2, 1), "thrown rock")

    assert {state(game.resample("p1", seed), "p2")["thrown"] for seed in range(40)} == {
        "rock",
        "paper",
        "scissors",
    }


def test_bags_that_only_move_and_draw_change_are_dealt_again_without_a_pool():
    text = DEAL.replace("CLAUSE", "").replace("COUNT", "2").replace("pool cards: deck, kept", "")
    game = rules_of(text.replace("low: 6, high: 6", "low: 1, high: 2")).new_game(2)

    kept = {str(state(game.resample("p1", seed), "p2")["kept"]["items"]) for seed in range(30)}

    assert kept == {"{'high': 2}", "{'low': 1, 'high': 1}"}


def test_dice_are_rolled_again_as_many_as_the_player_sees():
    text = """
    state
      left: Int = 3
      cup: bag of Int  seen by p2, size seen by all
    phase play
      roll left of 1..6 into cup
      left -= 1
      p1 chooses again from [true]
    """

    assert state(rules_of(text).new_game(2, 1).resample("p1", 1), "p2")["cup"]["size"] == 3
