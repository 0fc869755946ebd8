import json
import multiprocessing
import os
import signal
import subprocess
import sys
import time

import pytest

import shogun_rules as sr
from shogun_rules.lab import BotError, compare, simulate
from support.lab_games import RACE, First, Last, game, race_with, write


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
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background shell ignores it.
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
    report = json.loads(printed)
    saved = sorted(int(path.stem[5:]) for path in kept.iterdir())
    assert (running.returncode, report["summary"]["interrupted"]) == (130, True)
    assert [row["number"] for row in report["games"]] == saved
    said = [line for line in errors.splitlines() if not line.startswith("Played ")]
    assert said == [f"Interrupted after {len(saved):,} of 100,000,000 games."]
