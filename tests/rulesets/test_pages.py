"""What the games' pages promise about the shipped rules."""

import re
from itertools import takewhile
from pathlib import Path

import pytest

import shogun_rules as sr
from shogun_rules.sources.catalogue import shipped

ROOT = Path(__file__).parents[2]
GAMES = [game for game in shipped() if not game.example]


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.name)
def test_a_page_names_every_action_and_variant(game):
    page = (ROOT / "docs" / "games" / f"{game.name}.md").read_text(encoding="utf-8")
    names = {action.name for action in sr.load(game.name).actions} | {v.name for v in game.variants}

    assert names - set(re.findall(r"`(\w+)", page)) == set()


def test_all_variants_but_the_errata_fit_in_15_lines_without_their_scenarios():
    def length(path):
        lines = path.read_text(encoding="utf-8").splitlines()
        return len(list(takewhile(lambda line: not re.match(r"(\w+ )?scenario ", line), lines)))

    variants = sorted(ROOT.glob("rulesets/*/variants/*.rules"))

    assert [path.stem for path in variants if length(path) > 15] == ["designer_errata"]
