"""What one variant can do to a game."""

import pytest

from shogun_rules.syntax import tree
from shogun_rules.syntax.naming import plain
from shogun_rules.syntax.printer import show
from support.layers import FAIR, cells, each, fault, inside, laid, links, names, one, phases, place_of


def options(ruleset):
    return inside(one(ruleset, "rule", "turn"), tree.Option)


def adjusts(ruleset):
    return [show(node.value) for node in each(ruleset, "adjust")]


def test_set_changes_a_constant_and_clears_its_mark():
    ruleset = laid("set goal = 40")
    goal = one(ruleset, "const", "goal")
    assert (show(goal.value), goal.assumed, plain(goal.description)) == ("40", False, "Points that win.")
    (change,) = ruleset.changes
    assert (change.variant, change.verb, change.kind, change.name) == ("a", "set", "const", "goal")
    assert (show(change.before.value), change.after, str(change.at)) == ("60", goal, "a.rules:2")


@pytest.mark.parametrize("target", ["cedar.size", "town.cedar.size"])
def test_set_changes_a_cell_and_clears_only_its_mark(target):
    cedar = one(laid(f"set {target} = 9"), "table", "town").rows[2]
    assert [(show(cell.value), cell.assumed) for cell in cedar.cells] == [("9", False), ("false", True)]


def test_the_column_tells_rows_of_one_name_apart():
    base = FAIR + "table tree(height: Int, size: Int)\n  ash 5 5\n"
    assert cells(laid("set ash.height = 6", base=base), "tree")["ash"]["height"] == "6"
    assert "write 'town.ash.size' or 'tree.ash.size'" in fault("set ash.size = 6", base=base)


def test_sets_can_be_left_out():
    ruleset = laid("set goal = 40\nset ash.size = 9\nconst more = 1", keep_sets=False)
    assert (show(one(ruleset, "const", "goal").value), cells(ruleset, "town")["ash"]["size"]) == ("60", "3")
    assert [change.name for change in ruleset.changes] == ["more"]


def test_changes_are_recorded_in_the_order_written():
    ruleset = laid("set ash.size = 9\ntown elm\n  size 1\noption nap in turn\nremove invariant sane")
    assert [(change.verb, change.kind, change.name) for change in ruleset.changes] == [
        ("set", "cell", "town.ash.size"),
        ("add", "town", "elm"),
        ("add", "option", "turn.nap"),
        ("remove", "invariant", "sane"),
    ]


def test_a_replacement_keeps_its_place_hooks_and_added_options():
    ruleset = laid("replace rule pay(p: player)\nreplace rule turn(p: player)\n  p chooses\n    option rest")
    assert names(ruleset, "rule") == names(laid(), "rule")
    assert one(ruleset, "rule", "pay").body == ()
    assert (names(ruleset, "after"), names(ruleset, "before")) == (["tip"], ["turn.rest"])
    assert options(ruleset) == ["rest", "listen"]


def test_a_hook_goes_with_the_option_that_a_replaced_rule_lacks():
    assert names(laid("replace rule turn(p: player)\n  p chooses\n    option nap"), "before") == []


def test_a_replaced_rule_may_spell_out_an_added_option():
    rule = "replace rule turn(p: player)\n  p chooses\n    option listen\n"
    assert options(laid(rule)) == ["listen"]
    assert "b.rules:2" in fault(rule.replace("listen", "sing"), "option sing in turn")
    assert options(laid(rule + "remove option turn.listen")) == ["listen"]


def test_a_constant_can_become_a_def():
    ruleset = laid("replace def goal = player_count * 10")
    assert ("goal" in names(ruleset, "def"), "goal" in names(ruleset, "const")) == (True, False)


def test_one_of_a_kind_declarations_are_replaced():
    ruleset = laid("replace players 3\nreplace round evening\nreplace play for score\nscore points")
    assert (one(ruleset, "players").fewest, phases(ruleset), one(ruleset, "play").aim) == (
        3,
        ["evening"],
        "score",
    )
    assert "use 'replace'" in fault("players 3")


def test_a_replaced_entry_has_new_cells_and_members_in_the_old_place():
    ruleset = laid("replace guest poet\n  fame 9, home cedar\n  adjust wage by 5")
    assert cells(ruleset, "guest") == {
        "poet": {"fame": "9", "home": "cedar"},
        "smith": {"fame": "1", "home": "birch"},
    }
    assert adjusts(ruleset) == ["5", "it * 2"]
    assert (options(ruleset), names(ruleset, "its")) == (["work", "rest"], [])
    assert inside(one(ruleset, "rule", "turn"), tree.Run) == ["pay"]
    assert not one(ruleset, "table", "guest").rows[0].cells[0].assumed


def test_calls_stay_when_a_replaced_entry_declares_the_rule_again():
    ruleset = laid("replace guest poet\n  fame 9, home cedar\n  rule recite(p: player)")
    assert inside(one(ruleset, "rule", "turn"), tree.Run) == ["pay", "recite"]
    assert "recite" not in ruleset.removed


def test_a_replaced_table_keeps_what_belongs_to_rows_that_remain():
    ruleset = laid("replace table guest(fame: Int)\n  smith 4\n  cook 2")
    assert cells(ruleset, "guest") == {"smith": {"fame": "4"}, "cook": {"fame": "2"}}
    assert (adjusts(ruleset), options(ruleset)) == (["it * 2"], ["work", "rest"])
    assert {"poet", "guest.poet", "recite"} <= ruleset.removed.keys()


def test_a_replaced_table_loses_links_only_to_rows_that_are_gone():
    assert links(laid("replace table town(size: Int)\n  ash 1\ntown cedar\n  size 1")) == ["ash-cedar"]
    assert links(laid("replace table town\n  ash 1\nreplace town birch\n  size 1")) == ["ash-birch"]


def test_a_whole_map_can_be_replaced():
    ruleset = laid("replace table town\n  x 1\n  y 1\nreplace graph road of town\n  x: y, ash")
    assert links(ruleset) == ["x-y", "x-ash"]  # The variant's own slip is left for the checker.


def test_a_removed_row_takes_its_members_and_links():
    ruleset = laid("remove guest poet\nremove town birch")
    assert (list(cells(ruleset, "guest")), links(ruleset)) == (["smith"], ["ash-cedar"])
    assert (adjusts(ruleset), options(ruleset), names(ruleset, "its")) == (["it * 2"], ["work", "rest"], [])
    assert str(ruleset.removed["birch"]) == "a.rules:3"
    assert ("adjust", "poet_bonus") in [(change.kind, change.name) for change in ruleset.changes]


def test_links_go_from_a_graph_of_a_subset_too():
    assert links(laid("remove town birch", base=FAIR.replace("road of town", "road of market"))) == [
        "ash-cedar"
    ]


def test_a_removed_rule_takes_its_calls_and_hooks_but_scenarios_keep_theirs():
    ruleset = laid("remove rule pay")
    assert inside(one(ruleset, "phase", "morning"), tree.Run) == ["turn"]
    assert inside(one(ruleset, "rule", "turn"), tree.Run) == ["recite", "recite"]
    assert names(ruleset, "after") == []
    assert inside(one(ruleset, "scenario", "paid"), tree.Run) == ["pay"]


def test_a_removed_rule_takes_added_options_and_row_versions_but_not_hints():
    ruleset = laid("remove rule turn\nremove rule greet")
    assert (names(ruleset, "before"), names(ruleset, "its"), names(ruleset, "hint")) == (
        [],
        [],
        ["turn.work"],
    )


def test_a_variants_own_call_of_what_it_removed_is_left_for_the_checker():
    assert inside(one(laid("remove rule pay\nrule r\n  pay(p1)"), "rule", "r"), tree.Run) == ["pay"]


def test_a_rule_that_is_removed_and_added_starts_afresh():
    ruleset = laid("remove rule pay\nrule pay(p: player)")
    assert inside(one(ruleset, "phase", "morning"), tree.Run) == ["turn"]
    assert (names(ruleset, "after"), dict(ruleset.removed)) == ([], {})


def test_a_removed_def_takes_its_adjustments():
    assert adjusts(laid("remove def wage")) == []


def test_removed_state_leaves_its_pool():
    assert [name.text for name in one(laid("remove state spent"), "pool", "tokens").holders] == ["stock"]
    assert names(laid("remove state spent\nremove state stock"), "pool") == []


@pytest.mark.parametrize(
    ("line", "kind", "left"),
    [
        ("remove after tip", "after", []),
        ("remove adjust poet_bonus", "adjust", ["wage"]),
        ("remove scenario paid", "scenario", []),
        ("remove hint turn.work", "hint", []),
        ("remove its poet.greet", "its", []),
        ("remove table guest", "adjust", []),
        ("remove rule pay\nremove after tip", "after", []),
        ("remove guest poet\nremove adjust poet_bonus", "adjust", ["wage"]),
    ],
)
def test_anything_with_a_name_can_be_removed(line, kind, left):
    assert names(laid(line), kind) == left


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("remove phase morning", ["evening"]),
        ("phase noon after morning", ["morning", "noon", "evening"]),
        ("phase noon before morning", ["noon", "morning", "evening"]),
        ("remove phase morning\nphase noon after morning", ["noon", "evening"]),
        ("replace phase morning after evening", ["evening", "morning"]),
        ("replace phase morning", ["morning", "evening"]),
    ],
)
def test_the_round_follows_its_phases(text, expected):
    assert phases(laid(text)) == expected


def test_a_new_list_of_phases_outranks_an_earlier_placing():
    base = FAIR + "phase noon after morning\n"
    assert phases(laid("replace round noon, morning", base=base)) == ["noon", "morning"]
    assert phases(laid("replace round evening, morning", base=base)) == ["evening", "morning", "noon"]
    assert phases(laid("replace round evening", base=base)) == ["evening"]
    assert phases(laid("remove phase noon", base=base)) == ["morning", "evening"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("remove option turn.work", ["rest", "listen"]),
        ("remove option listen", ["work", "rest"]),
        ("option nap in turn", ["work", "rest", "listen", "nap"]),
        ("option work in turn\nremove option work", ["rest", "listen", "work"]),
    ],
)
def test_options_come_and_go(text, expected):
    assert options(laid(text)) == expected


def test_a_removed_option_takes_its_hooks():
    ruleset = laid("remove option rest")
    assert (names(ruleset, "before"), list(ruleset.removed)) == ([], ["turn.rest"])


def test_a_replaced_option_keeps_its_place():
    ruleset = laid("replace option work in turn\n  greet(poet, p)\nreplace option listen in turn")
    assert options(ruleset) == ["work", "rest", "listen"]
    assert inside(one(ruleset, "rule", "turn"), tree.Run) == ["greet", "recite"]


def test_a_bare_option_must_be_unique():
    base = FAIR + "rule night(p: player)\n  p chooses\n    option rest\n"
    assert "write 'turn.rest' or 'night.rest'" in fault("remove option rest", base=base)
    assert "no options left" in fault("remove option night.rest", base=base)


def test_requires_are_removed_from_options_choices_and_hooks():
    ruleset = laid(
        "remove require turn.work.awake\nremove require visit.open\nremove require turn.rest.tired"
    )
    assert inside(one(ruleset, "rule", "turn"), tree.Require) == ["poor"]
    assert inside(one(ruleset, "phase", "evening"), tree.Require) == []
    assert one(ruleset, "before", "turn.rest").body == ()


def test_extending():
    ruleset = laid("extend table town\n  elm 4\nextend graph road\n  elm: ash\nextend pool tokens: extra")
    assert cells(ruleset, "town")["elm"] == {"size": "4", "port": "false"}
    assert links(ruleset)[-1] == "elm-ash"
    assert [name.text for name in one(ruleset, "pool", "tokens").holders] == ["stock", "spent", "extra"]


def test_a_link_is_removed_either_way_round_and_can_be_put_back():
    assert links(laid("remove link road.cedar.ash")) == ["ash-birch", "birch-cedar"]
    back = laid("remove link road.cedar.ash", "builds on a\nextend graph road\n  cedar: ash")
    assert links(back) == ["ash-birch", "birch-cedar", "cedar-ash"]


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        ("set gaol = 1", "goal"),
        ("set brich.size = 1", "birch"),
        ("set birch.sise = 1", "size"),
        ("set twon.birch.size = 1", "town"),
        ("replace rule tunr", "turn"),
        ("replace guest peot", "poet"),
        ("replace option wrok in turn", "work"),
        ("remove gest poet", "guest"),
        ("remove rul pay", "rule"),
        ("remove scenario payd", "paid"),
        ("remove option lisen", "listen"),
        ("remove require turn.work.awak", "awake"),
        ("remove link road.ash.ceder", "cedar"),
        ("extend graph raod", "road"),
    ],
)
def test_changing_something_missing_suggests_a_name(line, meant):
    message = fault(line)
    assert message.startswith("a.rules:2: ")
    assert message.endswith(f"did you mean '{meant}'?")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("set wage = 3", "def 'wage' is not a constant; use 'adjust wage to ...' or 'replace def'"),
        ("set town.size = 3", "'town' is a table"),
        ("set a.b.c.d = 3", "'set' takes"),
        ("set goal = 1\nset goal = 2", "changed twice: here and at a.rules:2"),
        ("remove rule wage", "write 'remove def wage'"),
        ("remove const goal\nset goal = 1", "was removed by variant 'a' at a.rules:2"),
        ("remove link road.ash", "write 'remove link GRAPH.A.B'"),
        ("remove link town.ash.birch", "is not a graph"),
        ("remove require awake", "write 'remove require RULE.OPTION.NAME'"),
        ("extend table road", "graph 'road' is not a table"),
        ("replace after pay", "as NAME"),
        ("replace fixture pay", "there is no fixture 'pay'"),
        ("after pay as tip", f"already exists, at {place_of('after pay')}; use 'replace'"),
    ],
)
def test_faults(text, message):
    assert message in fault(text)


@pytest.mark.parametrize(
    "line",
    [
        "set secret = 2",
        "replace const secret = 2",
        "remove rule gossip",
        "option shout in gossip",
        "remove option whisper",
        "remove option wink",
        "set spy.rank = 2",
        "agent mole\n  rank 1",
        "remove guest thief",
        "phase later after hush",
    ],
)
def test_private_things_cannot_be_changed(line):
    more = """\
private table agent(rank: Int)
  spy 1
private guest thief
  fame 0, home ash
private option wink in turn
private phase hush after evening
"""
    assert " is private" in fault(line, base=FAIR + more)


def test_a_variant_may_reuse_a_private_name():
    ruleset = laid("const secret = 2", "builds on a\nset secret = 3\nprivate def goal = 1")
    assert [show(node.value) for node in each(ruleset, "const") if node.name.text == "secret"] == ["1", "3"]
    assert "goal" in names(ruleset, "def")


def test_removing_a_namesake_leaves_the_private_rules_calls():
    base = FAIR + "rule r\n  gossip(p1)\n"
    ruleset = laid("rule gossip", "builds on a\nremove rule gossip", base=base)
    assert inside(one(ruleset, "rule", "r"), tree.Run) == ["gossip"]
