"""A small game with a secret plan, timed talks and a turn with a die, and a clock to wind by hand."""

from functools import cache

import shogun_rules as sr
from shogun_rules.table import Table
from support.games import play_on, rules_of

MARKET = """
setup deal
score coins

state
  charm[player]: Int     seen by player
  plan[player]: Int      seen by player
  reserve[player]: Int   seen by player
  doodles[player]: Int   seen by player
  coins[player]: Int = 5
  price[seller: player, buyer: player]: Int?
  done: bag of player

def others(p: player): list of player = [other for other in players where other != p]

phase deal
  for p in players
    pick charm[p] from 1..9

phase planning
  together for p in players
    p chooses plan[p] from 0..2 as plan "Your plan?"
    p chooses reserve[p] from 0..2 as reserve "Your reserve?"

phase talking
  negotiate for p in players within 60 seconds
    talk(p)
  done = {}

rule talk(p: player)
  repeat
    p chooses "Trade."
      option finish
        done += p
        stop
      option doodle
        doodles[p] += 1
      option offer(buyer from others(p), amount from 1..2)
        require none_open: price[p, buyer] == none "Withdraw first."
        price[p, buyer] = amount
      option withdraw(buyer from others(p))
        require is_open: price[p, buyer] != none "There is no offer."
        price[p, buyer] = none
      option accept(seller from others(p)) "Accept the offer from {seller}"
        require is_open: price[seller, p] != none "There is no offer."
        coins[p] -= price[seller, p]
        coins[seller] += price[seller, p]
        price[seller, p] = none
        announce sold "{seller} sells to {p}."

phase turns
  for p in players
    take_turn(p)
  if round == 2 then end two_rounds "The market closes."

rule take_turn(p: player)
  repeat
    p chooses "Your turn."
      option rest
        stop
      option work
        coins[p] += 1
      option muse
        doodles[p] += 1
      option gamble
        roll 1 of 1..6 into die
        coins[p] += sum(die)
      option pry
        announce pried to [p] "The charm is {charm[left_of(p)]}."

hint talk.accept = 2
hint talk.finish = 1
hint take_turn.rest = 1
"""


def market(phase="planning", seed=1):
    """A game of three, at the start of that phase."""
    game = rules_of(MARKET, players="3", phases="round planning, talking, turns").new_game(3, seed)
    while game.phase != phase:
        game.apply(game.to_act[0], game.actions(game.to_act[0])[0])
    return game


@cache
def _winter():
    return play_on(sr.load("senji").new_game(3, 0), until=lambda game: game.phase == "winter")


def winter():
    return _winter().copy()


class Watch:
    def __init__(self):
        self.now = 1000.0

    def __call__(self):
        return self.now


def table_at(phase="planning", seed=1, **options):
    return Table(market(phase, seed), **{"clock": Watch(), "seed": 0} | options)


def token(game, player, action):
    (found,) = (option.token for option in game.prompt(player).options if str(option.action) == action)
    return found


def click(table, *steps):
    """Each step is "player: action"."""
    for step in steps:
        player, action = step.split(": ")
        table.act(player, token(table.game, player, action))
    return table


def refusal_of(call, *arguments, **keywords):
    """The condition by which the call is refused, or `None` if it is not."""
    try:
        call(*arguments, **keywords)
    except sr.IllegalAction as error:
        return error.refusal.condition
    return None
