"""A small game that plays, and short ways to check and play variants of it."""

from textwrap import dedent

from shogun_rules.engine.game import from_bundle
from shogun_rules.overlay.layering import overlay
from shogun_rules.validation.checking import diagnose
from shogun_rules.validation.scenarios import Scenarios
from support.layers import bundle_of

# In each round every player works for 2 coins or rests, and then pays 1 in rent.
FARM = """\
game fair "The farm"
players 2..3
setup deal
round day, night
score coins

const goal = 10
const rent = 1

table crop(price: Int, copies: Int = 2)
  corn   1
  beans  3

table field
  north
  south
  east

graph path of field
  north: south

table helper(skill: Int)

helper ox
  skill 1
  adjust wage by ox.skill when hired[p] == ox

state
  coins[player]: Int
  hired[player]: helper?
  deck: bag of crop = {c: c.copies for c in crop}  seen by nobody, size seen by all
  hand[player]: bag of crop                        seen by player, size seen by all
  scarecrow: field = north
  private days: Int

pool crops: deck, hand
invariant sane: round < 50

def wage(p: player) = 2
def reach = size(path[scarecrow])
private def is_late = days > 40

rule pay(p: player, amount: Int)
  coins[p] += amount

rule turn(p: player)
  let earned = wage(p)
  p chooses "What now?"
    option work "Work"
      require fresh: not is_late "Too late."
      pay(p, earned)
    option rest "Rest"
      require tired: round > 1 "Nobody rests on the first day."

phase deal
  for p in players
    draw 1 from deck to hand[p]

phase day
  days += reach
  for p in players
    turn(p)

phase night
  for p in players
    pay(p, -rent)
    pick guest from [first(players)]
    announce slept "{guest} sleeps."
  if any(coins[p] >= goal for p in players) then end rich

fixture opener = first(players)

scenario work_pays
  when
    turn(opener)
    opener plays work
  expect coins[opener] == 2
"""
HERE = "‸"


def found(*variants, base=FARM):
    return diagnose(bundle_of(*variants, base=base))


def said(*variants, base=FARM):
    return [f"{d.path}:{d.line}: {d.severity}: {d.message}" for d in found(*variants, base=base)]


def marked(text, severity="error"):
    """The one message about a variant, which must stand at the place that `HERE` marks."""
    text = dedent(text).lstrip("\n")
    before = text[: text.index(HERE)]
    text = text.replace(HERE, "")
    (only,) = (d for d in found(text) if d.severity == severity)
    line, column = before.count("\n") + 2, len(before) - before.rfind("\n")
    assert (only.path, only.line, only.column) == ("a.rules", line, column), only
    assert only.excerpt == f"  {text.splitlines()[line - 2]}\n  {' ' * (column - 1)}^"
    return only.message


def started(*variants, base=FARM):
    return from_bundle(bundle_of(*variants, base=base)).new_game(2, seed=1)


def after_a_round(*variants, base=FARM):
    """The game once both players have taken their first action in round 1."""
    game = started(*variants, base=base)
    while not game.over and game.view(None)["round"] == 1:
        game.apply(game.to_act[0], game.actions(game.to_act[0])[0])
    return game


def coins(*variants, base=FARM):
    """What the first player has after a round of work: 1 in the base game."""
    return after_a_round(*variants, base=base).view(None)["state"]["coins"]["p1"]


def results(*variants, base=FARM):
    return {result.name: result.status for result in Scenarios(overlay(bundle_of(*variants, base=base)))}
