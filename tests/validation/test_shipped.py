"""One suite for every shipped game and variant, with no code for any one of them."""

import json
import random
from itertools import combinations

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import shogun_rules as sr
from shogun_rules.cli import main
from shogun_rules.engine.api import inspect
from shogun_rules.engine.inspector.testing import Auditor
from shogun_rules.sources.catalogue import shipped
from support.games import SOME_SHIPPED, label
from support.rulesets import not_passed
from support.settings import FULL, budget

TABLES = [(game.name, players) for game in shipped() for players in sr.load(game.name).players]
PAIRS = [(game.name, pair) for game in shipped() for pair in combinations([v.name for v in game.variants], 2)]


def validated(name, variants):
    games = [] if FULL else ["--games", str(len(sr.load(name).players))]
    done = CliRunner().invoke(
        main, ["validate", name, *(f"--variant={v}" for v in variants), "--json", *games]
    )
    return json.loads(done.stdout)


# Validating a variant plays its base too, and the manual's examples validate variants of Senji.
@pytest.mark.parametrize(
    "ruleset", [r for r in SOME_SHIPPED if FULL or (r[0] != "senji" and r != ("edo", ()))], ids=label
)
def test_it_validates_with_no_warning(ruleset):
    report = validated(*ruleset)

    assert report["to_do"] == report["diagnostics"] == report["playtest"]["warnings"] == []
    assert report["concerns"] == []
    assert all(report["playtest"]["games_by_players"].values())


@pytest.mark.parametrize("ruleset", budget(PAIRS[::2], PAIRS), ids=label)
def test_each_pair_of_variants_agrees(ruleset):
    assert (validated(*ruleset)["to_do"] if FULL else list(not_passed(*ruleset))) == []


@pytest.mark.parametrize(("name", "players"), TABLES)
@settings(max_examples=budget(3, 60))
@given(seed=st.integers(), deviations=st.dictionaries(st.integers(0, 600), st.integers(0, 50), max_size=5))
def test_generated_games_keep_their_invariants_and_take_only_listed_moves(name, players, seed, deviations):
    rules, rng = sr.load(name), random.Random(seed)
    game = rules.new_game(players, seed)
    auditor = Auditor(game)

    for decision in range(10**6):
        assert auditor.breaches() == []
        if game.over:
            break
        assert game.to_act and all(map(game.actions, game.to_act))
        player, stray = rng.choice(game.players), rng.choice(rules.actions)
        if decision % 20 == 0 and stray not in game.actions(player):
            before = inspect(game).whole_state(), game.to_act, game.actions(player)
            with pytest.raises(sr.IllegalAction):
                game.apply(player, stray)
            assert (inspect(game).whole_state(), game.to_act, game.actions(player)) == before
        player = rng.choice(game.to_act)
        actions = game.actions(player)
        game.apply(player, actions[deviations.get(decision, rng.randrange(len(actions))) % len(actions)])

    assert game.to_act == ()
    assert set(game.result.winners) <= set(game.result.scores) == set(game.players)
