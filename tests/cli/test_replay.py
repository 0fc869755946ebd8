import json

import pytest
from click.testing import CliRunner

import shogun_rules as sr
from shogun_rules.cli import main
from shogun_rules.engine.api import inspect
from support.games import bundle_of, play, play_on
from support.pictures import ISLES, ISLES_PHASES
from support.rulesets import house_rule

MOVES = ["draw ruby", "draw opal", "p2: dither", "p2: offer 3", "p1: offer 1", "sail middle"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Holds t.rules, and game.json: a short game of it, with manual chance."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.rules").write_text(bundle_of(ISLES, phases=ISLES_PHASES).layers[0].files[0].text)
    (tmp_path / "game.json").write_text(play(sr.load("t.rules").new_game(2, chance="manual"), *MOVES).dumps())
    return tmp_path


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def replay(*arguments):
    return run("replay", "game.json", *arguments)


def test_it_tells_every_secret_even_after_the_rules_are_gone(folder):
    (folder / "t.rules").unlink()
    result = replay()
    assert result.exit_code == 0
    rest = result.stdout
    for words in [
        "every secret",
        "ruby",
        "opal",
        "Round 1: plan.",
        "p2: Bid, or think again.",
        "p1 sails to Middle.",
        "To act: p2.",
    ]:
        _, found, rest = rest.partition(words)
        assert found, words


@pytest.mark.parametrize(
    ("viewer", "told"), [("p1", ["ruby"]), ("p2", ["opal", "dither"]), ("spectator", [])]
)
@pytest.mark.parametrize("form", [[], ["--json"]])
def test_as_tells_only_what_the_viewer_saw(viewer, told, form):
    printed = replay("--as", viewer, *form).stdout.lower()
    assert [secret for secret in ("ruby", "opal", "dither") if secret in printed] == told
    assert "p1 sails to middle." in printed


def test_json_has_each_input_with_its_events():
    report = json.loads(replay("--json").stdout)
    assert (report["ok"], report["as"], report["result"], report["error"]) == (True, None, None, None)
    assert [step["action"] for step in report["steps"]] == [None, *(move.split(": ")[-1] for move in MOVES)]
    last = report["steps"][-1]
    assert (last["player"], last["round"], last["phase"]) == ("p1", 1, "sail")
    assert [event["kind"] for event in last["events"]] == ["chose", "sailed", "scored"]


def test_a_long_game_loses_and_repeats_no_event(folder):
    game = play_on(sr.load("senji").new_game(3, seed=1))
    (folder / "game.json").write_text(game.dumps())
    for options, events in [
        ((), list(inspect(game).history.latest_events())[::-1]),
        (("--as", "red"), game.events("red")),
    ]:
        report = json.loads(replay("--json", *options).stdout)
        assert [event["text"] for step in report["steps"] for event in step["events"]] == list(
            map(str, events)
        )
        assert report["result"]["scores"] == game.result.scores


@pytest.mark.parametrize(
    "how",
    [
        ["house.rules"],
        ["--rules", "house.rules"],
        ["--rules", "t.rules", "--variant", "house.rules"],
        ["--variant", "house.rules", "--search-path", "."],
    ],
)
def test_under_other_rules_it_names_the_first_action_that_is_not_legal(folder, how):
    house_rule(folder, "t", "set most_bid = 2")
    result = replay(*how, "--search-path", ".", "--html", "page.html")
    assert result.exit_code == 1
    assert "action 4 (p2: offer 3), in round 1, is not legal" in result.stdout
    assert "action 4 (p2: offer 3)" in (folder / "page.html").read_text(encoding="utf-8")
    error = json.loads(replay(*how, "--search-path", ".", "--json").stdout)["error"]
    assert (error["kind"], error["number"], error["player"], error["action"]) == (
        "stopped",
        4,
        "p2",
        "offer 3",
    )


def test_an_edit_that_keeps_every_action_legal_passes(folder):
    house_rule(folder, "t", "set middle.x = 7")
    result = replay("t.rules", "--variant", "house.rules")
    assert result.exit_code == 0
    assert "p1 gains 7 points" in result.stdout


@pytest.mark.parametrize(
    ("lines", "shown_again"),
    [
        ("invariant near: all(boat[p] != east for p in players)", "the invariant 'near' does not hold"),
        ("after sail\n  points[p1] = 1 / (round - 1)", "house.rules:3"),
    ],
)
def test_what_playtest_found_opens_and_happens_again(folder, lines, shown_again):
    house_rule(folder, "t", lines)
    (folder / "game.json").unlink()
    assert run("playtest", "t.rules", "--variant", "house.rules", "--save", "game.json").exit_code == 1
    result = replay("--html", "page.html")
    assert result.exit_code == 1
    assert shown_again in result.stdout.partition("playtest found:")[2].partition("Played again:")[2]
    assert "playtest found:" in (folder / "page.html").read_text(encoding="utf-8")
    assert json.loads(replay("t.rules", "--json").stdout)["error"]["reproduced"] == []


def test_a_resampled_game_and_one_whose_time_ran_out_open(folder):
    game = play_on(sr.load("senji").new_game(3, seed=1), until=lambda game: game.phase == "winter")
    game = game.resample("red", seed=2)
    game.expire()
    (folder / "game.json").write_text(play_on(game, decisions=20).dumps())
    for options in ([], ["--as", "red"], ["--as", "green"]):
        assert "Time has run out." in replay(*options).stdout
        assert replay(*options, "--html", "page.html").exit_code == 0


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["missing.json"], 2, "missing.json: No such file"),
        (["."], 2, "Is a directory"),
        (["t.rules"], 1, "t.rules: this is not a saved game"),
        (["game.json", "--as", "p3"], 2, "'p3' is not in this game; choose from p1, p2, spectator"),
        (["game.json", "t.rules", "--rules", "t.rules"], 2, "Give the rules once"),
        (["game.json", "senji"], 1, "senji is for 3 to 6 players"),
        (["game.json", "--html", "game.json"], 2, "would overwrite the save"),
        (["game.json", "--html", "no/page.html"], 2, "no/page.html: No such file"),
    ],
)
def test_bad_input_gets_a_message(arguments, status, message):
    result = run("replay", *arguments)
    assert result.exit_code == status
    assert message in result.stderr
    assert json.loads(run("replay", *arguments, "--json").stdout)["ok"] is False


def test_an_escape_sequence_stays_text(folder):
    rules = folder / "t.rules"
    rules.write_text(rules.read_text().replace('"Middle"', '"Mid\u202edle"'), encoding="utf-8")
    result = replay("t.rules")
    assert "\u202e" not in result.output
    assert "202e" in result.output.lower()
