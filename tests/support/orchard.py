"""A small game with one of everything that a rulebook tells."""

import shogun_rules as sr

ORCHARD = """\
game orchard "The orchard"
players 2..3
setup plant
round harvest, market
score coins

const goal = 10 "The coins that win."
const basket = 2 "The fruit in one basket." assumed

table fruit(price: Int, sweet: Bool = false) "What grows."
  apple  1
  pear   3  true
  plum   2  assumed

table field
  north
  middle
  south

graph path of field
  middle: north, south

state
  coins[player]: Int "Money."
  store[player]: bag of fruit "What a player has picked."  seen by player, size seen by all
  private sales: Int "A tally for the engine."

phase plant "Everyone starts with nothing."
  tidy_up()

private rule tidy_up "Plumbing."
  sales = 0

phase harvest "Each player picks {basket} {piece|pieces} of fruit."
  assumed "Trees never run out."
  for p in players
    pick_fruit(p)

rule pick_fruit(p: player) "A player takes fruit of one kind."
  p chooses kind from fruit as take
  store[p] += {kind: basket}

def worth(kind: fruit): Int = kind.price

phase market "Each player sells or waits."
  for p in players
    p chooses
      option wait "Wait"
      option sell(kind from fruit) "Sell one {kind} for {worth(kind)}"
        require held: kind in store[p] "You have none."
        pay_out(p, kind)
  check_goal()

rule pay_out(p: player, kind: fruit) "The bank pays the fruit's price."
  store[p] -= kind
  coins[p] += worth(kind)

rule check_goal "The game ends when someone has {goal} coins."
  if any(coins[p] >= goal for p in players) then end rich

hint market.sell = 7777

scenario secret_recipe "Nobody starts rich."
  expect coins[p1] == 0
"""


def orchard_files(folder, *variants, game=ORCHARD):
    """Each variant is the text below its header. They are named house1, house2 and so on."""
    (folder / "orchard.rules").write_text(game, encoding="utf-8")
    paths = [folder / f"house{number}.rules" for number in range(1, len(variants) + 1)]
    for path, text in zip(paths, variants, strict=True):
        path.write_text(f'variant {path.stem} of orchard "Our way"\n{text}\n', encoding="utf-8")
    return folder / "orchard.rules", paths


def orchard(folder, *variants, game=ORCHARD):
    return sr.load(*orchard_files(folder, *variants, game=game))
