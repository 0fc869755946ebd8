"""Rules are untrusted: whatever they do ends in a bounded error at their own line."""

import pytest

import shogun_rules as sr
from support.games import line_of, rules_of, state

WORLD = """
table card(worth: Int)
  ace 1
  two 2
state
  n: Int = 2
  zero: Int
  pile: bag of card = {ace}
  hand: bag of card
  held: card?
  order: list of card
  capped: Int  at most 3
"""


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("n = 1 / zero  # here", "divides by zero"),
        ("n = held.worth  # here", "is none"),
        ("held = order[1]  # here", "item 1 of a list of 0"),
        ("capped = 4  # here", "capped would become 4, but must be at most 3"),
        ("move two from pile to hand  # here", "pile does not hold"),
        ("held = two\n  move ace from pile to held  # here", "has no room"),
        ("pick held from hand  # here", "nothing here for chance"),
        ("hand = {ace: zero - 1}  # here", "cannot hold -1"),
        ("p1 chooses held from hand  # here", "no legal action"),
        ("n += 0\n  p1 chooses x from n..n * 100  # here", "numbers run from 0 to 99"),
        ("repeat\n    n = n * n  # here", "number here grows beyond"),
        ("repeat\n    n += n  # here", "number here grows beyond"),
        ("repeat\n    pile += pile  # here", "grows beyond 5,000 items"),
        ("order = [ace for k in 1..n * 1000000000]  # here", "steps|grows beyond"),
        ("roll n * 1000000000 of 1..6 into dice  # here", "grows beyond"),
        ("while n > 0  # here\n    zero = 0", "over 2,000,000 steps"),
        ("n = count(true for a in 1..999, b in 1..999, c in 1..999)  # here", "over 2,000,000 steps"),
        ("together for p in players\n    p1 chooses x from [1]  # here", "asks another player"),
    ],
)
def test_a_fault_names_its_line(lines, message):
    text = f"{WORLD}phase play\n  {lines}\n  end done"

    with pytest.raises(sr.RulesError, match=message) as raised:
        rules_of(text).new_game(2, 1)

    (fault,) = raised.value.diagnostics
    assert f"{fault.path}:{fault.line}" == line_of(text, "# here")
    assert "# here" in fault.excerpt


@pytest.mark.parametrize("wait", ["", "\n  pick n from [1]"], ids=["plain", "waiting"])
def test_two_effects_that_set_each_other_off_are_named(wait):
    text = (
        f"{WORLD}rule ping{wait}\nrule pong\nafter ping\n  pong()\nafter pong\n  ping()\nphase play\n  ping()"
    )

    with pytest.raises(sr.RulesError, match=r"too deep|100 deep") as raised:
        rules_of(text).new_game(2, 1)

    assert "after ping" in str(raised.value) and "after pong" in str(raised.value)


def test_rounds_with_no_decision_and_no_end_are_stopped():
    with pytest.raises(sr.RulesError, match="without reaching a decision or the end"):
        rules_of(f"{WORLD}phase play\n  zero = 0").new_game(2, 1)


def test_pythons_names_and_code_in_a_rule_are_only_words():
    text = """
    state
      __import__: Int = 1
      s: Int = 2
      exhausted: Int = 3
    phase play
      announce said "'); import os; os._exit(9) # {{0.__class__}} {__import__ + s + exhausted}"
      end done
    """

    game = rules_of(text).new_game(2)

    assert game.events(None)[1].text == "'); import os; os._exit(9) # {0.__class__} 6"
    assert state(game) == {"__import__": 1, "s": 2, "exhausted": 3}
