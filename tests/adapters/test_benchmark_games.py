"""The benchmarks' games are the games of the same names in OpenSpiel, move for move."""

from pathlib import Path
from random import Random

import pytest

import shogun_rules as sr
from shogun_rules.sources.finding import gather
from shogun_rules.validation.playtest import playtest
from support.settings import budget

pyspiel = pytest.importorskip("pyspiel")
GAMES = Path(__file__).parents[2] / "benchmarks" / "games"


def play_both(game, state, number_of, rng):
    while not state.is_terminal():
        player = game.players[state.current_player()]
        actions = {number_of(action.arguments[0]): action for action in game.actions(player)}
        assert sorted(actions) == state.legal_actions()
        number = rng.choice(list(actions))
        game.apply(player, actions[number])
        state.apply_action(number)
    assert game.over


def test_connect_four():
    rules, theirs = sr.load(GAMES / "connect_four.rules"), pyspiel.load_game("connect_four")
    for seed in range(budget(50, 3000)):
        game, state = rules.new_game(2), theirs.new_initial_state()
        play_both(game, state, "abcdefg".index, Random(seed))
        assert [p in game.result.winners for p in game.players] == [r > 0 for r in state.returns()]


def test_hearts():
    rules, theirs = sr.load(GAMES / "hearts.rules"), pyspiel.load_game("hearts(pass_cards=false)")
    suits, cards = list(rules.tables["suit"]), rules.tables["card"]
    numbers = {name: (card["rank"] - 2) * 4 + suits.index(card["suit"]) for name, card in cards.items()}
    for seed in range(budget(30, 1000)):
        game, state = rules.new_game(4, seed), theirs.new_initial_state()
        state.apply_action(0)  # No passing.
        for dealt in zip(*(game.view(p)["state"]["hand"][p]["items"] for p in game.players), strict=True):
            for card in dealt:
                state.apply_action(numbers[card])
        play_both(game, state, numbers.get, Random(seed))
        assert list(game.result.scores.values()) == state.returns()


@pytest.mark.parametrize("name", ["connect_four", "hearts"])
def test_a_playtest_finds_no_fault(name):
    assert playtest(gather(GAMES / f"{name}.rules"), games=budget(2, 50)).failure is None
