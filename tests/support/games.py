"""Small games written in a test, and random play."""

import random
from textwrap import dedent

from shogun_rules.engine.game import from_bundle
from shogun_rules.sources.bundle import Bundle, Layer
from shogun_rules.sources.catalogue import shipped
from shogun_rules.syntax.source import SourceFile
from support.settings import budget

SHIPPED = [
    (game.name, variants) for game in shipped() for variants in [(), *((v.name,) for v in game.variants)]
]
"""Each shipped game, alone and with each of its variants."""
SOME_SHIPPED = budget([r for r in SHIPPED if r[1] in ((), ("tea_ceremony",), ("temples",))], SHIPPED)
"""For tests that compile or validate each ruleset afresh. `make test-full` has them all."""


def label(ruleset):
    return "+".join([ruleset[0], *ruleset[1]])


def bundle_of(text, players="2", phases="round play"):
    """The text starts on line 4 of "t.rules"."""
    source = f'game t "T"\nplayers {players}\n{phases}\n{dedent(text).lstrip()}'
    return Bundle((Layer("t", (SourceFile("t.rules", "t.rules", source),)),))


def rules_of(text, **heading):
    return from_bundle(bundle_of(text, **heading))


def line_of(text, words):
    """As `source` gives the one line of the text that holds these words."""
    (number,) = [n for n, line in enumerate(dedent(text).lstrip().splitlines(), 4) if words in line]
    return f"t.rules:{number}"


def play(game, *actions):
    """Each action is the first player's to act, or "player: action"."""
    for action in actions:
        player, _, text = action.rpartition(": ")
        game.apply(player or game.to_act[0], text)
    return game


def play_on(game, seed=0, decisions=10**9, until=lambda game: False):
    rng = random.Random(seed)
    for _ in range(decisions):
        if game.over or until(game):
            break
        player = rng.choice(game.to_act)
        game.apply(player, rng.choice(game.actions(player)))
    return game


def state(game, player=None):
    return game.view(player)["state"]


def texts(game, player):
    return list(map(str, game.actions(player)))


def seen_by(game, player):
    return game.view(player), game.events(player), game.prompt(player), game.actions(player)


def seen_by_all(game):
    return [seen_by(game, player) for player in (*game.players, None)]
