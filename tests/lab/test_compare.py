import json
from math import sqrt

import pytest

import shogun_rules as sr
from shogun_rules.lab import compare, simulate
from support.lab_games import RACE, First, Last, game, race_with
from support.settings import budget

# It uses up luck, and so changes every later roll, but nothing reads the result.
IDLE_ROLL = "phase idling before {}\n  roll 1 of 1..6 into idle"


def verdicts(comparison):
    return {d.verdict for subjects in comparison.differences.values() for d in subjects.values()}


def test_each_side_is_what_simulate_gives(tmp_path):
    base, variant = game(tmp_path, RACE), race_with(tmp_path, "set goal = 20")
    comparison = compare(base, variant, games=20, seed=3, rows=True)
    assert comparison.base == simulate(base, games=20, seed=3, rows=True)
    assert comparison.variant == simulate(variant, games=20, seed=3, rows=True)
    assert [row.seed for row in comparison.base.games] == [row.seed for row in comparison.variant.games]


def test_a_variant_that_changes_nothing_is_identical(tmp_path):
    comparison = compare(game(tmp_path, RACE), race_with(tmp_path, "set goal = 10"), games=30, track="host")
    assert verdicts(comparison) == {"identical"}


def test_a_variant_that_only_shifts_the_luck_seldom_shows_an_effect(tmp_path):
    base, variant = game(tmp_path, RACE), race_with(tmp_path, IDLE_ROLL.format("running"))
    runs = budget(40, 1000)
    found = [compare(base, variant, games=50, seed=seed, bots="random", track="host") for seed in range(runs)]
    assert all("noise" in verdicts(comparison) for comparison in found)
    assert sum(bool(comparison.real) for comparison in found) <= 0.05 * runs + 2 * sqrt(0.05 * runs)


def test_shifted_luck_shows_no_effect_among_senjis_hundreds_of_figures(tmp_path):
    path = tmp_path / "idle.rules"
    path.write_text(f'variant idle of senji "Idle"\n{IDLE_ROLL.format("winter")}\n')
    comparison = compare(sr.load("senji"), sr.load(path), games=budget(30, 400), track="governor")
    noise = [d for subjects in comparison.differences.values() for d in subjects.values() if d.p is not None]
    assert len(noise) > 300
    assert any(d.change.low is not None and (d.change.low > 0 or d.change.high < 0) for d in noise)
    assert not comparison.real


def test_a_planted_advantage_is_found(tmp_path):
    comparison = compare(game(tmp_path, RACE), race_with(tmp_path, "set head_start = 1"), bots="random")
    assert comparison.real["seat_win_rate", "p1"].change.low > 0
    assert comparison.real["score_by_rule", "before setup"].change.value == 1
    assert ("option_taken", "turn.walk") not in comparison.real


def test_pairing_narrows_the_interval(tmp_path):
    comparison = compare(game(tmp_path, RACE), race_with(tmp_path, "set head_start = 1"), bots=Last())
    found = comparison.differences["seat_win_rate"]["p1"]
    assert found.change.high - found.change.low < 0.8 * (found.base.high - found.base.low)


def test_a_new_option_counts_as_never_chosen_in_the_base(tmp_path):
    variant = race_with(tmp_path, 'option leap in turn "Leap"\n  points[p] += 5')
    comparison = compare(game(tmp_path, RACE), variant, games=30, players=2, bots=Last())
    chosen, taken = (comparison.differences[m]["turn.leap"] for m in ("option_chosen", "option_taken"))
    assert (chosen.base.value, chosen.variant.value, chosen.verdict) == (0, 4, "real")
    assert (taken.base, taken.change, taken.verdict) == (None, None, "unmatched")
    assert {"measure": "option_chosen", "subject": "turn.leap"} in comparison.to_json()["real"]
    json.dumps(comparison.to_json(), allow_nan=False)


@pytest.mark.parametrize("games", [1, 2, 3])
def test_a_handful_of_games_proves_nothing(tmp_path, games):
    variant = race_with(tmp_path, "set head_start = 9")
    assert not compare(game(tmp_path, RACE), variant, games=games, bots=First()).real


def test_a_variant_that_never_ends_is_a_real_difference(tmp_path):
    variant = race_with(tmp_path, "set goal = 100000")
    comparison = compare(game(tmp_path, RACE), variant, games=20, max_decisions=60)
    assert comparison.real["outcome", "no end"].change.value == 1
    assert comparison.differences["length"]["rounds"].verdict == "unmatched"


def test_both_games_of_a_pair_are_saved(tmp_path):
    compare(game(tmp_path, RACE), race_with(tmp_path, "set goal = 20"), games=1, save=tmp_path / "kept")
    goals = {p.name: sr.loads(p.read_text()).rules.constants["goal"] for p in (tmp_path / "kept").iterdir()}
    assert goals == {"game-00001-base.json": 10, "game-00001-variant.json": 20}
