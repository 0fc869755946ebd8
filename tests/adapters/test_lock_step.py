"""The examples are the games of the same names in OpenSpiel, move for move."""

from random import Random

import pytest

import shogun_rules as sr
from shogun_rules.lab import Turn, make_bot
from support.rulesets import house_rule
from support.settings import budget

pyspiel = pytest.importorskip("pyspiel")


def play_both(game, state, number_of, rng):
    while not state.is_terminal():
        player = game.players[state.current_player()]
        actions = {number_of(action.arguments[0]): action for action in game.actions(player)}
        assert sorted(actions) == state.legal_actions()
        number = rng.choice(list(actions))
        game.apply(player, actions[number])
        state.apply_action(number)
    assert game.over


def play_to_the_same_winner(rules, theirs, number_of, games):
    for seed in range(games):
        game, state = rules.new_game(2), theirs.new_initial_state()
        play_both(game, state, number_of, Random(seed))
        assert [p in game.result.winners for p in game.players] == [r > 0 for r in state.returns()]


@pytest.mark.parametrize(("width", "height"), [(7, 6), (5, 4)])
def test_connect_four(tmp_path, width, height):
    rules = sr.load(
        "connect_four", [house_rule(tmp_path, "connect_four", f"set width = {width}\nset height = {height}")]
    )
    theirs = pyspiel.load_game("connect_four", {"columns": width, "rows": height})
    play_to_the_same_winner(rules, theirs, lambda column: column - 1, budget(40, 3000))


@pytest.mark.parametrize("side", [11, 4])
def test_hex(tmp_path, side):
    rules = sr.load("hex", [house_rule(tmp_path, "hex", f"set side = {side}")])
    numbers = {name: (cell["y"] - 1) * side + cell["x"] - 1 for name, cell in rules.tables["cell"].items()}
    play_to_the_same_winner(
        rules, pyspiel.load_game("hex", {"board_size": side}), numbers.get, budget(15, 1000)
    )


def pass_in_both(game, state, numbers, rng):
    """OpenSpiel takes the three cards in any order, so it offers at least those that the example does."""
    for player in game.players:
        assert sorted(map(numbers.get, game.prompt(player).data["among"]["items"])) == state.legal_actions()
        for _ in range(3):
            action = rng.choice(game.actions(player))
            game.apply(player, action)
            state.apply_action(numbers[action.arguments[0]])


def test_hearts():
    rules, theirs = sr.load("hearts"), pyspiel.load_game("hearts")
    suits, ranks, directions = (list(rules.tables[name]) for name in ("suit", "rank", "direction"))
    cards = rules.tables["card"]
    numbers = {
        name: ranks.index(card["rank"]) * 4 + suits.index(card["suit"]) for name, card in cards.items()
    }
    passed = set()
    for seed in range(budget(30, 1000)):
        game, state, rng = rules.new_game(4, seed), theirs.new_initial_state(), Random(seed)
        passed.add(direction := game.view(None)["state"]["passing_to"])
        state.apply_action(directions.index(direction))
        for dealt in zip(*(game.view(p)["state"]["hand"][p]["items"] for p in game.players), strict=True):
            for card in dealt:
                state.apply_action(numbers[card])
        if direction != "no_pass":
            pass_in_both(game, state, numbers, rng)
        play_both(game, state, numbers.get, rng)
        assert list(game.result.scores.values()) == state.returns()
    assert passed == set(directions)


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_hanabi(players):
    rules, theirs = sr.load("hanabi"), pyspiel.load_game("hanabi", {"players": players})
    colours, endings = list(rules.tables["colour"]), set()

    def in_their_words(game, action):
        if action.name in ("play", "discard"):
            return f"({action.name.capitalize()} {action.arguments[0] - 1})"
        to, named = action.arguments
        offset = (game.players.index(to) - game.players.index(game.to_act[0])) % players
        what = f"color {named[0].upper()}" if named in colours else f"rank {named}"
        return f"(Reveal player +{offset} {what})"

    for seed in range(budget(6, 300)):
        game, state, rng = rules.new_game(players, chance="manual"), theirs.new_initial_state(), Random(seed)
        # Random play soon burns every fuse, so half the games follow the hints.
        bot = make_bot("greedy" if seed % 2 else "random")
        while not state.is_terminal():
            (player,) = game.to_act
            if state.is_chance_node():
                numbers = {a: list(rules.tables["card"]).index(a.arguments[0]) for a in game.actions(player)}
                odds = {number: pytest.approx(action.probability) for action, number in numbers.items()}
                assert odds == dict(state.chance_outcomes())
                action = rng.choice(list(numbers))
            else:
                assert player == game.players[state.current_player()]
                legal = {state.action_to_string(number): number for number in state.legal_actions()}
                numbers = {action: legal.pop(in_their_words(game, action)) for action in game.actions(player)}
                assert not legal
                action = bot.choose(Turn(game, player, rng))
            game.apply(player, action)
            state.apply_action(numbers[action])
        assert list(game.result.scores.values()) == state.returns()
        endings.add(game.result.reason)
    assert endings >= {"blown_up", "out_of_cards"}
