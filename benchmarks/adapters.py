"""What the OpenSpiel adapter costs: random games through it, over the same through the library's interface.

The two are interleaved, and timed in CPU seconds. Each deal or roll is a chance node for OpenSpiel, whose
outcomes the caller lists and samples; that is counted as the adapter's cost.
"""

import argparse
import random
import statistics
import time
from collections.abc import Callable

import shogun_rules as sr
from shogun_rules.adapters import openspiel

GAMES = {
    "tic_tac_toe": 2,
    "kuhn_poker": 2,
    "connect_four": 2,
    "hearts": 4,
    "senji": 4,
    "edo": 4,
}
Play = Callable[[random.Random], int]
"""Plays one game, and returns how many decisions it took."""


def through_library(rules: sr.Rules, players: int) -> Play:
    def play(rng: random.Random) -> int:
        game, decisions = rules.new_game(players, rng.getrandbits(32)), 0
        while not game.over:
            player = game.to_act[0]
            game.apply(player, rng.choice(game.actions(player)))
            decisions += 1
        return decisions

    return play


def through_openspiel(rules: sr.Rules, players: int) -> Play:
    game = openspiel.load(rules, players)

    def play(rng: random.Random) -> int:
        state, decisions = game.new_initial_state(), 0
        while not state.is_terminal():
            if state.is_chance_node():
                outcomes, weights = zip(*state.chance_outcomes(), strict=True)
                state.apply_action(rng.choices(outcomes, weights)[0])
            else:
                state.apply_action(rng.choice(state.legal_actions()))
                decisions += 1
        return decisions

    return play


def microseconds_a_decision(play: Play, seed: int, seconds: float) -> float:
    rng, decisions, started = random.Random(seed), 0, time.process_time()
    while (spent := time.process_time() - started) < seconds:
        decisions += play(rng)
    return spent / decisions * 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5, help="the median of this many is reported")
    parser.add_argument("--seconds", type=float, default=0.2, help="for each side, in each round")
    options = parser.parse_args()
    print(f"{'µs a decision':14}{'library':>9}{'OpenSpiel':>11}{'ratio':>7}")
    for source, players in GAMES.items():
        rules = sr.load(source)
        sides = through_library(rules, players), through_openspiel(rules, players)
        rounds = [
            [microseconds_a_decision(play, seed, options.seconds) for play in sides]
            for seed in range(options.rounds)
        ]
        library, adapter = map(statistics.median, zip(*rounds, strict=True))
        ratio = statistics.median(theirs / ours for ours, theirs in rounds)
        print(f"{rules.name:14}{library:9.1f}{adapter:11.1f}{ratio:7.1f}")


if __name__ == "__main__":
    main()
