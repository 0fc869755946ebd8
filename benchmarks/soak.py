"""Plays a million native games with the invariants on, and watches the memory. It needs Linux or macOS.

It plays Senji and Edo at every player count, by the hints and at random. Exits with 1 if a game fails, or if
memory grows.
"""

import argparse
import resource
import sys
from collections import Counter

import shogun_rules as sr
from shogun_rules.lab import make_bot
from shogun_rules.lab.engines import native_run
from shogun_rules.lab.plan import MAX_DECISIONS, Setting
from shogun_rules.native.api import Status, native_rules

BATCH = 1_000
BATCHES = {("senji", "greedy"): 2, ("senji", "random"): 1, ("edo", "greedy"): 2, ("edo", "random"): 20}
"""In each pass, at each player count. Random games of Edo are by far the quickest."""


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1_000_000)
    batches = parser.parse_args().games // BATCH
    games = {name: native_rules(sr.load(name)) for name in ("senji", "edo")}
    tables = [
        (name, players, make_bot(bot))
        for (name, bot), share in BATCHES.items()
        for players in [*games[name].rules.players] * share
    ]
    endings: Counter[str] = Counter()
    peaks, decisions = [], 0
    for batch in range(batches):
        name, players, bot = tables[batch % len(tables)]
        native, seeds = games[name], range(batch * BATCH, (batch + 1) * BATCH)
        run = native_run(Setting(native.rules, (bot,) * players, MAX_DECISIONS), seeds, seeds)
        counts, _ = native.play(run._replace(audited=True))
        for seed, status in zip(seeds, map(Status, counts.status), strict=True):
            endings[status.name.lower()] += 1
            if status is not Status.FINISHED:
                print(f"{name}, {players} {bot.name} players, seed {seed}: {status.name.lower()}")
        decisions += int(counts.decisions.sum())
        peaks.append(peak_megabytes())
        if (batch + 1) % 50 == 0 or batch + 1 == batches:
            print(f"{dict(endings)}, {decisions:,} decisions, peak {peaks[-1]:.1f} MB", flush=True)
    sys.exit(set(endings) != {"finished"} or peaks[-1] > 1.05 * peaks[len(peaks) // 10])


if __name__ == "__main__":
    main()
