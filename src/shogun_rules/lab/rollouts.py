"""Plays many games on from one position."""

from __future__ import annotations

from hashlib import sha256

import numpy as np

from shogun_rules.engine.api import Game
from shogun_rules.lab.bots import Bot
from shogun_rules.lab.engines import chosen_engine, play
from shogun_rules.lab.observing import winning
from shogun_rules.lab.plan import MAX_DECISIONS, Setting
from shogun_rules.lab.results import Playouts
from shogun_rules.native.api import Status

_BATCH = 20_000


def roll_out(game: Game, count: int, seed: int, bot: Bot, engine: object) -> Playouts:
    setting = Setting(game.rules, (bot,) * len(game.players), MAX_DECISIONS, start=game.copy())
    chosen = chosen_engine(engine, [setting], 0 if game.over else count)
    first_seed = int.from_bytes(sha256(b"playouts:%d" % seed).digest()[:8]) >> 1
    wins, scores = np.zeros(len(game.players)), np.zeros(len(game.players))
    finished = decisions = 0
    for start in range(0, count, _BATCH):
        numbers = range(start + 1, min(count, start + _BATCH) + 1)
        seeds = range(first_seed + numbers.start, first_seed + numbers.stop)
        played = play(setting, "python" if game.over else chosen, numbers, seeds)
        if played.faults:
            raise played.faults[min(played.faults)]
        ended = played.counts.status == Status.FINISHED
        winners = winning(played.counts)[ended]
        wins += (winners / np.maximum(winners.sum(axis=1, keepdims=True), 1)).sum(axis=0)
        scores += played.counts.scores[ended].sum(axis=0, dtype=float)
        finished += int(ended.sum())
        decisions += int(played.counts.decisions.sum())
    return Playouts(
        games=count,
        unfinished=count - finished,
        decisions=decisions,
        wins=dict(zip(game.players, (wins / count).tolist(), strict=True)),
        scores=dict(zip(game.players, (scores / max(finished, 1)).tolist(), strict=True)),
        engine=played.engine,
    )
