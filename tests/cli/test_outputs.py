"""No output replaces an input, a rule file or a saved game. Every output option of every command is tried."""

import json
import os
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

import shogun_rules as sr
from shogun_rules.cli import main
from shogun_rules.cli.outputs import OutputPath, Writes

# The second round breaks the bound, so a playtest always has a game to save.
GAME = 'game b\nplayers 2\nround go\ninclude "part.rules"\nstate x: Int = 1 at least 0\n'
PART = "phase go\n  p1 chooses z from 1..2\n  x -= 1\n"
ARGUMENTS = {
    "playtest": ["b.rules", "--games", "1"],
    "validate": ["b.rules", "--games", "1"],
    "simulate": ["b.rules", "--games", "1", "--jobs", "1"],
    "compare": ["b.rules", "b.rules", "--games", "1", "--jobs", "1"],
    "play": ["b.rules"],
    "replay": ["played.json", "--rules", "b.rules"],
    "rulebook": ["b.rules"],
    "types": ["b.rules"],
}
# The one changes only the white space of rule files, and the other only its own database in that folder.
REWRITTEN = {"format paths", "serve --data"}
READ_ONLY = {"--search-path", "--resume", "replay save"}
PARAMETERS = [
    (name, parameter)
    for name in main.list_commands(None)
    for parameter in main.get_command(None, name).params
]
OUTPUTS = [(name, p.opts[0], p.type.writes) for name, p in PARAMETERS if isinstance(p.type, OutputPath)]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("b.rules").write_text(GAME)
    Path("part.txt").write_text(PART)
    Path("part.rules").symlink_to("part.txt")
    Path("unread.rules").write_text("const spare = 1")
    Path("draft.txt").write_text("# Mine\n\nvariant draft of b\n", "utf-16")
    save = sr.load("b.rules").new_game(2, 1).dumps()
    Path("played.json").write_text(save)
    Path("tidied.bak").write_text(json.dumps(json.loads(save), indent=2, sort_keys=True), "utf-8-sig")
    Path("cut.json").write_text(save[:80])
    Path("soft.html").symlink_to("unread.rules")
    os.link("part.txt", "hard.html")


def run(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_each_path_is_either_an_output_or_known_to_be_only_read():
    unsorted = [
        f"{name} {p.opts[0]}"
        for name, p in PARAMETERS
        if isinstance(p.type, click.Path | click.File) or p.metavar in ("FILE", "FOLDER", "PATH")
        if not isinstance(p.type, OutputPath)
        and not {p.opts[0], f"{name} {p.opts[0]}"} & (READ_ONLY | REWRITTEN)
    ]
    assert unsorted == []
    assert {name for name, _, _ in OUTPUTS} == set(ARGUMENTS)


@pytest.mark.parametrize(("command", "flag"), [output[:2] for output in OUTPUTS])
def test_what_must_be_kept_is_refused(command, flag):
    before = contents()
    for target in [*before, "new.rules"]:
        done = run(command, *ARGUMENTS[command], flag, str(target))
        assert (done.exit_code, done.stdout) == (2, ""), target
        assert flag in done.stderr
        assert contents() == before


@pytest.mark.parametrize(
    ("command", "flag"), [(c, f) for c, f, writes in OUTPUTS if writes in (Writes.REPORT, Writes.FAILED_GAME)]
)
def test_a_command_runs_again_over_its_own_report(command, flag):
    run(command, *ARGUMENTS[command], flag, "out")
    os.utime("out", (0, 0))
    assert run(command, *ARGUMENTS[command], flag, "out").exit_code in (0, 1)
    assert os.stat("out").st_mtime > 0


def test_a_report_does_not_replace_a_game_that_failed():
    run("playtest", *ARGUMENTS["playtest"], "--save", "failed.json")
    assert "saved game" in run("rulebook", "b.rules", "--html", "failed.json").stderr


@pytest.mark.parametrize(
    "arguments",
    [
        ["compare", "tic_tac_toe", "b.rules", "--csv", "part.txt"],
        ["validate", "tic_tac_toe", "--against", "b.rules", "--save", "part.txt"],
        ["simulate", "b.rules", "--bots", "kept_bot:Mine", "--csv", "kept_bot.py"],
    ],
)
def test_the_second_ruleset_and_a_bot_are_inputs_too(arguments, monkeypatch):
    Path("kept_bot.py").write_text("class Mine:\n  name = 'mine'\n  def choose(self, turn): ...")
    monkeypatch.syspath_prepend(Path.cwd())
    assert "would overwrite the input" in run(*arguments).stderr


@pytest.mark.parametrize(
    "outputs",
    [
        ["--csv", "out", "--games-csv", "link"],
        ["--csv", "out", "--save", "out"],
        ["--csv", "out/game-00001.json", "--save", "link"],
    ],
)
def test_two_outputs_cannot_share_a_path(outputs):
    Path("link").symlink_to("out")
    assert "collide" in run("simulate", *ARGUMENTS["simulate"], *outputs).stderr
    assert not Path("out").exists()


def test_a_report_may_go_beside_the_saved_games():
    run("simulate", *ARGUMENTS["simulate"], "--save", "run", "--csv", "run/figures.csv")
    assert sorted(os.listdir("run")) == ["figures.csv", "game-00001.json"]
