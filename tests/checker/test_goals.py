"""Who plays, and what they play for."""

import pytest

import shogun_rules as sr
from shogun_rules.engine.api import inspect
from support.games import rules_of

SEATS = """
table side
  north_south
  east_west
def side_of(p: player) = if p in [p1, p3] then north_south else east_west
state points[player]: Int = position(player, players)
state tricks[side]: Int = if side == north_south then 7 else 6
state fireworks: Int = 25
"""


def rules_ending(heading, ending):
    return rules_of(f"{heading}{SEATS}phase play\n  p1 chooses n from 1..2\n  end over {ending}", players="4")


@pytest.mark.parametrize(
    ("heading", "ending", "winners", "payoffs"),
    [
        ("play together", "won by p2", "p1 p2 p3 p4", [1, 1, 1, 1]),
        ("play together", "won by nobody", "", [-1, -1, -1, -1]),
        ("play together for score\nscore fireworks", "", "p1 p2 p3 p4", [25, 25, 25, 25]),
        ("play together for score\nscore points", "", "p1 p2 p3 p4", [10, 10, 10, 10]),
        ("play in teams by side_of", "won by p3", "p1 p3", [0.5, -0.5, 0.5, -0.5]),
        ("play in teams by side_of for score\nscore points", "", "p2 p4", [4, 6, 4, 6]),
        ("play in teams by side_of for score\nscore tricks", "", "p1 p3", [7, 6, 7, 6]),
        ("play for score summing to 10\nscore points", "", "p4", [1, 2, 3, 4]),
        ("play to win", "won by players", "p1 p2 p3 p4", [0, 0, 0, 0]),
    ],
)
def test_winners_and_payoffs(heading, ending, winners, payoffs):
    game = rules_ending(heading, ending).new_game(4)
    game.apply("p1", "n 1")
    assert " ".join(game.result.winners) == winners
    assert list(inspect(game.rules).payoffs(game.result).values()) == payoffs


def test_scores_that_miss_their_declared_total_are_a_fault():
    game = rules_ending("play for score summing to 0\nscore points", "").new_game(4)
    with pytest.raises(sr.RulesError, match=r"scores\.total.*10"):
        game.apply("p1", "n 1")


def test_openspiel_is_told_the_kind_of_game_however_large():
    pyspiel = pytest.importorskip("pyspiel")
    from shogun_rules.adapters import openspiel

    def utility(goal):
        text = f"{goal}\nscore chips\nstate chips[player]: Int\nphase play\n  p1 chooses n from 1..200"
        return openspiel.load(rules_of(text), 2).get_type().utility

    assert utility("play for score summing to 0") == pyspiel.GameType.Utility.ZERO_SUM
    assert utility("play together") == pyspiel.GameType.Utility.IDENTICAL


def test_a_table_called_play_keeps_its_row_called_together():
    rules = rules_of("table play\nplay together\nphase go\n  end over", phases="round go")
    assert (list(rules.tables["play"]), inspect(rules).goal.sides) == (["together"], "alone")


def test_player_counts_may_have_gaps():
    rules = rules_of("phase play\n  end over", players="2, 4..5")
    assert rules.players == (2, 4, 5)
    with pytest.raises(sr.UsageError, match="is for 2, 4 or 5 players, not 3"):
        rules.new_game(3)
    assert rules_of("phase play\n  end over", players="2, 3").players == range(2, 4)
