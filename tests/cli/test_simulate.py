import csv
import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

import shogun_rules as sr
from shogun_rules.cli import main
from support.lab_games import RACE, SCRIPT, race_variant, write

FIRST = ("--bots", "support.lab_games:First")


def simulate(*arguments, columns=120):
    words = ["simulate", "--jobs", "1", *map(str, arguments)]
    return CliRunner().invoke(main, words, env={"COLUMNS": str(columns)})


def lines(result):
    return [" ".join(line.split()) for line in result.stdout.splitlines()]


def test_json_has_a_row_for_each_game():
    result = simulate("senji", "--players", 3, "--games", 2, "--seed", 5, "--bots", "greedy,random", "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, len(report["games"]), report["rules"]["shipped"]) == (0, 2, True)
    for row in report["games"]:
        assert list(row["scores"]) == list(row["bots"]) == list(sr.load("senji").new_game(3).players)
        assert sorted(row["bots"].values()) == ["greedy", "greedy", "random"]
        assert row["winners"] == [max(row["scores"], key=row["scores"].get)]
        assert 0 < row["rounds"] < row["decisions"]


def test_tables_give_each_figure_with_its_interval(tmp_path):
    printed = lines(simulate(write(tmp_path, "script", SCRIPT), "--games", 10, *FIRST, "--track", "chair"))
    # Wilson's bound for 10 of 10, with Student's 2.262, is 10 / (10 + 2.262²).
    assert "win rate of p1 100.0% 66.1% to 100.0%" in printed
    assert "score from wage 4.0 4.0 to 4.0" in printed
    assert any(line.startswith("the holder of chair wins 50.0%") for line in printed)
    assert printed[-1] == "The seats really differ: p1 wins more and p2 wins less than an equal share."


def test_details_are_listed_only_on_request():
    short, long = (lines(simulate("edo", "--games", 3, *more)) for more in ([], ["--all"]))
    assert len(short) < 70 < 100 < len(long)


@pytest.mark.parametrize("columns", [60, 80])
def test_a_narrow_terminal_cuts_no_figure_short(columns):
    printed = simulate("senji", "--games", 3, "--track", "governor", columns=columns).stdout
    assert "…" not in printed
    assert max(map(len, printed.splitlines())) <= columns


def test_csv_files_agree_with_the_json(tmp_path):
    figures, games = tmp_path / "figures.csv", tmp_path / "games.csv"
    result = simulate("kuhn_poker", "--games", 9, "--csv", figures, "--games-csv", games, "--json")
    report = json.loads(result.stdout)
    rows = {(r["measure"], r["subject"]): r for r in csv.DictReader(figures.read_text().splitlines())}
    assert len(rows) == sum(map(len, report["summary"]["figures"].values()))
    for key, value in report["summary"]["figures"]["score"]["lowest"].items():
        assert float(rows["score", "lowest"][key]) == value
    scores = [
        (int(r["game"]), r["player"], int(r["score"])) for r in csv.DictReader(games.read_text().splitlines())
    ]
    assert scores == [(g["number"], p, score) for g in report["games"] for p, score in g["scores"].items()]


def test_the_files_are_written_even_if_the_output_is_closed(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    command = ["simulate", "tic_tac_toe", "--games", "2", "--jobs", "1", "--csv", tmp_path / "figures.csv"]

    subprocess.run([sys.executable, "-m", "shogun_rules", *command], stdout=writer, check=False)

    os.close(writer)
    assert (tmp_path / "figures.csv").read_text().startswith("measure,subject")


def test_saves_open_as_finished_games(tmp_path):
    report = json.loads(simulate("edo", "--games", 2, "--save", tmp_path / "kept", "--json").stdout)
    saved = [sr.loads(path.read_text()) for path in sorted((tmp_path / "kept").iterdir())]
    assert [game.result.scores for game in saved] == [row["scores"] for row in report["games"]]


def test_a_fault_in_the_rules_is_located_once_and_fails_the_run(tmp_path):
    variant = race_variant(tmp_path, "broken", "after running\n  points[p1] = 1 / (round - 1)")
    result = simulate(
        write(tmp_path, "race", RACE), "--variant", variant, "--games", 5, "--html", tmp_path / "r.html"
    )
    assert result.exit_code == 1
    assert "The rules had a fault in 5 games." in result.stdout
    assert result.stdout.count("broken.rules:3:") == 1
    assert "broken.rules:3:" in (tmp_path / "r.html").read_text()


def test_games_left_out_of_the_json_are_told_of(tmp_path):
    result = simulate(write(tmp_path, "race", RACE), "--games", 2, "--max-decisions", 3, "--json")
    assert json.loads(result.stdout)["summary"]["unfinished"] == 2
    assert "2 games had no end after 3 decisions" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--games", "0"], "--games"),
        (["--players", "9"], "2 to 4 players"),
        (["--bots", "gredy"], "greedy"),
        (["--track", "nobody"], "host"),
        (["--html", "missing/report.html"], "missing/report.html: No such file"),
        (["--csv", "."], "directory"),
        (["--csv", "race.rules"], "rule file"),
        (["--csv", "out", "--html", "./out"], "a file of its own"),
        (["--save", "race.rules"], "is a file"),
    ],
)
def test_wrong_usage_is_refused_before_any_game(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    result = simulate(write(tmp_path, "race", RACE), "--save", "kept", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == [RACE]
