import csv
import json

import pytest
from click.testing import CliRunner

from shogun_rules.cli import main
from support.lab_games import RACE, race_variant, write


def compare(*arguments):
    words = ["compare", "--jobs", "1", *map(str, arguments)]
    return CliRunner().invoke(main, words, env={"COLUMNS": "120"})


def lines(result):
    assert result.exit_code == 0, result.output
    return [" ".join(line.split()) for line in result.stdout.splitlines()]


@pytest.fixture
def race(tmp_path):
    return write(tmp_path, "race", RACE)


def test_a_variant_given_as_the_rules_is_compared_with_its_base(race, tmp_path):
    variant = race_variant(tmp_path, "longer", "set goal = 20")
    alone = json.loads(compare(variant, "--search-path", tmp_path, "--games", 20, "--json").stdout)
    assert alone == json.loads(compare(race, "--variant", variant, "--games", 20, "--json").stdout)
    assert [side["variants"] for side in alone["rules"].values()] == [[], ["longer"]]
    assert {"measure": "length", "subject": "rounds"} in alone["real"]
    assert "games" not in alone["base"]


def test_an_edited_copy_is_compared_with_the_original(race, tmp_path):
    edited = write(tmp_path, "edited", RACE.replace("goal = 10", "goal = 20"))
    printed = lines(compare(race, edited, "--games", 20))
    assert printed[:2] == [f"Base: race (base: {race})", f"Variant: race (base: {edited})"]
    assert printed[-1].startswith("Rounds in a game: up from ")
    assert printed[-1].endswith(", which is real.")


def test_a_game_alone_is_nothing_to_compare(race):
    result = compare(race)
    assert result.exit_code == 2
    assert "nothing to compare" in result.stderr


def test_real_differences_stand_apart_from_noise(race, tmp_path):
    printed = lines(compare(race, "--variant", race_variant(tmp_path, "lead", "set head_start = 2")))
    real = printed[printed.index("Real differences base variant change 95% interval verdict") + 2 :]
    real = real[: real.index("")]
    assert real[0].startswith("win rate of p1 ")
    assert all(line.endswith(" real") for line in real)
    assert any(line.startswith("Win rate of p1: up from ") for line in printed)


@pytest.mark.parametrize(
    ("change", "finding"),
    [
        ("set goal = 10", "Every pair of games came out the same."),
        ("before running\n  roll 1 of 1..6 into idle", "No real difference was found"),
    ],
)
def test_no_effect_is_said_plainly(race, tmp_path, change, finding):
    printed = lines(compare(race, "--variant", race_variant(tmp_path, "idle", change), "--games", 50))
    assert any(line.startswith(finding) for line in printed)
    assert not any(line.startswith("Real differences") or line.endswith(" real") for line in printed)


def test_hundreds_of_figures_fit_two_screens(tmp_path):
    printed = lines(compare("senji", "--variant", "short_game", "--games", 30, "--csv", tmp_path / "all.csv"))
    rows = list(csv.DictReader((tmp_path / "all.csv").read_text().splitlines()))
    assert len(printed) < 70
    assert len(rows) > 500
    rounds = next(row for row in rows if row["subject"] == "rounds")
    assert rounds["verdict"] == "real"
    assert float(rounds["change"]) == pytest.approx(float(rounds["variant"]) - float(rounds["base"]))
    assert float(rounds["change_low"]) < float(rounds["change"]) < float(rounds["change_high"]) < 0


@pytest.mark.parametrize("games", [1, 2])
def test_the_smallest_runs_give_every_output(race, tmp_path, games):
    files = [word for name in ("html", "csv", "games-csv") for word in (f"--{name}", tmp_path / name)]
    variant = race_variant(tmp_path, "longer", "set goal = 20")
    lines(compare(race, "--variant", variant, "--games", games, "--all", "--track", "host", *files))
    rows = csv.DictReader((tmp_path / "games-csv").read_text().splitlines())
    assert [row["rules"] for row in rows] == ["base"] * 4 * games + ["variant"] * 4 * games
    assert "Win rate by seat" in (tmp_path / "html").read_text()


def test_a_fault_in_the_variant_fails_the_run(race, tmp_path):
    variant = race_variant(tmp_path, "broken", "after running\n  points[p1] = 1 / (round - 1)")
    result = compare(race, "--variant", variant, "--games", 3, "--html", tmp_path / "report.html")
    assert result.exit_code == 1
    assert "a fault in 3 games of the variant" in result.stdout
