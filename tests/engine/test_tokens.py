"""A token serves once, for the question and the option that the player saw."""

import pickle
import random

import pytest

import shogun_rules as sr
from support.games import play, rules_of, seen_by_all
from support.market import market, refusal_of, token, winter
from support.settings import budget


def tokens(game, player):
    return [option.token for option in game.prompt(player).options]


@pytest.mark.parametrize(
    ("phase", "action"), [("turns", "work"), ("turns", "rest"), ("talking", "doodle"), ("planning", "plan 1")]
)
def test_a_second_click_does_nothing(phase, action):
    game = market(phase)
    click = token(game, "p1", action)
    game.apply("p1", action, token=click)
    before = seen_by_all(game)

    assert refusal_of(game.apply, "p1", action, token=click) == "stale"
    assert game.why_not("p1", action, click).condition == "stale"
    assert seen_by_all(game) == before


def test_the_same_question_with_nothing_changed_needs_a_new_token():
    game = rules_of("phase play\n  repeat\n    p1 chooses\n      option wait\n        let x = 1").new_game(2)
    click = token(game, "p1", "wait")
    game.apply("p1", "wait", click)

    assert refusal_of(game.apply, "p1", "wait", click) == "stale"


def test_a_token_does_not_outlast_its_time_limit():
    text = """
    phase play
      repeat
        negotiate for p in players within 5 seconds
          p chooses word from [false, true]
    """
    game = rules_of(text).new_game(2)
    click = token(game, "p1", "word true")
    game.expire()

    assert refusal_of(game.apply, "p1", "word true", click) == "stale"


@pytest.mark.parametrize("whose", [(), ("p1",)])
def test_undo_does_not_bring_a_spent_token_back(whose):
    game = market("turns")
    click = token(game, "p1", "work")
    game.apply("p1", "work", click)
    game.undo(*whose)

    for twin in (game.copy(), pickle.loads(pickle.dumps(game)), game):
        assert refusal_of(twin.apply, "p1", "work", click) == "stale"


@pytest.mark.parametrize("phase", ["planning", "talking", "turns"])
@pytest.mark.parametrize("undone", [False, True])
def test_a_token_survives_a_copy_and_a_save_and_serves_once_there(phase, undone):
    game = market(phase)
    action = game.actions("p1")[1]
    if undone:
        game.apply("p1", action)
        game.undo("p1")
    click = token(game, "p1", str(action))

    for twin in (game.copy(), sr.loads(game.dumps()), sr.loads(game.resample("p1", 1).dumps())):
        twin.apply("p1", action, click)
        twin.undo("p1")
        assert refusal_of(twin.apply, "p1", action, click) == "stale"


def test_a_token_is_of_the_moment_of_its_prompt_whenever_it_is_read():
    game = market("turns")
    option, expected = game.prompt("p1").options[1], token(game.copy(), "p1", "work")
    play(game, "work", "work")
    newer = token(game, "p1", "work")
    option.data["colour"] = "red"

    assert pickle.loads(pickle.dumps(option)).token == option.token == expected
    assert token(game, "p1", "work") == newer


def test_a_token_is_for_one_option_of_one_player():
    game = market()
    click = token(game, "p1", "plan 1")

    assert refusal_of(game.apply, "p1", "plan 2", click) == "stale"
    assert refusal_of(game.apply, "p2", "plan 1", click) == "stale"
    assert refusal_of(game.apply, "nobody", "plan 1", click) == "seated"
    for wrong in ["", "x", click[:-1], f"1{click}", "9" * 5000]:
        assert refusal_of(game.apply, "p1", "plan 1", wrong) == "stale"
    with pytest.raises(sr.UsageError, match="token"):
        game.apply("p1", "plan 1", 7)


def test_a_click_is_stale_once_the_move_before_it_has_been_changed():
    game = play(market("turns"), "work", "rest")
    click = token(game, "p2", "work")
    game.undo("p1")
    play(game, "work", "rest")

    assert refusal_of(game.apply, "p2", "work", click) == "stale"


def test_simultaneous_answers_are_all_taken():
    game = market()
    clicks = {player: token(game, player, "plan 1") for player in game.players}
    play(game, "p3: plan 0", "p3: reserve 0")

    assert [refusal_of(game.apply, p, "plan 1", clicks[p]) for p in ("p2", "p1")] == [None, None]


def test_an_offer_remade_differently_is_stale_though_its_button_reads_the_same():
    game = play(market("talking"), "p1: offer p2 1")
    before = game.prompt("p2")
    play(game, "p1: withdraw p2", "p1: offer p2 2")

    assert game.prompt("p2") == before
    stale = [str(o.action) for o in before.options if game.why_not("p2", o, o.token)]
    assert stale == ["accept p1"]


def test_all_of_an_offers_terms_count_where_it_takes_hidden_cards():
    text = """
    state
      hand[player]: bag of Int = {1, 2}  seen by player
      price[player]: Int
    phase play
      negotiate for p in players
        repeat
          p chooses
            option mark_up
              price[p] += 1
            option buy(seller from [left_of(p)])
              move 1 from hand[seller] to hand[p]
              announce paid "It costs {price[seller]}."
    """
    game = rules_of(text).new_game(2)
    click = token(game, "p1", "buy p2")
    play(game, "p2: mark_up")

    assert refusal_of(game.apply, "p1", "buy p2", click) == "stale"


def test_others_deals_and_secret_steps_leave_my_buttons_alone():
    game = play(market("talking"), "p1: offer p2 1")
    before = tokens(game, "p2")
    play(game, "p1: doodle", "p1: offer p3 2", "p3: accept p1", "p3: doodle")
    game.undo("p3")
    play(game, "p3: finish")

    assert tokens(game, "p2") == before


def offer(game, giver, taker, how, *steps):
    return play(game, *(f"{giver}: {step}" for step in (f"make_offer {taker} {how}", *steps, "propose")))


def test_in_senji_only_a_changed_offer_goes_stale():
    asking = ("ask_for_card", "ask red_trade_2")
    game = offer(winter(), "green", "red", "openly", "give green_trade_2", *asking)
    before = game.prompt("red").options
    for how, card in [("openly", "green_trade_3"), ("secretly", "green_trade_5")]:
        play(offer(game, "green", "purple", how, f"give {card}"), "purple: accept green")
    assert [str(o.action) for o in before if game.why_not("red", o, o.token)] == []

    offer(play(game, "green: withdraw red"), "green", "red", "openly", *asking)

    assert refusal_of(game.apply, "red", "accept green", token_of(before, "accept green")) == "stale"


def token_of(options, action):
    return next(option.token for option in options if str(option.action) == action)


@pytest.mark.parametrize("name", ["senji", "edo", "kuhn_poker"])
def test_tokens_are_the_same_whatever_the_secrets(name):
    rules, rng = sr.load(name), random.Random(1)
    game = rules.new_game(rules.players[0], 1)
    for step in range(budget(200, 2000)):
        if game.over:
            break
        player = rng.choice(game.to_act)
        if step % 20 == 0:
            assert tokens(game.resample(player, step), player) == tokens(game, player)
        game.apply(player, rng.choice(game.actions(player)))


def test_an_outcome_of_chance_has_a_token_too():
    game = rules_of("phase play\n  roll 3 of 1..2 into dice\n  p1 chooses x from 0..1").new_game(
        2, chance="manual"
    )
    click = token(game, sr.CHANCE, "roll 1")
    game.apply(sr.CHANCE, "roll 1", click)

    assert refusal_of(game.apply, sr.CHANCE, "roll 1", click) == "stale"
