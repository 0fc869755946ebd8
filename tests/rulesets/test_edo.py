"""Edo against its rulebook: the scenarios' reach, and the printed components."""

import re
import shutil
from collections import Counter
from importlib.resources import files
from itertools import combinations

import pytest

import shogun_rules as sr
from shogun_rules.ruleset.finding import gather
from shogun_rules.ruleset.overlay import overlay
from shogun_rules.validation.scenarios import Scenarios

RULE_NAMES = [
    *("setup_board", "setup_supply", "setup_player", "setup_specials", "setup_merchant_cards"),
    *("setup_resource_tiles", "setup_closed_city", "setup_income_tiles", "setup_draft"),
    *("setup_first_house", "setup_merchant"),
    *("plan_cards", "plan_officials", "act_order", "move_samurai", "move_merchant"),
    *("wages", "income", "round_end"),
    *("ryo_5", "ryo_7", "ryo_10", "rice_1", "rice_2", "rice_3", "hire_paid", "hire_free"),
    *("travel_3", "travel_4", "buy_card", "sell_card"),
    *("gather_plain", "gather_extra", "gather_double"),
    *("build_single", "build_pair", "build_less_stone", "build_less_wood", "build_less_ryo"),
    *("trade_twice", "trade_once", "trade_market"),
    *("build_points", "build_market_limit", "build_fortress_limit"),
    *("end_points", "end_merchant_deck", "end_scoring", "end_winner"),
]

CONSTANTS = {
    "winning_power": 12,
    "starting_ryo": 20,
    "starting_rice": 3,
    "starting_officials": 5,
    "card_price": 5,
    "card_resale": 30,
}

FOLDER = files("shogun_rules.rulesets") / "edo"


def scenarios(source="edo", variants=()):
    return Scenarios(overlay(gather(source, variants, ())))


def not_passed(source="edo", variants=()):
    return {result.name: result.status for result in scenarios(source, variants) if result.status != "passed"}


@pytest.fixture(scope="module")
def rules():
    return sr.load("edo")


def test_every_rule_name_starts_a_scenario_name():
    names = scenarios().names

    assert [rule for rule in RULE_NAMES if not any(f"{name}_".startswith(f"{rule}_") for name in names)] == []


@pytest.mark.parametrize("variants", [[], ["short_game"], ["tax_collector", "temples"]], ids=str)
def test_every_scenario_passes_and_none_is_skipped(variants):
    assert not_passed(variants=variants) == {}


def test_the_constants_have_their_rulebook_values(rules):
    assert {name: rules.constants[name] for name in CONSTANTS} == CONSTANTS


@pytest.mark.parametrize("change", [-1, 1])
@pytest.mark.parametrize("name", CONSTANTS)
def test_changing_a_constant_by_one_fails_a_scenario(name, change, tmp_path):
    variant = tmp_path / "nudged.rules"
    variant.write_text(f'variant nudged of edo "Off by one"\nset {name} = {CONSTANTS[name] + change}\n')

    assert any(result.status == "failed" for result in scenarios(variants=[variant]))


def test_the_scenarios_outlive_new_names_for_every_space_card_and_tile(rules, tmp_path):
    tables = ("space", "card", "merchant_card", "income_tile", "package")
    rows = "|".join(row for table in tables for row in rules.tables[table])
    components = shutil.copytree(str(FOLDER), tmp_path / "edo") / "components.rules"
    renamed = re.sub(rf"\b({rows})\b", r"real_\1", components.read_text(encoding="utf-8"))
    components.write_text(renamed, encoding="utf-8")

    assert "real_edo" in sr.load(tmp_path / "edo").tables["space"]
    assert not_passed(tmp_path / "edo") == {}


def test_the_box_holds_its_cards_tiles_and_packages(rules):
    tables = rules.tables
    cards = Counter((card["basic"], len(card["actions"])) for card in tables["card"].values())
    tiles = Counter(
        (tile["players"], tile["colour"], len(tile["payouts"])) for tile in tables["income_tile"].values()
    )

    assert cards == {(True, 4): 3, (False, 2): 12}
    assert tiles == {
        (n, colour, n): copies for n in (2, 3, 4) for colour, copies in [("pink", 2), ("grey", 6)]
    }
    assert len(tables["merchant_card"]) == 10
    assert len({str((pack["goods"], pack["ryo"])) for pack in tables["package"].values()}) == 5


def test_every_action_is_on_a_card(rules):
    carried = {action for card in rules.tables["card"].values() for action in card["actions"]}

    assert carried == set(rules.tables["action"])


def spaces_in_play(rules, players):
    spaces = rules.tables["space"]
    return {name: spaces[name] for name in rules.subsets(players)["place"]}


@pytest.mark.parametrize(("players", "towns", "sites"), [(2, 3, 2), (3, 3, 2), (4, 5, 3)])
def test_each_side_has_its_cities_sites_and_rivers(rules, players, towns, sites):
    spaces = spaces_in_play(rules, players)
    kinds = Counter((space["terrain"], space["lots"]) for space in spaces.values())
    (capital,) = [name for name, space in spaces.items() if space["terrain"] == "capital"]

    assert (kinds["capital", 10], kinds["town", 6]) == (1, towns)
    assert [kinds[kind, 0] for kind in ("sawmill", "quarry", "granary")] == [sites] * 3
    assert Counter(spaces[name]["terrain"] for name in rules.graphs["roads"][capital])["river"] == 3


@pytest.mark.parametrize("players", [3, 4])
def test_no_two_roads_cross(rules, players):
    point = {name: complex(space["x"], space["y"]) for name, space in spaces_in_play(rules, players).items()}
    roads = [(point[a], point[b]) for a in point for b in rules.graphs["roads"][a] if a < b]

    def straddles(road, other):
        left, right = (((end - road[0]) * (road[1] - road[0]).conjugate()).imag for end in other)
        return left * right < 0

    assert [(a, b) for a, b in combinations(roads, 2) if straddles(a, b) and straddles(b, a)] == []
