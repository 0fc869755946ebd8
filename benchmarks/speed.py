"""Random play through the public interface, interleaved with the peers. Run by `make bench`."""

import argparse
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import pyspiel
from catanatron import Color, RandomPlayer
from catanatron import Game as CatanGame
from catanatron.game import TURNS_LIMIT
from rich.console import Console
from rich.table import Table

import shogun_rules as sr

ENDLESS = 10**9


class Played(NamedTuple):
    game: Any
    decisions: int
    options: int


class Engine(NamedTuple):
    name: str
    play: Callable[[int, int], Played]
    """Plays one game from a seed, for at most so many decisions."""
    copy: Callable[[Any], Any]


def ours(name: str) -> Engine:
    rules = sr.load(name)

    def play(seed: int, limit: int) -> Played:
        game, choose, decisions, options = rules.new_game(4, seed), random.Random(seed).choice, 0, 0
        while not game.over and decisions < limit:
            player = game.to_act[0]
            actions = game.actions(player)
            game.apply(player, choose(actions))
            decisions += 1
            options += len(actions)
        return Played(game, decisions, options)

    return Engine(name, play, sr.Game.copy)


def catanatron() -> Engine:
    def play(seed: int, limit: int) -> Played:
        game = CatanGame([RandomPlayer(colour) for colour in Color], seed=seed + 1)
        choose, decisions, options = random.Random(seed).choice, 0, 0
        while game.winning_color() is None and game.state.num_turns < TURNS_LIMIT and decisions < limit:
            actions = game.state.playable_actions
            game.execute(choose(actions), validate_action=True)
            decisions += 1
            options += len(actions)
        return Played(game, decisions, options)

    return Engine("catanatron", play, CatanGame.copy)


def openspiel(name: str) -> Engine:
    rules = pyspiel.load_game(name)

    def play(seed: int, limit: int) -> Played:
        state, rng, decisions, options = rules.new_initial_state(), random.Random(seed), 0, 0
        while not state.is_terminal() and decisions < limit:
            if state.is_chance_node():
                outcomes, weights = zip(*state.chance_outcomes(), strict=True)
                state.apply_action(rng.choices(outcomes, weights)[0])
                continue
            actions = state.legal_actions()
            state.apply_action_with_legality_check(rng.choice(actions))
            decisions += 1
            options += len(actions)
        return Played(state, decisions, options)

    return Engine(f"OpenSpiel {name}", play, lambda state: state.clone())


def copy_cost(copy: Callable[[Any], Any], game: Any, count: int = 300) -> float:
    start = time.process_time()
    for _ in range(count):
        copy(game)
    return (time.process_time() - start) / count * 1e6


def measure(engine: Engine, first_seed: int, seconds: float) -> list[float]:
    games = decisions = options = 0
    start = time.process_time()
    while (spent := time.process_time() - start) < seconds:
        played = engine.play(first_seed + games, ENDLESS)
        games, decisions, options = games + 1, decisions + played.decisions, options + played.options
    midway = engine.play(first_seed, decisions // games // 2).game
    return [
        decisions / spent,
        games / spent,
        decisions / games,
        options / decisions,
        copy_cost(engine.copy, midway),
    ]


def early_and_late(rules: sr.Rules, seed: int) -> list[float]:
    """The length of a game; and a decision's and a copy's microseconds, in its first and last tenth."""
    game, choose, inputs = rules.new_game(4, seed), random.Random(seed).choice, []
    while not game.over:
        player = game.to_act[0]
        inputs.append((player, choose(game.actions(player))))
        game.apply(*inputs[-1])
    game, tenth, costs = rules.new_game(4, seed), len(inputs) // 10, []
    for part in (inputs[:tenth], inputs[tenth:-tenth], inputs[-tenth:]):
        copies, spent = [], 0.0
        for first in range(0, len(part), 50):
            start = time.process_time()
            for _, action in part[first : first + 50]:
                player = game.to_act[0]
                game.actions(player)
                game.apply(player, action)
            spent += time.process_time() - start
            copies.append(copy_cost(sr.Game.copy, game, 50))
        costs.append([spent / len(part) * 1e6, statistics.mean(copies)])
    return [len(inputs), *costs[0], *costs[2]]


def ten_times_as_long() -> sr.Rules:
    with tempfile.TemporaryDirectory() as folder:
        variant = Path(folder, "marathon.rules")
        variant.write_text("variant marathon of senji\nset winning_honour = 750\n")
        return sr.load(variant)


def start_up(code: str) -> float:
    """The CPU time of some code in a fresh interpreter, in milliseconds."""
    timed = f"import time; t = time.process_time(); {code}; print(time.process_time() - t)"
    return float(subprocess.run([sys.executable, "-c", timed], capture_output=True, check=True).stdout) * 1e3


def medians(rows: list[list[float]]) -> list[float]:
    return [statistics.median(column) for column in zip(*rows, strict=True)]


def show_engines(samples: dict[str, list[list[float]]]) -> None:
    peer_rate, *_, peer_copy = medians(samples["catanatron"])
    titles = "engine|decisions/s|× catanatron|games/s|decisions a game|options|copy µs|× cheaper"
    table = Table(*titles.split("|"))
    for name, rows in samples.items():
        rate, games, length, options, copy = medians(rows)
        speed = f"{rate:,.0f}", f"{rate / peer_rate:.1f}", f"{games:.1f}"
        table.add_row(
            name, *speed, f"{length:,.0f}", f"{options:.1f}", f"{copy:.1f}", f"{peer_copy / copy:.1f}"
        )
    Console(width=120).print(table)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--seconds", type=float, default=1.0, help="for each engine in each round")
    settings = parser.parse_args()
    engines = [ours("senji"), ours("edo"), catanatron(), openspiel("chess"), openspiel("backgammon")]
    starts = ["import catanatron", "import shogun_rules; shogun_rules.load('senji')"]
    samples: dict[str, list[list[float]]] = {engine.name: [] for engine in engines}
    marathon, long_games, start_times = ten_times_as_long(), [], []
    for round_ in range(settings.rounds):
        for engine in engines:
            samples[engine.name].append(measure(engine, 10_000 * round_, settings.seconds))
        long_games.append(early_and_late(marathon, round_))
        start_times.append([start_up(code) for code in starts])

    show_engines(samples)
    length, *costs = medians(long_games)
    print(f"Senji over {length:,.0f} decisions, first tenth and last:")
    print("  a decision {:.1f} and {:.1f} µs; a copy {:.1f} and {:.1f} µs".format(*costs[::2], *costs[1::2]))
    theirs, mine = medians(start_times)
    print(f"Warm import and load of Senji: {mine:.0f} ms")
    print(f"  {mine / theirs:.2f} × the import of catanatron, which takes {theirs:.0f} ms")


if __name__ == "__main__":
    main()
