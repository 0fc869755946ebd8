"""Each shipped scenario as a test, and whether the scenarios cover the rules and outlive new components."""

import re
import shutil
from functools import cache
from importlib.resources import files

import pytest

import shogun_rules as sr
from shogun_rules.sources.catalogue import shipped
from shogun_rules.syntax import tree
from shogun_rules.validation.scenarios import Scenarios
from support.rulesets import house_rule, laid, not_passed
from support.settings import budget

VARIANTS = {game.name: [variant.name for variant in game.variants] for game in shipped()}

RULE_NAMES = {
    "senji": [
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
    ],
    "edo": [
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
    ],
}

CONSTANTS = {
    "senji": {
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
    },
    "edo": {
        "winning_power": 12,
        "starting_ryo": 20,
        "starting_rice": 3,
        "starting_officials": 5,
        "card_price": 5,
        "card_resale": 30,
    },
}

# The tables whose rows an owner of the box types in.
COMPONENTS = {
    "senji": ["place", "diplomacy_card"],
    "edo": ["space", "card", "merchant_card", "income_tile", "package"],
}


def own_scenarios(game, variant=None):
    """Those written in the game's or the variant's files. Nothing is compiled, so collecting is quick."""
    ruleset = laid(game, [variant] if variant else [])
    own_files = {file.name for file in ruleset.bundle.layers[-1].files}
    return [node.name.text for node in ruleset.all(tree.Scenario) if node.at.file in own_files]


@cache
def compiled(game, variant):
    return Scenarios(laid(game, [variant] if variant else []))


OWN = {
    (game, variant): own_scenarios(game, variant) for game in VARIANTS for variant in [None, *VARIANTS[game]]
}


@pytest.mark.parametrize(
    ("game", "variant", "name"),
    [
        pytest.param(game, variant, name, id="-".join(filter(None, [game, variant, name])))
        for (game, variant), names in OWN.items()
        for name in names
    ],
)
def test_scenario(game, variant, name):
    result = compiled(game, variant).run(name)

    assert result.status == "passed", "\n".join(map(str, result.diagnostics))


def test_every_game_and_variant_has_scenarios():
    assert [ruleset for ruleset, names in OWN.items() if not names] == []


@pytest.mark.parametrize(("game", "variant"), [ruleset for ruleset in OWN if ruleset[1]])
def test_a_variant_passes_the_scenarios_that_it_keeps(game, variant):
    assert [result.name for result in compiled(game, variant) if result.status != "passed"] == []


@pytest.mark.parametrize("game", RULE_NAMES)
def test_all_variants_of_a_game_pass_together(game):
    assert not_passed(game, VARIANTS[game]) == {}


@pytest.mark.parametrize("game", RULE_NAMES)
def test_every_rule_name_starts_the_name_of_a_scenario(game):
    rules = RULE_NAMES[game]
    # A scenario counts for the longest name that it starts with: autumn_trade_absent is not autumn_trade.
    covered = {
        max((rule for rule in rules if f"{name}_".startswith(f"{rule}_")), key=len, default=None)
        for name in OWN[game, None]
    }

    assert [rule for rule in rules if rule not in covered] == []


@pytest.mark.parametrize("game", CONSTANTS)
def test_the_constants_have_their_rulebook_values(game):
    constants = sr.load(game).constants

    assert {name: constants[name] for name in CONSTANTS[game]} == CONSTANTS[game]


@pytest.mark.parametrize("change", budget([1], [-1, 1]))
@pytest.mark.parametrize(
    ("game", "name"), [(game, name) for game in CONSTANTS for name in CONSTANTS[game]][:: budget(2, 1)]
)
def test_changing_a_constant_by_one_fails_one_or_two_scenarios(game, name, change, tmp_path):
    nudged = house_rule(tmp_path, game, f"set {name} = {CONSTANTS[game][name] + change}")

    assert list(not_passed(game, [nudged]).values()) in (["failed"], ["failed", "failed"])


@pytest.mark.parametrize("game", COMPONENTS)
def test_the_scenarios_outlive_components_with_new_names_in_a_new_order(game, tmp_path):
    tables = sr.load(game).tables
    copy = shutil.copytree(str(files("shogun_rules.rulesets") / game), tmp_path / game)
    text = (copy / "components.rules").read_text(encoding="utf-8")
    for table in COMPONENTS[game]:
        rows = "|".join(tables[table])
        before, body = re.split(rf"(?=^table {table}\b)", text, flags=re.MULTILINE)
        row = re.compile(rf"^  (?:{rows}) .*$", re.MULTILINE)
        lines = row.findall(body)[: len(tables[table])]
        body = row.sub(lambda _, lines=lines: lines.pop(), body, count=len(lines))
        text = re.sub(rf"\b({rows})\b", r"real_\1", before + body)
    (copy / "components.rules").write_text(text, encoding="utf-8")

    changed = sr.load(copy).tables
    for table in COMPONENTS[game]:
        assert list(changed[table]) == [f"real_{row}" for row in reversed(list(tables[table]))]
    assert not_passed(copy) == {}
