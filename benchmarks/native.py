"""The native engine's speed, in CPU time on one core. The contestants take turns, and the medians are shown.

To compare with another release, give the Python of an environment that has it: `--against PATH/bin/python`.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import pyspiel

import shogun_rules as sr
from shogun_rules import lab

Contestant = Callable[[int], object]
"""Plays so many games."""

SIMULATOR = """
import sys, time, shogun_rules as sr
from shogun_rules import lab
rules = sr.load(sys.argv[1])
for games in sys.stdin:
    start = time.process_time()
    lab.simulate(rules, games=int(games), players=4)
    print(time.process_time() - start, flush=True)
"""
BUILDER = """
import sys, time, shogun_rules as sr
from shogun_rules.native.api import native_rules
rules, start = sr.load(sys.argv[1]), time.perf_counter()
native_rules(rules)
print(time.perf_counter() - start)
"""


def timed(contestant: Contestant) -> Callable[[int], float]:
    def seconds(games: int) -> float:
        start = time.process_time()
        contestant(games)
        return time.process_time() - start

    return seconds


def elsewhere(python: str, game: str) -> Callable[[int], float]:
    process = subprocess.Popen(
        [python, "-c", SIMULATOR, game], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )

    def seconds(games: int) -> float:
        print(games, file=process.stdin, flush=True)
        return float(process.stdout.readline())

    return seconds


def race(title: str, contestants: dict[str, Callable[[int], float]], rounds: int, seconds: float) -> None:
    """The first is ours. Each plays as many games as fill its turn."""
    sizes, rates = dict.fromkeys(contestants, 2), {name: [] for name in contestants}
    for name, play in contestants.items():
        play(2)
        while (taken := play(sizes[name])) < seconds / 4:
            sizes[name] *= 4
        sizes[name] = max(2, int(sizes[name] * seconds / taken))
    for _ in range(rounds):
        for name, play in contestants.items():
            rates[name].append(sizes[name] / play(sizes[name]))
    (_, ours), *others = rates.items()
    print(f"{title}: {statistics.median(ours):,.0f} games a second")
    for name, theirs in others:
        ratio = statistics.median(a / b for a, b in zip(ours, theirs, strict=True))
        print(f"  {ratio:.1f} times {name} ({statistics.median(theirs):,.0f})", flush=True)


def simulating(game: str, against: str | None) -> dict[str, Callable[[int], float]]:
    rules = sr.load(game)

    def on(engine: str) -> Callable[[int], float]:
        return timed(lambda games: lab.simulate(rules, games=games, players=4, engine=engine))

    released = {"the other release": elsewhere(against, game)} if against else {}
    return {"native": on("native"), "the Python engine": on("python"), **released}


def playing_out(game: str) -> dict[str, Callable[[int], float]]:
    """With manual chance, each playout begins by dealing, as each of OpenSpiel's games does."""
    rules, theirs = sr.load(game), pyspiel.load_game(game)
    start = rules.new_game(rules.players[0], chance="manual")
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(theirs.num_players())]

    def in_openspiel(games: int) -> None:
        for seed in range(games):
            pyspiel.evaluate_bots(theirs.new_initial_state(), bots, seed)

    return {
        "native": timed(lambda games: lab.playouts(start, games, engine="native")),
        "OpenSpiel": timed(in_openspiel),
    }


def building(rounds: int) -> None:
    """From loaded rules to a loaded library, by the clock, on all cores."""
    with tempfile.TemporaryDirectory() as folder:
        path, seconds = Path(folder, "edit.rules"), []
        env = os.environ | {"SHOGUN_RULES_CACHE": str(Path(folder, "cache"))}
        for edit in range(rounds + 1):
            path.write_text(f'variant edit of senji "An edit"\nset winning_honour = {40 + edit}\n')
            seconds.append(float(subprocess.check_output([sys.executable, "-c", BUILDER, path], env=env)))
    print(
        f"Building Senji after an edit: {statistics.median(seconds[1:]):.1f} s; "
        f"the first time, {seconds[0]:.1f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", metavar="PYTHON")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=1.0, help="The length of a turn.")
    options = parser.parse_args()
    for game in ("senji", "edo"):
        race(f"simulate {game}", simulating(game, options.against), options.rounds, options.seconds)
    for game in ("connect_four", "hearts"):
        race(f"playouts of {game}", playing_out(game), options.rounds, options.seconds)
    building(min(options.rounds, 3))


if __name__ == "__main__":
    main()
