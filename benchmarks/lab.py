"""The lab's memory, and its speed on two quiet cores. Exits with 1 if a target is missed."""

import argparse
import os
import statistics
import subprocess
import sys
import time
from typing import NamedTuple

from shogun_rules.lab.workers import cores


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The peak resident size of the largest process."""


def simulate(*arguments: object) -> Cost:
    """The whole command, from starting Python to printing the tables."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "shogun_rules", "simulate", *map(str, arguments)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"simulate {' '.join(map(str, arguments))} failed.")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def memory() -> bool:
    few, many = (
        simulate("edo", "--bots", "random", "--jobs", 1, "--games", n).megabytes for n in (10_000, 100_000)
    )
    print(f"Peak memory: {few:.1f} MB for 10,000 games, {many:.1f} MB for 100,000; {many / few:.2f} times")
    return many / few <= 1.05


def jobs() -> bool:
    if cores() < 2:
        sys.exit("This needs two cores.")
    gains = []
    for _ in range(5):
        one, two = (simulate("senji", "--games", 20_000, "--jobs", count).seconds for count in (1, 2))
        gains.append(one / two)
        print(f"20,000 games: {one:.1f} s with one job, {two:.1f} s with two", flush=True)
    print(f"Two jobs are {statistics.median(gains):.2f} times as fast")
    return statistics.median(gains) >= 1.7


def main() -> None:
    parts = {part.__name__: part for part in (memory, jobs)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append", help="run this part; may be repeated")
    names = parser.parse_args().only or parts
    for game in ("senji", "edo"):
        simulate(
            game, "--games", 1, "--engine", "native"
        )  # Compiling the rules is no part of what is measured.
    missed = [name for name in names if not parts[name]()]
    sys.exit(f"MISSED: {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
