"""What the checker makes of grids, walks, limits and the like runs alike on both engines."""

import pytest

from support.games import rules_of
from support.settings import budget

GAME = """
play in teams by side for score
score points
table suit
  sun
  moon
table card for suit in suit, rank in 1..4
hex grid cell 4 by 3
state
  deck: bag of card = card  seen by nobody, size seen by all, refilled from discards
  spare: bag of card = {sun_1}  refilled from discards
  discards: bag of card
  hand[player]: bag of card  seen by player, size seen by all
  owner[cell]: player?
  points[player]: Int
  marks[n: 0..2]: Int = n  reset each round
  queue: list of Int = [1, 2, 3]
def side(p: player) = position(p, players) mod 2
def held(p: player) = [here for here in cell where owner[here] == p]

phase play
  for p in players
    draw 2 from deck to hand[p]
    turn(p)
  draw 2 from spare to discards
  if round == 4 then end over won by first(highest(p for p in players by points[p], size(held(p))))

rule turn(p: player)
  repeat
    p chooses
      option claim(here from cell where owner[here] == none) at most 2 times each turn
        owner[here] = p
        gain(p, size(group(cell, here where owner[it] == p)) + size(groups(cell, held(p))))
        gain(p, longest_trail(cell, held(p) where owner[it] == p) + size(lines(here, 3)) + size(rays(here)))
        if distance(cell, here, cell[1, 1] where owner[it] == none) == none then marks[here.y - 1] += 1
      option sell once each turn
        p may choose any cards from hand[p] worth at least 3 by it.rank
        queue[2] = size(common(cards, {sun_1, moon_4}))
        move cards from hand[p] to discards
      option finish
        stop

rule gain(p: player, amount: Int)
  points[p] += amount
before gain
  amount -= marks[1]
after deck.refill
  queue = sorted(n for n in queue by n mod 2, -n)
"""


def test_the_engines_agree():
    api = pytest.importorskip("shogun_rules.native.api")
    from shogun_rules.native.lockstep import play_in_lockstep

    native = api.native_rules(rules_of(GAME, players="2, 4"))
    for seed in range(budget(5, 300)):
        assert play_in_lockstep(native, 2 + seed % 2 * 2, seed).status is api.Status.FINISHED
