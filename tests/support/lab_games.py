"""Small games and bots whose figures can be worked out by hand."""

import shogun_rules as sr

# Nobody has an edge: all take the same number of turns, and ties are shared.
RACE = """
game race "The race"
players 2..4
round running
score points

const goal = 10
const head_start = 0

state
  points[player]: Int
  host: player = first(players)

before setup
  points[p1] += head_start

rule turn(p: player)
  p chooses "Walk or gamble?"
    option walk "Walk"
      points[p] += 3
    option gamble "Gamble"
      pick die from 1..6
      points[p] += die
      if die == 6 then announce lucky "{p} is lucky."

phase running
  for p in players
    turn(p)
  host = left_of(host)
  if any(points[p] >= goal for p in players) then end goal_reached
"""

# With `First` bots, the scores after each round are 5:1, 5:7, 5:8 and 10:9. The chair is p1, p1, p2, p2.
SCRIPT = """
game script "The script"
players 2
round playing
score points

state
  points[player]: Int
  chair: player = p1

rule prize(p: player, amount: Int)
  points[p] += amount

rule wage(p: player)
  points[p] += 1
  announce paid "{p} is paid."

rule ask(p: player)
  p chooses "Nod or shake?"
    option nod "Nod"
      return
    option shake "Shake"
      require early: round < 3 "Too late."
      return

phase playing
  ask(p1)
  if round == 3 then chair = p2
  ask(p2)
  wage(p2)
  if round == 1 or round == 4 then prize(p1, 5)
  if round == 2 then prize(p2, 5)
  if round == 4 then end time_up
"""


def write(folder, name, text):
    path = folder / f"{name}.rules"
    path.write_text(text, encoding="utf-8")
    return path


def game(folder, text):
    return sr.load(write(folder, text.split()[1], text))


def race_variant(folder, name, lines):
    return write(folder, name, f'variant {name} of race "A change"\n{lines}\n')


def race_with(folder, lines):
    return sr.load(write(folder, "race", RACE), [race_variant(folder, "change", lines)])


class First:
    def __init__(self, name="first"):
        self.name = name

    def choose(self, turn):
        return turn.actions[0]


class Last:
    name = "last"

    def choose(self, turn):
        return str(turn.actions[-1])
