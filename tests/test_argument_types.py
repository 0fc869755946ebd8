"""An argument of the wrong type is a `UsageError` that names it, in every tool's entry point."""

from random import Random

import pytest

import shogun_rules as sr
from shogun_rules import lab, render
from shogun_rules.adapters import openspiel, pettingzoo
from shogun_rules.lab.bots import decide
from shogun_rules.render.rulebook import rulebook

RULES = sr.load("tic_tac_toe")
GAME = RULES.new_game(2)
LAB = {"games": 1, "players": 2, "bots": "random", "seed": 0, "track": (), "max_decisions": 9, "jobs": 1}
LAB |= {"save": None, "scheduler": None, "progress": None}
CALLS = {
    lab.simulate: {"rules": RULES, **LAB},
    lab.compare: {"base": RULES, "variant": RULES, **LAB},
    lab.make_bot: {"spec": "random"},
    decide: {"bot": lab.make_bot("random"), "game": GAME, "player": "p1", "rng": Random(0)},
    openspiel.load: {"rules": RULES, "players": 2, "max_decisions": 9},
    pettingzoo.env: {"rules": RULES, "players": 2, "max_decisions": 9, "render_mode": None},
    render.board: {"game": GAME, "player": None},
    rulebook: {"rules": RULES},
}
MAY_BE_NONE = {"save", "scheduler", "progress", "render_mode", "player", "players"}


@pytest.mark.parametrize("function", CALLS, ids=lambda function: function.__name__)
def test_each_argument_is_checked(function):
    for name in CALLS[function]:
        for wrong in [object(), 1.5, [[]], b"x", *[None] * (name not in MAY_BE_NONE)]:
            with pytest.raises(sr.UsageError):
                function(**CALLS[function] | {name: wrong})


@pytest.mark.parametrize("function", [lab.simulate, render.board, rulebook])
def test_a_games_name_is_not_the_game(function):
    with pytest.raises(sr.UsageError, match="not 'tic_tac_toe'"):
        function("tic_tac_toe")
