"""Draws the manual's pictures: the middle of a game between greedy bots, as the first player sees it."""

from pathlib import Path
from random import Random

import shogun_rules as sr
from shogun_rules.lab.bots import decide, make_bot
from shogun_rules.render import board

for name, players, last_round, phase, further in [("senji", 6, 2, "summer", 9), ("edo", 4, 6, "actions", 14)]:
    game, bot, rng = sr.load(name).new_game(players, seed=2), make_bot("greedy"), Random(2)
    while further and not game.over:
        further -= (game.round, game.phase) == (last_round, phase)
        player = game.to_act[0]
        game.apply(player, decide(bot, game, player, rng))
    Path(__file__).with_name(f"{name}.svg").write_text(board(game, game.players[0]), encoding="utf-8")
