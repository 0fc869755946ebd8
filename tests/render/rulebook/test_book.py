"""What a rulebook tells, and in what order."""

import pytest

import shogun_rules as sr
from shogun_rules.engine.api import inspect
from shogun_rules.overlay.layering import overlay
from shogun_rules.render.rulebook import rulebook
from shogun_rules.render.rulebook.text import as_text
from shogun_rules.syntax import tree
from shogun_rules.syntax.walk import walk
from support.orchard import ORCHARD, orchard


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    return rulebook(orchard(tmp_path_factory.mktemp("orchard")))


def by_key(book):
    return {passage.key: passage for passage in book.walk()}


def test_rules_stand_in_the_order_of_play_however_they_are_declared(tmp_path):
    game = ORCHARD.replace("round harvest, market", "round market, harvest")
    rounds = by_key(rulebook(orchard(tmp_path, game=game)))["rounds"]
    told = [passage.title for passage in rounds.walk() if passage.kind in ("phase", "rule", "option")]
    assert told == ["Market", "Wait", "Sell", "Pay out", "Check goal", "Harvest", "Pick fruit"]


def test_an_end_among_other_steps_is_told_with_its_condition(tmp_path):
    game = (
        ORCHARD
        + """
phase frost after harvest "The weather turns."
  announce cold "It is cold."
  if round == 9 then end frozen "The trees freeze."
"""
    )

    text = as_text(rulebook(orchard(tmp_path, game=game)))

    ending = " ".join(text.partition("How the game ends")[2].partition("\nTables\n")[0].split())
    assert "If the round is 9: the game ends" in ending and "The trees freeze." in ending
    assert "cold" not in ending


def test_numbers_come_from_the_constants(book):
    passages = by_key(book)
    assert passages["rule-harvest"].text == "Each player picks 2 pieces of fruit."
    assert [part.text for part in passages["winning"].parts] == ["The game ends when someone has 10 coins."]


def test_what_only_play_tells_is_named_by_its_kind(book):
    assert "Sell one ‹fruit› for ‹X›" in as_text(book)


def test_assumed_values_and_rulings_are_marked_and_others_are_not(book):
    passages = by_key(book)
    assert [span.text for span in passages["rule-harvest"].prose if span.assumed] == ["2"]
    assert not any(span.assumed for span in passages["rule-check_goal"].prose)
    assert [p.text for p in passages["rule-harvest"].parts if p.kind == "ruling"] == ["Trees never run out."]
    assert [row.title for row in passages["table-fruit"].parts if row.assumed] == ["Plum"]


def test_plumbing_waits_in_the_small_print_and_tests_are_left_out(book):
    text = as_text(book)
    for hidden in ("Plumbing", "tally", "7777", "starts rich"):
        assert hidden not in text
    assert {part.title for part in by_key(book)["small-print"].parts} == {"Tidy up", "Worth", "Sales"}


def test_state_tells_who_sees_it(book):
    assert by_key(book)["state-store"].cells[0].text == "that player (how many: everyone)"


def test_a_row_tells_its_neighbours(book):
    assert by_key(book)["row-field.middle"].cells[0][:2] == ("path", "north, south")


def test_a_default_that_rows_leave_out_is_stated(tmp_path):
    game = ORCHARD.replace("sweet: Bool = false", "sweet: Bool = false, weight: Int = 7")
    assert "unless shown: weight 7" in as_text(rulebook(orchard(tmp_path, game=game)))


def test_a_game_with_no_description_is_told_in_words(tmp_path):
    (tmp_path / "bare.rules").write_text(
        "game bare\nplayers 2\nround turns\nstate\n  stones: Int = 9\n"
        "phase turns\n  for p in players\n    p chooses taken from 1..2\n    stones -= taken\n"
        "    if stones <= 0 then end gone won by p\n"
    )
    assert [
        step.text for step in by_key(rulebook(sr.load(tmp_path / "bare.rules")))["rule-turns"].told_steps
    ] == [
        "For each player:",
        "The player chooses the taken from 1 to 2.",
        "Take the taken away from the stones.",
        "If the stones are at most 0: the game ends, won by the player.",
    ]


def test_rules_that_call_each_other_are_each_told_once(tmp_path):
    loop = 'rule there "Go."\n  if round > 5 then back()\nrule back "Return."\n  there()\n'
    loop += "after plant\n  there()\n"
    text = as_text(rulebook(orchard(tmp_path, game=ORCHARD + loop)))
    assert (text.count("There: Go."), text.count("Back: Return.")) == (1, 1)


@pytest.mark.parametrize("name", ["senji", "edo", "tic_tac_toe", "kuhn_poker"])
def test_a_shipped_game_loses_no_description_or_ruling(name):
    rules = sr.load(name)
    passages = list(rulebook(rules).walk())
    assert len({passage.key for passage in passages}) == len(passages)
    told, filled = {passage.text for passage in passages}, inspect(rules).texts
    texts = [
        text
        for declaration in overlay(inspect(rules).bundle).declarations
        if not isinstance(declaration, tree.Hint | tree.Show | tree.Scenario)
        and not declaration.at.file.endswith(("hints.rules", "board.rules"))
        and getattr(declaration, "kind", "") != "fixture"
        for node in walk(declaration)
        for text in [node.ruling if isinstance(node, tree.Assumed) else getattr(node, "description", None)]
        if text and not isinstance(node, tree.End | tree.Require)
    ]
    wanted = {filled[text.at] for text in texts if "‹" not in filled[text.at]}
    assert len(wanted) > 3
    assert {text for text in wanted if not any(text in passage for passage in told)} == set()


def test_the_chapters_come_in_a_rulebooks_order(book):
    assert [chapter.title for chapter in book.parts][:6] == [
        *("The aim", "Components", "Setting up", "Playing a round", "How the game ends", "Tables")
    ]
    assert book.parts[0].parts[0].text == "Have the highest score (coins) at the end."
    assert book.parts[1].parts[0].text == "What grows. (Apple, Pear and Plum)"


def test_a_long_round_is_outlined_before_the_end_and_detailed_after_it(tmp_path):
    options = "".join(
        f'option job_{n} in market "Job"\n  require late: round > 1 "Too soon for {n}."\n  work_{n}()\n'
        f'rule work_{n} "Work brings {n} coins."\n  coins[p1] += {n}\n'
        for n in range(7)
    )
    text = as_text(rulebook(orchard(tmp_path, game=ORCHARD + options)))

    outline, _, rest = text.partition("How the game ends")
    assert "Job 3: Work brings 3 coins." in outline
    assert "Too soon" not in outline
    assert "Too soon for 3." in rest.partition("The round in detail")[2]
