import shogun_rules as sr
from shogun_rules.render.view_tables import ViewTables
from shogun_rules.render.vocabulary import Vocabulary

GAME = """\
game isles
players 2
round sail
score gold

table isle(title: Text)
  north "North Isle"
  south "South Isle"
graph strait of isle
  north: south
table ship
  gull
  tern
table spice(price: Int)
  clove 4
  mace  2

state
  gold[player]: Int
  debt[player]: Int
  cargo[player]: bag of spice = {clove: 2, mace: 1}  seen by player, size seen by all
  governor[isle]: player? = p2
  berth[ship]: isle? = south
  wanted: spice? = clove
  bid[player, ship]: Int = 1
  bribe[player, ship]: Int = 2  seen by player

phase sail
  p1 chooses done from [true]
  end over
"""


def tables(tmp_path, width):
    (tmp_path / "isles.rules").write_text(GAME)
    rules = sr.load(tmp_path / "isles.rules")
    return ViewTables(Vocabulary(rules), rules.new_game(2).view("p1"), width, "p1")


def test_state_that_shares_an_index_shares_a_table(tmp_path):
    found = tables(tmp_path, 100)
    assert sorted(found.grids.values()) == [
        [["", "p1", "p2"], ["gold", "0", "0"], ["cargo", "2 clove, 1 mace", "3 hidden"]],
        [["isle", "governor", "ship"], ["North Isle", "p2", ""], ["South Isle", "p2", "gull, tern"]],
        [
            ["player, ship", "bid", "bribe"],
            ["p1, gull", "1", "2"],
            ["p1, tern", "1", "2"],
            ["p2, gull", "1", "?"],
            ["p2, tern", "1", "?"],
        ],
    ]
    assert found.facts == {"wanted": "clove (price: 4)"}


def test_what_does_not_fit_a_column_is_told_last(tmp_path):
    found = tables(tmp_path, 32)
    assert ["cargo", "3", "3 hidden"] in found.grids[""]
    assert list(found.facts.items())[-1] == ("your cargo", "2 clove, 1 mace")


def test_an_unknown_card_of_a_pile_is_a_question_mark(tmp_path):
    (tmp_path / "peek.rules").write_text("""\
game peek
players 1
round play
table card
  ant
  bee
state
  deck: pile of card = {ant}  seen by nobody
  spare: bag of card = {bee}
phase play
  move bee from spare to bottom of deck
  p1 chooses word from [1] as wait
""")
    rules = sr.load(tmp_path / "peek.rules")

    found = ViewTables(Vocabulary(rules), rules.new_game(1).view("p1"), 100, "p1")

    assert "?, bee" in [*found.facts.values(), *(cell for row in found.grids[""] for cell in row)]
