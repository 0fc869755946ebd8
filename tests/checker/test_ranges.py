"""Choosing a number from a range whose ends are not constant."""

import pytest

import shogun_rules as sr
from shogun_rules.checker.check import check
from shogun_rules.overlay.layering import overlay
from support.games import bundle_of, rules_of, texts


def auction(declared, numbers="0..coins"):
    return (
        f"{declared}\nphase play\n  p1 chooses bid from {numbers}\n  pay(bid)\nrule pay(n: Int)\n  coins -= n"
    )


def warnings(text):
    return [warning.message for warning in check(overlay(bundle_of(text))).warnings]


@pytest.mark.parametrize(
    ("declared", "numbers", "first", "last"),
    [
        ("state coins: Int = 150", "0..coins", 0, 150),
        ("state coins: Int = 300 at most 500\nafter play\n  coins += 1", "0..coins", 0, 300),
        ("state coins: Int = 150\ndef reach = coins * 2", "1..reach + 1", 1, 301),
        ("state coins: Int = 5", "-coins..coins", -5, 5),
        (
            "state coins: Int\ntable gem\n  ruby\nstate bank: bag of gem = {g: 120 for g in gem}",
            "1..size(bank)",
            1,
            120,
        ),
    ],
)
def test_every_number_that_the_rules_allow_is_offered(declared, numbers, first, last):
    text = auction(declared, numbers).replace("coins -= n", "coins -= abs(n)")
    assert texts(rules_of(text).new_game(2), "p1") == [f"bid {n}" for n in range(first, last + 1)]
    assert warnings(text) == []


@pytest.mark.parametrize(("start", "highest"), [(10, "99"), (150, "999")])
def test_a_number_that_nothing_limits_is_warned_of(start, highest):
    text = auction(f"state coins: Int = {start}\nafter play\n  coins += 20")
    (warning,) = warnings(text)
    assert f"only 0 to {highest} can be chosen" in warning and "give 'coins' an 'at most'" in warning
    assert f"bid {start}" in texts(rules_of(text).new_game(2), "p1")


def test_a_file_whose_numbers_would_be_too_many_still_loads():
    text = """
        state coins: Int at most 4000
        phase play
          p1 chooses
            option swap(give from 0..coins, get from 0..coins)"""
    assert len(warnings(text)) == 1 and len(rules_of(text).actions) <= 1_000_000


def test_several_keys_common_items_and_replacing_an_item():
    rules = rules_of("""
        const ranked = sorted(n for n in 1..6 by n mod 2, -n)
        const best = highest(n for n in 1..9 by n mod 3, n / 4)
        const worst = lowest(n for n in 1..9 by n mod 3, n / 7)
        const shared = common([3, 1, 1, 2, 1], {1: 2, 3, 4})
        state queue: list of Int = [1, 2, 3]
        phase play
          p1 chooses n from 2..4
          queue[n] += 10""")
    assert dict(rules.constants) == {
        "ranked": [6, 4, 2, 5, 3, 1],
        "best": [8],
        "worst": [3, 6],
        "shared": [3, 1, 1],
    }
    game = rules.new_game(2)
    game.apply("p1", "n 2")
    assert game.view(None)["state"]["queue"] == [1, 12, 3]
    with pytest.raises(sr.RulesError, match="item 4 of a list of 3"):
        game.apply("p1", "n 4")
