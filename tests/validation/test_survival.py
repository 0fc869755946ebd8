"""A base's scenarios pass over what a variant adds, and still notice what it changes."""

import pytest

from support.checking import results

GAME = """\
game fair "Market"
players 3..4
round day

state coins[player]: Int

def turn_order = players

rule turn(p: player)
  p may choose n from 1..2 as work
  if n != none then coins[p] += n

rule gamble
  pick luck from 1..6
  coins[p1] += luck

phase day
  for p in turn_order
    turn(p)

scenario work_pays
  when
    day()
    p1 plays work(2)
  expect coins[p1] == 2

scenario the_first_player_starts
  when day()
  expect to_act == [p1]

scenario dice_pay
  when
    gamble()
    chance gives 4
  expect coins[p1] == 4

scenario three_play
  expect player_count == 3

scenario four_play
  given 4 players
  expect player_count == 4
"""


def not_passing(variant):
    return {name: status for name, status in results(variant, base=GAME).items() if status != "passed"}


@pytest.mark.parametrize(
    "variant",
    [
        "before turn\n  p may choose n from 1..2 as tip\n  if n != none then coins[p] -= n",
        "before gamble\n  p2 chooses\n    option bribe\n      coins[p1] += 9\n    option wait",
        "before day\n  together for p in players\n    p may choose n from 1..2 as tip",
        "replace rule turn(p: player)\n  p may choose n from 1..3 as work\n  if n != none then coins[p] += n",
        "before gamble\n  pick who from players",
        "after turn\n  pick storm from 1..2\n  if storm == 1 then coins[p] = 0",
        "replace players 2..4",
    ],
)
def test_scenarios_survive_what_they_are_not_about(variant):
    assert not_passing(variant) == {}


@pytest.mark.parametrize(
    ("variant", "changed"),
    [
        ("adjust turn_order to reversed(it)", {"the_first_player_starts": "failed"}),
        ("adjust turn_order to it - [p1]", {"the_first_player_starts": "failed", "work_pays": "failed"}),
        ("before turn\n  p chooses n from 1..2 as tip", {"work_pays": "failed"}),
        ("after turn\n  pick tax from 1..2\n  coins[p] -= tax", {"work_pays": "failed"}),
        ("replace players 2..3", {"four_play": "skipped"}),
    ],
)
def test_scenarios_notice_what_they_are_about(variant, changed):
    assert not_passing(variant) == changed


def test_a_variants_own_scenario_passes_over_nothing():
    variant = "adjust turn_order to reversed(it)\nscenario mine\n  when\n    day()\n    p1 plays work(1)"

    assert not_passing(variant)["mine"] == "failed"
