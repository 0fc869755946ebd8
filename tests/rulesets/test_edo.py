"""Edo's printed components against its rules."""

from collections import Counter
from itertools import combinations

import pytest

import shogun_rules as sr
from support.rulesets import house_rule, not_passed


@pytest.fixture(scope="module")
def rules():
    return sr.load("edo")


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


@pytest.mark.parametrize("players", [3, 4])
def test_neighbouring_cities_and_sites_are_two_or_three_steps_apart(rules, players):
    roads = rules.graphs["roads"]
    kinds = ("capital", "town", "sawmill", "quarry", "granary")
    stops = {name for name, space in spaces_in_play(rules, players).items() if space["terrain"] in kinds}

    def within(start, steps):
        return {start}.union(*(within(there, steps - 1) for there in roads[start] if steps))

    assert [here for here in stops if within(here, 1) & stops != {here}] == []
    assert [here for here in stops if within(here, 3) & stops == {here}] == []


@pytest.mark.parametrize("players", [2, 3, 4])
def test_edo_pays_the_most_at_every_rank(rules, players):
    tiles = [tile for tile in rules.tables["income_tile"].values() if tile["players"] == players]
    pink, grey = ([tile["payouts"] for tile in tiles if tile["colour"] == c] for c in ("pink", "grey"))

    assert all(a >= b for high in pink for low in grey for a, b in zip(high, low, strict=True))


def test_the_table_may_agree_on_the_tiles_and_the_closed_city(tmp_path):
    by_agreement = house_rule(tmp_path, "edo", "set board_by_agreement = true")
    game = sr.load("edo", [by_agreement]).new_game(players=2, seed=1)

    for site in ["katori_granary", "nikko_sawmill", "izu_quarry", "nikko_sawmill"]:
        game.apply("p1", f"agree {site}")
        game = sr.loads(game.dumps())
    assert [str(action) for action in game.actions("p1")] == [
        "agree kawagoe",
        "agree sakura",
        "agree odawara",
    ]
    game.apply("p1", "agree sakura")

    state = game.view(None)["state"]
    assert (state["closed_city"], state["poor_site"]) == ("sakura", "nikko_sawmill")
    assert set(state["closed_sites"]["items"]) == {"katori_granary", "izu_quarry"}
    assert not_passed("edo", [by_agreement]) == {}
