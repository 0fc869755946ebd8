import pytest

from shogun_rules.overlay.layering import overlay
from shogun_rules.sources.finding import gather
from shogun_rules.validation.diff import diff
from support.layers import FAIR, laid


def by_variant(text):
    return [str(difference) for difference in diff(laid(), laid(text))]


def by_edit(old, new):
    assert old in FAIR
    return [str(difference) for difference in diff(laid(), laid(base=FAIR.replace(old, new)))]


def test_a_difference_has_fields():
    changed, confirmed = diff(laid(), laid("set goal = 40"))
    assert (changed.verb, changed.kind, changed.name) == ("changed", "const", "goal")
    assert (changed.before, changed.after, str(changed.place)) == ("60", "40", "a.rules:2")
    assert (str(changed), str(confirmed)) == ("goal: 60 → 40", "goal: no longer assumed")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("set ash.size = 3", []),
        ("set ash.size = 4", ["town.ash.size: 3 → 4"]),
        ("set poet.fame = 3", ["guest.poet.fame: no longer assumed"]),
        ("const more = 1", ["const added: more = 1"]),
        ("town elm\n  size 4", ["town added: elm (size 4, port false)"]),
        ("remove guest smith", ["guest removed: smith (fame 1, home birch)", "adjust removed: wage"]),
        ("remove link road.ash.cedar", ["link removed: road.ash.cedar"]),
        ("extend graph road\n  cedar: cedar, ash", ["link added: road.cedar.cedar"]),
        ("extend pool tokens: more", ["pool tokens: stock, spent → stock, spent, more"]),
        ("replace players 3..5", ["players: 2..4 → 3..5"]),
        ("replace round evening", ["round: morning, evening → evening"]),
        ("score points", ["score added: points"]),
        ("option nap in turn", ["option added: turn.nap\n  + option nap"]),
        ("remove option listen", ["option removed: turn.listen"]),
        ("invariant calm: true", ["invariant added: calm\n  + invariant calm: true"]),
        ("scenario more\n  expect true", ["scenario added: more"]),
        ('assumed "Ties share."', ["ruling added: Ties share."]),
        (
            "replace def wage(p: player) = 3",
            ["def changed: wage\n  - def wage(p: player) = 2\n  + def wage(p: player) = 3"],
        ),
    ],
)
def test_what_a_variant_changes(text, expected):
    assert by_variant(text) == expected


def test_a_changed_rule_has_its_text_before_and_after():
    (changed,) = diff(laid(), laid("replace rule pay(p: player)\n  points[p] += 5"))
    assert changed.before == "rule pay(p: player)\n  points[p] += wage(p)"
    assert str(changed).splitlines() == [
        "rule changed: pay",
        "    rule pay(p: player)",
        "  -   points[p] += wage(p)",
        "  +   points[p] += 5",
    ]


def test_a_changed_option_is_not_a_changed_rule():
    (changed,) = by_variant("remove require work.poor")
    assert changed.startswith("option changed: turn.work\n")
    assert "  -   require poor: points[p] < 10" in changed


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ('"Points that win."', '"Enough."', ['description changed: goal: "Points that win." → "Enough."']),
        ('"A harbour."', "", ['description changed: town birch: "A harbour." → ""']),
        ('"The fair"', '"A fair"', ["title: The fair → A fair"]),
        ("private const", "const", ["secret: no longer private"]),
        (
            "ash    3\n",
            "ash    3 false assumed\n",
            ["town.ash.size: now assumed", "town.ash.port: now assumed"],
        ),
        ("false)", "false, age: Int = 0)", ["column added: town.age (Int = 0)"]),
        ("fame: Int", "fame: Int?", ["column guest.fame: Int → Int?"]),
        ("it * 2", "it * 3", ["adjust changed: wage\n  - adjust wage to it * 2\n  + adjust wage to it * 3"]),
    ],
)
def test_what_an_edit_changes(old, new, expected):
    assert by_edit(old, new) == expected


def test_order_matters_for_rows_and_for_adjustments_of_one_def():
    smith = "guest smith\n  fame 1, home birch\n  adjust wage to it * 2\n"
    moved = FAIR.replace(smith, "").replace("guest poet", smith + "guest poet")
    assert [str(difference) for difference in diff(laid(), laid(base=moved))] == [
        "order changed in table guest: poet, smith → smith, poet",
        "order changed in adjust wage: poet_bonus, #2 (smith) → #2 (smith), poet_bonus",
    ]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("rule pay(p: player)\n", "# Pay day.\n\nrule   pay( p : player )  # now\n"),
        ("  cedar  1  assumed\n", "town cedar assumed\n  port false, size 1\n"),
        ("ash: birch, cedar\n  birch: cedar", "cedar: birch, ash\n  birch: ash"),
        ("def wage(p: player) = 2", "def wage(p: player)\n  return 2"),
        ("stock, spent\n", "spent, stock\n"),
        ("    option rest\n      recite(p)\n", "option rest in turn\n  recite(p)\n"),
    ],
)
def test_spelling_is_no_difference(old, new):
    assert by_edit(old, new) == []


def test_a_bags_items_have_no_order():
    assert diff(laid("const b = {ash: 2, birch}"), laid("const b = {birch, ash: 2}")) == []


def test_moving_a_rule_to_another_file_is_no_difference(tmp_path):
    rule = "rule pay(p: player)\n  points[p] += wage(p)\n"
    (tmp_path / "game.rules").write_text(FAIR.replace(rule, 'include "pay.rules"\n'))
    (tmp_path / "pay.rules").write_text(rule)
    assert diff(laid(), overlay(gather(tmp_path))) == []
