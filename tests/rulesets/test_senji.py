"""Senji against its rules: the scenarios' reach, the printed components, and whole games."""

import os
import random
import re
import shutil
from collections import Counter
from importlib.resources import files

import pytest

import shogun_rules as sr
from shogun_rules.ruleset.finding import gather
from shogun_rules.ruleset.overlay import overlay
from shogun_rules.validation.scenarios import Scenarios

RULE_NAMES = [
    *("setup_factions", "setup_player", "setup_samurai", "setup_governor", "setup_placement"),
    *("end_honour", "end_tie", "honour_floor", "governor_choice"),
    *("winter_exchange", "winter_secret", "winter_stale_offer", "winter_time_limit", "winter_bluff_card"),
    *("auction_lots", "auction_bids", "auction_tie", "auction_winner", "absent_card_returns"),
    *("spring_orders", "summer_activation", "order_produce", "order_recruit", "stack_limit"),
    *("move_land", "move_sea", "move_raid", "fleet_peace", "fleet_activation", "fleet_new"),
    *("battle_start", "battle_six_provinces", "battle_hostage", "battle_strength", "battle_powers"),
    *("battle_support", "battle_same_support", "battle_tie"),
    *("battle_losses", "battle_honour", "battle_capture"),
    *("autumn_order", "autumn_trade", "autumn_trade_absent", "autumn_alliance", "autumn_sets"),
    *("autumn_ribbons", "autumn_host", "autumn_unhost", "autumn_seppuku", "autumn_mercenaries"),
    *("samurai_death", "boon_blue", "boon_green", "boon_red"),
    *("samurai_chosogabe_ekes", "samurai_baba_wakizaka"),
]

SAMURAI = {
    "red": ["akashi", "baba", "kato", "mori", "oda", "wakizaka"],
    "green": ["chosogabe", "ekes", "gamo", "hanako", "naoe", "umeko"],
    "blue": ["daisuke", "fukushima", "hosokawa", "ii", "sanada", "toda"],
}
HEROES = [hero for heroes in SAMURAI.values() for hero in heroes]

CONSTANTS = {
    "winning_honour": 60,
    "units_per_player": 12,
    "stack_limit": 6,
    "production_cards": 2,
    "recruit_units": 2,
    "battle_dice": 9,
    "starting_hanafuda": 4,
    "alliance_honour": 10,
    "mercenary_unit_cost": 3,
    "mercenary_samurai_cost": 6,
}

VARIANTS = ["autumn_by_score", "designer_errata", "no_enemy_support", "short_game", "tea_ceremony"]
PLAYER_COUNTS = [3, 4, 5, 6]
FULL = os.environ.get("FULL_TESTS") == "1"


def scenarios(source="senji", variants=()):
    return Scenarios(overlay(gather(source, variants, ())))


def not_passed(source="senji", variants=()):
    return {result.name: result.status for result in scenarios(source, variants) if result.status != "passed"}


def house_rule(folder, lines):
    path = folder / "house.rules"
    path.write_text(f'variant house of senji "A house rule"\n{lines}\n', encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def rules():
    return sr.load("senji")


def test_every_rule_and_samurai_has_a_scenario():
    names = scenarios().names

    assert [rule for rule in RULE_NAMES if not any(f"{name}_".startswith(f"{rule}_") for name in names)] == []
    assert [hero for hero in HEROES if f"samurai_{hero}" not in names] == []


@pytest.mark.parametrize("variants", [[], VARIANTS], ids=["base", "all variants"])
def test_every_scenario_passes_and_none_is_skipped(variants):
    assert not_passed(variants=variants) == {}


def test_the_constants_have_their_rulebook_values(rules):
    assert {name: rules.constants[name] for name in CONSTANTS} == CONSTANTS


@pytest.mark.parametrize("change", [-1, 1])
@pytest.mark.parametrize("name", CONSTANTS)
def test_changing_a_constant_by_one_fails_a_scenario(name, change, tmp_path):
    nudged = house_rule(tmp_path, f"set {name} = {CONSTANTS[name] + change}")

    assert any(result.status == "failed" for result in scenarios(variants=[nudged]))


def test_the_scenarios_outlive_new_names_for_every_place_and_diplomacy_card(rules, tmp_path):
    rows = "|".join([*rules.tables["place"], *rules.tables["diplomacy_card"]])
    copy = shutil.copytree(str(files("shogun_rules.rulesets") / "senji"), tmp_path / "senji")
    components = copy / "components.rules"
    renamed = re.sub(rf"\b({rows})\b", r"real_\1", components.read_text(encoding="utf-8"))
    components.write_text(renamed, encoding="utf-8")

    assert "real_owari" in sr.load(copy).tables["place"]
    assert not_passed(copy) == {}


@pytest.mark.parametrize("colour", SAMURAI)
def test_removing_samurai_breaks_only_their_own_scenarios(colour, tmp_path):
    removed = house_rule(tmp_path, "\n".join(f"remove samurai {hero}" for hero in SAMURAI[colour]))

    broken = {name for name, status in not_passed(variants=[removed]).items() if status != "skipped"}

    assert broken >= {f"samurai_{hero}" for hero in SAMURAI[colour]}
    # Oda has the only power that is used by choice, so the order of powers is shown with him.
    assert all(name == "battle_powers" or name.split("_")[1] in SAMURAI[colour] for name in broken), broken


def test_the_defender_uses_powers_before_the_attacker(tmp_path):
    # No two samurai in the box have a power to use by choice, so this adds one for both sides.
    war_cry = house_rule(
        tmp_path,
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

    assert scenarios(variants=[war_cry]).run("defender_shouts_first").status == "passed"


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
@pytest.mark.parametrize("position", [0, 1, -2, -1])
def test_a_stubborn_policy_gets_through_every_phase(rules, players, position):
    game = rules.new_game(players, seed=1)
    for _ in range(40):
        for _ in range(500):
            if not game.over:
                actions = game.actions(game.to_act[0])
                game.apply(game.to_act[0], actions[position % len(actions)])
        if game.over or game.view(None)["round"] > 2:
            return

    pytest.fail(f"two rounds did not end in 20,000 decisions: {game.prompt(game.to_act[0])}")
