"""What a variant says is what is played."""

import pytest

import shogun_rules as sr
from shogun_rules.engine.api import inspect
from shogun_rules.overlay.layering import overlay
from shogun_rules.sources.finding import gather
from shogun_rules.validation.scenarios import Scenarios
from support.checking import after_a_round, coins, results, said, started

HIRE = "after setup\n  hired[p1] = "
TENFOLD = "rule tenfold(n: Int): Int\n  return 10 * n\nafter night\n  coins[p1] = tenfold(coins[p1])\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", 2 - 1),
        ("set rent = 5", 2 - 5),
        ("set rent = rent * 3 + rent", 2 - 4),
        (f"{HIRE}ox", 3 - 1),
        (f"{HIRE}ox\nset ox.skill = 4", 6 - 1),
        (f"{HIRE}ox\nset helper.ox.skill = helper.ox.skill + 1", 4 - 1),
        (f"{HIRE}ox\nreplace helper ox\n  skill 7\n  adjust wage to ox.skill", 7 - 1),
        (f"{HIRE}mule\nhelper mule\n  skill 5\n  adjust wage by mule.skill when hired[p] == mule", 7 - 1),
        ("remove crop corn\nadjust wage to size(deck)", 0 - 1),
        ("extend table crop\n  rye 2 5\nadjust wage to size(deck)", 9 - 2 - 1),
        ("extend table crop(weight: Int = 1)\n  beans 4\nadjust wage to sum(c.weight for c in crop)", 5 - 1),
        (
            "extend table crop(weight: Int = 1)\ncrop rye\n  price 1, weight 6\nadjust wage to rye.weight",
            6 - 1,
        ),
        ("replace table crop\n  rye 7 3\nadjust wage to rye.price + size(deck)", 7 + 1 - 1),
        ("replace table crop(price: Int)\n  rye 7\n  oats 1\nadjust wage to size(deck)", 4 - 2 - 1),
        ("extend graph path\n  north: east\nadjust wage to reach * 10", 20 - 1),
        ("remove link path.south.north\nadjust wage to reach", 0 - 1),
        ("replace def wage(p: player) = 9", 9 - 1),
        ("replace def rent = player_count * 2", 2 - 4),
        ("adjust wage by 1\nadjust wage to it * 10", 30 - 1),
        ("replace rule pay(p: player, amount: Int)\n  coins[p] += 3 * amount", 6 - 3),
        ("remove rule pay", 0),
        ("before night\n  coins[p1] = coins[p1] * 10", 20 - 1),
        ("after night\n  coins[p1] = coins[p1] * 10", 10),
        ("after pay(who, n) when n > 0\n  coins[who] += 5", 7 - 1),
        ("after turn.work\n  coins[p] += earned", 4 - 1),
        ("instead of night when round == 1", 2),
        ("instead of night when round == 2", 2 - 1),
        ("instead of pay when amount < 0\n  coins[p] += 5", 2 + 5),
        ("instead of night\n  coins[p1] = 7\ninstead of night\n  coins[p1] = 8", 8),
        ("instead of night\nafter night\n  coins[p1] += 5", 2 + 5),
        (TENFOLD, 10),
        (f"{TENFOLD}instead of tenfold when n == 1\n  return 4", 4),
        ("phase dusk before night\n  coins[p1] = coins[p1] * 10", 20 - 1),
        ("replace phase night\n  pay(p1, 5)", 2 + 5),
        ("remove phase night", 2),
        ("replace round day, day, night", 4 - 1),
        ('replace option work in turn "Toil"\n  pay(p, 6)', 6 - 1),
        ("state purse: Int = 4\nadjust wage by purse", 6 - 1),
        ("replace state coins[player]: Int = 5", 5 + 2 - 1),
    ],
)
def test_coins_after_the_first_round(text, expected):
    assert coins(text) == expected


@pytest.mark.parametrize(
    ("change", "expected"),
    [("", 2 + 5), ("replace adjust wage by 1 as bonus", 2 + 1), ("remove adjust bonus", 2)],
)
def test_a_named_adjustment_can_be_changed_by_a_later_variant(change, expected):
    assert coins("adjust wage by 5 as bonus", f"builds on a\n{change}") == expected - 1


def test_added_columns_do_not_shift_another_variants_rows():
    column = "extend table crop(weight: Int = 7)\nadjust wage to last(crop).weight"
    row = "extend table crop\n  rye 2 5"
    assert coins(column, row) == coins(row, column) == 7 - 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", ["work"]),
        ("remove require turn.rest.tired", ["work", "rest"]),
        ("option sow(f from path[north]) in turn", ["work", "sow south"]),
        ("option sow in turn\nremove option work", ["sow"]),
        ("option sow in turn\nbefore turn.work\n  require late: round > 1", ["sow"]),
    ],
)
def test_the_first_players_actions(text, expected):
    assert list(map(str, started(text).actions("p1"))) == expected


def test_a_replaced_rules_own_option_outranks_one_that_was_added_to_it():
    mine = "builds on a\nreplace rule turn(p: player)\n  p chooses\n    option sow\n      pay(p, 9)"
    assert coins("option sow in turn", mine) == 9 - 1


def test_state_can_be_opened_and_removed():
    assert "items" not in started().view("p1")["state"]["hand"]["p2"]
    assert "items" in started("replace state hand[player]: bag of crop").view("p1")["state"]["hand"]["p2"]
    assert "hired" not in started("remove helper ox\nremove state hired").view(None)["state"]


def test_without_its_score_and_set_up_a_game_is_simply_won():
    game = after_a_round("remove score\nremove setup\nafter night\n  end quick won by p2")
    assert dict(game.result.scores) == {"p1": 0, "p2": 1}
    assert game.view(None)["state"]["deck"]["size"] == 4


def test_scenarios_are_added_replaced_and_removed():
    change = "adjust wage by 1\n"
    assert results(change) == {"work_pays": "failed"}
    assert results(f"{change}replace scenario work_pays\n  expect wage(p1) == 3") == {"work_pays": "passed"}
    assert results(f"{change}retire work_pays\nscenario own\n  expect wage(p1) == 2") == {"own": "failed"}


@pytest.mark.parametrize(
    ("text", "broken"),
    [
        ("invariant poor: coins[p1] < 1", ["poor"]),
        ("replace invariant sane: round < 2", ["sane"]),
        ("replace invariant sane: round < 2\n#\nbuilds on a\nremove invariant sane", []),
    ],
)
def test_invariants_are_added_replaced_and_removed(text, broken):
    game = after_a_round(*text.split("#\n"))
    assert [breach.name for breach in inspect(game).breaches()] == broken


def test_a_conflict_names_both_places():
    assert said("set rent = 2", "\n\nset goal = 3\nset rent = 3") == [
        "b.rules:3: error: variant 'b' sets const 'rent', but variant 'a' sets it at a.rules:2; "
        "use only one of them, or write 'builds on a' in 'b'"
    ]


@pytest.mark.parametrize(("number", "text"), [(1, "p1 has 1 coin."), (0, "p1 has 0 coins.")])
def test_a_word_agrees_with_the_number_before_it(number, text):
    game = started(f'after setup\n  reveal told "{{p: p1}} has {{n: {number}}} {{coin|coins}}."')
    (event,) = (event for event in game.events(None) if event.kind == "told")
    assert (event.text, event.data) == (text, {"p": "p1", "n": number})


ADDED = """
samurai kenji "He fights harder."
  title "Kenji", colour red, honour 2
  adjust strength(side) by 5 when fights_for(kenji, side)
order pray "Gain 3 honour."
  its carry_out(p, here)
    gain(p, 3)
extend table diplomacy_card
  red_heir  red  relative  9
scoring_set two_suns
  cards {sun: 2}, honour 5

scenario mine
  given
    face_off(1, 1)
    enlist(red, kenji, the_front)
    give_card(purple, red_heir)
    give_hanafuda(purple, {sun: 2})
  when
    carry_out(pray, red, the_camp)
    autumn_turn(purple)
    purple plays host(red_heir)
    purple plays score_set(two_suns)
    fight_battles(red)
  expect [honour[red], honour[purple], strength(red)] == [3, 9 + 5, 1 + 5]
"""
REPLACED = """
replace samurai ekes "His province produces nothing."
  title "Ekes", colour green, honour 1
  adjust production_yield(here) to 0 when post[ekes] == here
replace order recruit "Gain 2 honour."
  its carry_out(p, here)
    gain(p, 2)
replace diplomacy_card red_relative_1
  faction red, kind relative, value 7
replace scoring_set four_suns
  cards {sun: 1}, honour 20

scenario mine
  given
    enlist(red, ekes, the_camp)
    give_card(purple, red_relative_1)
    give_hanafuda(purple, {sun: 1})
  when
    carry_out(produce, red, the_camp)
    carry_out(recruit, red, the_camp)
    autumn_turn(purple)
    purple plays host(red_relative_1)
    purple plays score_set(four_suns)
  expect [size(hand[red]), units[red, the_camp], honour[red], honour[purple]] == [0, 0, 2, 7 + 20]
"""


@pytest.mark.parametrize("text", [ADDED, REPLACED], ids=["added", "replaced"])
def test_a_samurai_an_order_a_card_and_a_scoring_set(tmp_path, text):
    (path := tmp_path / "mine.rules").write_text(f"variant mine of senji\n{text}")
    result = Scenarios(overlay(gather(path))).run("mine")
    assert (result.status, result.diagnostics) == ("passed", ())


def test_a_samurai_an_order_a_card_and_a_scoring_set_are_removed(tmp_path):
    gone = {
        "samurai": "umeko",
        "order": "recruit",
        "diplomacy_card": "red_trade_2",
        "scoring_set": "four_suns",
    }
    lines = [f"remove {table} {row}" for table, row in gone.items()]
    (path := tmp_path / "mine.rules").write_text("\n".join(["variant mine of senji", *lines]))
    base, changed = (
        {word for a in sr.load(source).actions for word in str(a).split()} for source in ("senji", path)
    )
    assert base - changed >= {*gone.values(), "force_swap"}
    assert changed < base
