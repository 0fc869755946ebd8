"""Tables whose rows are made by loops or a grid."""

import pytest

from shogun_rules.sheets import SheetError
from support.sheets import changes, imported, rules_of

RULES = """\
game cards
players 2
round go
const width = 2
table suit
  clubs
  hearts
table card(points: Int = rank * 10) for suit in suit, rank in 1..2
grid cell(bonus: Int = 0) width by 1
phase go
  end over
"""
CARDS = "name,suit,rank,points\nclubs_1,clubs,1,10\nclubs_2,clubs,2,20\n"
HEARTS = "hearts_1,hearts,1,10\nhearts_2,hearts,2,20\n"


def test_single_rows_are_changed_added_and_removed(tmp_path):
    result = imported(tmp_path, rules_of(RULES), card=CARDS + "hearts_1,hearts,1,7\njoker,clubs,5,\n")

    points = {name: row["points"] for name, row in result.rules.tables["card"].items()}
    assert points == {"clubs_1": 10, "clubs_2": 20, "hearts_1": 7, "joker": 50}


def test_rows_that_the_loops_now_make_or_drop_need_no_line(tmp_path):
    stars = "stars_1,stars,1,10\nstars_2,stars,2,99\n"
    result = imported(tmp_path, rules_of(RULES), suit="name\nclubs\nstars\n", card=CARDS + stars)

    assert changes(result) == [
        "remove suit hearts",
        "extend table suit",
        "  stars",
        "set card.stars_2.points = 99",
    ]
    assert list(result.rules.tables["card"]) == ["clubs_1", "clubs_2", "stars_1", "stars_2"]


def test_a_grid_follows_its_constant_and_says_so(tmp_path):
    cells = "name,x,y,bonus\na1,1,1,0\nb1,2,1,4\n"
    result = imported(tmp_path, rules_of(RULES), constants="name,value\nwidth,3\n", cell=cells)

    assert [row["bonus"] for row in result.rules.tables["cell"].values()] == [0, 4, 0]
    assert [note.message for note in result.notes] == [
        "the rows of 'cell' follow from your edits, and it now has 3"
    ]
    with pytest.raises(SheetError, match="cell D3: your other edits remove the row 'b1'"):
        imported(tmp_path, rules_of(RULES), constants="name,value\nwidth,1\n")


def test_an_untouched_sheet_follows_a_removed_row_of_its_loop(tmp_path):
    result = imported(tmp_path, rules_of(RULES), suit="name\nclubs\n", card=CARDS + HEARTS)

    assert changes(result) == ["remove suit hearts"]
