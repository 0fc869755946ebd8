"""Every page can be made for any valid ruleset, however odd, and holds each id once."""

import re
from collections import Counter

import pytest

import shogun_rules as sr
from shogun_rules.engine.saves import recordings as saves
from shogun_rules.render import board
from shogun_rules.render.replay import Replay, Viewer
from shogun_rules.render.replay_page import replay_page
from shogun_rules.render.rulebook import rulebook
from shogun_rules.render.rulebook.html import as_html
from shogun_rules.render.rulebook.text import as_json, as_text
from support.games import play_on, rules_of
from support.pictures import labels

END = "phase play\n  end over\n"
ASK = "phase play\n  for p in players\n    p chooses n from 1..2 as say\n  end over\n"
SCORED = (
    "score points\nstate\n  points[player]: Int = 1\n  hand[player]: bag of Int = {1, 2}  seen by player\n"
)
MAP = """
table spot
  a
  b
show spots as region for here in spot
  at = here
show men as piece for p in players
  at = a
  owner = p
"""
EMPTY = """
table nil(title: Text, cost: Int)
graph road of nil
subset few of nil where nil.cost > 0
const all_nil: list of nil = []
state
  on[nil]: Int
  both[nil, player]: Int  seen by player
  twice[player, nil]: bag of nil
  one: nil?
  heap: bag of nil  seen by nobody
"""
NONES = """
table gem(title: Text?, twin: gem?, parts: list of gem? = [none])
  ruby  none  none
const no_gem: gem? = none "It is {no_gem}."
const no_number: Int? = none "It is {no_number} {thing|things}."
const gaps: list of Int? = [1, none]
const blank = "" "It is {blank}{blank}."
state
  held: gem? = no_gem
  row: list of gem? = [none, ruby]
"""
FOREIGN = """
table город(title: Text?) "Города."
  москва  none
  東京    "東京 🗼"
  القدس   none
graph дорога of город
  москва: 東京, القدس
const цена = 2 "Стоит {цена}."
score очки
state
  очки[player]: Int = цена
  где[player]: город = москва
"""
FOREIGN_MAP = """
show города as site for x in город
  at = x
  icon = x
show люди as piece for p in players
  at = где[p]
  owner = p
"""
COLLECTIONS = """
table gem(title: Text, sizes: bag of Int = {1, 1}, flags: bag of Bool = {true})
  hidden  "Same"
  size    "Same"
  items   ""
state
  flags: bag of Bool = {true, false}
  numbers[gem]: list of Int = [0, -1]
  on[gem]: Bool = true
  cube[a: gem, b: gem, player]: Int = 1
  pair[a: player, b: player]: gem? = hidden
  gems: bag of gem = gem
"""
NAMESAKES = """
table map "A table."
  a
table rounds
  a
const small_print = 1
rule twice "It runs twice."
  assumed "The same ruling."
  assumed "The same ruling."
  p1 chooses "First."
    option go
      require fine: true "No."
  p1 chooses "Second."
    option go
      require fine: true "No."
after twice
  p1 chooses n from 1..2 as say
after twice
  p1 chooses n from 1..2 as say
phase play
  twice()
  twice()
  end over
"""


def placed(shape, where):
    return f"show s as {shape} for n in 1..3\n  at = n\n{where}\n"


GAMES = {
    "no state and no decisions": (END, {}),
    "one player": (SCORED + ASK, {"players": "1"}),
    "one player on a map": (SCORED + ASK + MAP, {"players": "1"}),
    "32 players": (SCORED + ASK, {"players": "1..32"}),
    "32 players on a map": (SCORED + ASK + MAP, {"players": "32"}),
    "a phase twice in a round": (ASK, {"phases": "setup play\nround play, play"}),
    "empty tables": (EMPTY + ASK, {}),
    "an empty map": (EMPTY + ASK + "show s as region for n in nil\n  at = n\n", {}),
    "values that are none": (NONES + ASK, {}),
    "other scripts": (FOREIGN + ASK, {}),
    "other scripts on a map": (FOREIGN + FOREIGN_MAP + ASK, {}),
    "collections": (COLLECTIONS + ASK, {}),
    "namesakes": (NAMESAKES, {}),
    "a sea and no land": (ASK + "show s as water\n  at = 1\n", {}),
    "one region": (ASK + "show s as region\n  at = 0\n", {}),
    "places on one point": (ASK + placed("region", "  x = 0\n  y = 0"), {}),
    "places far apart": (ASK + placed("square", "  x = if n == 1 then 999999999999999 else n\n  y = -n"), {}),
    "a seat for nobody": (ASK + 'show s as seat\n  owner = none\n  colour = "red"\n', {}),
    "a fact of nothing": (ASK + 'show s as fact\n  panel = ""\n  label = none\n  value = []\n', {}),
}


def repeated_ids(page):
    ids = Counter(re.findall(r'<\w+[^<>]*?\sid="([^"]+)"', page))
    assert ids
    return [name for name, count in ids.items() if count > 1]


@pytest.mark.parametrize("name", GAMES)
def test_an_odd_game_has_a_board_a_replay_and_a_rulebook(name):
    text, heading = GAMES[name]
    rules = rules_of(text, **heading)
    game = rules.new_game(rules.players[-1], seed=1)

    words = labels(board(game, "p1"))
    assert set(game.players) <= set(words)
    assert "Not drawn" not in words

    save = saves.dumps(play_on(game))
    for viewer in (Viewer(), Viewer(sees_all=True)):
        assert repeated_ids(replay_page(Replay(saves.read(save), viewer))) == []

    book = rulebook(rules)
    assert as_json(book)["title"] == as_text(book).splitlines()[0] == "T"
    assert repeated_ids(as_html(book, rules)) == []


def test_each_map_of_a_rulebook_refers_to_its_own_ids():
    rules = sr.load("senji")
    page = as_html(rulebook(rules), rules)

    assert repeated_ids(page) == []
    maps = re.findall(r"<figure>(.*?)</figure>", page, re.DOTALL)
    assert len(maps) == 4
    for drawing in maps:
        used = set(re.findall(r'(?:href="|url\()#([^")]+)', drawing))
        assert used and used <= set(re.findall(r' id="([^"]+)"', drawing))
