"""Taking a step back."""

import pytest

import shogun_rules as sr
from support.auction import auction, bid_nothing, in_talks, in_turns
from support.games import play, play_on, rules_of, seen_by, seen_by_all, state


def test_undo_goes_back_through_a_long_game_and_restores_the_luck():
    game = play_on(sr.load("edo").new_game(2, 4), decisions=20)
    early = seen_by_all(game)
    late = seen_by_all(play_on(game, seed=1, decisions=200))

    for _ in range(200):
        game.undo()

    assert seen_by_all(game) == early
    assert seen_by_all(play_on(game, seed=1, decisions=200)) == late


def test_there_is_nothing_to_undo_at_the_start():
    game = auction().new_game(2, 1)

    assert not game.can_undo("p1")
    for arguments in [(), ("p1",)]:
        with pytest.raises(sr.IllegalAction):
            game.undo(*arguments)


def test_undo_takes_back_an_expiry_and_the_end():
    game = in_turns()
    game.undo()
    assert game.time_limit == 60

    play_on(game).undo()

    assert not game.over


def test_a_player_may_take_back_steps_that_showed_nothing():
    game = in_turns()
    before = seen_by_all(game)
    play(game, "boast", "boast")

    game.undo("p1")
    game.undo("p1")

    assert seen_by_all(game) == before


@pytest.mark.parametrize("action", ["gamble", "take", "lay"])
def test_a_roll_a_draw_or_a_reveal_is_final(action):
    game = play(in_turns(), "boast")

    game.apply("p1", next(a for a in game.actions("p1") if a.name == action))

    assert not game.can_undo("p1")
    with pytest.raises(sr.IllegalAction):
        game.undo("p1")


def test_a_step_is_final_once_another_has_acted_on_it():
    game = play(in_turns(), "rest")
    assert game.can_undo("p1")

    play(game, "boast")

    assert not game.can_undo("p1")


def test_others_secret_steps_are_kept_and_do_not_get_in_the_way():
    game = auction().new_game(3, 1)
    without = game.copy()
    bid_nothing(game, "p1")
    bid_nothing(game, "p2")
    bid_nothing(without, "p2")

    game.undo("p1")
    game.undo("p1")

    assert seen_by_all(game) == seen_by_all(without)


def test_the_answer_that_shows_all_bids_is_final_and_makes_the_others_so():
    assert [in_talks().can_undo(player) for player in ("p1", "p2")] == [False, False]


def test_in_a_negotiation_a_step_is_final_once_an_answer_shows():
    game = play(in_talks(3), "p1: nod")
    assert game.can_undo("p1")

    play(game, "p2: nod")

    assert (game.can_undo("p1"), game.can_undo("p2")) == (False, True)


def test_a_guess_that_is_judged_against_a_secret_is_final():
    text = """
    setup hide
    state
      secret: Int  seen by nobody
      too_high: Bool
    phase hide
      pick secret from 1..9
    phase play
      p1 chooses guess from 1..9
      too_high = guess > secret
    """
    game = play(rules_of(text).new_game(2, 1), "guess 1")

    assert state(game)["too_high"] is False
    assert not game.can_undo("p1")


def test_a_step_that_calls_for_manual_chance_is_final_once_chance_answers():
    game = play_on(auction().new_game(2, chance="manual"), until=lambda game: game.phase == "turns")

    play(game, "gamble", "roll 6")

    assert not game.can_undo("p1")
    assert not game.can_undo(sr.CHANCE)


def in_winter():
    return play_on(sr.load("senji").new_game(3, 0), until=lambda game: game.phase == "winter")


def test_a_secret_step_that_leans_on_a_players_last_one_does_not_show_in_their_undo():
    game = play(in_winter(), "green: make_offer red openly", "green: give green_trade_2", "green: propose")
    before = seen_by(game, "red")
    play(game, "red: decline green", "green: make_offer red secretly")

    assert game.can_undo("red")
    game.undo("red")

    assert seen_by(game, "red") == before
    assert "finish" in map(str, game.actions("green"))


def test_counting_a_hand_whose_size_all_see_shows_nothing():
    assert play(in_winter(), "red: make_offer green secretly", "red: ask_for_card").can_undo("red")


HOARD = """
state
  hoard: bag of Int = {1, 2}  seen by p1 SIZE
  pile: bag of Int = {3}
  heavy: Bool
phase play
  p2 chooses
    option weigh
      heavy = size(hoard) > 1
    option add
      move 3 from pile to hoard
"""


@pytest.mark.parametrize("action", ["weigh", "add"])
def test_a_hidden_bag_may_be_counted_or_added_to_if_its_size_is_seen(action):
    assert play(rules_of(HOARD.replace("SIZE", ", size seen by all")).new_game(2), action).can_undo("p2")


def test_counting_a_bag_of_unknown_size_is_final():
    assert not play(rules_of(HOARD.replace("SIZE", "")).new_game(2), "weigh").can_undo("p2")


def test_a_step_is_final_once_its_block_has_ended_even_if_another_follows():
    text = """
    state note[player]: Int  seen by player
    phase play
      together for p in players
        p chooses note[p] from 0..1
    """

    game = play(rules_of(text).new_game(2), "p1: note 1", "p2: note 1")

    assert [game.can_undo(player) for player in game.players] == [False, False]


def test_a_draft_can_be_taken_back_though_others_have_finished_or_dealt():
    game, others = (
        in_winter(),
        ["green: make_offer purple openly", "green: give green_trade_2", "green: propose"],
    )
    others += ["purple: accept green", "purple: finish"]
    without = play(game.copy(), *others)
    play(game, "red: make_offer green openly", "red: give red_trade_2", *others)

    game.undo("red")
    game.undo("red")

    assert seen_by_all(game) == seen_by_all(without)


def test_an_unseen_step_is_final_once_it_has_decided_anothers_step():
    text = """
    state
      bid: Int  seen by p1
      won: Bool
    phase play
      negotiate for p in players
        repeat
          p chooses
            option raise
              require first: p == p1
              bid += 1
            option settle
              won = bid > 0
    """
    game = play(rules_of(text).new_game(2), "p1: raise", "p2: settle")

    assert not game.can_undo("p1")


KEPT = """
state
  code: Int = 4  seen by nobody
  lamp: Int
def doubled = code * 2
rule offer(n: Int)
  p1 chooses
    option look
      SHOW
    option rest
phase play
  CARRY
  p1 chooses again from 1..2
"""


@pytest.mark.parametrize("show", ['reveal seen to p1 "{n}"', 'announce seen "{n}"', "if n > 3 then lamp = 1"])
@pytest.mark.parametrize(
    "carry", ["offer(code)", "for k in [doubled]\n    offer(k)", "p2 chooses k from 4..5\n  offer(k)"]
)
def test_a_step_that_uses_a_secret_kept_in_a_local_is_final(show, carry):
    game = rules_of(KEPT.replace("SHOW", show).replace("CARRY", carry)).new_game(2)
    if game.to_act == ("p2",):
        play(game, "k 4")

    assert not play(game.copy(), "look").can_undo("p1")
    # Whether a loop goes on depends on its secret items.
    assert play(game, "rest").can_undo("p1") is not carry.startswith("for")


def test_a_step_that_uses_the_players_own_earlier_choice_may_be_taken_back():
    text = KEPT.replace("SHOW", "lamp = n").replace("CARRY", "p1 chooses k from 4..5\n  offer(k)")

    assert play(rules_of(text).new_game(2), "k 4", "look").can_undo("p1")
