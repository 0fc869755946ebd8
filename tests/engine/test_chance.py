"""The seeded generator, and chance that the caller supplies."""

import hashlib
import os
import subprocess
import sys
from collections import Counter
from fractions import Fraction
from itertools import count

import pytest

import shogun_rules as sr
from support.auction import auction
from support.games import SHIPPED, label, play, play_on, rules_of, state, texts
from support.settings import budget

DICE = "state last: Int\nphase play\n  pick last from 1..6\n  p1 chooses again from [true]"
DECK = """
table card
  ace
  two
state
  deck: bag of card = {ace: 1}  refilled from discards
  discards: bag of card = {two: 2}
  hand: bag of card
phase play
  p1 chooses wanted from 1..5
  draw wanted from deck to hand
"""


@pytest.mark.parametrize("seed", [0, 7, -3, 2**200])
def test_the_generator_is_the_documented_one(seed):
    game = rules_of(DICE).new_game(2, seed)

    for number in range(1, 20):
        digest = hashlib.sha256(f"{seed}:{number}".encode()).digest()
        assert state(game)["last"] == int.from_bytes(digest[:8], "big") % 6 + 1
        play(game, "again true")


def test_games_with_no_seed_differ():
    rules = sr.load("senji")

    assert len({str(rules.new_game(6).events("red")) for _ in range(4)}) > 1


def test_manual_chance_lists_each_distinct_outcome_with_its_probability():
    game = play(auction().new_game(2, chance="manual"), "draw bell")

    assert game.to_act == (sr.CHANCE,)
    assert {str(outcome): outcome.probability for outcome in game.actions(sr.CHANCE)} == {
        "draw acorn": Fraction(4, 11),
        "draw bell": Fraction(3, 11),
        "draw crown": Fraction(4, 11),
    }
    assert game.actions("p1") == ()


def test_an_outcome_is_accepted_exactly_when_it_is_listed():
    game = rules_of(DICE).new_game(2, chance="manual")

    for player, outcome in [(sr.CHANCE, "roll 7"), (sr.CHANCE, "again true"), ("p1", "roll 6")]:
        with pytest.raises(sr.IllegalAction):
            game.apply(player, outcome)
    game.apply(sr.CHANCE, game.actions(sr.CHANCE)[-1])

    assert state(game)["last"] == 6
    assert game.why_not(sr.CHANCE, "roll 6").condition == "to_act"


def test_an_empty_deck_is_remade_from_its_discards():
    game = play(rules_of(DECK).new_game(2, chance="manual"), "wanted 2")
    assert texts(game, sr.CHANCE) == ["draw ace"]

    play(game, "draw ace", "draw two")

    assert [state(game)[bag]["items"] for bag in ("deck", "discards", "hand")] == [
        {"two": 1},
        {},
        {"ace": 1, "two": 1},
    ]


@pytest.mark.parametrize("seed", range(3))
def test_with_deck_and_discards_empty_a_draw_takes_what_there_is(seed):
    game = play(rules_of(DECK).new_game(2, seed), "wanted 5", "wanted 1")

    assert state(game)["hand"]["items"] == {"ace": 1, "two": 2}


def test_each_copy_of_a_card_is_as_likely_as_any_other():
    text = DECK.replace("{ace: 1}", "{ace: 1, two: 3}")

    drawn = Counter(
        str(state(play(rules_of(text).new_game(2, seed), "wanted 1"))["hand"]) for seed in range(1000)
    )

    # 250 of 1,000, within four standard deviations.
    assert 195 < min(drawn.values()) < 305


@pytest.mark.parametrize("ruleset", SHIPPED, ids=label)
def test_every_shipped_ruleset_plays_and_saves_with_manual_chance(ruleset):
    rules = sr.load(*ruleset)
    game, seeds = rules.new_game(rules.players[-1], chance="manual"), count()

    while not game.over:
        if game.to_act == (sr.CHANCE,):
            assert sum(outcome.probability for outcome in game.actions(sr.CHANCE)) == 1
        play_on(game, next(seeds), decisions=17)

    assert sr.loads(game.dumps()).result == game.result


TRANSCRIPT = """
import hashlib, random, sys
import shogun_rules as sr

for name, *variants in (ruleset.split("+") for ruleset in sys.argv[1:]):
    rules, rng = sr.load(name, variants), random.Random(1)
    game = rules.new_game(rules.players[-1], seed=7)
    while not game.over:
        player = rng.choice(game.to_act)
        if rng.random() < 0.005:
            game = game.resample(player, seed=1)
        game.apply(player, rng.choice(game.actions(player)))
    told = [(game.view(player), game.events(player)) for player in game.players[:1]]
    print(hashlib.sha256(repr((told, game.dumps())).encode()).hexdigest())
"""


def transcripts(hash_seed, program, *rulesets):
    # With no cache, each process compiles the rules under its own hash seed.
    environment = os.environ | {"PYTHONHASHSEED": hash_seed, "SHOGUN_RULES_CACHE": ""}
    return subprocess.check_output(
        [sys.executable, "-c", program, *rulesets], env=environment, text=True
    ).split()


def test_the_same_seed_gives_the_same_game_under_any_hash_seed():
    rulesets = budget(["senji+tea_ceremony", "edo+temples", "hearts"], list(map(label, SHIPPED)))

    one, other = (transcripts(seed, TRANSCRIPT, *rulesets) for seed in "12")

    assert one == other
    assert len(one) == len(rulesets)


def test_an_engine_that_leaned_on_hash_order_would_be_caught():
    planted = (
        "from shogun_rules.engine import chance; chance.below = lambda s, n: hash('salt') % n\n" + TRANSCRIPT
    )

    assert len({transcripts(seed, planted, "kuhn_poker")[0] for seed in "1234"}) > 1
