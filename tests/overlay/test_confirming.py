import pytest

from shogun_rules.validation.assumptions import assumptions
from shogun_rules.validation.diff import diff
from support.layers import FAIR, fault, laid

BASE = (
    FAIR
    + """
assumed "Ties share."
rule duel assumed
  assumed "Left first."
  assumed "No rematch."
option nap in turn assumed
  require late: round > 2 assumed
"""
)


def listed(*variants):
    return {f"{found.kind} {found.name}: {found.text}" for found in assumptions(laid(*variants, base=BASE))}


@pytest.mark.parametrize(
    ("line", "cleared"),
    [
        ("const goal", {"const goal: 60"}),
        ("cell guest.poet.fame", {"cell guest.poet.fame: 3"}),
        ("cell poet.fame", {"cell guest.poet.fame: 3"}),
        ("town cedar", {"town cedar: size 1, port false"}),
        ("table guest", {"cell guest.poet.fame: 3", "cell guest.smith.fame: 1"}),
        ('ruling "Ties share."', {"ruling : Ties share."}),
        ('ruling duel "No rematch."', {"ruling duel: No rematch."}),
        ("rule duel", {"rule duel: rule duel", "ruling duel: Left first.", "ruling duel: No rematch."}),
        ("require turn.nap.late", {"require turn.nap.late: round > 2"}),
        ("option turn.nap", {"option turn.nap: ", "require turn.nap.late: round > 2"}),
    ],
)
def test_confirm_clears_just_the_marks_that_it_names(line, cleared):
    assert listed(f"confirm {line}") == listed() - cleared
    assert cleared <= listed()
    assert {change.verb for change in diff(laid(base=BASE), laid(f"confirm {line}", base=BASE))} == {
        "confirmed"
    }


def test_it_does_not_vouch_for_another_variants_value():
    assert "const goal: 50" in listed("confirm const goal", "set goal = 50 assumed")


def test_it_outlives_the_removal_of_its_subject():
    assert listed("confirm rule duel", "remove rule duel") == listed("remove rule duel")


def test_a_misspelt_name_is_refused():
    assert "there is no const 'gaol' to confirm; did you mean 'goal'?" in str(fault("confirm const gaol"))


def test_a_reworded_ruling_is_a_warning():
    [warning] = laid('confirm ruling duel "Right first."', base=BASE).warnings
    assert "confirms nothing" in warning.message
