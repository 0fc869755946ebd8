import numpy as np
import pytest

import shogun_rules as sr
from shogun_rules.adapters import encoding
from support.adapters import EVERY_TYPE, written


def observed(game, player):
    layout = encoding.Encoding(game.rules, len(game.players))
    floats = np.full_like(layout.low, 99)
    layout.write(floats, game, player)
    return {name: part.tolist() for name, part in layout.named(floats).items()}


def test_each_type_is_laid_out_as_the_manual_says(tmp_path):
    game = written(tmp_path, EVERY_TYPE).new_game(2, chance="manual")
    for text in [
        "draw opal",
        "wish -2",
        "roll 10",
        "roll -5",
        "roll p2",
        "found opal",
        "draw ruby",
    ]:
        game.apply(game.to_act[0], text)
    parts = observed(game, "p2")
    expected = {
        "seat": [0, 1],
        "to_act": [0, 1],
        "round": [1],
        "state.points": [[0], [5]],
        "state.lit": [1],
        "state.maybe": [1, -2],
        "state.dice": [2, -5, 10, *[0] * 14],
        "state.coins": [1, 0, 1],
        "state.trail": [1, 0, 1, *[0] * 30],
        "state.pouch": [1, 1, 2, 0, 0, 0],
        "state.held": [[1, 1, 1, 0, 0], [0, 0, 0, 1, 0]],
        "state.wish": [[1, 0, 0, 0], [0, 0, 0, 0]],
        "decision": [1, 0],
        "prompt.maybe: Int?": [1, -2],
    }
    assert {name: parts[name] for name in expected} == expected
    waiting = observed(game, "p1")
    assert (waiting["decision"], waiting["state.wish"][0]) == ([0, 0], [0, 0, 0, -2])


def test_an_observation_too_large_to_hold_is_refused(monkeypatch):
    monkeypatch.setattr(encoding, "MAX_FEATURES", 20)
    with pytest.raises(sr.UsageError, match="more than 20 numbers"):
        encoding.Encoding(sr.load("tic_tac_toe"), 2)
