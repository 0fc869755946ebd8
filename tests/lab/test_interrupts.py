"""Ctrl-C may come at any moment, so these tests press it at each function call of a run in turn."""

import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from shogun_rules.interrupts import InterruptGuard
from shogun_rules.lab import simulate
from support.lab_games import RACE, First, game, write
from support.settings import budget, hear_ctrl_c, program

# A crash or a deadlock must not take pytest with it, so the runs are in another process.
SWEEP = """
import faulthandler, multiprocessing, os, signal, sys, threading
from itertools import count
import shogun_rules as sr
from shogun_rules.lab import running, simulate

path, engine, jobs, stride = sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4])
signal.signal(signal.SIGINT, signal.default_int_handler)
rules, parent, real_run = sr.load(path), os.getpid(), running.run
WATCHED = ("threading.py", "concurrent", "multiprocessing", "weakref", "interrupts.py", "api.py")

def press_at(moment):
    def on_call(frame, event, _):
        global calls
        # Python looks for signals as a function starts, and when a built-in one has returned.
        heard = event in ("call", "c_return") and os.getpid() == parent
        if heard and any(name in frame.f_code.co_filename for name in WATCHED):
            calls += 1
            if calls == moment:
                signal.raise_signal(signal.SIGINT)

    def run(*arguments):
        sys.setprofile(on_call)
        try:
            real_run(*arguments)
        finally:
            sys.setprofile(None)

    running.run = run

def enough(played):
    if played > 1:
        sys.setprofile(None)
        if calls < moment:
            raise StopIteration

simulate(rules, games=2, engine=engine, jobs=jobs)
for moment in count(1, stride):
    calls = 0
    press_at(moment)
    faulthandler.dump_traceback_later(30, exit=True)
    try:
        report = simulate(rules, games=10**8, engine=engine, jobs=jobs, progress=enough)
    except StopIteration:
        break
    left = threading.active_count() - 1, multiprocessing.active_children()
    assert (report.interrupted, left) == (True, (0, [])), moment
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler, moment
print(moment)
"""


@pytest.fixture(autouse=True)
def usual_handler():
    before = hear_ctrl_c()
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize(
    ("engine", "jobs", "stride"), [("native", 1, budget(3, 1)), ("python", 2, budget(29, 1))]
)
def test_at_any_moment_it_gives_a_report_and_leaves_nothing_running(tmp_path, engine, jobs, stride):
    program("cc", "gcc", "clang")
    arguments = [write(tmp_path, "race", RACE), engine, str(jobs), str(stride)]

    done = subprocess.run([sys.executable, "-c", SWEEP, *arguments], capture_output=True, text=True)

    assert done.returncode == 0, done.stderr[-3000:]
    assert int(done.stdout) > 200


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_it_is_not_lost_in_a_finalizer(tmp_path):
    class Pressing:
        def __del__(self):
            signal.raise_signal(signal.SIGINT)

    class Littering(First):
        def choose(self, turn):
            Pressing()
            return super().choose(turn)

    report = simulate(game(tmp_path, RACE), games=50, bots=Littering())

    assert (report.interrupted, report.finished) == (True, 1)


def test_a_program_whose_handler_raises_nothing_gets_all_its_games(tmp_path):
    heard = []
    signal.signal(signal.SIGINT, lambda *_: heard.append("Ctrl-C"))

    report = simulate(game(tmp_path, RACE), games=50, progress=lambda _: signal.raise_signal(signal.SIGINT))

    assert heard
    assert (report.interrupted, report.finished) == (False, 50)


def test_a_deferring_block_runs_to_its_end_however_often_it_is_pressed():
    steps = []

    with pytest.raises(KeyboardInterrupt), InterruptGuard(defer=False), InterruptGuard(defer=True):
        signal.raise_signal(signal.SIGINT)
        signal.raise_signal(signal.SIGINT)
        steps.append("after")

    assert steps == ["after"]
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_the_lab_runs_on_a_thread_that_may_not_handle_signals(tmp_path):
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(simulate, game(tmp_path, RACE), games=5).result().finished == 5
