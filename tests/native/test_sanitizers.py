"""No rule file can crash the process: generated rules and the limits run under AddressSanitizer and UBSan."""

import os
import subprocess
import sys
from pathlib import Path

from support.settings import budget, program

SANITIZED = "-g -fsanitize=address,undefined -fno-sanitize-recover=all"
GAMES = f"""
import random
from shogun_rules import lab
from shogun_rules.native.api import Bot, Run, Status, native_rules
from shogun_rules.lab.engines import BOT_SETTINGS
from shogun_rules.native.lockstep import play_in_lockstep
from support.games import rules_of
from support.programs import program
from support.runaways import all_in_one

for seed in range(100, 100 + {budget(1, 60)}):
    rules = rules_of(program(random.Random(seed)), players="2..3")
    for n in range(30):
        play_in_lockstep(native_rules(rules), 2 + n % 2, n, 200)
    for bots in ("greedy", "ismcts:20,random"):
        lab.simulate(rules, bots=bots, games=40, track="leader", max_decisions=100, engine="native")
limits = native_rules(rules_of(all_in_one()))
counts, _ = limits.play(Run([Bot()] * 2, BOT_SETTINGS, range(100), [0] * 100, 10))
print(sorted({{Status(status).name for status in counts.status}}))
"""


def sanitized(code):
    gcc = program("gcc")
    library = subprocess.check_output([gcc, "-print-file-name=libasan.so"], text=True).strip()
    env = os.environ | {
        "SHOGUN_RULES_CC": f"{gcc} {SANITIZED}",
        "LD_PRELOAD": library,
        "ASAN_OPTIONS": "detect_leaks=0",
        "PYTHONPATH": str(Path(__file__).parent.parent),
    }
    return subprocess.run(
        [sys.executable, "-W", "error::RuntimeWarning", "-c", code], env=env, capture_output=True, text=True
    )


def test_generated_rules_and_limits_meet_no_bad_access_and_no_undefined_behaviour():
    done = sanitized(GAMES)

    assert (done.returncode, done.stdout.strip()) == (0, "['DEFERRED', 'FAULT']"), done.stderr[-3000:]
