"""A rule without a description, in English. Each sentence must say what the rule does, and no more."""

import pytest

from shogun_rules.render.rulebook import rulebook
from support.orchard import orchard

SENTENCES = {
    "[q for q in players where coins[q] > 3]": "The result is each player whose coins are more than 3.",
    "highest(q for q in players by coins[q])": "The result is each player with the highest coins.",
    "first(f for f in fruit where f != pear)": "The result is the first fruit that is not pear.",
    "count(f.sweet for f in fruit)": "The result is 1 for each fruit where “sweet” holds for the fruit.",
    "sum(f.price for f in fruit)": "The result is the total of the price of the fruit, for each fruit.",
    "any(f.price > 2 for f in fruit)": "This holds if there is some fruit whose price is more than 2.",
    "not any(f.price > 2 for f in fruit)": "This holds if there is no fruit whose price is more than 2.",
    "all(f.price > 2 for f in fruit)": "This holds if for each fruit, the price of the fruit is more than 2.",
    "not all(f.price > 2 for f in fruit)": "This holds if there is some fruit whose price is at most 2.",
    "not (round < 2 and round != 0)": "This holds if the round is at least 2 or the round is 0.",
    "round > 1 and (round == 2 or round == 3)": (
        "This holds if the round is more than 1 and (the round is 2 or the round is 3)."
    ),
    "not (store[p1] contains {pear})": "This holds if the store of player 1 does not hold pear.",
    "not is_ripe(pear)": "This holds if pear is not ripe.",
    "any(coins[a] > coins[b] for a in players, b in players)": (
        "This holds if there is some player A and some player B where the coins of player A are more than "
        "the coins of player B."
    ),
}


@pytest.fixture(scope="module")
def passages(tmp_path_factory):
    lines = [f"def example_{number} = {formula}" for number, formula in enumerate(SENTENCES)]
    lines += [
        "def is_ripe(f: fruit) = f.sweet",
        "def buyers: list of player = players",
        "adjust buyers to [p for p in it where coins[p] > 0]",
    ]
    book = rulebook(orchard(tmp_path_factory.mktemp("orchard"), "\n".join(lines)))
    return {passage.key: passage for passage in book.walk()}


@pytest.mark.parametrize(("number", "sentence"), list(enumerate(SENTENCES.values())))
def test_a_formula_in_english(passages, number, sentence):
    assert [step.text for step in passages[f"rule-example_{number}"].steps] == [sentence]


def test_an_adjustment_that_narrows_a_list(passages):
    (step,) = passages["rule-adjust-buyers"].steps
    assert step.text == "“Buyers” becomes each player in the usual result whose coins are more than 0."
