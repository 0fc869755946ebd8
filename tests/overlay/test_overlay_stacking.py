"""Several variants at once."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shogun_rules.errors import RulesError
from shogun_rules.overlay.layering import overlay
from shogun_rules.sources.bundle import Bundle
from shogun_rules.syntax import tree
from shogun_rules.syntax.printer import show
from shogun_rules.validation.diff import diff
from support.layers import bundle_of, cells, each, fault, faults, inside, laid, names, one, phases

NEW_TOWNS = "replace table town(size: Int)\n  ash 1\n  birch 1"
NEW_TURN = "replace rule turn(p: player)\n  p chooses\n    option work\n    option rest"

CONFLICTS = [
    ("set goal = 40", "set goal = 50"),
    ("set goal = 40", "set goal = 40"),
    ("set goal = 40", "remove const goal"),
    ("set ash.size = 1", "set town.ash.size = 2"),
    ("set ash.size = 1", "replace town ash\n  size 2"),
    ("set ash.size = 1", "remove town ash"),
    ("set ash.size = 1", NEW_TOWNS),
    ("set cedar.size = 1", NEW_TOWNS),
    ("town elm\n  size 1", NEW_TOWNS),
    ("town elm\n  size 1", "town elm\n  size 2"),
    ("const more = 1", "def more = 2"),
    ("option nap in turn", "option nap in turn"),
    ("option nap in turn", "remove rule turn"),
    ("remove option work", NEW_TURN),
    ("replace option work in turn", "remove require work.awake"),
    ("remove require work.awake", "remove rule turn"),
    ("remove adjust poet_bonus", "remove guest poet"),
    ("replace option listen in turn", "remove guest poet"),
    ("after pay\n  stop", "remove rule pay"),
    ("adjust wage by 1", "remove def wage"),
    ("before turn.work\n  stop", "remove option work"),
    ("remove link road.ash.birch", "replace graph road of town"),
    ("extend pool tokens: more", "remove pool tokens"),
    ("replace players 2", "replace players 3"),
]

COMPATIBLE = [
    ("set goal = 40", "set ash.size = 1"),
    ("set ash.size = 1", "set ash.port = true"),
    ("remove option work", "remove option rest"),
    ("remove require work.awake", "remove require work.poor"),
    ("option nap in turn", NEW_TURN),
    ("after pay\n  stop", "replace rule pay(p: player)"),
    ("extend graph road\n  ash: ash", "extend graph road\n  birch: birch"),
    ("phase noon after morning", "remove phase morning"),
    ("phase noon after morning", "replace round evening, morning"),
    ("rule r\n  pay(p1)", "remove rule pay"),
    ("remove scenario paid", "remove scenario paid"),
]


@pytest.mark.parametrize(("first", "second"), [*CONFLICTS, *(pair[::-1] for pair in CONFLICTS)])
def test_a_conflict_names_both_places_in_either_order(first, second):
    message = fault(first, second)
    assert "a.rules:2" in message
    assert "b.rules:2" in message


def test_the_conflict_says_what_to_do():
    assert fault("set goal = 40", "set goal = 50") == (
        "b.rules:2: variant 'b' sets const 'goal', but variant 'a' sets it at a.rules:2; "
        "use only one of them, or write 'builds on a' in 'b'"
    )


@pytest.mark.parametrize(("first", "second"), COMPATIBLE)
def test_unrelated_changes_give_one_game_in_either_order(first, second):
    assert diff(laid(first, second), laid(second, first)) == []
    assert diff(laid(), laid(first, second)) != []


def test_building_on_a_variant_allows_changing_its_work_even_indirectly():
    ruleset = laid(
        "set goal = 40\ntown elm\n  size 1", "builds on a", "builds on b\nset goal = 30\nset elm.size = 2"
    )
    assert (show(one(ruleset, "const", "goal").value), cells(ruleset, "town")["elm"]["size"]) == ("30", "2")
    assert [header.name.text for header in ruleset.variants] == ["a", "b", "c"]


def test_two_variants_that_build_on_a_third_still_conflict():
    assert "b.rules:3" in fault("set goal = 40", "builds on a\nset goal = 30", "builds on a\nset goal = 20")


def test_changing_what_an_unrelated_variant_added_is_a_conflict():
    assert "builds on a" in fault("const more = 1", "set more = 2")


def test_links_to_a_row_that_an_unrelated_variant_removes_are_a_conflict():
    assert "b.rules:3" in fault("remove town ash", "extend graph road\n  birch: ash")


def test_building_on_a_variant_that_is_not_laid_first():
    assert faults("builds on b", "") == ["a.rules:2: no variant 'b' is laid before this one"]


def test_hooks_options_and_phases_follow_the_order_of_the_variants():
    ruleset = laid(*(f"after pay as {n}\noption {n} in turn\nphase {n} after morning" for n in ("x", "y")))
    assert names(ruleset, "after") == ["tip", "x", "y"]
    assert inside(one(ruleset, "rule", "turn"), tree.Option)[-2:] == ["x", "y"]
    assert phases(ruleset) == ["morning", "x", "y", "evening"]


def test_scenarios_of_one_name_are_kept_apart():
    assert names(laid("scenario paid\nscenario own", "scenario own"), "scenario") == [
        "paid",
        "a.paid",
        "own",
        "b.own",
    ]
    assert names(laid("replace scenario paid", "replace scenario paid"), "scenario") == ["paid", "b.paid"]
    assert names(laid("scenario paid", "builds on a\nremove scenario paid"), "scenario") == ["paid"]
    assert "declared twice" in fault("scenario paid\nscenario paid")


def test_a_variant_of_another_game_is_refused():
    game, variant = bundle_of("").layers
    stranger = variant._replace(files=(variant.files[0]._replace(text="variant a of feast\n"),))
    with pytest.raises(RulesError, match="'a' is a variant of 'feast', not of 'fair'"):
        overlay(Bundle((game, stranger)))


LINES = sorted(
    {line for pair in CONFLICTS + COMPATIBLE for line in pair}
    | {"builds on a", "remove table town", "replace const town = 1", "replace table turn", "fixture pay"}
    | {
        "replace guest poet\n  fame 1, home ash\n  option listen in turn\n  table inner\n    x",
        "remove inner x",
    }
    | {"private rule turn", "replace scenario paid", "remove players all", "remove round morning"}
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.lists(st.sampled_from(LINES), max_size=4).map("\n".join), max_size=3))
def test_any_mix_of_changes_gives_unique_names_or_a_located_fault(variants):
    with suppress(RulesError):
        ruleset = laid(*variants)
        kinds = ("const", "state", "table", "def", "rule", "phase")
        public = [node.name.text for kind in kinds for node in each(ruleset, kind) if not node.private]
        assert len(public) - len(ruleset.namesakes) <= len(set(public))
        assert all(map(str, diff(laid(), ruleset)))
