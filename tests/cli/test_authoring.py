"""The commands that a house-rule author uses: list, new, check, test, diff and assumptions."""

import json
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from shogun_rules.cli import main
from shogun_rules.sources.catalogue import shipped
from shogun_rules.sources.finding import gather
from support.checking import FARM
from support.settings import FULL

GAMES = [game.name for game in shipped()]
READERS = ["check", "test", "diff", "assumptions"]


@pytest.fixture(autouse=True)
def in_a_folder_with_a_game(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("fair.rules").write_text(FARM.replace("const rent = 1", "const rent = 1 assumed"))


def run(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def on(text, command, *options):
    Path("mine.rules").write_text(f"variant mine of fair\n{text}\n", encoding="utf-8")
    return run(command, "fair.rules", "--variant", "mine.rules", *options)


def test_list_names_the_games_and_their_variants():
    games = {game["name"]: game for game in json.loads(run("list", "--json").stdout)["games"]}
    assert {"senji", "edo"} <= games.keys()
    assert "autumn_by_score" in [variant["name"] for variant in games["senji"]["variants"]]
    assert re.search(r"^\s*senji\s+Senji$.*--variant autumn_by_score", run("list").stdout, re.M | re.S)


def test_check_shows_the_place_and_the_line():
    done = on("set gaol = 5", "check")
    assert done.exit_code == 1
    assert done.stdout.splitlines() == [
        "mine.rules:2:5: error: there is no const 'gaol'; did you mean 'goal'?",
        "  set gaol = 5",
        "      ^",
        "fair + mine (base: fair.rules): 1 error",
    ]


def test_check_reports_a_fault_of_syntax_in_the_same_way():
    lines = on("set goal = (", "check").stdout.splitlines()
    assert (lines[0], lines[-1]) == (
        "mine.rules:2:12: error: this '(' is never closed",
        "fair.rules: 1 error",
    )


def test_a_warning_leaves_the_status_at_0():
    done = on("const spare = 1", "check")
    assert done.exit_code == 0
    assert done.stdout.endswith("no errors, 1 warning\n")


def test_check_follows_an_edit_and_a_move_despite_its_cache():
    assert [on(f"set goal = {value}", "check").exit_code for value in ("5", "true", "5")] == [0, 1, 0]
    on("set goal = true", "check")
    Path("moved").mkdir()
    Path("mine.rules").rename("moved/mine.rules")
    assert run("check", "fair.rules", "--variant", "moved/mine.rules").stdout.startswith(str(Path("moved")))


@pytest.mark.parametrize("command", READERS)
@pytest.mark.parametrize("text", ["set gaol = 5", "set goal = (", "set goal = 5\nset goal = 6"])
def test_a_fault_in_the_rules_is_status_1_with_its_place(command, text):
    plain, as_json = on(text, command), on(text, command, "--json")
    assert (plain.exit_code, as_json.exit_code) == (1, 1)
    assert re.match(r"mine\.rules:\d+:\d+: error: ", plain.output)
    report = json.loads(as_json.stdout)
    assert report["ok"] is False
    assert [(d["path"], d["severity"]) for d in report["diagnostics"]] == [("mine.rules", "error")]


@pytest.mark.parametrize("command", READERS)
@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["senjy"], "did you mean 'senji'?"),
        (["fair"], "did you mean 'fair.rules'?"),
        (["."], "no game.rules"),
        (["fair.rules", "--variant", "absent.rules"], "no such file"),
        (["fair.rules", "--colour"], "No such option"),
        ([], "Missing argument"),
    ],
)
def test_wrong_usage_or_a_missing_file_is_status_2(command, arguments, words):
    plain, as_json = run(command, *arguments), run(command, *arguments, "--json")
    assert (plain.exit_code, as_json.exit_code, plain.stdout) == (2, 2, "")
    assert words in plain.stderr
    assert words in json.loads(as_json.stdout)["error"]["message"]


def test_test_lists_each_scenario_and_is_strict():
    text = "scenario wrong\n  expect goal == 3\nscenario old\n  when gone()\nscenario rare\n  needs goal > 99"
    done = on(text, "test", "--json")
    assert done.exit_code == 1
    assert [(s["name"], s["passed"], s["status"]) for s in json.loads(done.stdout)["scenarios"]] == [
        ("work_pays", True, "passed"),
        ("wrong", False, "failed"),
        ("old", False, "stale"),
        ("rare", True, "skipped"),
    ]
    shown = on(text, "test").stdout
    assert "mine.rules:3:10: error: expected goal == 3: the left side is 10, and the right side is 3" in shown
    assert shown.endswith("4 scenarios, 1 passed, 1 failed, 1 stale, 1 skipped\n")


def test_test_can_run_only_some():
    text = "scenario wrong\n  expect false"
    assert on(text, "test", "--only", "work").exit_code == 0
    assert on(text, "test", "--only", "wrogn").exit_code == 2


def test_diff_of_a_variant():
    text = "set goal = 5\nextend table crop(weight: Int = 1)\n  beans 4\ninstead of night when round == 1"
    lines = on(text, "diff").stdout.splitlines()
    assert {
        "goal: 10 → 5",
        "column added: crop.weight (Int = 1)",
        "cell added: crop.beans.weight (4)",
        "  + instead of night when round == 1",
        "4 differences",
    } <= set(lines)
    first = json.loads(on(text, "diff", "--json").stdout)["differences"][0]
    assert [first[key] for key in ("name", "before", "after", "path", "line")] == [
        "goal",
        "10",
        "5",
        "mine.rules",
        2,
    ]


def test_diff_of_two_copies():
    Path("copy.rules").write_text("# A comment\n" + Path("fair.rules").read_text().replace("  ", "    "))
    assert run("diff", "fair.rules", "copy.rules").stdout.endswith("No differences\n")
    assert run("diff", "fair.rules").exit_code == 2


def test_a_variant_that_sets_an_assumed_value_clears_its_mark():
    (listed,) = json.loads(run("assumptions", "fair.rules", "--json").stdout)["assumptions"]
    assert [listed[key] for key in ("name", "text", "path", "line")] == ["rent", "1", "fair.rules", 8]
    assert on("set rent = 1", "assumptions").stdout == "fair + mine (base: fair.rules): 0 assumptions\n"


# The manual's examples already validate new variants of Senji.
@pytest.mark.parametrize("game", [*(g for g in GAMES if FULL or g != "senji"), "copy.rules", "quick.rules"])
def test_new_writes_a_variant_that_validates(game):
    Path("copy.rules").write_text(gather("tic_tac_toe").layers[0].files[0].text)
    Path("quick.rules").write_text("variant quick of kuhn_poker")
    done = run("new", "our rules", "--of", game)
    assert done.exit_code == 0
    _, *command = shlex.split(done.stdout.splitlines()[-1])
    assert run(*command, *(() if FULL else ("--games", "1"))).exit_code == 0


@pytest.mark.parametrize("game", GAMES)
def test_the_examples_in_a_new_variant_work_and_show_the_present_values(game):
    run("new", "mine", "--of", game)
    Path("mine.rules").write_text(re.sub(r"(?m)^#(?=\w|  (?! shogun))", "", Path("mine.rules").read_text()))
    assert run("test", "mine.rules", "--only", "house_rule_works").exit_code == 0
    differences = json.loads(run("diff", "mine.rules", "--json").stdout)["differences"]
    assert [d["kind"] for d in differences if d["verb"] != "confirmed"] == ["invariant", "scenario", "before"]


@pytest.mark.parametrize("name", ["fair", "2nd", "absent/mine", "kept"])
def test_new_refuses_and_leaves_the_folder_as_it_was(name):
    Path("kept.rules").write_text("precious")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert run("new", name, "--of", "fair.rules").exit_code == 2
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_new_game_plays_validates_and_is_in_the_standard_layout():
    assert run("new", "моя игра", "--game").exit_code == 0
    assert json.loads(run("check", "моя игра.rules", "--json").stdout)["diagnostics"] == []
    assert run("play", "моя игра.rules", "--watch", "--seed", "1").exit_code == 0
    assert run("validate", "моя игра.rules", "--games", "10").exit_code == 0
    assert run("format", "моя игра.rules", "--check").exit_code == 0


@pytest.mark.parametrize("line", ["fair --game", "2nd --game", "edo --game", "x", "x --game --of edo"])
def test_new_game_refuses_and_leaves_the_folder_as_it_was(line):
    before = Path("fair.rules").read_text()
    assert run("new", *line.split()).exit_code == 2
    assert [path.read_text() for path in Path().iterdir()] == [before]
