import json
import multiprocessing
import os
import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest

import shogun_rules as sr
from shogun_rules.lab import BotError, compare, simulate, workers
from support.lab_games import RACE, First, Last, game, race_with, write
from support.settings import hear_ctrl_c


def test_any_number_of_jobs_gives_the_same_report(tmp_path):
    sides = game(tmp_path, RACE), race_with(tmp_path, "set head_start = 1")
    settings = {"games": 45, "bots": [Last(), "greedy", "random"], "rows": True, "track": "host"}
    alone = compare(*sides, **settings)
    for jobs in (0, 2, 3):
        assert json.dumps(compare(*sides, jobs=jobs, **settings).to_json()) == json.dumps(alone.to_json())
    assert not multiprocessing.active_children()


def test_the_games_are_played_in_other_processes(tmp_path):
    class Signing(First):
        def choose(self, turn):
            (tmp_path / f"{os.getpid()}.pid").touch()
            return super().choose(turn)

    if multiprocessing.get_start_method() != "fork":
        pytest.skip("only a fork can pass on a local class")
    simulate(game(tmp_path, RACE), games=8, bots=Signing(), jobs=2)
    signed = {int(path.stem) for path in tmp_path.glob("*.pid")}
    assert signed
    assert os.getpid() not in signed


def test_spawned_processes_with_another_hash_seed_agree(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        """
import json, multiprocessing
import shogun_rules as sr
from shogun_rules.lab import simulate

class Last:
    name = "last"
    def choose(self, turn):
        return turn.actions[-1]

if __name__ == "__main__":
    multiprocessing.set_start_method("spawn")
    bots = ["greedy", "random", Last(), "greedy"]
    print(json.dumps(simulate(sr.load("edo"), games=4, bots=bots, jobs=2, rows=True).to_json()))
"""
    )
    printed = subprocess.check_output([sys.executable, script], env=os.environ | {"PYTHONHASHSEED": "7"})
    here = simulate(sr.load("edo"), games=4, bots=["greedy", "random", Last(), "greedy"], rows=True)
    assert printed.decode().strip() == json.dumps(here.to_json())


class Failing(First):
    def choose(self, turn):
        raise KeyError("lost")


class Dying(First):
    def choose(self, turn):
        os._exit(1)


@pytest.mark.parametrize(
    ("bot", "error", "message"),
    [(Failing(), BotError, "KeyError: 'lost'"), (Dying(), sr.Error, "process died")],
)
def test_a_failure_in_a_worker_ends_the_run(tmp_path, bot, error, message):
    with pytest.raises(error, match=message):
        simulate(game(tmp_path, RACE), bots=bot, jobs=2)
    assert not multiprocessing.active_children()


def test_an_interruption_before_any_game_gives_an_empty_report(tmp_path):
    class Impatient(First):
        def choose(self, turn):
            raise KeyboardInterrupt

    report = simulate(game(tmp_path, RACE), bots=Impatient())
    assert (report.interrupted, report.finished) == (True, 0)


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_ctrl_c_reports_the_games_finished_so_far(tmp_path, jobs):
    kept, path = tmp_path / "kept", write(tmp_path, "race", RACE)
    arguments = ["simulate", path, "--games", "100000000", "--jobs", jobs, "--save", kept, "--json"]
    with subprocess.Popen(
        [sys.executable, "-m", "shogun_rules", *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=hear_ctrl_c,
    ) as running:
        try:
            deadline = time.monotonic() + 60
            while not (kept / "game-00020.json").exists():
                assert running.poll() is None and time.monotonic() < deadline
                time.sleep(0.02)
            os.killpg(running.pid, signal.SIGINT)  # As a terminal does: the workers get it too.
            printed, errors = running.communicate(timeout=60)
        finally:
            running.kill()
    assert running.returncode == 130, errors
    report = json.loads(printed)
    saved = sorted(int(path.stem[5:]) for path in kept.iterdir())
    assert report["summary"]["interrupted"]
    assert [row["number"] for row in report["games"]] == saved
    said = [line for line in errors.splitlines() if not line.startswith(("Played ", "Compiling "))]
    assert said == [f"Interrupted after {len(saved):,} of 100,000,000 games."]


KILLED = """
import os, signal

class Killed:
    name, turns = "killed", 0
    def choose(self, turn):
        self.turns += 1
        if self.turns > 500:
            os.kill(os.getpid(), signal.SIGKILL)
        return turn.actions[0]
"""


@pytest.mark.parametrize("command", [["simulate"], ["compare", "tic_tac_toe"]])
def test_a_killed_worker_does_not_cost_the_finished_games(tmp_path, command):
    (tmp_path / "doomed.py").write_text(KILLED)
    options = ["--bots", "doomed:Killed", "--games", "100000", "--jobs", "2", "--json", "--csv", "out.csv"]
    arguments = [sys.executable, "-m", "shogun_rules", *command, "tic_tac_toe", *options]
    done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True)
    printed = json.loads(done.stdout)
    summary = printed.get("base", printed)["summary"]
    assert (done.returncode, summary["interrupted"], summary["finished"] > 0) == (71, True, True)
    assert "died of signal 9" in done.stderr
    assert "seat_win_rate" in (tmp_path / "out.csv").read_text()


CUT_OFF = """
import os, signal, time
from multiprocessing.connection import Connection

class CutOff:
    name = "cut_off"
    def choose(self, turn):
        Connection._send_bytes = send_half
        return turn.actions[0]

def send_half(pipe, data):
    os.write(pipe.fileno(), len(data).to_bytes(4) + data[: len(data) // 2])
    time.sleep(0.2)
    os.kill(%s)
    time.sleep(600)
"""


@pytest.mark.parametrize(
    ("then", "status"),
    [("os.getpid(), signal.SIGKILL", 71), ("os.getppid(), signal.SIGINT", 130)],
    ids=["killed", "ctrl-c"],
)
def test_a_worker_that_ends_halfway_through_sending_a_batch_does_not_hang_the_run(tmp_path, then, status):
    (tmp_path / "doomed.py").write_text(CUT_OFF % then)
    options = ["--bots", "doomed:CutOff", "--jobs", "2", "--json"]

    done = subprocess.run(
        [sys.executable, "-m", "shogun_rules", "simulate", "tic_tac_toe", *options],
        cwd=tmp_path,
        capture_output=True,
        timeout=60,
        preexec_fn=hear_ctrl_c,
    )

    assert (done.returncode, json.loads(done.stdout)["summary"]["interrupted"]) == (status, True)


SPAWNING = """
import multiprocessing, shogun_rules as sr
from shogun_rules import lab
multiprocessing.set_start_method("spawn", force=True)
class Mine:
    name = "mine"
    def choose(self, turn): return turn.actions[0]
lab.simulate(sr.load("tic_tac_toe"), bots=Mine(), games=4, jobs=2)
"""


@pytest.mark.parametrize(
    ("how", "reason"),
    [(["-c", SPAWNING], "move it to a module"), (["unguarded.py"], '== "__main__"')],
    ids=["prompt", "script"],
)
def test_a_spawned_worker_that_cannot_start_gives_the_reason(tmp_path, how, reason):
    (tmp_path / "unguarded.py").write_text(SPAWNING)
    done = subprocess.run([sys.executable, *how], cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert reason in next(line for line in done.stderr.splitlines() if line.startswith("shogun_rules."))


def test_windows_gets_no_more_workers_than_it_allows(monkeypatch):
    monkeypatch.setattr(workers, "sys", SimpleNamespace(platform="win32"))
    with workers.processes(None, 128) as pool:  # No process starts until there is work.
        assert pool.capacity() == 2 * 61
