"""Tables made by loops, grids, state by number, and walks over graphs."""

import pytest

import shogun_rules as sr
from shogun_rules.engine.game import from_bundle
from shogun_rules.validation.diff import diff
from support.games import play, rules_of, state
from support.layers import bundle_of, fault, laid

END = "\nphase play\n  p1 chooses n from 1..2\n"
BASE = """game fair "Boards"
players 2
round play
const width = 3
table suit
  sun
  moon
table card(points: Int = if suit == moon then rank else 0) for suit in suit, rank in 1..2
  sun_2 9
grid cell width by 2
phase play
  end over
"""


def values(declarations, **expressions):
    constants = "".join(f"\nconst {name} = {text}" for name, text in expressions.items())
    found = rules_of(declarations + constants + END).constants
    return {name: found[name] for name in expressions}


def tables(*variants):
    return from_bundle(bundle_of(*variants, base=BASE)).tables


def test_a_product_has_a_row_for_each_combination():
    assert tables()["card"] == {
        "sun_1": {"suit": "sun", "rank": 1, "points": 0},
        "sun_2": {"suit": "sun", "rank": 2, "points": 9},
        "moon_1": {"suit": "moon", "rank": 1, "points": 1},
        "moon_2": {"suit": "moon", "rank": 2, "points": 2},
    }


def test_loops_may_depend_on_each_other_and_an_entry_fills_in_a_row():
    text = """table domino(bonus: Int = 0) for a in -1..1, b in a..1 where a + b != 0
domino domino_1_1
  bonus 5"""
    rows = rules_of(text + END).tables["domino"]
    assert list(rows) == ["domino_minus_1_minus_1", "domino_minus_1_0", "domino_0_1", "domino_1_1"]
    assert rows["domino_1_1"] == {"a": 1, "b": 1, "bonus": 5}


def test_rows_follow_what_variants_do_to_constants_and_tables():
    assert list(tables("set width = width - 1")["cell"]) == ["a1", "b1", "a2", "b2"]
    assert list(tables("remove cell b1", "set width = 4")["cell"]) == [
        "a1",
        "c1",
        "d1",
        "a2",
        "b2",
        "c2",
        "d2",
    ]
    cards = tables("extend table suit\n  star\nremove suit sun\nset star_1.points = 7")["card"]
    assert {name: card["points"] for name, card in cards.items()} == {
        "moon_1": 1,
        "moon_2": 2,
        "star_1": 7,
        "star_2": 0,
    }
    assert tables("extend table card\n  joker moon 5")["card"]["joker"]["points"] == 5
    assert tables("extend table cell(dark: Bool = (x + y) mod 2 == 0)")["cell"]["b2"]["dark"]
    assert len(tables("replace hex grid cell 4 by 4 where x != y")["cell"]) == 12


def test_a_diff_names_the_new_cells():
    changes = diff(laid(base=BASE), laid("set width = 4", base=BASE))
    assert [(c.verb, c.name) for c in changes] == [("changed", "width"), ("added", "d1"), ("added", "d2")]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("grid big 100 by 100", "at most 5,000 rows"),
        ("grid big widht by 2", "there is no constant 'widht'; did you mean 'width'?"),
        ("grid big player_count by 2", "follows from numbers, constants"),
        ("const n = n + 1\ngrid big n by 2", "depends on itself"),
        ("table t for a in t", "depend on themselves"),
        ("table t for a in width", "runs over another table, a range"),
        ("table t for a in [1, 1]", "would be named 't_1'"),
        ("table t for a in suit\n  sunn", "has no row 'sunn'; did you mean 'sun'?"),
        ("table t for a in 1..1000000000 where a < 0", "steps more than they have words"),
    ],
)
def test_mistakes_in_a_generated_table(line, message):
    assert message in str(fault(line, base=BASE))


def test_a_square_grid():
    assert values(
        "grid cell 3 by 3",
        near="neighbours(b1)",
        found="[cell[3, 2], cell[0, 2], cell[4, 1]]",
        rays="rays(a1)",
        lines="lines(b1, 3)",
        far="distance(cell, a1, c3)",
    ) == {
        "near": ["a1", "c1", "b2"],
        "found": ["c2", None, None],
        "rays": [["b1", "c1"], ["a2", "a3"], ["b2", "c3"]],
        "lines": [["a1", "b1", "c1"], ["b1", "b2", "b3"]],
        "far": 4,
    }


def test_a_hex_grid_and_its_holes():
    assert values(
        "hex grid cell 3 by 3 where x + y > 2",
        near="neighbours(b2)",
        hole="cell[1, 1]",
        lines="size(lines(b2, 3))",
    ) == {"near": ["b1", "c1", "a2", "c2", "a3", "b3"], "hole": None, "lines": 3}


def test_walks_go_round_what_is_blocked():
    assert values(
        "grid cell 3 by 3",
        around="distance(cell, a1, c1 where it not in [b1, b2])",
        cut_off="distance(cell, a1, c1 where it.x != 2)",
        one_way="distance(cell, c1, a1 where it.x > previous.x)",
        joined="group(cell, a1 where it.x == 1 or it.y == 3)",
        in_reach="group(cell, [a1, c3] where walked < 1)",
        parts="groups(cell, [a1, c1, b3, c2, a2])",
    ) == {
        "around": 6,
        "cut_off": None,
        "one_way": None,
        "joined": ["a1", "a2", "a3", "b3", "c3"],
        "in_reach": ["a1", "c3", "b1", "a2", "c2", "b3"],
        "parts": [["a1", "a2"], ["c1", "c2"], ["b3"]],
    }


def test_the_longest_trail_may_pass_a_place_twice_but_not_a_link():
    # A 3 by 2 grid has 7 links and two places of odd degree, so one trail from there takes them all.
    assert values(
        "grid cell 3 by 2",
        anywhere="longest_trail(cell, cell)",
        from_a_corner="longest_trail(cell, a1)",
        ring="longest_trail(cell, cell where it.x < 3 and previous.x < 3)",
    ) == {"anywhere": 7, "from_a_corner": 6, "ring": 4}


def test_state_by_number_is_viewed_and_saved_by_number():
    rules = rules_of("""
        state pit[n: -1..1]: Int = n * 10  at most n * 10 + 1
        phase play
          p1 chooses n from -1..2
          pit[n] += 1""")
    game = play(rules.new_game(2), "n -1")
    assert state(sr.loads(game.dumps())) == {"pit": {"-1": -9, "0": 0, "1": 10}}
    for action in ("n -1", "n 2"):
        with pytest.raises(sr.RulesError):
            play(game, action)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("state pit[1..3]: Int\ndef last_pit = pit[4]", "runs from 1 to 3, so it has no 4"),
        ("state pit[1..player_count]: Int", "between constant ends"),
        ("grid cell 2 by 2\ndef f(n: Int) = lines(a1, n)", "the length of a line is a constant"),
        ("def f = neighbours(p1)", "where a cell of a grid is needed"),
        ("def f = size(players where it == p1)", "'where' goes with"),
    ],
)
def test_mistakes_in_using_boards(text, message):
    with pytest.raises(sr.RulesError, match=message):
        rules_of(text + END)
