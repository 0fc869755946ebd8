"""What a prompt says on request: the options to grey out, and which steps can be taken back."""

import random

import pytest

from support.auction import auction
from support.games import play, rules_of
from support.market import market, winter

SHOP = """
table ware(cost: Int)
  cup    1
  sword  5
  crown  9
state
  stock: bag of ware = {cup, sword}
  secret: Int = 7  seen by nobody
  purse: Int = 2
phase play
  p1 chooses
    option leave
      purse = 0
OPTIONS
"""


def greyed(options):
    indented = "\n".join(f"    {line}" for line in options.split("\n"))
    prompt = rules_of(SHOP.replace("OPTIONS", indented)).new_game(2).prompt("p1", unavailable=True)
    return [
        (option.text, option.refusal.text, option.action and str(option.action))
        for option in prompt.unavailable
    ]


def test_what_is_on_offer_and_fails_a_condition_is_greyed_out():
    options = 'option buy(w from stock) "Buy a {w}"\n  require cash: w.cost <= purse "It costs {w.cost}."'

    assert greyed(options) == [("Buy a sword", "It costs 5.", "buy sword")]


def test_many_that_fail_alike_are_left_out_or_told_once():
    options = 'option bid(n from 0..90)\n  require cash: n <= LIMIT "Too dear."'

    assert greyed(options.replace("LIMIT", "purse")) == []
    assert greyed(options.replace("LIMIT", "-1")) == [("Bid", "Too dear.", None)]


def test_a_condition_on_the_first_argument_is_told_once_for_it():
    options = 'option buy(w from stock, n from 0..90)\n  require cash: w.cost <= purse "Too dear."'

    assert greyed(options) == [("Buy sword", "Too dear.", None)]


def test_a_label_for_an_illegal_action_shows_no_secret_and_meets_no_fault():
    peek = 'option peek "It is {secret}"\n  require rich: purse > 5 "Too poor."'
    share = 'option share "Share by {10 mod (purse - 2)}"\n  require some: purse != 2 "Not by nought."'

    assert "7" not in greyed(peek)[0][0]
    assert greyed(share) == [("Share", "Not by nought.", "share")]


def test_senjis_talks_grey_out_a_few_options_each_with_its_real_refusal():
    game = play(winter(), "green: make_offer red openly", "green: give green_trade_2", "green: propose")

    listed = game.prompt("red", unavailable=True).unavailable

    assert game.prompt("red").unavailable == ()
    assert listed[0].refusal.condition == "offers_answered"
    assert len(listed) <= 4
    assert all(game.why_not("red", option.action) == option.refusal for option in listed if option.action)


@pytest.mark.parametrize("start", [market, lambda: auction().new_game(3, 1)])
def test_an_option_says_whether_it_can_be_taken_back(start):
    game, rng, said = start(), random.Random(1), set()
    while not game.over:
        player = rng.choice(game.to_act)
        for option in game.prompt(player, undoable=True).options:
            after = game.copy()
            after.apply(player, option)
            assert option.undoable is after.can_undo(player)
            said.add(option.undoable)
        game.apply(player, rng.choice(game.actions(player)))

    assert said == {False, True}
