"""`hooks` finds where a house rule can take hold, and `new --game` gives a game to start from."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from shogun_rules.cli import main
from shogun_rules.sources.catalogue import shipped
from support.checking import FARM

EXTRA = """
private const secret = 2
const doubled = secret * 2 "Twice the secret: {doubled}."
def is_rich(p: player) = coins[p] > doubled "Whether the pay has come to enough."
private option nap in turn "Nap"
"""


@pytest.fixture(autouse=True)
def in_a_folder_with_a_game(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("fair.rules").write_text(FARM + EXTRA)


def run(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def found(*arguments):
    return json.loads(run("hooks", *arguments, "--json").stdout)["hooks"]


def test_names_match_first_and_then_descriptions():
    assert [(point["kind"], point["paste"]) for point in found("fair.rules", "PAY")] == [
        ("rule", "after pay(p, amount)"),
        ("def", "adjust is_rich(p) to it"),
    ]


def test_each_comes_with_its_description_its_place_and_a_line_to_paste():
    line = (FARM + EXTRA).split("\n").index('const doubled = secret * 2 "Twice the secret: {doubled}."') + 1
    assert run("hooks", "fair.rules", "twice", "secrets").stdout.splitlines() == [
        f"# const doubled, at fair.rules:{line}",
        "# Twice the secret: 4.",
        "set doubled = doubled",
        "",
    ]


def test_what_a_variant_cannot_touch_is_left_out():
    names = {point["name"] for point in found("fair.rules")}
    assert {"round", "setup", "goal", "wage", "turn", "turn.work"} <= names
    assert not {"secret", "is_late", "opener", "turn.nap"} & names


def test_no_match_suggests_a_word():
    assert "did you mean 'wage'?" in run("hooks", "fair.rules", "wgae").stdout


@pytest.mark.parametrize(
    "rules",
    [["fair.rules"], *([game.name] for game in shipped()), ["edo", "--variant", "temples"]],
    ids=" ".join,
)
def test_every_line_passes_check_as_it_is_printed(rules):
    printed = run("hooks", *rules).stdout
    assert "after round" in printed
    Path("mine.rules").write_text(f"variant mine of {Path(rules[0]).stem}\n{printed}", encoding="utf-8")
    before, after = (
        json.loads(run("check", *rules, *more, "--json").stdout) for more in ([], ["--variant=mine.rules"])
    )
    assert after["ok"], after["diagnostics"]
    assert [each for each in after["diagnostics"] if each not in before["diagnostics"]] == []


def test_a_new_game_plays_validates_and_is_in_the_standard_layout():
    assert run("new", "моя игра", "--game").exit_code == 0
    assert json.loads(run("check", "моя игра.rules", "--json").stdout)["diagnostics"] == []
    assert run("play", "моя игра.rules", "--watch", "--seed", "1").exit_code == 0
    assert run("validate", "моя игра.rules", "--games", "10").exit_code == 0
    assert run("format", "моя игра.rules", "--check").exit_code == 0


@pytest.mark.parametrize("line", ["fair --game", "2nd --game", "edo --game", "x", "x --game --of edo"])
def test_new_game_refuses_and_leaves_the_folder_as_it_was(line):
    assert run("new", *line.split()).exit_code == 2
    assert [path.read_text() for path in Path().iterdir()] == [FARM + EXTRA]
