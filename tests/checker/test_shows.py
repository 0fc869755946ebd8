import pytest

from shogun_rules.checker import shows
from shogun_rules.render import board
from shogun_rules.render.drawing import art
from support.checking import FARM, found, marked, started

FIELDS = "show fields as region for here in field\n  at = here\n"
CROW = FIELDS + "show crow as piece\n  at = scarecrow\n"
FACT = 'show purse as fact for p in players\n  label = "Coins"\n  value = coins[p]\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("show a as ‸regoin\n  at = north", "there is no shape 'regoin'; did you mean 'region'?"),
        ("show a as ‸blob\n  at = north", "there is no shape 'blob'; choose from region, water, site,"),
        (FIELDS + '  ‸color = "red"', "a region has no property 'color'; did you mean 'colour'?"),
        (FIELDS + "  ‸lots = 3", "a region has no property 'lots'"),
        (FIELDS + "  ‸at = here", "'at' is given twice"),
        ("show ‸a as link\n  from = north", "this link needs a line 'to = ...'"),
        ("show ‸a as site\n  at = north\n  x = 1", "this site needs a line 'y = ...'"),
        (FIELDS + '  y = 1\n  x = ‸"far"', "this is text, where a number is needed"),
        (FIELDS + "  closed = ‸3", "this is a number, where true or false is needed"),
        (FIELDS + "  owner = ‸corn", "this is a crop, where a player or none is needed"),
        ("show a as site\n  at = ‸field", "this is a list of field, where one place is needed"),
        (FIELDS + "show a as piece\n  at = ‸corn", "this is a crop, and no show draws that as a place"),
        (FACT + "  panel = ‸3", "this is a number, where a player or a heading in quotes is needed"),
        (CROW + '  icon = ‸"casle"', "there is no icon 'casle'; did you mean 'castle'?"),
        (CROW + "  icon = ‸castle", 'write this icon in quotes: "castle"'),
        (CROW + "  icon = ‸3", 'this is a number, where text such as "arrow" is needed'),
        (CROW + '  icon = if round > 1 then "star" else ‸"stra"', "there is no icon 'stra'"),
        (CROW + '  icon = sign\ndef sign: Text\n  return ‸"flagg"', "did you mean 'flag'?"),
        (CROW + '  colour = ‸"gray"', "there is no colour 'gray'; did you mean 'grey'?"),
        (CROW + '  colour = ‸"#12345"', "there is no colour '#12345'"),
        (FIELDS + 'show a as link\n  from = north\n  to = east\n  style = ‸"rood"', "did you mean 'road'?"),
    ],
)
def test_a_mistake_is_located(text, message):
    assert message in marked(text)


def test_a_misspelt_icon_in_a_column_is_found():
    text = FIELDS + 'table toy(sign: Text)\n  top "star"\n  kite "flagg"\n'
    text += "show toys as piece for t in toy\n  at = north\n  icon = t.sign"
    assert ["flagg" in fault.message for fault in found(text) if fault.severity == "error"] == [True]


def test_a_faulty_place_is_not_blamed_on_the_pieces_as_well():
    assert "no property" in marked(FIELDS + "  ‸size = 1\nshow crow as piece\n  at = scarecrow")


def test_a_drawing_that_a_variant_makes_stale_is_dropped_and_the_rest_stays():
    base = f'{FARM}\nconst mood = 3\n{FIELDS}{FACT}  panel = p\nshow moods as fact\n  panel = "Sky"\n'
    base += '  label = "Mood"\n  value = mood\n'
    assert "Mood" in board(started(base=base))
    picture = board(started("remove const mood", base=base))
    assert "Mood" not in picture
    assert "Coins" in picture and "NORTH" in picture


def test_the_checker_knows_just_what_can_be_drawn():
    assert set(shows.ICONS) == set(art.ICONS)
    assert set(shows.COLOURS) == set(art.COLOURS)
