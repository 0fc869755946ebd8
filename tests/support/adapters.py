"""Small games that reach the corners of the adapters."""

import shogun_rules as sr
from shogun_rules.sources.catalogue import shipped

RULESETS = [
    *(game.name for game in shipped()),
    *(f"{game.name}/{variant.name}" for game in shipped() for variant in game.variants),
]

EVERY_TYPE = """
game every_type "Every type of state and of chance"
players 1..3
round play
score points
play for score

table gem(title: Text)
  ruby  "Ruby"
  opal  "Opal"
subset rare of gem where player_count > 2

state
  points[player]: Int
  lit: Bool
  maybe: Int?
  dice: bag of Int
  coins: bag of Bool
  trail: list of gem
  pouch: bag of gem = {ruby: 3, opal: 1}  seen by nobody, size seen by all
  held[player]: gem?                      seen by player, size seen by all
  wish[player]: Int                       seen by player
  shelf[rare, player]: Int
pool gems: pouch, held

phase play
  for p in players
    draw 1 from pouch to held[p]
    p chooses wish[p] from -2..2 "With {held[p]}, {dice}, {trail}, {maybe}, {nobody} and {ruby.title}?"
    roll 2 of [-5, 10, 10, 7000] into dice
    coins += true
    pick lucky from players
    p may choose found from gem "Which?"
    if found != none then trail += [found]
    maybe = wish[p]
    lit = not lit
    points[lucky] += sum(dice)
  end done
"""

PENNIES = """
game pennies "Matching pennies"
players 2
round play
state
  heads[player]: Bool  seen by player
phase play
  together for p in players
    p chooses heads[p] from [false, true] "Heads?"
  end shown won by (if heads[p1] == heads[p2] then p1 else p2)
"""

ENDLESS = """
game endless "Nobody ever finishes talking"
players 3
round talk
phase talk
  negotiate for p in players within 60 seconds
    repeat
      p chooses "Well?"
        option nod "Nod"
          announce nodded "{p} nods."
"""

VOTE = """
game vote "The first player says how many win"
players 1..4
round play
phase play
  first(players) chooses count from 0..player_count as name "How many?"
  end named won by take(count, players)
"""


def written(folder, text):
    path = folder / "game.rules"
    path.write_text(text, encoding="utf-8")
    return sr.load(path)
