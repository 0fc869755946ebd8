"""One `Rules` serves many games on many threads."""

import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

import shogun_rules as sr
from support.settings import budget

THREADS = 8
DECISIONS = budget(300, 5000)


@pytest.fixture(autouse=True)
def restless_threads():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(interval)


def unused(name):
    """Rules that have made nothing on demand yet, so that the threads race to do so."""
    loaded = sr.load(name)
    return sr.Rules(loaded._bundle, loaded._program)


def transcript(game, seed):
    """All that a frontend would ask along the way."""
    rng, seen = random.Random(seed), []
    for step in range(DECISIONS):
        if game.over:
            break
        player = rng.choice(game.to_act)
        action = rng.choice(game.actions(player))
        if step % 50 == 0:
            refusal = game.why_not(player, rng.choice(game.rules.actions))
            guess = game.resample(player, seed=step).view(game.players[0])
            seen += [game.view(player), game.prompt(player), game.can_undo(player), refusal, guess]
        game.apply(player, str(action) if step % 2 else action)
        seen.append(action)
    return seen, game.events(game.players[0]), game.dumps()


def at_once(job):
    start = Barrier(THREADS)

    def run(seed):
        start.wait()
        return job(seed)

    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(run, range(THREADS)))


@pytest.mark.parametrize("name", ["senji", "edo"])
def test_games_on_many_threads_go_as_on_one(name):
    def play(rules, seed):
        return transcript(rules.new_game(rules.players[seed % 2], seed), seed)

    shared, alone = unused(name), unused(name)
    assert at_once(lambda seed: play(shared, seed)) == [play(alone, seed) for seed in range(THREADS)]


def test_threads_may_change_places_at_every_call():
    """The scheduler alone would seldom hit a race that is a few instructions wide."""
    rules = unused("edo")

    def play(seed):
        game, rng = rules.new_game(4, seed), random.Random(seed)
        for _ in range(60):
            player = game.to_act[0]
            game.apply(player, rng.choice(game.actions(player)))
        return game

    def play_yielding(seed):
        sys.setprofile(lambda frame, event, value: event == "call" and time.sleep(0))
        return play(seed)

    together = [game.dumps() for game in at_once(play_yielding)]
    assert together == [play(seed).dumps() for seed in range(THREADS)]


def test_copies_of_one_game_go_their_own_ways_on_many_threads():
    game = unused("edo").new_game(4, seed=1)
    before = transcript(game, 1)[-1]
    copies = [game.copy() for _ in range(THREADS)]
    expected = [transcript(sr.loads(before), seed) for seed in range(THREADS)]
    assert at_once(lambda seed: transcript(copies[seed], seed)) == expected
    assert game.dumps() == before
