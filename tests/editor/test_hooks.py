"""`hooks` finds where a house rule can take hold."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from shogun_rules.cli import main
from shogun_rules.sources.catalogue import shipped
from support.checking import FARM
from support.settings import budget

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
    [
        ["fair.rules"],
        ["senji", "--variant", "tea_ceremony"],
        *([game.name] for game in budget([], shipped())),
    ],
    ids=" ".join,
)
def test_every_line_passes_check_as_it_is_printed(rules):
    printed = run("hooks", *rules).stdout
    assert "after round" in printed
    Path("mine.rules").write_text(f"variant mine of {Path(rules[0]).stem}\n{printed}", encoding="utf-8")
    report = json.loads(run("check", *rules, "--variant=mine.rules", "--json").stdout)
    assert report["ok"], report["diagnostics"]
    assert [each for each in report["diagnostics"] if each["path"] == "mine.rules"] == []
