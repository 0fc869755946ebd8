"""Views and events follow from the declared visibility."""

import json

import pytest

import shogun_rules as sr
from support.auction import AUCTION, auction, bid_nothing, in_turns
from support.games import line_of, play, play_on, rules_of, state


@pytest.fixture
def dealt():
    game = auction().new_game(2, chance="manual")
    return play(game, "draw acorn", "draw crown", "draw bell", "draw bell")


def test_a_player_sees_their_own_hand_and_only_the_size_of_others(dealt):
    assert state(dealt, "p1")["hand"] == {
        "p1": {"size": 2, "items": {"acorn": 1, "crown": 1}},
        "p2": {"hidden": True, "size": 2},
    }
    assert state(dealt, None)["hand"]["p1"] == {"hidden": True, "size": 2}
    assert state(dealt, "p1")["deck"] == {"hidden": True, "size": 8}


def test_a_secret_with_no_visible_size_does_not_show_whether_it_is_set(dealt):
    before = dealt.view("p2")

    play(dealt, "p1: mark crown")

    assert dealt.view("p2") == before
    assert state(dealt, "p2")["marked"] == {"p1": {"hidden": True}, "p2": None}


def test_a_condition_reveals_a_secret(dealt):
    play(dealt, "p1: mark crown", "p1: bid 3", "p2: mark bell")
    assert state(dealt)["bid"]["p1"] == {"hidden": True}

    play(dealt, "p2: bid 1")

    assert state(dealt)["bid"] == {"p1": 3, "p2": 1}


def test_a_view_is_fresh_and_ready_for_json(dealt):
    view = dealt.view("p1")
    assert json.loads(json.dumps(view)) == view
    assert (view["round"], view["phase"], view["to_act"]) == (1, "bidding", ["p1", "p2"])

    view["state"]["hand"]["p1"]["items"].clear()

    assert state(dealt, "p1")["hand"]["p1"]["items"] == {"acorn": 1, "crown": 1}


def test_a_draw_shows_its_cards_only_to_whoever_sees_the_hand(dealt):
    mine, theirs = (event for event in dealt.events("p1") if event.kind == "drew")

    assert mine.data["items"] == {"size": 2, "items": {"acorn": 1, "crown": 1}}
    assert theirs.data == {"from": ["deck"], "to": ["hand", "p2"], "count": 2, "items": None}
    assert (theirs.text, theirs.source) == ("p2 draws 2 from the deck.", line_of(AUCTION, "draw 2 from"))


def test_only_the_chooser_is_told_of_a_choice(dealt):
    play(dealt, "p1: mark crown")

    told = {
        player: [e.data["action"] for e in dealt.events(player) if e.kind == "chose"]
        for player in ("p1", "p2", None)
    }

    assert told == {"p1": ["mark crown"], "p2": [], None: []}


def test_others_learn_of_secret_parts_when_all_have_finished_and_in_seat_order():
    game = auction().new_game(3, seed=1)

    def sealed():
        return [event.data["p"] for event in game.events(None) if event.kind == "sealed"]

    bid_nothing(game, "p3")
    bid_nothing(game, "p1")
    assert sealed() == []
    bid_nothing(game, "p2")
    assert sealed() == ["p1", "p2", "p3"]


def test_an_event_goes_to_its_audience_alone():
    text = 'phase play\n  announce whisper to p2 "Psst."\n  announce shout "Hey."\n  end done'
    game = rules_of(text, players="3").new_game(3)

    heard = [player for player in (*game.players, None) if "whisper" in [e.kind for e in game.events(player)]]

    assert heard == ["p2"]


def test_a_change_of_score_names_the_rule_that_gave_it():
    scored = next(event for event in play(in_turns(), "boast").events(None) if event.kind == "scored")

    assert scored.data == {"player": "p1", "change": 1, "score": 1, "rule": "turns.boast"}


def test_reading_events_bit_by_bit_gives_them_all_once():
    game, read = sr.load("senji").new_game(4, 3), []

    for seed in range(40):
        read += play_on(game, seed, decisions=23).events("green", since=len(read))

    assert read == game.copy().events("green") == sr.loads(game.dumps()).events("green")
    assert game.events("green", since=7) == read[7:]
    assert game.events("green", since=len(read) + 5) == []


@pytest.mark.parametrize("since", [-1, "3", None])
def test_since_must_be_a_count(since):
    with pytest.raises(sr.UsageError):
        in_turns().events("p1", since)


def test_a_draw_to_the_table_says_where_the_cards_went():
    rules = rules_of("""
table card
  ace
state
  deck: bag of card = {ace: 4}  seen by nobody, size seen by all
  on_show: bag of card
  spare[n: 1..2]: bag of card  seen by nobody, size seen by all
  slot[player, n: 1..2]: card?
phase play
  draw 1 from deck to slot[p2, 1]
  draw 1 from deck to on_show
  draw 2 from deck to spare[2]
  end done
""")

    texts = [event.text for event in rules.new_game(2).events(None) if event.kind == "drew"]

    assert texts == [
        "p2 draws 1 ace from the deck.",
        "On show: 1 ace, drawn from the deck.",
        "Spare (2): 2 drawn from the deck.",
    ]
