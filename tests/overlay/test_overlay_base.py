"""A game on its own comes out flat, or with its faults."""

import pytest

from shogun_rules.errors import RulesError
from shogun_rules.overlay import tables
from shogun_rules.overlay.layering import overlay
from shogun_rules.sources.bundle import Bundle
from shogun_rules.syntax import tree
from shogun_rules.syntax.naming import kind_of, plain
from support.layers import FAIR, cells, each, fault, faults, inside, laid, names, one, phases, place_of

END = f"fair.rules:{FAIR.count(chr(10)) + 1}"


def test_header_and_flatness():
    ruleset = laid()
    assert (ruleset.name, ruleset.title, ruleset.variants, ruleset.changes) == ("fair", "The fair", (), ())
    assert not ruleset.all(tree.Entry) + ruleset.all(tree.AddedOption) + ruleset.all(tree.GameHeader)


def test_rows_get_named_cells_defaults_and_descriptions():
    ruleset = laid()
    assert cells(ruleset, "town") == {
        "ash": {"size": "3", "port": "false"},
        "birch": {"size": "2", "port": "true"},
        "cedar": {"size": "1", "port": "false"},
    }
    assert [plain(row.description) for row in one(ruleset, "table", "town").rows] == ["", "A harbour.", ""]


def test_last_text_is_a_cell_only_in_a_text_column():
    ruleset = laid(base=FAIR + 'table t(title: Text, n: Int = 0)\n  x "X"\n  y "Y" "About y."\n')
    assert cells(ruleset, "t") == {"x": {"title": '"X"', "n": "0"}, "y": {"title": '"Y"', "n": "0"}}
    assert [plain(row.description) for row in one(ruleset, "table", "t").rows] == ["", "About y."]


def test_marks_pass_down_from_table_column_and_row():
    ruleset = laid(base=FAIR + "table t(n: Int) assumed\n  x 1\n")
    marked = [
        f"{row.name.text}.{cell.column.text}"
        for table in ruleset.all(tree.Table)
        for row in table.rows
        for cell in row.cells
        if cell.assumed
    ]
    assert marked == ["cedar.size", "cedar.port", "poet.fame", "smith.fame", "x.n"]


def test_members_stand_where_their_entry_stood():
    ruleset = laid()
    owned = [(kind_of(node), node.owner[1]) for node in ruleset.declarations if node.owner]
    assert owned == [("adjust", "poet"), ("rule", "poet"), ("its", "poet"), ("adjust", "smith")]
    assert names(ruleset, "rule")[0] == "recite"


def test_an_entry_may_stand_before_its_table_and_name_cells_in_any_order():
    ruleset = laid(base=FAIR + "t x\n  b 2, a 1\ntable t(a: Int, b: Int)\n  y 3 4\n")
    assert [(row, list(values.items())) for row, values in cells(ruleset, "t").items()] == [
        ("y", [("a", "3"), ("b", "4")]),
        ("x", [("a", "1"), ("b", "2")]),
    ]


def test_an_added_option_ends_its_menu():
    assert inside(one(laid(), "rule", "turn"), tree.Option) == ["work", "rest", "listen"]


def test_a_menu_inside_an_option_is_not_the_rules_menu():
    rule = "rule r(p: player)\n  p chooses\n    option x\n      p chooses\n        option y\noption z in r\n"
    (menu,) = one(laid(base=FAIR + rule), "rule", "r").body
    assert [option.name.text for option in menu.options] == ["x", "z"]


def test_phases_place_themselves():
    more = "phase c after b\nphase b after morning\nphase d after morning\nphase a before prepare\n"
    ruleset = laid(base=FAIR + more)
    assert phases(ruleset) == ["morning", "b", "c", "d", "evening"]
    assert phases(ruleset, "setup") == ["a", "prepare"]


@pytest.mark.parametrize(
    ("line", "first"),
    [
        ("const goal = 1", "const goal"),
        ("def goal = 1", "const goal"),
        ("const secret = 2", "private const"),
        ("fixture opener = 1", "fixture opener"),
        ("state points: Int", "points[player]"),
        ("town ash\n  size 1", "ash    3"),
        ("invariant sane: true", "invariant sane"),
        ("pool tokens: stock", "pool tokens"),
        ("scenario paid", "scenario paid"),
        ("hint turn.work = 2", "hint turn"),
        ("adjust wage by 1 as tip", "after pay"),
        ("option work in turn", "option work"),
        ("option listen in turn", "option listen"),
        ("players 3", "players 2"),
        ("round morning", "round morning"),
    ],
)
def test_a_duplicate_names_both_places(line, first):
    message = fault(base=f"{FAIR}{line}\n")
    assert message.startswith(END)
    assert message.endswith(f"declared twice: here and at {place_of(first)}")


def test_namespaces_are_apart():
    more = (
        "invariant goal: true\npool goal: stock\nscenario goal\nafter pay as goal\ntable t\n  goal\n  ash\n"
    )
    assert list(cells(laid(base=FAIR + more), "t")) == ["goal", "ash"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("table t\n  x\n  x", "t 'x' is declared twice"),
        ("table t(a: Int, a: Int)", "column 'a' is declared twice"),
        ("town elm\n  size 1, size 2", "cell 'size' is declared twice"),
        ("rule r(p: player)\n  p chooses\n    option x\n    option x", "option 'x' is declared twice"),
        ("town elm\n  size 1\n  its f = 1\n  its f = 2", "its 'town.elm.f' is declared twice"),
        ("table t(a: Int)\n  x 1 2", "t 'x' has 2 cells, but its table has 1 column (a)"),
        ("table t(a: Int, b: Int)\n  x 1", "t 'x' has no value for 'b'"),
        ("town elm\n  sise 1", "table 'town' has no column 'sise'; did you mean 'size'?"),
        ("twon elm", "there is no table 'twon'; did you mean 'town'?"),
        ("scenaro x", "did you mean 'scenario'?"),
        ("market elm", "subset 'market' is not a table"),
        ("option x in pay", "has no menu"),
        ("option x in wage", "def 'wage' is not a rule"),
        ("option x in trun", "did you mean 'turn'?"),
        (
            "rule r(p: player)\n  p chooses\n    option x\n  p chooses\n    option y\noption z in r",
            "has 2 menus",
        ),
        ("phase noon after mornin", "did you mean 'morning'?"),
        ("phase noon after noon", "not in the set-up or the round"),
        ("its greet(p) = 1", "belongs inside an entry"),
        ("set goal = 1", "only a variant can say 'set'"),
        ("replace const goal = 1", "only a variant can say 'replace'"),
        ("remove const goal", "only a variant can say 'remove'"),
        ("builds on other", "only a variant can build on another"),
        ("game again", "belongs at the top"),
    ],
)
def test_faults(text, message):
    assert message in fault(base=f"{FAIR}{text}\n")


def test_missing_header_and_players():
    assert fault(base="players 2\n") == 'fair.rules:1: the first line must be game NAME "Title"'
    assert "the first line must be" in fault(base="")
    assert "does not say how many play" in fault(base="game fair\n")
    with pytest.raises(RulesError, match="no files"):
        overlay(Bundle(()))


def test_all_faults_come_at_once_in_reading_order():
    found = faults("set gaol = 1\nremove town elm\n", base=FAIR + "option x in pay\nconst goal = 2\n")
    assert [message.partition(": ")[0][:7] for message in found] == [
        "fair.ru",
        "fair.ru",
        "a.rules",
        "a.rules",
    ]
    assert "no menu" in found[0]
    assert "gaol" in found[2]


def test_faults_are_limited():
    assert len(faults("".join(f"set x{n} = 1\n" for n in range(300)))) == 100


def test_defaults_count_towards_the_limit_of_cells(monkeypatch):
    monkeypatch.setattr(tables, "MOST_CELLS", 15)
    assert len(each(laid(base=FAIR + "table t(a: Int = 0)\n  x\n"), "table")) == 3
    assert "more than 15 cells" in fault(base=FAIR + "table t(a: Int = 0, b: Int = 0)\n  x\n  y\n  z\n")
