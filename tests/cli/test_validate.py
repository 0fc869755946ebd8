"""`playtest` and `validate`, as their users see them."""

import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from shogun_rules import UsageError
from shogun_rules.cli import main
from shogun_rules.validation import validate

RACE = """\
game race "A race"
players 2..3
round run
score position

const goal = 10
const stride = 2

state
  position[player]: Int  at least 0

phase run
  for p in players
    p chooses steps from 1..stride
    advance(p, steps)
    if position[p] >= goal then end finished "{p} is home."

rule advance(p: player, steps: Int)
  position[p] += steps

scenario ten_wins
  given position[p1] = 8
  when
    run()
    p1 plays steps(1)
  expect not over

scenario a_step_is_a_step
  when advance(p1, 2)
  expect position[p1] == 2
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("shogun_rules.validation.playtest.shrinking.SHRINKING_WORK", 1_000)
    Path("race.rules").write_text(RACE)


def run(command, lines, *options):
    Path("ours.rules").write_text(f'variant ours of race "Ours"\n{lines}\n')
    return CliRunner().invoke(
        main, [command, "race.rules", "--variant", "ours.rules", "--games", "6", *options]
    )


def test_a_sound_edit_is_ready_to_play_and_leaves_no_file():
    done = run("validate", "set goal = 12")

    assert done.exit_code == 0
    assert "goal: 10 → 12" in done.stdout and "Verdict: Ready to play" in done.stdout
    assert "6 games with 2 and 3 players" in done.stdout
    assert sorted(path.name for path in Path().iterdir()) == ["ours.rules", "race.rules"]


def test_a_scenario_that_only_states_the_old_numbers_is_a_notice_but_test_stays_strict():
    done = run("validate", "set goal = 9")

    assert done.exit_code == 0
    assert "ours.rules:2 (goal: 10 → 9) changes 1 scenario:\n    ten_wins: expected not over" in done.stdout
    assert json.loads(run("validate", "set goal = 9", "--json").stdout)["scenarios"][0]["status"] == "notice"
    assert not scenarios_pass()


def scenarios_pass():
    return CliRunner().invoke(main, ["test", "race.rules", "--variant", "ours.rules"]).exit_code == 0


def validate_again(*options):
    return CliRunner().invoke(
        main, ["validate", "race.rules", "--variant", "ours.rules", "--games", "2", *options]
    )


HEAD_START = "set goal = 30\nafter advance(p, steps) as tail_wind\n  position[p] += 1"


def test_a_broken_scenario_is_listed_with_the_change_that_touches_it_and_no_other():
    report = json.loads(run("validate", HEAD_START, "--json").stdout)

    (scenario,) = [s for s in report["scenarios"] if s["name"] == "a_step_is_a_step"]
    assert (report["ok"], scenario["status"], scenario["changed"]) == (True, "failed", True)
    assert [(change["path"], change["line"]) for change in scenario["touched_by"]] == [("ours.rules", 3)]


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("utf-16", "\r\n")])
def test_accepting_the_changed_scenarios_satisfies_strict_and_test(encoding, line_end):
    text = f"variant ours of race\n{HEAD_START}".replace("\n", line_end)
    Path("ours.rules").write_bytes(text.encode(encoding))
    assert validate_again("--strict").exit_code == 1

    assert "Accepted 1 changed scenario in ours.rules" in validate_again("--accept").stdout

    added = "\n\n# Changed on purpose (after added: tail_wind).\nremove scenario a_step_is_a_step\n"
    assert Path("ours.rules").read_bytes().decode(encoding) == text + added.replace("\n", line_end)
    assert validate_again("--strict").exit_code == 0 and scenarios_pass()


def test_nothing_is_accepted_of_a_variant_that_breaks_the_game():
    done = run("validate", f"{HEAD_START}\ninvariant early: round < 2", "--accept")

    assert done.exit_code == 1 and "remove scenario" not in Path("ours.rules").read_text()


@pytest.mark.parametrize("rules", [["race.rules"], ["edo", "--variant", "temples"]])
def test_accepting_needs_a_variant_of_ones_own(rules):
    done = CliRunner().invoke(main, ["validate", *rules, "--accept"])

    assert done.exit_code == 2 and "one of your own" in done.output


def test_a_scenario_left_stale_is_changed_by_the_removal():
    done = run("validate", "remove rule advance\nafter run when round == 2\n  end tired", "--strict")

    assert done.exit_code == 1
    assert "(rule removed: advance) changes 1 scenario:\n    a_step_is_a_step" in done.stdout


def test_the_variants_own_scenario_blocks():
    done = run("validate", "scenario flying\n  when advance(p1, 1)\n  expect position[p1] == 5")

    assert done.exit_code == 1 and "1. The rules disagree with the scenario 'flying'" in done.stdout


def test_a_scenario_that_fails_without_the_variant_blocks():
    Path("race.rules").write_text(RACE.replace("position[p1] == 2", "position[p1] == 3"))

    assert run("validate", "set goal = 12").exit_code == 1


CODE = "state\n  code: Int = 3  seen by nobody\n  memo: Int\nafter advance\n  memo = code"


def test_a_concern_leads_the_report_and_fails_only_under_strict():
    done = run("validate", CODE)

    assert done.exit_code == 0
    verdict, concern = done.stdout.splitlines()[2:4]
    assert verdict == "Verdict: Ready to play, with 1 concern to look at."
    assert concern.startswith("  Concern: ours.rules:6: This copies the secret 'code' into 'memo'")
    strict = validate_again("--strict", "--json")
    report = json.loads(strict.stdout)
    assert (strict.exit_code, report["ok"]) == (1, True)
    (found,) = report["concerns"]
    assert (found["kind"], found["source"]) == ("secret_shown", "ours.rules:6")
    assert (found["evidence"]["secret"], found["evidence"]["line"]) == ("code", "memo = code")


def test_a_concern_is_of_the_edit_and_points_at_its_line():
    Path("race.rules").write_text(RACE + CODE.replace("  seen by nobody", "") + "\n")
    Path("ours.rules").write_text("variant ours of race\nreplace state code: Int = 3  seen by nobody\n")
    assert [c.source for c in validate("race.rules", ["ours.rules"], games=1).concerns] == ["ours.rules:2"]

    Path("race.rules").write_text(RACE + CODE + "\n")
    Path("ours.rules").write_text("variant ours of race\nset goal = 12\n")
    assert validate("race.rules", ["ours.rules"], games=1).concerns == ()
    assert [c.source for c in validate("race.rules", games=1).concerns] == ["race.rules:35"]


@pytest.mark.parametrize("command", ["validate", "playtest"])
@pytest.mark.parametrize("lines", ["set gaol = 3", "set goal = = 3"])
def test_rules_that_do_not_load_give_a_located_error_in_text_and_json(command, lines):
    text, report = run(command, lines), json.loads(run(command, lines, "--json").stdout)

    assert (text.exit_code, report["ok"]) == (1, False)
    assert "ours.rules:2:" in text.output
    assert report["diagnostics"][0]["line"] == 2


SLIP = "after advance(p, steps) when round == 3\n  position[p] -= 5"


@pytest.mark.parametrize("command", ["validate", "playtest"])
def test_a_failure_is_located_told_and_saved_for_replay(command):
    done = run(command, SLIP)

    assert done.exit_code == 1
    assert re.search(r"ours.rules:3:3: error: position\[p\d\] would become -\d", done.stdout)
    assert "Round 3: run." in done.stdout
    replayed = CliRunner().invoke(main, re.search(r"shogun-rules (replay \S+)", done.stdout)[1].split())
    assert replayed.exit_code == 1 and "would become" in replayed.output


def test_a_failure_is_saved_elsewhere_if_its_file_cannot_be_written():
    (failure,) = json.loads(run("playtest", SLIP, "--json", "--save", "no/such/folder.json").stdout)[
        "failures"
    ]

    assert json.loads(Path(failure["save"]).read_text())["finding"]["message"].startswith("ours.rules:3")


def test_lines_of_the_variant_that_no_game_reached_are_noted():
    done = run("validate", "after advance(p, steps) when steps > 5 as leap\n  position[p] += 1")

    assert done.exit_code == 0
    assert "ours.rules:2: the rule 'leap' never ran" in done.stdout


def test_an_edited_game_is_compared_with_the_one_it_is_measured_against():
    Path("edited.rules").write_text(RACE.replace("+= steps", "+= steps + 1"))

    done = CliRunner().invoke(main, ["validate", "edited.rules", "--against", "race.rules", "--games", "2"])

    assert done.exit_code == 1
    assert "edited.rules:18: note: this change touches it: rule changed: advance" in done.stdout


def test_an_authors_text_reaches_the_terminal_as_text():
    done = run("playtest", 'after advance\n  announce oops "[bold]\u202e"\ninvariant early: round < 2')

    assert done.exit_code == 1 and "\u202e" not in done.output


@pytest.mark.parametrize("options", [["--players", "7"], ["--games", "0"], ["--seed", "x"]])
def test_wrong_usage_exits_with_2(options):
    assert run("playtest", "", *options).exit_code == 2


def test_a_missing_file_exits_with_2():
    assert CliRunner().invoke(main, ["validate", "nowhere.rules"]).exit_code == 2


def test_a_fault_in_the_variant_that_stops_scenarios_is_told_once():
    done = run("validate", "after advance(p, steps) when round == 0\n  position[p] = -1")

    assert done.stdout.count("would become") == 1
    assert "A scenario meets a fault at ours.rules:3. Mend it, unless no game can get there." in done.stdout
    assert (done.exit_code, validate_again("--strict").exit_code) == (0, 1)


@pytest.mark.parametrize("change", ["starting_rice = -1", "starting_officials = 0"])
def test_a_number_that_breaks_a_line_of_the_game_sends_its_author_to_their_own_line(change):
    Path("ours.rules").write_text(f"variant ours of edo\nset {change}\n")

    done = CliRunner().invoke(main, ["validate", "ours.rules", "--json", "--games=3"])

    (task,) = json.loads(done.stdout)["to_do"]
    assert "Look first at ours.rules:2" in task


@pytest.mark.parametrize("command", ["diff", "assumptions"])
def test_the_reports_on_rules_that_do_not_load_exit_with_1(command):
    Path("ours.rules").write_text("variant ours of race\nset goal = nonsense\n")

    assert CliRunner().invoke(main, [command, "race.rules", "--variant", "ours.rules"]).exit_code == 1


@pytest.mark.parametrize(
    ("lines", "ok"),
    [("set goal = 9", True), ("invariant slow: position[p1] < 3", False), ("set = ", False)],
)
def test_the_library_gives_what_the_command_prints_and_saves_nothing(lines, ok):
    printed = json.loads(run("validate", lines, "--json", "--save", "failed.json").stdout)
    files = set(Path().iterdir())

    result = validate("race.rules", ["ours.rules"], games=6)

    for failure in printed["playtest"]["failures"] if printed["playtest"] else ():
        failure["save"] = None
    assert result.ok is ok
    assert json.loads(json.dumps(result.to_json())) == printed
    assert set(Path().iterdir()) == files


@pytest.mark.parametrize("setting", [{"games": 0}, {"seed": "1"}, {"max_rounds": None}, {"players": 9}])
def test_the_library_refuses_a_bad_setting(setting):
    with pytest.raises(UsageError, match=next(iter(setting))):
        validate("race.rules", **setting)
