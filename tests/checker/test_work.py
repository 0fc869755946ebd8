"""A short file cannot make loading take long."""

import pytest

from shogun_rules.overlay import budget
from support.checking import said


def lines(form, count):
    return "".join(form.format(n=n, next=n + 1) + "\n" for n in range(count))


def sorted_within_sorted(depth):
    return f"sorted({sorted_within_sorted(depth - 1)} for a in [1])[1]" if depth else "round"


@pytest.mark.parametrize(
    "variants",
    [
        [
            "set goal = goal + goal + goal" + f"\nbuilds on {before}" * bool(before)
            for before in ("", *"abcdefghi")
        ],
        ["table t(c: Int = size([" + "1, " * 200 + "]))\n" + lines("  r{n}", 200)],
        [f"def d = {sorted_within_sorted(15)}"],
        [lines("rule r{n}(p: player)\n  p chooses\n    option o\nafter o\n  coins[p] = 2", 100)],
        [lines("rule r{n}\n  r{n}()", 400)],
    ],
    ids=["old values", "defaults", "keys", "hooks", "circles"],
)
def test_work_that_multiplies_is_refused(monkeypatch, variants):
    monkeypatch.setattr(budget, "SPARE_STEPS", 10_000)
    (only,) = said(*variants)
    assert "error: with this, loading the rules takes over 10,000 steps" in only


@pytest.mark.parametrize("word", ["const", "def"])
def test_a_chain_may_be_as_long_as_the_manual_says(word):
    def errors(length, order=list):
        chain = [*(f"{word} c{n} = c{n + 1} + 1" for n in range(1, length)), f"{word} c{length} = 1"]
        return [line for line in said("\n".join(order(chain))) if "error" in line]

    assert errors(51) == []
    assert "more than 51" in errors(52)[0]
    assert errors(80, reversed) == []


def test_a_long_chain_of_defs_is_searched_for_secrets():
    chain = "def d0 = hand[p1][corn]\n" + lines("def d{next} = d{n}", 1200)
    asking = "phase ask after day\n  if d1200 > 0\n    p1 chooses n from 1..2"
    assert any("'hand', which is secret" in line for line in said(chain + asking))
