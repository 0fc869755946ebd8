"""The example games' whole trees, against their published figures."""

import json
from collections import Counter
from fractions import Fraction
from importlib.resources import files
from itertools import takewhile
from random import Random

import pytest

import shogun_rules as sr
from shogun_rules.lab import Turn, make_bot
from support.games import play_on, state, texts
from support.settings import budget


def children(game):
    (player,) = game.to_act
    for action in game.actions(player):
        child = game.copy()
        child.apply(player, action)
        yield action, child


def as_key(data):
    return json.dumps(data, sort_keys=True)


def test_tic_tac_toe_has_its_published_games_and_positions():
    outcomes_from = {}

    def outcomes(game):
        # The view holds the whole position, so the games that follow it are counted only once.
        position = as_key(game.view(None))
        if position not in outcomes_from:
            outcomes_from[position] = (
                Counter([game.result.winners])
                if game.over
                else sum((outcomes(child) for _, child in children(game)), Counter())
            )
        return outcomes_from[position]

    totals = outcomes(sr.load("tic_tac_toe").new_game(players=2, chance="manual"))

    assert totals.total() == 255_168
    assert totals == {("p1",): 131_184, ("p2",): 77_904, (): 46_080}
    assert len(outcomes_from) == 5_478


def test_tic_tac_toe_played_out_move_by_move_gives_the_same_figures():
    def winners(game):
        if game.over:
            yield game.result.winners
        else:
            for _, child in children(game):
                yield from winners(child)

    totals = Counter(winners(sr.load("tic_tac_toe").new_game(players=2, chance="manual")))

    assert totals == {("p1",): 131_184, ("p2",): 77_904, (): 46_080}


def uniform_play(game, probability=Fraction(1)):
    """Every node of the tree, and the chance of reaching it when the players choose uniformly."""
    yield game, probability
    if game.over:
        return
    branches = list(children(game))
    for action, child in branches:
        share = action.probability if game.to_act == (sr.CHANCE,) else Fraction(1, len(branches))
        yield from uniform_play(child, probability * share)


@pytest.fixture(scope="module")
def kuhn_tree():
    return list(uniform_play(sr.load("kuhn_poker").new_game(players=2, chance="manual")))


def test_kuhn_poker_has_30_ends_that_move_one_or_two_chips(kuhn_tree):
    ends = Counter((game.result.scores["p1"], game.result.scores["p2"]) for game, _ in kuhn_tree if game.over)

    # Each of 6 deals has two folds, one unraised showdown and two called bets.
    assert ends == {(1, -1): 9, (-1, 1): 9, (2, -2): 6, (-2, 2): 6}


def test_kuhn_poker_has_12_information_states_of_two_deals_each(kuhn_tree):
    states = Counter(
        as_key([player, game.view(player), [(e.kind, e.data, e.text) for e in game.events(player)]])
        for game, _ in kuhn_tree
        for player in game.to_act
        if player != sr.CHANCE
    )

    assert list(states.values()) == [2] * 12


def test_kuhn_poker_is_worth_an_eighth_to_the_first_player_under_uniform_play(kuhn_tree):
    ends = [(game, probability) for game, probability in kuhn_tree if game.over]

    assert sum(probability for _, probability in ends) == 1
    assert sum(probability * game.result.scores["p1"] for game, probability in ends) == Fraction(1, 8)


@pytest.mark.parametrize("name", ["tic_tac_toe", "kuhn_poker"])
def test_an_example_is_under_50_lines_without_its_scenarios(name):
    text = (files("shogun_rules.rulesets") / "examples" / f"{name}.rules").read_text(encoding="utf-8")
    rules = takewhile(lambda line: not line.startswith(("scenario", "fixture")), text.splitlines())

    assert len(list(rules)) < 50


def test_a_resample_of_hearts_leaves_the_two_of_clubs_with_its_leader():
    game = play_on(sr.load("hearts").new_game(4, 3), until=lambda game: game.phase == "trick")
    (leader,) = game.to_act
    viewer = next(player for player in game.players if player != leader)
    for seed in range(10):
        assert texts(game.resample(viewer, seed), leader) == ["play clubs_two"]


def hand_of(game, player):
    return set(state(game, player)["hand"][player]["items"])


@pytest.mark.parametrize("seed", range(1, budget(4, 60)))
def test_no_resample_of_hearts_contradicts_what_its_player_has_seen(seed):
    rules = sr.load("hearts")
    game, cards = rules.new_game(4, seed), rules.tables["card"]
    dealt = hand_of(game, "p1")
    play_on(game, seed, until=lambda game: game.phase == "trick")
    passed = {card: p for p in game.players for card in hand_of(game, p) & dealt}
    while not game.over:
        plays = [(e.data["p"], e.data["choice"]) for e in game.events("p1") if e.kind == "played"]
        guess = game.resample("p1", len(plays))
        for number, (player, card) in enumerate(plays):
            led = cards[plays[number - number % 4][1]]["suit"]
            assert all(card not in hand_of(guess, p) for p in game.players)
            assert cards[card]["suit"] == led or all(cards[c]["suit"] != led for c in hand_of(guess, player))
        assert all(card in hand_of(guess, p) or (p, card) in plays for card, p in passed.items())
        play_on(game, seed, 1)


@pytest.mark.parametrize("seed", range(budget(2, 40)))
def test_no_resample_of_hanabi_contradicts_a_clue(seed):
    rules, bot, rng = sr.load("hanabi"), make_bot("greedy"), Random(seed)
    game, cards = rules.new_game(3, seed), rules.tables["card"]
    clues = [[] for _ in range(5)]  # For each card of p1's: what was named, and whether it was pointed at.
    while not game.over:
        (player,) = game.to_act
        action = bot.choose(Turn(game, player, rng))
        game.apply(player, action)
        if action.name in ("play", "discard") and player == "p1":
            clues = [*clues[: action.arguments[0] - 1], *clues[action.arguments[0] :], []]
        elif action.arguments[0] == "p1":
            clue = next(event for event in reversed(game.events("p1")) if event.kind == "clue")
            for place, told in enumerate(clues, 1):
                told.append((action.arguments[1], place in clue.data["pointed"]))
        guessed = state(game.resample("p1", rng.randrange(1000)), "p2")["hand"]["p1"].values()
        real = state(game, "p2")["hand"]["p1"].values()
        for card, held, told in zip(guessed, real, clues, strict=True):
            assert (card is None) == (held is None)  # Once the deck is empty, a hand has a gap.
            assert card is None or all(
                (named in (cards[card]["colour"], cards[card]["rank"])) == is_so for named, is_so in told
            )
