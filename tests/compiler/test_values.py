"""Expressions give what the language reference says, as literals and as state alike."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.games import rules_of
from support.settings import budget

WORLD = """
table town(size: Int)
  ash   3
  birch 1
  cedar 3
  dale  2
graph road of town
  ash: birch
  birch: cedar
state
  seven: Int = 7
  nothing: Int?
  few: bag of town = {cedar, ash, cedar}
  route: list of town = [dale, ash, dale]
  empty: list of Int
"""


def values(*expressions, world=WORLD):
    lines = "".join(f'  announce value "{{value: {expression}}}"\n' for expression in expressions)
    game = rules_of(f"{world}phase play\n{lines}  end done", players="3").new_game(3)
    return [event.data["value"] for event in game.events(None) if event.kind == "value"]


def bag(**items):
    return {"size": sum(items.values()), "items": items}


CASES = {
    "1 + 2 * seven": 15,
    "-seven / 2": -4,
    "-seven mod 3": 2,
    "abs(3 - seven)": 4,
    "if seven > 6 then 1 else 1 / (seven - 7)": 1,
    "seven == 7 or 1 / (seven - 7) == 0": True,
    "nothing != none and nothing > 0": False,
    "not seven < 7": True,
    "5..seven": [5, 6, 7],
    "seven..5": [],
    "few + {birch}": bag(ash=1, birch=1, cedar=2),
    "few - {cedar, dale}": bag(ash=1, cedar=1),
    "few * 2": bag(ash=2, cedar=4),
    "few[cedar]": 2,
    "few contains {cedar: 2}": True,
    "few contains {ash: 2}": False,
    "dale in few": False,
    "{t: t.size for t in town where t != ash}": bag(birch=1, cedar=3, dale=2),
    "sum({t: 2} for t in route)": bag(ash=2, dale=4),
    "route + [birch]": ["dale", "ash", "dale", "birch"],
    "route - [dale]": ["ash", "dale"],
    "route[2]": "ash",
    "[t for t in few]": ["ash", "cedar", "cedar"],
    "[a.size * b for a in route where a != ash, b in 1..2]": [2, 4, 2, 4],
    "size(few)": 3,
    "count(t.size == 3 for t in town)": 2,
    "sum(t.size for t in few)": 9,
    "[any(n > 0 for n in empty), all(n > 0 for n in empty)]": [False, True],
    "any(a == b for a in route, b in few)": True,
    "all(a != b for a in route, b in few)": False,
    "[min(seven, 3, 5), max(seven, 9), min(empty), max(t.size for t in route)]": [3, 9, 0, 3],
    "first(empty)": None,
    "[first(route), last(few)]": ["dale", "cedar"],
    "highest(t for t in town by t.size)": ["ash", "cedar"],
    "lowest(t for t in town by t.size)": ["birch"],
    "sorted(t for t in town by -t.size)": ["ash", "cedar", "dale", "birch"],
    "distinct(route)": ["dale", "ash"],
    "reversed(take(2, route))": ["ash", "dale"],
    "take(-1, route)": [],
    "position(ash, route)": 2,
    "position(birch, route)": None,
    "clockwise(p2)": ["p2", "p3", "p1"],
    "[left_of(p3), right_of(p1)]": ["p1", "p3"],
    "road[birch]": ["ash", "cedar"],
    "distance(road, cedar, ash)": 2,
    "distance(road, ash, dale)": None,
    "[round, player_count]": [1, 3],
}


@pytest.fixture(scope="module")
def worked_out():
    return dict(zip(CASES, values(*CASES), strict=True))


@pytest.mark.parametrize("expression", CASES)
def test_an_expression_gives_what_the_reference_says(expression, worked_out):
    assert worked_out[expression] == CASES[expression]


# Each generated expression is a pair: its text, and its value by Python's own arithmetic.
NUMBERS = {
    "seven": 7,
    "twice(2)": 4,
    "twice(seven)": 14,
    "slow(3)": 6,
    "slow(seven)": 28,
    "0": 0,
    "2": 2,
    "(-3)": -3,
}
DEFS = "def twice(n: Int) = n + n\ndef slow(n: Int) = sum(k for k in 1..n)\n"


def combined(smaller):
    def form(text, value):
        return st.tuples(smaller, smaller, smaller).map(
            lambda parts: (text.format(*(t for t, _ in parts)), value(*(v for _, v in parts)))
        )

    return st.one_of(
        form("({} + {})", lambda a, b, c: a + b),
        form("({} - {})", lambda a, b, c: a - b),
        form("(({} * {}) mod 11)", lambda a, b, c: a * b % 11),
        form("({} / (abs({}) + 1))", lambda a, b, c: a // (abs(b) + 1)),
        form("twice({})", lambda a, b, c: 2 * a),
        form("min({}, {}, {})", min),
        form("(if {} < {} then {} else 1)", lambda a, b, c: c if a < b else 1),
        form(
            "(if {} > 0 and {} > 0 or {} == 2 then 1 else 0)",
            lambda a, b, c: int((a > 0 and b > 0) or c == 2),
        ),
        form("sum(x for x in [{}, {}] where x != 2)", lambda a, b, c: sum(x for x in (a, b) if x != 2)),
        form("count(y > 1 for y in [{}, {}, {}])", lambda *numbers: sum(n > 1 for n in numbers)),
        form("size({{{}, {}}} - {{{}}})", lambda a, b, c: (Counter([a, b]) - Counter([c])).total()),
        form("first(sorted(z for z in [{}, {}, {}] by abs(z)))", lambda *numbers: min(numbers, key=abs)),
    )


@settings(max_examples=budget(25, 1500))
@given(
    st.lists(
        st.recursive(st.sampled_from(list(NUMBERS.items())), combined, max_leaves=14), min_size=1, max_size=6
    )
)
def test_compiled_arithmetic_agrees_with_pythons(cases):
    assert values(*(text for text, _ in cases), world=WORLD + DEFS) == [value for _, value in cases]
