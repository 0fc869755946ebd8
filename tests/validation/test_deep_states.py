"""The playtest must get far into the real games. Each invariant here denies a reachable position."""

import pytest

from shogun_rules.sources.finding import gather
from shogun_rules.validation.playtest import playtest
from support.rulesets import house_rule
from support.settings import budget


@pytest.mark.parametrize(
    ("game", "position"),
    [
        ("senji", "round >= 8 and battlefield != none and units[defender, battlefield] > 0"),
        ("senji", "round > 0 and any(size(provinces_of(p)) == 0 for p in players)"),
        ("edo", "any(size(buildings[here]) == here.lots for here in places_of(capital))"),
        ("edo", "size(special_deck) == 0"),
    ][budget(3, 0) :],
    ids=["a late battle", "a player with no province", "a full capital", "an empty deck"][budget(3, 0) :],
)
@pytest.mark.parametrize("engine", budget(["native"], ["native", "python"]))
def test_the_search_reaches(game, position, engine, tmp_path, monkeypatch):
    monkeypatch.setattr("shogun_rules.validation.playtest.shrinking.SHRINKING_WORK", 0)
    variant = house_rule(tmp_path, game, f"invariant out_of_reach: not ({position})")

    failure = playtest(gather(variant, (), ()), engine=engine).failure

    assert "'out_of_reach' does not hold" in failure.finding.message
