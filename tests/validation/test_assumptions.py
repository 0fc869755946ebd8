import pytest

from shogun_rules.validation.assumptions import assumptions
from support.layers import laid, place_of


def listed(*variants):
    return [(found.kind, found.name, found.text) for found in assumptions(laid(*variants))]


def test_values_are_listed_with_their_places_and_a_whole_row_once():
    assert [str(found) for found in assumptions(laid())] == [
        f"{place_of('const goal')}: const goal: 60",
        f"{place_of('cedar  1')}: town cedar: size 1, port false",
        f"{place_of('fame 3')}: cell guest.poet.fame: 3",
        f"{place_of('fame 1')}: cell guest.smith.fame: 1",
    ]


def test_what_a_variant_sets_or_removes_drops_out():
    assert listed("set goal = 60\nset cedar.size = 1\nset poet.fame = 3\nremove guest smith") == [
        ("cell", "town.cedar.port", "false")
    ]


def test_a_set_can_itself_be_assumed():
    assert str(assumptions(laid("set goal = 50 assumed"))[0]) == "a.rules:2: const goal: 50"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('assumed "Ties share."', ("ruling", "", "Ties share.")),
        ('town elm\n  size 1\n  assumed "No inn."', ("ruling", "town.elm", "No inn.")),
        ('rule r\n  if true\n    assumed "Up to {goal}."', ("ruling", "r", "Up to {goal}.")),
        ('after pay\n  assumed "At once."', ("ruling", "pay", "At once.")),
        ('option nap in turn\n  assumed "Free."', ("ruling", "turn.nap", "Free.")),
        ('option nap in turn "Nap" assumed', ("option", "turn.nap", "Nap")),
        ("option nap in turn\n  require late: round > 2 assumed", ("require", "turn.nap.late", "round > 2")),
        ('def limit = 3 "Three at most." assumed', ("def", "limit", "Three at most.")),
        ("def limit = 3 assumed", ("def", "limit", "def limit = 3")),
        ("graph sea of town assumed\n  ash: birch\n  birch: ash, cedar", ("graph", "sea", "2 links")),
        ("town elm\n  size 1 assumed, port true assumed", ("town", "elm", "size 1, port true")),
        ("table mood assumed\n  calm", ("mood", "calm", "")),
    ],
)
def test_every_kind_of_mark_is_found(text, expected):
    assert [found for found in listed(text) if found not in listed()] == [expected]
