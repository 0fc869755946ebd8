"""An owner of the box can type in another map and other cards, all with new names, and it validates."""

import json

import pytest
from click.testing import CliRunner

from shogun_rules.cli import main
from support.settings import budget

FACTIONS = ["red", "green", "purple", "black", "blue", "yellow"]


def block(head, lines):
    return "\n  ".join([head, *lines]) + "\n"


def senji_box():
    """Two rows of nine provinces, with a sea above and a sea below."""
    lands = [f"land_{n}" for n in range(18)]
    places = [
        f'{name} "Land {n}" {FACTIONS[n // 3]} {100 + n // 2 * 100} {300 + n % 2 * 150}'
        for n, name in enumerate(lands)
    ]
    links = [f"{name}: {', '.join(lands[n + 1 : n + 3])}" for n, name in enumerate(lands[:-1])]
    deck = [("relative", 2, 3), ("relative", 6, 2), ("support", 0, 1), ("support", 1, 1), ("support", 4, 2)]
    deck += [("trade", 2, 1), ("trade", 5, 2)]
    return [
        block(
            "replace table place(title: Text, home: faction?, x: Int, y: Int)",
            ['upper "Upper Sea" none 500 100', *places, 'lower "Lower Sea" none 500 650'],
        ),
        block(
            "replace graph border of place",
            [*links, f"upper: lower, {', '.join(lands[::2])}", f"lower: {', '.join(lands[1::2])}, land_0"],
        ),
        block(
            "replace table diplomacy_card(faction: faction, kind: card_kind, value: Int, copies: Int = 1)",
            [
                f"{kind}_{value}_of_{f} {f} {kind} {value} {copies}"
                for f in FACTIONS
                for kind, value, copies in deck
            ],
        ),
        block("replace table hanafuda(copies: Int)", ["plain 48", "ribbon 20", "animal 18", "sun 10"]),
        block(
            "replace table scoring_set(cards: bag of hanafuda, honour: Int)",
            ["four_suns {sun: 4} 12", "herd {animal: 4} 7", "meadow {plain: 5, ribbon} 5"],
        ),
    ]


def edo_box():
    """Each side is a wheel, with the capital at its hub."""
    rim = ["town", "sawmill", "road", "quarry", "border_post", "town", "granary", "river", "town", "town"]
    rim += ["sawmill", "quarry", "border_post", "town", "granary", "river", "river"]
    spaces, links = [], []
    for side in ("small", "large"):
        spaces.append(f'{side}_hub "Hub" {side}_side capital 500 500 10')
        for n, terrain in enumerate(rim):
            place = f"{100 + n % 9 * 110} {200 + n // 9 * 600} {6 * (terrain == 'town')}"
            spaces.append(f'{side}_{n} "Space {n}" {side}_side {terrain} {place}')
            links.append(f"{side}_{n}: {side}_{(n + 1) % len(rim)}" + f", {side}_hub" * (terrain == "river"))
    basic = [
        "rice_1, ryo_5, travel_3, build_pair",
        "gather_plain_rice, gather_plain_wood, hire_paid, trade_once",
        "gather_plain_stone, buy_card, ryo_5, build_pair",
    ]
    special = ["build_single, ryo_10", "sell_card, ryo_7", "trade_twice, travel_4", "hire_free, rice_2"]
    special += ["rice_3, build_less_ryo", "build_less_wood, build_less_stone"]
    special += [f"gather_extra_{good}, gather_double_{good}" for good in ("rice", "wood", "stone")]
    return [
        block(
            "replace table space(title: Text, side: side, terrain: terrain, x: Int, y: Int, lots: Int = 0)",
            spaces,
        ),
        block("replace graph roads of space", links),
        block(
            "replace table card(title: Text, actions: list of action, basic: Bool = false)",
            [
                f'card_{n} "Card {n}" [{on}] {str(on in basic).lower()}'
                for n, on in enumerate(special + basic)
            ],
        ),
        block(
            "replace table merchant_card(good: good, most: Int, unit_price: Int, power_goods: bag of good,"
            " power_ryo: Int)",
            [f"offer_{n} {good} 3 2 {{rice: 1}} 4" for n, good in enumerate(["stone", "rice", "wood"] * 3)],
        ),
        block(
            "replace table income_tile(players: Int, colour: tile_colour, payouts: list of Int)",
            [
                f"tile_{count}_{n} {count} {'grey' if n else 'pink'} {list(range(n + 9, n, -2))[:count]}"
                for count in (2, 3, 4)
                for n in range(6)
            ],
        ),
        block(
            "replace table package(title: Text, goods: bag of good, ryo: Int)",
            [f'gift_{n} "Gift {n}" {{wood: {n + 1}, stone: 1}} {6 - n}' for n in range(5)],
        ),
    ]


@pytest.mark.parametrize(("game", "box"), [*budget([], [("senji", senji_box)]), ("edo", edo_box)])
def test_a_new_map_and_new_decks_validate(game, box, tmp_path, monkeypatch):
    def report(command, *options):
        done = CliRunner().invoke(main, [command, "box.rules", *options, "--json"], catch_exceptions=False)
        return json.loads(done.stdout)

    monkeypatch.chdir(tmp_path)
    tables = box()
    (tmp_path / "box.rules").write_text("\n".join([f"variant box of {game}", *tables]))
    validated = report("validate", "--games", str(budget(3, 30)))
    assert (validated["to_do"], validated["diagnostics"]) == ([], [])
    assert [concern for concern in validated["concerns"] if concern["kind"] == "unreachable"] == []
    assert [s for s in validated["scenarios"] if s["status"] != "passed"] == []

    replaced = {text.split()[2].partition("(")[0] for text in tables}
    marked = report("assumptions")["assumptions"]
    assert marked
    assert not replaced & {word for item in marked for word in (item["kind"], item["name"].split(".")[0])}
