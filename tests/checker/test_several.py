"""Choosing several items at once."""

from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import shogun_rules as sr
from shogun_rules.engine.api import inspect
from shogun_rules.validation.playtest import playtest
from support.games import bundle_of, play, rules_of, state, texts
from support.settings import budget

VALUES = {"debt": -2, "blank": 0, "one": 1, "two": 2, "five": 5}
CARDS = "table card(value: Int)\n" + "".join(f"  {name} {value}\n" for name, value in VALUES.items())


def game_of(line, hand="{one: 2, two, five}", more=""):
    text = f"""{CARDS}
state hand: bag of card = {hand}
state paid: bag of card
phase play
  p1 {line}
  paid = cards
  end over
{more}"""
    return rules_of(text).new_game(2)


def outcomes(game):
    """What is paid at the end of each route. A dead end would raise a fault."""
    if game.over:
        return [tuple(name for name, count in state(game)["paid"]["items"].items() for _ in range(count))]
    return [paid for action in texts(game, "p1") for paid in outcomes(play(game.copy(), action))]


@settings(max_examples=budget(40, 1000), deadline=None, derandomize=True)
@given(
    hand=st.lists(st.sampled_from(list(VALUES)), max_size=6),
    sizes=st.tuples(st.integers(0, 3), st.integers(1, 6)),
    bound=st.sampled_from(["", "at least", "at most"]),
    total=st.integers(-1, 7),
)
def test_each_allowed_set_has_exactly_one_route(hand, sizes, bound, total):
    hand = sorted(hand, key=list(VALUES).index)
    fits = {"": total.__eq__, "at least": total.__le__, "at most": total.__ge__}[bound]
    sets = {chosen for size in range(sizes[0], sizes[1] + 1) for chosen in combinations(hand, size)}
    allowed = sorted(chosen for chosen in sets if fits(sum(map(VALUES.get, chosen))))
    line = f"chooses {sizes[0]}..{sizes[1]} cards from hand worth {bound} {total} by it.value"
    if allowed:
        assert sorted(outcomes(game_of(line, f"{{{', '.join(hand)}}}"))) == allowed
    else:
        with pytest.raises(sr.RulesError, match="no legal"):
            game_of(line, f"{{{', '.join(hand)}}}")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("chooses 3 cards from hand", ["one one five", "one one two", "one two five"]),
        ("chooses up to 1 cards from hand where it != two", ["", "five", "one"]),
        ("may choose 4 cards from hand", ["", "one one two five"]),
        ("may choose any cards from hand worth at most 1 by it.value", ["", "one"]),
        ("chooses (size(hand) - 4) cards from hand", [""]),
        ("chooses any cards from hand worth 3..4 by it.value", ["one one two", "one two"]),
        ("chooses 2 cards from hand\n    require small: it.value < 2", ["one one"]),
    ],
)
def test_the_forms_of_the_line(line, expected):
    assert sorted(map(" ".join, outcomes(game_of(line)))) == expected


def test_a_variants_condition_leads_to_no_dead_end():
    game = game_of("chooses 2 cards from hand", more="before play.cards\n  require low: it != five")
    assert sorted(outcomes(game)) == [("one", "one"), ("one", "two")]


def test_a_limit_counts_whole_choices():
    line = "p1 may choose 2 cards from hand\n    once each game"
    game = rules_of(f"{CARDS}state hand: bag of card = {{one, two}}\nphase play\n  {line}").new_game(2)
    assert texts(play(game, "pass", "cards one"), "p1") == ["cards two"]
    assert texts(play(game, "cards two"), "p1") == ["pass"]


def test_refusals_say_why_and_the_prompt_holds_the_whole_form():
    game = game_of("chooses 2 cards from hand as give")
    assert game.why_not("p1", "give five").condition == "can_finish"
    play(game, "give two")
    assert game.why_not("p1", "give one").condition == "in_order"
    assert game.why_not("p1", "give two").condition == "not_yet_chosen"
    data = game.prompt("p1").data
    assert (data["chosen"]["items"], data["among"]["size"], data["fewest"], data["most"]) == (
        {"two": 1},
        4,
        2,
        2,
    )


def test_only_the_chooser_knows_a_half_made_choice():
    game = play(game_of("chooses 2 cards from hand as give"), "give two")
    assert state(game, "p1")["give.chosen"]["p1"]["items"] == {"two": 1}
    assert state(game, "p2")["give.chosen"]["p1"] == {"hidden": True}
    assert texts(game.resample("p2", 1), "p1") == ["give one", "give two"]
    assert texts(sr.loads(game.dumps()), "p1") == ["give five"]


def test_hints_lead_to_the_best_set_although_its_best_item_comes_last():
    game = game_of(
        "chooses 2 cards from hand", "{blank, one, two, five}", "hint play.cards = abs(it.value - 2)"
    )
    assert texts(game, "p1") == ["cards blank", "cards one", "cards two"]
    assert inspect(game).ratings("p1") == [2 + 3, 1 + 3, 0 + 3]


def test_in_a_negotiation_a_choice_that_lost_its_items_starts_again():
    rules = rules_of(f"""{CARDS}
state market: bag of card = {{one, two, five}}
state bought[player]: bag of card
phase play
  negotiate for p in players
    p may choose 2 cards from market as buy
    move cards from market to bought[p]
  end over""")
    game = play(rules.new_game(2), "p1: buy one", "p2: buy one", "p2: buy two")
    assert texts(game, "p1") == ["start_again"]
    assert texts(play(game, "start_again"), "p1") == ["pass"]


def test_a_playtest_finds_no_leak_in_a_choice_from_a_hidden_hand():
    text = f"""{CARDS}
state deck: bag of card = {{c: 3 for c in card}} seen by nobody, size seen by all
state hand[player]: bag of card seen by player, size seen by all
state spent: bag of card
phase play
  for p in players
    draw 3 from deck to hand[p]
    p may choose any cards from hand[p] worth at least 5 by it.value as pay
    move cards from hand[p] to spent
  if round == 2 then end over"""
    report = playtest(bundle_of(text), games=budget(6, 100))
    assert report.failure is None
