"""Senji against its rules: the samurai, the printed components, and whole games."""

import random
from collections import Counter

import pytest

import shogun_rules as sr
from shogun_rules.syntax import tree
from shogun_rules.validation.scenarios import Scenarios
from support.rulesets import house_rule, laid, not_passed
from support.settings import FULL

SAMURAI = {
    "red": ["akashi", "baba", "kato", "mori", "oda", "wakizaka"],
    "green": ["chosogabe", "ekes", "gamo", "hanako", "naoe", "umeko"],
    "blue": ["daisuke", "fukushima", "hosokawa", "ii", "sanada", "toda"],
}
HEROES = [hero for heroes in SAMURAI.values() for hero in heroes]


PLAYER_COUNTS = [3, 4, 5, 6]


@pytest.fixture(scope="module")
def rules():
    return sr.load("senji")


def test_every_samurai_has_a_scenario():
    assert {f"samurai_{hero}" for hero in HEROES} <= {
        node.name.text for node in laid("senji").all(tree.Scenario)
    }


@pytest.mark.parametrize("colour", SAMURAI)
def test_removing_samurai_breaks_only_their_own_scenarios(colour, tmp_path):
    removed = house_rule(tmp_path, "senji", "\n".join(f"remove samurai {hero}" for hero in SAMURAI[colour]))

    broken = {name for name, status in not_passed("senji", [removed]).items() if status != "skipped"}

    assert broken >= {f"samurai_{hero}" for hero in SAMURAI[colour]}
    # Oda has the only power that is used by choice, so the order of powers is shown with him.
    assert all(name == "battle_powers" or name.split("_")[1] in SAMURAI[colour] for name in broken), broken


def test_the_defender_uses_powers_before_the_attacker(tmp_path):
    # No two samurai in the box have a power to use by choice, so this adds one for both sides.
    war_cry = house_rule(
        tmp_path,
        "senji",
        """
after use_powers(side)
  side chooses loud from [false, true] as shout

scenario defender_shouts_first
  given face_off(1, 1)
  when join_battle()
  expect to_act == [green]
  when green plays shout(true)
  expect to_act == [red]
""",
    )

    assert Scenarios(laid("senji", [war_cry])).run("defender_shouts_first").status == "passed"


def test_only_chosogabe_works_beside_ekes_even_when_ekes_is_the_better(tmp_path):
    better = house_rule(tmp_path, "senji", "set ekes.bonus = 5")

    assert not_passed("senji", [better]) == {"samurai_ekes": "failed"}


def test_the_box_holds_its_cards(rules):
    tables = rules.tables
    samurai = {name: (row["colour"], row["honour"]) for name, row in tables["samurai"].items()}

    assert sum(kind["copies"] for kind in tables["hanafuda"].values()) == 96
    assert Counter(colour for colour, _ in samurai.values()) == {"red": 6, "green": 6, "blue": 6}
    assert all(samurai[hero][0] == colour for colour, heroes in SAMURAI.items() for hero in heroes)
    assert samurai["umeko"] == ("green", 4)


def test_the_diplomacy_decks_differ_at_an_equal_total(rules):
    cards = rules.tables["diplomacy_card"].values()
    decks = [
        sorted((card["kind"], card["value"]) for card in cards if card["faction"] == faction)
        for faction in rules.tables["faction"]
    ]

    assert all(len(deck) == 12 and deck.count(("support", 0)) == 1 for deck in decks)
    assert len({sum(value for _, value in deck) for deck in decks}) == 1
    assert len({tuple(deck) for deck in decks}) == 6


@pytest.mark.parametrize("players", PLAYER_COUNTS)
def test_the_provinces_in_play_are_three_each_and_connected_by_land(rules, players):
    provinces, seas = (rules.subsets(players)[name] for name in ("province", "sea"))
    reached = provinces[:1]
    for here in reached:
        reached += [
            there for there in rules.graphs["border"][here] if there in provinces and there not in reached
        ]

    homes = Counter(rules.tables["place"][here]["home"] for here in provinces)
    assert homes == dict.fromkeys(rules.new_game(players).players, 3)
    assert sorted(reached) == sorted(provinces)
    assert len(seas) == 2


@pytest.mark.parametrize("players", PLAYER_COUNTS)
def test_random_games_end_on_honour_and_use_every_part_of_the_game(rules, players):
    expected = {
        "battle_started",
        "raid_launched",
        "deal_made",
        "trade_played",
        "set_scored",
        "alliance_formed",
    }
    if players < 6:
        expected.add("auction_won")

    # Alliances are rare in random play, so a quick run goes on only until it has seen one.
    for seed in range(200):
        game, rng = rules.new_game(players, seed), random.Random(seed)
        while not game.over:
            player = rng.choice(game.to_act)
            game.apply(player, rng.choice(game.actions(player)))
        (winner,) = game.result.winners
        assert game.result.scores[winner] == max(game.result.scores.values()) >= 60
        expected -= {event.kind for event in game.events(None)}
        if not expected and not FULL:
            break

    assert expected == set()


@pytest.mark.parametrize("players", [3, 6])
def test_always_taking_the_first_action_ends_the_game(rules, players):
    game = rules.new_game(players, seed=1)
    for _ in range(20_000):
        if not game.over:
            game.apply(game.to_act[0], game.actions(game.to_act[0])[0])

    assert game.over
