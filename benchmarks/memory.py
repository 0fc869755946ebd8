"""How much memory live games of Senji take, and how long a full game's save takes to load."""

import argparse
import gc
import os
import random
import statistics
import sys
import time

import shogun_rules as sr

PLAYERS = 4
MOST_KILOBYTES = 100
MOST_SECONDS = 0.5


def resident_bytes() -> int:
    """What the process holds now, with the allocator's waste. Linux only."""
    gc.collect()
    with open("/proc/self/statm", encoding="ascii") as file:
        return int(file.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def played(rules: sr.Rules, seed: int, limit: int = sys.maxsize) -> tuple[sr.Game, int]:
    game, choose, decisions = rules.new_game(PLAYERS, seed), random.Random(seed).choice, 0
    while not game.over and decisions < limit:
        player = game.to_act[0]
        game.apply(player, choose(game.actions(player)))
        decisions += 1
    return game, decisions


def serve(game: sr.Game) -> None:
    """Ask what a frontend asks when everyone connects."""
    for viewer in (*game.players, None):
        game.view(viewer)
        game.prompt(viewer)
        game.events(viewer)
    for player in game.players:
        game.can_undo(player)


def load_seconds(game: sr.Game) -> float:
    save = game.dumps()
    start = time.process_time()
    loaded = sr.loads(save)
    spent = time.process_time() - start
    assert loaded.result == game.result
    return spent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=10_000, help="live at once")
    parser.add_argument("--saves", type=int, default=20, help="full games to save and load")
    settings = parser.parse_args()
    rules = sr.load("senji")

    finished = [played(rules, -seed) for seed in range(1, settings.saves + 1)]
    length = int(statistics.median(decisions for _, decisions in finished))
    load_seconds(finished[0][0])  # This compiles the rules that the saves hold.
    loads = [load_seconds(game) for game, _ in finished]
    print(
        f"Loading the save of a full game (median {length:,} decisions): median "
        f"{statistics.median(loads) * 1e3:.0f} ms, slowest of {len(loads)} {max(loads) * 1e3:.0f} ms"
    )

    # Each game has its own seed, and stops between a quarter and three quarters of the median length.
    stops, games, seed, decisions = random.Random(0), list[sr.Game](), 0, 0
    before = resident_bytes()
    while len(games) < settings.games:
        game, taken = played(rules, seed, stops.randint(length // 4, 3 * length // 4))
        seed += 1
        if not game.over:
            games.append(game)
            decisions += taken
    held = (resident_bytes() - before) / len(games) / 1e3
    print(
        f"{len(games):,} live games, {decisions / len(games):,.0f} decisions on average: {held:.1f} kB each"
    )
    for game in games:
        serve(game)
    served = (resident_bytes() - before) / len(games) / 1e3
    print(f"After every player's and a spectator's view, prompt and events are read: {served:.1f} kB each")

    if max(held, served) >= MOST_KILOBYTES or max(loads) >= MOST_SECONDS:
        sys.exit(f"Over the target of {MOST_KILOBYTES} kB a game, or {MOST_SECONDS} s a load.")


if __name__ == "__main__":
    main()
