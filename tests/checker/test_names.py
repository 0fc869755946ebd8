"""A variant's names and its base's stay out of each other's way, even when the base gains new ones."""

import pytest

from support.checking import FARM, after_a_round, coins, marked, results, said

BONUS = """
    const bonus = 5
    state tips[player]: Int
    def tip(p: player) = bonus + tips[p]
    rule reward(p: player)
      coins[p] += tip(p)
    table tool(edge: Int)
      hoe 1
    after turn.work as thanks
      let used = hoe
      tips[p] = used.edge + bonus - 5
      reward(p)
    phase dusk after day
    invariant tipped: tips[p1] <= 1
    hint turn.rest = 1
    retire work_pays
    fixture worker = p2
    scenario tips_are_paid
      when
        turn(worker)
        worker plays work
      expect coins[p2] == 8
    """


@pytest.mark.parametrize(
    "news",
    [
        "const bonus = 100",
        "private const bonus = 100",
        "state bonus: Bool",
        "state tips: Bool",
        "def tip = false",
        "rule reward\n  coins[p1] = 100",
        "table tool\n  rake",
        "table shed\n  hoe",
        "phase dusk after night",
        "after night as thanks",
        "invariant tipped: true",
        "hint turn.rest = 2",
        "fixture worker = p1",
        "fixture bonus = 100",
        "def worker = p1",
        "scenario tips_are_paid",
    ],
)
def test_a_name_that_the_base_gains_does_not_change_a_variant(news):
    later = f"{FARM}\n{news}\n"
    assert coins(BONUS, base=later) == 1 + 6
    assert set(results(BONUS, base=later).values()) == {"passed"}


def test_two_phases_of_one_name_each_keep_their_place():
    later = f"{FARM}\nphase dusk after night\n  pay(p1, 100)\n"
    assert coins("phase dusk after day\n  coins[p1] = 0", base=later) == 0 - 1 + 100


def test_a_local_that_the_base_gains_does_not_change_a_variant():
    assert coins(BONUS, base=FARM.replace("  let earned", "  let bonus = 100\n  let earned")) == 1 + 6


def test_a_variant_that_builds_on_it_still_means_the_same_thing():
    assert coins(BONUS, "builds on a\nset bonus = 6", base=f"{FARM}\nconst bonus = 100\n") == 1 + 8


def test_an_unrelated_variant_still_means_the_base():
    assert coins("const rent = 7\nadjust wage by rent", "adjust wage by rent") == 1 + 7 + 1


@pytest.mark.parametrize(
    "text",
    [
        "def first(n: Int) = n\nadjust wage by first(0)",
        "state guest: Int\nadjust wage by guest",
        "state days: Int = 99\nadjust wage by days - 99",
        "def is_late = true\nadjust wage by 1 when not is_late",
        "const north = 0\nadjust wage by north",
        "def players = 0\nadjust wage by players",
        "const opener = 0\nadjust wage by opener",
        "table tool\n  ox\n  goal",
    ],
)
def test_a_variants_own_name_does_not_change_the_base(text):
    assert said(text) == []
    assert coins(text) == 1
    assert results(text) == {"work_pays": "passed"}


def test_a_variants_row_does_not_take_over_the_name_of_state():
    game = after_a_round("extend table field\n  scarecrow")
    assert game.view(None)["state"]["days"] == 2  # One path from the north, in each of two days.


def test_a_fixture_may_share_its_name_with_a_def():
    base = f"{FARM}\nfixture is_late = 7\nscenario own\n  expect is_late == 7\n"
    assert results(base=base) == {"work_pays": "passed", "own": "passed"}


def test_two_variants_keep_their_own_fixtures():
    texts = [f"fixture n = {n}\nscenario is_{n}\n  expect n == {n}" for n in (1, 2)]
    assert set(results(*texts).values()) == {"passed"}


@pytest.mark.parametrize(
    ("text", "how"), [("‸const goal = 5", "'set'"), ("‸rule pay(p: player, amount: Int)", "'replace'")]
)
def test_declaring_again_what_was_meant_to_change_is_an_error(text, how):
    assert marked(text).endswith(f"use {how} to change it")


def test_a_reused_name_is_a_warning_with_both_places():
    message = marked("‸const goal = 5\nadjust wage by goal", "warning")
    assert message.startswith("const 'goal' already exists, at fair.rules:7, and stays as it is")


def test_a_name_that_is_removed_and_declared_again_serves_the_base():
    assert coins("remove const rent\ndef rent = round + 1") == 2 - 2


def test_another_variants_name_needs_builds_on():
    first = "const bonus = 5\nadjust wage by bonus"
    assert said(first, "adjust wage by bonus") == [
        "b.rules:2: error: 'bonus' belongs to 'a'; write 'builds on a'"
    ]
    assert coins(first, "builds on a\nadjust wage by bonus") == 1 + 10
