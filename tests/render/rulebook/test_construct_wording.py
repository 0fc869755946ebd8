"""The wording of grids, choices of several, limits, walks and shared goals."""

import pytest

from shogun_rules.render.rulebook import rulebook
from shogun_rules.render.rulebook.text import as_text
from support.games import rules_of

GAME = """
play in teams by side for score summing to 0
score chips
hex grid cell 3 by 2
table card(value: Int)
  one 1
state
  chips[player]: Int  reset each turn(player)
  side[player]: Bool
  pit[n: 1..6]: Int
  hand: bag of card
  blocked[cell]: Bool
phase play
  turn(p1)
rule turn(p: player)
  p chooses up to 3 cards from hand worth at least 5 by it.value
    at most 2 times each round
  pit[1] = distance(cell, a1, cell[3, 2] where not blocked[it])
  let best = highest(q for q in players by chips[q], -chips[q])
"""


@pytest.mark.parametrize(
    "words",
    [
        "are partners, and play for one score. The final scores add up to 0.",
        "6 hexagons in 3 lettered columns and 2 numbered rows",
        "back to its start as each turn of that player begins",
        "for each n from 1 to 6",
        "chooses 0 to 3 of the hand, together worth at least 5",
        "may do this at most 2 times each round",
        "the cell in column 3 and row 2, taking a step only if",
        ", then by ",
    ],
)
def test_it_is_put_into_words(words):
    assert words in " ".join(as_text(rulebook(rules_of(GAME))).split())
