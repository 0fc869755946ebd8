"""A resample keeps what its player saw move, and nothing more."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import shogun_rules as sr
from support.cards import MARKET, PILES
from support.games import play, play_on, rules_of, state
from support.settings import budget

DEALS = 40


def market(*actions, text=MARKET, seed=1):
    return play(rules_of(text, players="3").new_game(3, seed=seed), *actions)


def hand(game, player):
    return set(state(game, player)["hand"][player]["items"])


def holders(game, viewer, card):
    """Where the card turns up in the viewer's resamples. `None` is the deck or the box."""
    guesses = (game.resample(viewer, seed) for seed in range(DEALS))
    return {next((p for p in guess.players if card in hand(guess, p)), None) for guess in guesses}


def deals(game, viewer):
    return [game.resample(viewer, seed).dumps() for seed in range(8)]


@pytest.mark.parametrize("viewer", ["p2", None])
def test_a_card_that_was_seen_to_be_taken_stays_in_that_hand(viewer):
    assert holders(market("buy ace", "take", "take", "take"), viewer, "ace") == {"p1"}


def test_a_card_that_may_have_left_is_only_where_it_may_have_gone():
    game = market("buy ace", "wait", "take", "take", "wait", "wait", "give ace")
    assert holders(game, "p3", "ace") == {"p1", "p2"}


def test_a_card_that_was_passed_on_is_known_to_its_giver():
    game = market("take", "take", "take")
    (card,) = hand(game, "p1")
    assert holders(play(game, f"give {card}"), "p1", card) == {"p2"}


def test_a_hand_that_moves_whole_takes_the_card_along():
    assert holders(market("buy ace", "take", "wait", "give_all", "wait", "wait", "take"), "p3", "ace") == {
        "p2"
    }


def test_a_hand_that_was_shown_is_remembered_once_it_is_hidden_again():
    game = market("take", "take", "take", "turn_hand", "wait", "wait", "turn_hand")
    (card,) = hand(game, "p1")
    assert holders(game, "p2", card) == {"p1"}


def test_a_card_that_was_never_seen_may_be_anywhere():
    game = market("take", "wait", "take")
    (card,) = hand(game, "p1")
    assert holders(game, "p2", card) == {"p1", "p3", None}


def test_one_copy_is_remembered_when_another_is_played():
    twins = MARKET.replace("{ace, two}", "{ace: 2}")
    game = market("buy ace", "take", "take", "buy ace", "wait", "wait", "take", "wait", "wait", text=twins)
    assert holders(play(game, "sell ace"), "p2", "ace") == {"p1"}


def test_each_players_own_deck_keeps_the_cards_that_it_started_with():
    text = """
        table card(owner: player)
          a p1
          b p1
          c p2
          d p2
        state
          deck[player]: bag of card = {c for c in card where c.owner == player}
            seen by nobody, size seen by all
          hand[player]: bag of card  seen by player, size seen by all
        phase play
          for p in players
            draw 1 from deck[p] to hand[p]
          p1 chooses n from 1..2
    """
    game = rules_of(text).new_game(2, seed=1)
    assert {card for seed in range(DEALS) for card in hand(game.resample("p1", seed), "p2")} == {"c", "d"}


def test_memory_does_not_tell_which_card_left_in_secret():
    before = ("buy ace", "wait", "wait", "buy two", "wait", "wait")
    assert deals(market(*before, "stash ace"), "p2") == deals(market(*before, "stash two"), "p2")


def test_memory_does_not_tell_whether_a_card_left_a_hand_of_unknown_size():
    text = MARKET.replace(", size seen by all", "").replace('announce waits "{p} waits."', "open[p] = false")
    stashed, kept = (market("buy ace", "wait", "wait", last, text=text) for last in ("stash ace", "wait"))
    assert deals(stashed, "p2") == deals(kept, "p2")


def test_memory_does_not_tell_whether_two_cards_were_swapped():
    swap = """
      option swap(c from hand[p])
        move first(box) from box to hand[p]
        move c from hand[p] to box
      option wait"""
    text = MARKET.replace("\n      option wait", swap).replace(
        'announce waits "{p} waits."', "open[p] = false"
    )
    before = ("buy ace", "buy two", "wait", "wait", "stash two", "wait")
    assert deals(market(*before, "swap ace", text=text), "p3") == deals(
        market(*before, "wait", text=text), "p3"
    )


def test_memory_survives_a_copy_a_save_and_another_resample():
    game = market("buy ace", "take", "take", "take")
    guess = game.resample("p2", 0)
    for same in (game.copy(), sr.loads(game.dumps()), guess, sr.loads(guess.dumps())):
        assert holders(same, "p2", "ace") == {"p1"}


def test_an_undo_takes_the_memory_back():
    game = market("take", "take", "take", "buy ace")
    assert holders(game, "p2", "ace") == {"p1"}
    game.undo()
    assert holders(play(game, "buy two"), "p2", "two") == {"p1"}


def test_memory_is_kept_through_a_secret_block():
    game = sr.load("hearts").new_game(4, seed=3)
    assert state(game)["passing_to"] not in (None, "no_pass")
    start = hand(game, "p1")
    play_on(game, until=lambda game: game.round == 1)
    passed = start - hand(game, "p1")
    (taker,) = {p for p in game.players if passed <= hand(game, p)}
    assert len(passed) == 3
    assert all(holders(game, "p1", card) == {taker} for card in passed)


@settings(max_examples=budget(40, 2000))
@given(
    st.sampled_from([MARKET, PILES, MARKET.replace(", size seen by all", "")]),
    st.integers(0, 10**6),
    st.integers(0, 30),
)
def test_what_a_player_remembers_is_true_and_can_be_dealt(text, seed, steps):
    game = play_on(rules_of(text, players="3").new_game(3, seed=seed), seed, steps)
    for viewer in (*game.players, None):
        # No card has a twin here, so each must be in one of the cells that are remembered for it.
        for slots, items in game._recollect(game._machine.seat(viewer)).memory:
            assert set(items) <= {item for slot in slots for item in game._state[slot]}
        assert game.resample(viewer, seed).view(viewer) == game.view(viewer)
