"""What the adapters claim of a game before it is played."""

import pytest

from shogun_rules.adapters.game_type import has_imperfect_information
from support.games import rules_of

SEEKING = """
state last: Int
phase play
  p1 chooses spot from 1..9
  BETWEEN
  p2 chooses guess from 1..9
  end done won by (if guess == spot then p2 else p1)
"""


@pytest.mark.parametrize(
    ("between", "imperfect"),
    [
        ('announce hidden "Ready."', True),
        ("last = spot mod 2", True),
        ('announce noted to p1 "{spot}"', True),
        ('announce placed "{spot}"', False),
        ("last = spot", False),
    ],
)
def test_information_is_perfect_only_if_each_choice_is_shown_before_it_matters(between, imperfect):
    assert has_imperfect_information(rules_of(SEEKING.replace("BETWEEN", between))) is imperfect
