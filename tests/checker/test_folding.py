"""Working out constants never crashes, and rejects only what is sure to fail."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shogun_rules.engine.game import from_bundle
from shogun_rules.errors import RulesError
from support.checking import coins, found, marked, started
from support.layers import bundle_of
from support.settings import budget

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
        ("after turn\n  let row = [1, 2]\n  p chooses ‸row[2] from 1..5", "'row' is a list"),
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


TINY = """\
game g
players 2
round go
table t(n: Int, m: t? = none, l: list of Int? = [none])
  r 1
const i: Int? = none
const o: t? = none
const b: Bool? = none
const l: list of t? = [none, r]
state s: bag of t
phase go
"""
VALUES = ["i", "o", "b", "l", "r", "0", "2", "none", "true", "[]", "{}", "[i]", "r.l", "r.m", "{r}", "(1..2)"]
FORMS = [
    *(f"(@ {operator} #)" for operator in ("+", "-", "*", "/", "..", "==", "<", "in", "contains", "and")),
    *(f"{name}(@)" for name in ("size", "sum", "min", "first", "sorted", "any", "distinct", "left_of")),
    *(
        "(@).n",
        "(@).m",
        "(@)[#]",
        "(-@)",
        "[@, #]",
        "{@: #}",
        "take(@, #)",
        "(if b then @ else #)",
        '"{ @ }"',
    ),
]
LINES = ["let x = @", "p1 chooses x from @", "pick x from @", "s += @", "end e won by @", "if @ then s = {}"]
EXPRESSIONS = st.recursive(
    st.sampled_from(VALUES),
    lambda inner: st.builds(
        lambda f, a, b: f.replace("#", b).replace("@", a), st.sampled_from(FORMS), inner, inner
    ),
    max_leaves=4,
)


@settings(derandomize=True, deadline=None, max_examples=budget(100, 3000))
@given(st.sampled_from(LINES), EXPRESSIONS)
def test_any_use_of_constants_loads_or_gets_an_error_on_its_line(line, value):
    try:
        from_bundle(bundle_of(base=f"{TINY}  {line.replace('@', value)}\n"))
    except RulesError as error:
        assert {found.line for found in error.diagnostics} == {TINY.count("\n") + 1}
