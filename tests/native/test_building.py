"""The native engine starts with no set-up, and its cache survives whatever happens to it."""

import json
import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import shogun_rules as sr
from shogun_rules import lab
from shogun_rules.native import toolchain
from support.games import rules_of
from support.settings import FULL, hear_ctrl_c

SIMULATE = [sys.executable, "-m", "shogun_rules", "simulate", "--json", "--jobs", "1"]


def game_file(folder, number):
    """Rules that no other test has compiled."""
    path = folder / "g.rules"
    path.write_text(
        f'game g "G {number}"\nplayers 2\nround go\nphase go\n  p1 chooses n from 1..2\n  end done\n'
    )
    return str(path)


def simulate(*arguments, **options):
    done = subprocess.run([*SIMULATE, *arguments], capture_output=True, text=True, **options)
    return done.returncode, json.loads(done.stdout), done.stderr


def test_with_no_compiler_one_line_says_how_to_get_the_speed(monkeypatch):
    monkeypatch.setenv("SHOGUN_RULES_CC", "")

    status, report, said = simulate("tic_tac_toe", "--games", "1", "--bots", "ismcts:2")
    assert (status, report["summary"]["engine"]) == (0, "python")
    assert len(said.splitlines()) == 1 and 'pip install ".[native]"' in said

    status, report, _ = simulate("tic_tac_toe", "--engine", "native")
    assert status == 2 and "no C compiler" in report["error"]["message"]


def test_with_no_system_compiler_zig_builds_the_same_games(monkeypatch):
    pytest.importorskip("ziglang")
    rules, options = sr.load("kuhn_poker"), {"games": 10, "bots": "ismcts:50,greedy", "rows": True}
    monkeypatch.delenv("SHOGUN_RULES_CC", raising=False)
    monkeypatch.setattr(toolchain.shutil, "which", lambda name: None)
    assert [compiler.command[1:] for compiler in toolchain.compilers()] == [("-m", "ziglang", "cc")]

    if FULL:  # Zig's first build takes most of a minute.
        native = lab.simulate(rules, engine="native", **options)
        assert native == lab.simulate(rules, engine="python", **options)


def test_a_compiler_that_fails_gives_its_reason(monkeypatch, caplog):
    monkeypatch.setenv("SHOGUN_RULES_CC", "cc --no-such-option")
    rules = sr.load("tic_tac_toe")

    with pytest.raises(sr.UsageError, match=r"could not be compiled.*no-such-option"):
        lab.simulate(rules, engine="native")
    assert lab.simulate(rules, games=1, bots="ismcts:2").engine == "python"
    assert "no-such-option" in caplog.text


def test_auto_builds_only_where_that_pays_and_then_keeps_to_it():
    rules = rules_of('phase play "Built by no other test."\n  p1 chooses n from 1..2\n  end done')

    assert [lab.simulate(rules, games=games).engine for games in (5, 50_000, 5)] == [
        "python",
        "native",
        "native",
    ]


def test_a_bot_written_in_python_plays_in_python():
    class First:
        name = "first"

        def choose(self, turn):
            return turn.actions[0]

    rules = sr.load("tic_tac_toe")

    assert lab.simulate(rules, bots=[First(), "ismcts:2"], games=2).engine == "python"
    with pytest.raises(sr.UsageError, match="'first' is written in Python"):
        lab.simulate(rules, bots=[First()], engine="native")


def test_several_processes_may_build_at_once_and_a_damaged_entry_is_built_again(tmp_path):
    lab.simulate(
        sr.load("tic_tac_toe"), games=1, engine="native"
    )  # The run-time library, which takes longest.
    cache, arguments = os.environ["SHOGUN_RULES_CACHE"], [game_file(tmp_path, 1), "--engine", "native"]
    runs = [
        subprocess.Popen([*SIMULATE, *arguments], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        for _ in range(3)
    ]
    (report,) = {run.communicate()[0] for run in runs}
    assert json.loads(report)["summary"]["finished"] == 200
    assert "Compiling" not in simulate(*arguments)[2]

    entries = (entry.path for entry in os.scandir(cache) if entry.name.startswith("native-"))
    (entry,) = (path for path in entries if b"G 1" in Path(path).read_bytes())
    os.truncate(entry, os.path.getsize(entry) // 2)

    _, again, said = simulate(*arguments)
    assert again == json.loads(report) and "Compiling g to native code" in said


def test_with_a_full_disk_the_games_are_played_in_python(tmp_path):
    def no_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (2_000, 2_000))

    arguments = [game_file(tmp_path, 2), "--games", "1", "--bots", "ismcts:2"]

    status, report, said = simulate(
        *arguments, preexec_fn=no_room, env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    )
    assert (status, report["summary"]["engine"]) == (0, "python") and "could not be compiled" in said
    assert simulate(*arguments)[1]["summary"]["engine"] == "native"


def test_ctrl_c_stops_a_native_game_that_would_last_for_hours(tmp_path):
    path = tmp_path / "endless.rules"
    path.write_text('game g "G"\nplayers 2\nround go\nphase go\n  p1 chooses n from 1..2\n')
    arguments = [str(path), "--engine", "native", "--bots", "ismcts:1000000"]
    run = subprocess.Popen(
        [*SIMULATE, *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=hear_ctrl_c,
    )
    try:
        while (
            len(os.listdir(f"/proc/{run.pid}/task")) < 2
            or "rules.so" not in Path(f"/proc/{run.pid}/maps").read_text()
        ):
            assert run.poll() is None
            time.sleep(0.1)
        time.sleep(1)
        run.send_signal(signal.SIGINT)
        printed, _ = run.communicate(timeout=60)
    finally:
        run.kill()

    assert (run.returncode, json.loads(printed)["summary"]["interrupted"]) == (130, True)
