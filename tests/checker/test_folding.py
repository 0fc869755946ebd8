"""Working out constants never crashes, and rejects only what is sure to fail."""

import pytest

from support.checking import coins, found, marked, started

CONSTANTS = "const zero = 0\nconst huge = 1000000000000000\nconst best: crop? = none\n"
FAILING = [
    "10 / zero",
    "coins[p] mod zero",
    "huge * huge",
    "size(1..huge)",
    "size({corn: zero - 1})",
    "size({corn: 3000, beans: 3000 + zero})",
]


def in_a_rule(lines):
    return f"{CONSTANTS}after turn\n  {lines}"


def about_failures(variant):
    return [d.severity for d in found(variant) if "nothing uses" not in d.message]


@pytest.mark.parametrize("value", [*FAILING, "best.price"])
@pytest.mark.parametrize(
    "lines",
    [
        "if zero != 0 then coins[p] += @",
        "coins[p] += if best == none then 0 else @",
        "if zero > 0 and @ > 0 then coins[p] += 5",
        "if zero == 0 then return\n  coins[p] += @",
        "coins[p] += sum(@ for n in 1..zero)",
    ],
)
def test_a_branch_that_is_not_taken_may_hold_anything(lines, value):
    variant = in_a_rule(lines.replace("@", value))
    assert about_failures(variant) == []
    assert coins(variant) == 1


@pytest.mark.parametrize("value", FAILING)
def test_a_sure_failure_is_an_error_and_a_possible_one_a_warning(value):
    assert about_failures(in_a_rule(f"coins[p] += {value}")) == ["error"]
    assert about_failures(in_a_rule(f"if round > 99 then coins[p] += {value}")) == ["warning"]


def test_a_def_fails_only_where_it_is_used():
    share = "def share = 10 / zero\n"
    assert about_failures(share + in_a_rule("if zero != 0 then coins[p] += share")) == []
    assert about_failures(share + in_a_rule("coins[p] += share")) == ["error"]


def test_a_hint_that_a_later_variant_breaks_is_left_out():
    hinted = "const parts = 2\nprivate def part = 10 / parts\nhint turn.work = part"
    breaking = "builds on a\nset parts = 0"
    assert [d for d in found(hinted, breaking) if "zero" in d.message] == []
    assert started(hinted, breaking).to_act


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("after turn\n  ‸deck[corn] = 5", "'deck' is a bag"),
        ("after turn\n  ‸hand[p][corn] += 1", "'hand' is a bag"),
        ("after turn\n  let row = [1, 2]\n  ‸row[2] = 5", "'row' is a list"),
        ("after turn\n  ‸round = 5", "keeps 'round' itself"),
        ("after turn\n  ‸reach = 5", "'reach' is a def"),
        ("after turn\n  ‸players -= p", "the players do not change"),
        ("set ‸players = 2..6", "replace players 2..6"),
        ("set ‸round = 2", "replace round"),
        ("set ‸score = coins", "replace score"),
        ("set ‸corn = 2", "set corn.COLUMN"),
        ("set ‸price = 2", "set ROW.price"),
        ("remove rule ‸sane", "the name of an invariant"),
    ],
)
def test_an_error_about_a_change_names_the_real_cause(text, words):
    assert words in marked(text)
