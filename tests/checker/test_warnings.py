"""What is allowed, but is likely to be a mistake."""

import pytest

from support.checking import marked, said, started


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("‸rule tax(p: player)\n  pay(p, -1)", "nothing uses the rule 'tax'"),
        ("‸rule tax\nafter tax\n  pay(p1, -1)", "nothing uses the rule 'tax'"),
        ("‸def tax = 1\nscenario taxed\n  expect tax == 1", "nothing uses the def 'tax'"),
        ("‸const tax = 1", "nothing uses the const 'tax'"),
        ("state ‸tax: Int", "nothing uses the state 'tax'"),
        ("‸phase dusk", "nothing uses the phase 'dusk'; list it in 'round', or place it 'after' another"),
    ],
)
def test_what_nothing_uses_is_a_warning_and_the_game_still_loads(text, message):
    assert marked(text, "warning") == message
    assert started(text.replace("‸", "")).to_act


def test_a_variant_is_not_warned_of_the_private_names_that_it_leaves_idle():
    assert said("remove require work.fresh") == []


def test_a_stale_scenario_is_one_warning():
    text = "scenario old\n  when ‸trun(p1)\n  expect coin[p1] == 0"
    assert marked(text, "warning") == "scenario 'old' is stale: there is no rule 'trun'; did you mean 'turn'?"


def test_asking_only_those_who_hold_a_card_gives_it_away():
    text = "after turn\n  ‸if corn in hand[p]\n    p chooses keep from [true, false]"
    assert "tells the table about 'hand', which is secret" in marked(text, "warning")


def test_a_secret_is_followed_through_defs_and_rules():
    text = """
        def has_corn(p: player) = corn in hand[p]
        rule ask(p: player)
          p chooses keep from [true, false]
        after turn
          ‸if has_corn(p) then ask(p)
        """
    assert "'hand', which is secret" in marked(text, "warning")


def test_a_local_that_carries_a_secret_across_a_decision():
    text = "after turn\n  ‸let held = hand[p][corn]\n  p chooses n from 0..1\n  pay(p, held)"
    assert "'held' keeps what it read of the secret 'hand'" in marked(text, "warning")


def test_skipping_a_choice_among_secrets_is_an_error():
    assert "leave out 'skip if forced'" in marked("after turn\n  ‸p chooses c from hand[p] skip if forced")


@pytest.mark.parametrize(
    "lines",
    [
        "if size(hand[p]) > 0\n    p chooses c from hand[p]",
        "p may choose c from hand[p] where c == corn",
        "let held = hand[p][corn]\n  pay(p, held)\n  p chooses n from 0..1",
        "p chooses n from 0..size(deck) skip if forced",
    ],
)
def test_what_gives_no_secret_away_has_no_warning(lines):
    assert said(f"after turn\n  {lines}") == []


@pytest.mark.parametrize(
    "lines",
    [
        "pick card from deck\n  ‸move card from deck to hand[p]",
        "roll 2 of crop into dice\n  ‸hand[p] += dice",
        "pick who from players\n  ‸spy[who] = true",
    ],
)
def test_a_roll_that_everyone_is_told_cannot_become_a_secret(lines):
    text = f"state spy[player]: Bool  seen by player\nafter turn\n  spy[p] = false\n  {lines}"

    assert "everyone is told what chance gives a local" in marked(text)


@pytest.mark.parametrize(
    "lines",
    [
        "pick n from 1..3\n  draw n from deck to hand[p]",
        "pick n from 1..6\n  savings[p] += n",
        "pick who from players\n  move all from hand[who] to deck",
    ],
)
def test_a_public_roll_may_say_how_much_or_for_whom(lines):
    assert said(f"state savings[player]: Int  seen by player\nafter turn\n  savings[p] = 0\n  {lines}") == []
