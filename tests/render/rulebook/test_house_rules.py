"""A rulebook is true to its house rules."""

import pytest

import shogun_rules as sr
from shogun_rules.engine.api import inspect
from shogun_rules.overlay.layering import overlay
from shogun_rules.render.rulebook import rulebook
from shogun_rules.render.rulebook.aid import player_aid
from shogun_rules.render.rulebook.text import as_json, as_text
from shogun_rules.sources.catalogue import shipped
from support.orchard import ORCHARD, orchard


@pytest.fixture
def marked(tmp_path):
    """The passages that the variants mark, by key."""

    def marked(*variants):
        return {p.key: p for p in rulebook(orchard(tmp_path, *variants)).walk() if p.change}

    return marked


def verbs(passages):
    return {key: passage.verb for key, passage in passages.items()}


def steps(passage):
    return [(step.change, step.text) for step in passage.told_steps]


def test_a_set_marks_its_number_and_each_sentence_that_shows_it(marked):
    found = marked("set goal = 4")
    assert verbs(found) == {"const-goal": "changed", "rule-check_goal": "changed"}
    sentence = found["rule-check_goal"]
    assert sentence.text == "The game ends when someone has 4 coins."
    assert sentence.before.text == "The game ends when someone has 10 coins."
    assert sentence.change.variants == ("house1",)


def test_a_set_cell_is_no_longer_assumed(marked):
    (row,) = marked("set plum.price = 9").values()
    assert (row.cells[0][:3], row.former(row.cells[0])[:3]) == (("price", "9", False), ("price", "2", True))


def test_a_variant_that_changes_no_rule_marks_nothing(marked):
    assert marked("set goal = 10\nhint market.wait = 1\nscenario calm\n  expect coins[p2] == 0") == {}


def test_each_change_is_credited_to_its_own_variant(marked):
    found = marked("set goal = 4", "set pear.price = 5", "builds on house1\nset goal = 5")
    assert found["row-fruit.pear"].change.variants == ("house2",)
    assert found["const-goal"].change.variants == ("house1", "house3")
    assert found["const-goal"].before.cells[0].text == "10"


def test_a_changed_rule_under_its_old_description_shows_what_changed(marked):
    (rule,) = marked(
        'replace rule pay_out(p: player, kind: fruit) "The bank pays the fruit\'s price."\n'
        "  store[p] -= kind\n  coins[p] += 2 * worth(kind)"
    ).values()
    assert steps(rule) == [
        ("removed", "Add the “worth” of the kind to the coins of the player."),
        ("added", "Add 2 × the “worth” of the kind to the coins of the player."),
    ]


@pytest.mark.parametrize(
    ("variant", "told"),
    [
        (
            "after pay_out when kind == pear\n  coins[p] += 1",
            "When the kind is pear: add 1 to the coins of the player.",
        ),
        ("adjust worth(kind) by +1 when round > 2", "When the round is more than 2: add 1 to “Worth”."),
        ("before market.sell\n  require late: round > 1", "Allowed only if the round is more than 1."),
        ("instead of check_goal when round < 3", "When the round is less than 3: skip “Check goal”."),
        ("option beg in market\n  coins[p] += 1", "Add 1 to the coins of the player."),
        ("phase tax after market\n  coins[p1] = 0", "Set the coins of player 1 to 0."),
        ("after round\n  if round == goal then end late", "If the round is 10 (goal): the game ends"),
        ("invariant short: round < 200", "It is always so that the round is less than 200."),
        ("replace def worth(kind: fruit): Int = (kind.price + 1) * 2", "(the price of the kind + 1) × 2"),
        ("private rule bonus\n  coins[p2] += 3\nafter plant\n  bonus()", "Add 3 to the coins of"),
        ("rule forgotten\n  coins[p1] = 0", "Forgotten (nothing uses it)"),
        ("extend table fruit\n  fig 8", "Fig: [price: 8]"),
        ("extend table fruit(weight: Int = 6)", "weight: 6"),
        ("remove link path.middle.south", "Was: [path: north, south]"),
        ('assumed "No bribes."', "No bribes. (assumed)"),
        ("replace players 2..5", "Was: The game is for 2 to 3 players."),
        ("replace round market, harvest", "Each round: Market and harvest."),
    ],
)
def test_a_house_rule_with_no_description_is_told_in_words(tmp_path, variant, told):
    book = rulebook(orchard(tmp_path, variant))
    (summary,) = (chapter for chapter in book.parts if chapter.key == "house-rules")
    book.parts = [summary]
    assert told in " ".join(as_text(book).split())


def test_a_change_that_words_do_not_show_brings_out_the_wording(tmp_path):
    variant = (
        'replace rule pick_fruit(p: player) "A player takes fruit of one kind."\n'
        "  p chooses kind from fruit as grab\n  store[p] += {kind: basket}"
    )
    text = as_text(rulebook(orchard(tmp_path, variant)))
    assert text.index("It reads:") < text.index("as grab") < text.index("It read:") < text.index("as take")


def test_what_is_removed_stays_in_its_place_with_all_that_only_it_used(tmp_path):
    book = rulebook(orchard(tmp_path, "remove option market.sell\nremove fruit pear"))
    passages = {passage.key: passage for passage in book.walk()}
    market = [(p.title, p.verb) for p in passages["rule-market"].walk() if p.kind in ("option", "rule")]
    assert market[:3] == [("Wait", ""), ("Sell", "removed"), ("Pay out", "removed")]
    rows = [(row.title, row.verb) for row in passages["table-fruit"].parts]
    assert rows == [("Apple", ""), ("Pear", "removed"), ("Plum", "")]


def test_a_removed_phase_and_condition_are_told(marked):
    found = verbs(marked("remove phase harvest\nremove require market.sell.held"))
    assert found["rule-harvest"] == found["rule-pick_fruit"] == found["rule-market.sell.held"] == "removed"


def test_the_aid_lets_no_overtaken_or_removed_rule_pass_for_true(tmp_path):
    variant = (
        'replace rule check_goal "The game ends when someone has {goal} coins."\n  end early\n'
        "after harvest\n  coins[p1] += 1\nremove option market.wait"
    )
    lines = [line.text for line in player_aid(rulebook(orchard(tmp_path, variant))).parts]
    assert "The game ends when someone has 10 coins." not in lines
    assert "The game ends when someone has 10 coins. (Changed: see the rulebook.)" in lines
    assert "Removed: Market: Wait." in lines
    assert any(line.startswith("After harvest. Add 1 to the coins") for line in lines)


def test_the_aid_warns_of_a_choice_whose_conditions_have_changed(tmp_path):
    long_menu = "".join(f"option idle_{n} in market\n  stop_here()\n" for n in range(3)) + "rule stop_here\n"
    book = rulebook(orchard(tmp_path, "remove require market.sell.held", game=ORCHARD + long_menu))
    (sell,) = (line for line in player_aid(book).parts if line.title == "Sell")
    assert sell.text == "The bank pays the fruit's price. (Changed: see the rulebook.)"


def test_a_variant_may_reuse_a_private_name(marked):
    found = marked("const sales = 3\nafter market\n  coins[p1] += sales")
    assert sorted(verbs(found).values()) == ["added", "added"]
    assert "Add 3 (sales) to" in found["rule-after-market"].told_steps[0].text


@pytest.mark.parametrize(("game", "variant"), [(g.name, v.name) for g in shipped() for v in g.variants])
def test_every_change_of_a_shipped_variant_is_in_its_summary(game, variant):
    rules = sr.load(game, [variant])
    book = rulebook(rules)
    keys = " ".join(p.key.replace("-", ".") + "." + p.wording for p in book.walk() if p.change)
    changes = overlay(inspect(rules).bundle).changes
    names = [c.name.split(".")[-1] for c in changes if c.kind not in ("scenario", "fixture", "hint", "show")]
    assert names
    assert [name for name in names if name not in keys] == []
    assert book.find("house-rules").parts[-1].parts


def summary_of(book):
    return [line for variant in book.parts[0].parts for line in variant.parts]


def test_the_book_opens_on_what_differs_and_tells_a_number_once(tmp_path):
    book = rulebook(orchard(tmp_path, "set goal = 4"))

    assert book.parts[0].title == "What differs tonight"
    assert [line.key for line in summary_of(book)] == ["rule-check_goal"]
    assert "someone has 4 (was 10) coins. [changed]" in as_text(book).partition("The aim")[0]


def test_many_changes_are_counted_or_named_so_that_they_fit(tmp_path):
    rows = "extend table fruit\n" + "".join(f"  f{n} 1\n" for n in range(30))
    hooks = "".join(f'after plant as gift_{n} "Gift {n}."\n  coins[p1] += 1\n' for n in range(60))

    assert [line.text for line in summary_of(rulebook(orchard(tmp_path, rows)))] == [
        "30 rows added. Each is marked in its table."
    ]
    *told, rest = summary_of(rulebook(orchard(tmp_path, hooks)))
    assert rest.text.endswith(f"and {60 - len(told) - 3} more.")


def test_to_confirm_is_no_house_rule_and_clears_the_marks(tmp_path):
    book = rulebook(orchard(tmp_path, "confirm const basket\nconfirm table fruit\nconfirm rule harvest"))

    assert not any(passage.change for passage in book.walk())
    assert "Ruling: Trees never run out." in as_text(book)
    assert "(assumed)" not in as_text(book)


YIELDING = ORCHARD.replace("{kind: basket}", "{kind: load}").replace(
    "takes fruit of one kind", "takes {basket} fruit of one kind"
) + ('def load = basket "A load is {basket} fruit."\n')


@pytest.mark.parametrize(
    ("game", "variant", "amended"),
    [
        (ORCHARD, "after pay_out\n  coins[p] += 1", {"rule-pay_out"}),
        (ORCHARD, "instead of check_goal when round < 3", {"rule-check_goal"}),
        (ORCHARD, "before market.sell\n  require late: round > 1", {"rule-market.sell"}),
        # `worth` has no words of its own, so the sentences of the rules that use it are marked.
        (ORCHARD, "adjust worth(kind) by +1", {"rule-pay_out", "rule-market.sell"}),
        (ORCHARD, "replace def worth(kind: fruit): Int = 9", {"rule-pay_out", "rule-market.sell"}),
        (YIELDING, "adjust load by +1", {"rule-load", "rule-pick_fruit"}),
        (ORCHARD.replace("{goal} coins", "10 coins"), "set goal = 4", {"rule-check_goal"}),
        (ORCHARD, "set goal = 4", set()),
    ],
    ids=range(8),
)
def test_a_sentence_is_marked_where_a_house_rule_elsewhere_changes_what_it_says(
    tmp_path, game, variant, amended
):
    book = rulebook(orchard(tmp_path, variant, game=game))

    assert {passage.key for passage in book.walk() if passage.amended_by == ("house1",)} == amended
    assert ("[HOUSE RULE: amended by house1]" in " ".join(as_text(book).split())) == bool(amended)


def test_an_amended_sentence_carries_the_house_rule_wherever_it_is_repeated(tmp_path):
    book = rulebook(orchard(tmp_path, 'instead of check_goal when round < 3 "Nobody wins early."'))

    ending = as_text(book).partition("How the game ends")[2]
    assert "10 coins. [HOUSE RULE: amended by house1]\n    House rule: Nobody wins early." in ending
    (told,) = as_json(book.find("winning"))["parts"]
    assert (told["house_rule"]["variants"], told["amended_by"]) == (["house1"], ["rule-instead-check_goal"])
