"""A program that always takes the action in one place of the list gets through every round."""

import pytest

import shogun_rules as sr
from shogun_rules.sources.catalogue import shipped
from support.settings import budget

ROUNDS = budget(2, 12)
DECISIONS_PER_ROUND = 10_000

RULESETS = [
    pytest.param(game.name, variants, id="+".join([game.name, *variants]))
    for game in shipped()
    for variants in dict.fromkeys([(), tuple(variant.name for variant in game.variants)])
]


@pytest.mark.parametrize("position", [0, 1, -2, -1])
@pytest.mark.parametrize(("name", "variants"), RULESETS)
def test_a_stubborn_policy_gets_through_every_phase(name, variants, position):
    rules = sr.load(name, variants)
    for players in {rules.players[0], rules.players[-1]}:
        game = rules.new_game(players, seed=1)
        for _ in range(ROUNDS * DECISIONS_PER_ROUND // 500):
            for _ in range(500):
                if not game.over:
                    actions = game.actions(game.to_act[0])
                    game.apply(game.to_act[0], actions[position % len(actions)])
            if game.over or game.view(None)["round"] > ROUNDS:
                break
        else:
            pytest.fail(f"{players} players are still being asked: {game.prompt(game.to_act[0])}")
