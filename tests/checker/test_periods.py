"""`once each`, `reset each`, and hooks on parameters and refills."""

import pytest

import shogun_rules as sr
from shogun_rules.engine.game import from_bundle
from support.games import bundle_of, play, rules_of, state, texts

TURNS = """
phase play
  for p in players
    turn(p)
rule turn(p: player)
  repeat
    p chooses
      option finish
        stop
"""


@pytest.mark.parametrize(
    ("limit", "times", "next_round"),
    [("once each turn", 1, True), ("at most 2 times each round", 2, True), ("once each game", 1, False)],
)
def test_an_option_is_used_up_for_one_player_and_one_period(limit, times, next_round):
    game = rules_of(f'{TURNS}option pray in turn "Pray" {limit}').new_game(2)
    play(game, *["pray"] * times)
    assert game.why_not("p1", "pray").text.startswith("This is allowed only ")
    assert "pray" in texts(play(game, "finish"), "p2")
    assert ("pray" in texts(play(game, "finish"), "p1")) == next_round


def test_a_hook_can_limit_an_option():
    game = rules_of(f"{TURNS}option pray in turn\nbefore turn.pray\n  once each play").new_game(2)
    assert play(game, "pray").why_not("p1", "pray").condition == "once"


def test_in_together_a_count_is_secret_and_outlasts_the_others_turns():
    text = TURNS.replace(
        "for p in players\n    turn(p)", "together for p in players\n    turn(p)\n    turn(p)"
    )
    game = play(rules_of(f"{text}option pray in turn once each turn").new_game(2), "p1: pray", "p2: finish")
    assert texts(game, "p1") == ["finish"]
    assert state(game, "p2")["turn.pray.uses"] == {"p1": {"hidden": True}, "p2": 0}


def test_reset_each_restores_all_cells_or_just_the_ones_named():
    game = rules_of(f"""{TURNS}
state actions[player]: Int = 2  reset each turn
state shield[player]: Bool
  reset each turn(player)
option guard in turn
  actions[p] -= 1
  shield[p] = true""").new_game(2)
    assert state(play(game, "guard"))["actions"] == {"p1": 1, "p2": 2}
    assert state(play(game, "finish")) == {"actions": {"p1": 2, "p2": 2}, "shield": {"p1": True, "p2": False}}
    assert state(play(game, "finish"))["shield"]["p1"] is False


DAMAGE = """
state wounds: Int
state told: Int
phase play
  damage(p1, 3)
  end over
rule damage(p: player, amount: Int)
  wounds += amount
after damage
  told = amount
"""


def test_hooks_change_a_parameter_in_turn_even_across_a_decision():
    game = rules_of(f"""{DAMAGE}
before damage(who, n)
  n = n * 2
before damage
  p chooses blocked from 0..1
  if blocked == 0 then return
  amount -= blocked
  if amount > 0 then return
  amount = 50""").new_game(2)
    assert state(play(game.copy(), "blocked 0")) == {"wounds": 6, "told": 6}
    assert state(play(game, "blocked 1")) == {"wounds": 5, "told": 5}


DECK = """
table card
  sun
state deck[player]: bag of card = {sun}  seen by nobody, size seen by all, refilled from discards[player]
state discards[player]: bag of card = {sun: 3}
state hand: bag of card
state held_at_refill[player]: Int
phase play
  draw 1 from deck[p1] to hand
  draw 2 from deck[p2] to hand
  end over
"""


def test_a_refill_is_told_but_not_in_a_game_from_an_old_save():
    def refills(bundle):
        return [
            (e.text, e.data) for e in from_bundle(bundle).new_game(2, 1).events(None) if e.kind == "refilled"
        ]

    assert refills(bundle_of(DECK)) == [
        ("The deck of p2 is refilled from the discards.", {"player": "p2", "state": "deck"})
    ]
    assert refills(bundle_of(DECK)._replace(save_format=1)) == []


def test_a_hook_on_a_refill_runs_in_the_middle_of_the_draw():
    game = rules_of(
        f"{DECK}after deck.refill(p)\n  held_at_refill[p] = size(hand) * 10 + size(deck[p])"
    ).new_game(2, 1)
    assert state(game)["held_at_refill"] == {"p1": 0, "p2": 23}
    assert [e.kind for e in game.events(None)][1:-1] == ["drew", "drew", "refilled", "drew"]
    assert state(rules_of(f"{DECK}instead of deck.refill").new_game(2, 1))["hand"]["size"] == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{TURNS}option pray in turn once each trun", "did you mean 'turn'"),
        (f"{TURNS}state used[player]: Bool reset each turn(p)", "name none"),
        (f"{TURNS}rule other\n  once each turn", "belongs at the top of an option"),
        (f"{DAMAGE}before damage\n  amount = 1\n  p = p2", "a hook changes one parameter"),
        (f"{DAMAGE}after damage\n  amount = 1", "cannot change here"),
        (f"{DECK}after hand.refill", "never refilled"),
    ],
)
def test_mistakes(text, message):
    with pytest.raises(sr.RulesError, match=message):
        rules_of(text)
