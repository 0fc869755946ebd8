"""`sheets export`, `sheets import`, and the checklist that `assumptions` prints."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import shogun_rules as sr
from shogun_rules.cli import main
from support.settings import budget
from support.sheets import MARKET

IMPORT = ("sheets", "import", "market.rules", "box", "--out")


def run(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def edit(path, old, new):
    Path(path).write_text(Path(path).read_text("utf-8").replace(old, new), "utf-8")


@pytest.fixture(autouse=True)
def exported(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("market.rules").write_text(MARKET, "utf-8")
    assert run("sheets", "export", "market.rules", "box").exit_code == 0


def test_an_edit_becomes_a_variant_that_the_next_import_replaces():
    assert "No differences" in run(*IMPORT, "my box.rules").stdout
    edit("box/good.csv", "fish,2", "fish,4")

    report = json.loads(run(*IMPORT, "my box.rules", "--json").stdout)

    assert (report["counts"], report["notes"]) == ({"values changed": 1}, [])
    assert sr.load("market.rules", ["my box.rules"]).tables["good"]["fish"]["price"] == 4


def test_a_bad_cell_is_a_fault_and_nothing_is_written():
    edit("box/good.csv", "fish,2", "fish,two")

    result = run(*IMPORT, "mine.rules")

    assert (result.exit_code, Path("mine.rules").exists()) == (1, False)
    assert "good.csv, cell B2: 'two' is not a whole number" in result.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        (*IMPORT, "market.rules"),
        (*IMPORT, "box/good.csv"),
        (*IMPORT, "edited.rules"),
        (*IMPORT, "mine.rules", "--variant", "mine.rules"),
        ("sheets", "export", "market.rules", "box"),
        ("sheets", "export", "market.rules", "market.rules"),
        ("sheets", "export", "market.rules", "kept.xlsx"),
        ("sheets", "export", "market.rules", "box.ods"),
    ],
)
def test_nothing_that_somebody_wrote_is_replaced(arguments):
    run(*IMPORT, "mine.rules")
    Path("edited.rules").write_text(Path("mine.rules").read_text() + "set goal = 3\n")
    Path("kept.xlsx").write_text("mine")
    edit("box/good.csv", "fish,2", "fish,4")
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}

    assert run(*arguments).exit_code == 2
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before


def test_the_checklist_is_grouped_and_open_to_filtering():
    titles = [line for line in run("assumptions", "market.rules").stdout.splitlines() if line[:1].isalpha()]
    assert titles[:-1] == [
        *("table good (2)", "table town (3)", "graph road (1)", "constants (1)", "rulings in market (1)")
    ]
    assert run("assumptions", "market.rules", "--only", "GOOD", "--only", "salt").stdout.splitlines()[:3] == [
        "table good (1)",
        "  [ ] cell good.salt.price: 3  (market.rules:13)",
        "      confirm cell good.salt.price",
    ]


@pytest.mark.parametrize("game", ["market.rules", "senji", *budget([], ["edo"])])
def test_the_checklists_lines_confirm_everything_in_it(game):
    printed = run("assumptions", game).stdout.splitlines()
    lines = [line.strip() for line in printed if line.startswith("      confirm ")]
    Path("sure.rules").write_text("\n".join([f"variant sure of {Path(game).stem}", *lines]), "utf-8")

    assert lines
    assert run("assumptions", game, "--variant", "sure.rules").stdout.endswith(": 0 assumptions\n")
