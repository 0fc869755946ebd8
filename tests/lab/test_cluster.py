"""A real Dask scheduler and its workers, each a process that listens on loopback only."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest

import shogun_rules as sr
from shogun_rules.lab import compare, simulate, workers
from support.lab_games import RACE, First, game, race_with

distributed = pytest.importorskip("distributed")

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Cluster:
    def __init__(self, folder, stack):
        self._folder, self._stack = folder, stack
        card = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", card)
        wait_for(lambda: card.exists() and card.read_text().rstrip().endswith("}"))
        self.address = json.loads(card.read_text())["address"]

    def _start(self, *arguments):
        process = subprocess.Popen(
            [sys.executable, "-m", "dask", *arguments, *LOOPBACK],
            cwd=self._folder,
            env=os.environ | {"SHOGUN_RULES_CACHE": str(self._folder / "cache"), "TMPDIR": str(self._folder)},
            stderr=subprocess.DEVNULL,
        )
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process

    def hire(self, count):
        hired = [self._start("worker", self.address, "--no-nanny", "--nthreads", "1") for _ in range(count)]
        with distributed.Client(self.address, set_as_default=False, timeout=60) as client:
            client.wait_for_workers(count, timeout=90)
        return hired


@pytest.fixture
def cluster(tmp_path_factory):
    with ExitStack() as stack:
        yield Cluster(tmp_path_factory.mktemp("cluster"), stack)


def test_workers_without_rule_files_give_the_same_report_though_one_is_killed(cluster, tmp_path):
    sides = game(tmp_path, RACE), race_with(tmp_path, "set head_start = 1")
    for path in tmp_path.glob("*.rules"):
        path.unlink()
    hired, signatures = cluster.hire(2), str(tmp_path)

    class Signing:
        name = "signing"

        def choose(self, turn):
            open(f"{signatures}/{os.getpid()}", "a").close()
            return turn.rng.choice(turn.actions)

    killed_at = []

    def kill_one(done):
        if not killed_at and done >= 60 and all((tmp_path / str(worker.pid)).exists() for worker in hired):
            hired[0].kill()
            killed_at.append(done)

    settings = {"games": 600, "bots": [Signing(), "random"], "rows": True, "track": "host"}
    spread = compare(*sides, scheduler=cluster.address, progress=kill_one, **settings)
    assert killed_at[0] < 600
    assert json.dumps(spread.to_json()) == json.dumps(compare(*sides, **settings).to_json())

    with pytest.raises(sr.UsageError, match=r"needs the bots' modules.*support"):
        simulate(sides[0], bots=First(), scheduler=cluster.address)


def test_an_empty_cluster_and_a_lost_scheduler_are_reported(cluster, tmp_path, monkeypatch):
    rules = game(tmp_path, RACE)
    with monkeypatch.context() as patch, pytest.raises(sr.UsageError, match="no workers"):
        patch.setattr(workers, "WORKER_WAIT_SECONDS", 0)
        simulate(rules, scheduler=cluster.address)
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 3)
    with pytest.raises(sr.Error, match="lost the Dask"):
        simulate(rules, scheduler=cluster.address, progress=lambda done: cluster.scheduler.kill())


def test_an_unreachable_scheduler_is_reported(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.3)
    with socket.socket() as held, pytest.raises(sr.UsageError, match="cannot reach a Dask scheduler"):
        held.bind(("127.0.0.1", 0))
        simulate(game(tmp_path, RACE), scheduler=f"tcp://127.0.0.1:{held.getsockname()[1]}")


def test_without_dask_the_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with socket.socket() as held, pytest.raises(sr.UsageError, match=r"pip install ..\[dask\]"):
        held.bind(("127.0.0.1", 0))
        simulate(game(tmp_path, RACE), scheduler=f"tcp://127.0.0.1:{held.getsockname()[1]}")
