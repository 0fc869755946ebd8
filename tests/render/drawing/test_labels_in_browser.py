"""No label covers another, as Chromium measures them."""

import pytest

import shogun_rules as sr
from shogun_rules.render import board
from support.games import play_on, rules_of
from support.pictures import ISLES, OVERLAPS, isles
from support.rulesets import house_rule
from support.settings import budget


@pytest.fixture
def overlaps(open_page, tmp_path):
    (tmp_path / "blank.html").write_text("<!doctype html><body></body>")
    visit = open_page(tmp_path / "blank.html")

    def measure(svg):
        body = visit.page.locator("body")
        body.evaluate("(body, svg) => { body.innerHTML = svg }", svg)
        report = body.evaluate(OVERLAPS)
        assert report["measured"] > 1
        return report["found"]

    yield measure
    assert (visit.errors, visit.requests) == ([], [])


def test_the_measure_sees_an_overlap(overlaps):
    svg = '<svg width="99" viewBox="0 0 99 40"><text y="20">one</text><text x="9" y="25">two</text></svg>'
    assert overlaps(svg) == [["two", "one"]]


@pytest.mark.parametrize(
    ("name", "players"),
    budget(
        [("senji", 6), ("edo", 2), ("edo", 4), ("tic_tac_toe", 2), ("kuhn_poker", 2)],
        [(name, n) for name in ("senji", "edo", "tic_tac_toe", "kuhn_poker") for n in sr.load(name).players],
    ),
)
def test_through_a_game(overlaps, name, players):
    for seed in range(budget(1, 6)):
        game, drawn = sr.load(name).new_game(players, seed=seed), 0
        while not game.over:
            phase = game.phase
            play_on(game, seed + drawn, budget(150, 25), until=lambda game, phase=phase: game.phase != phase)
            drawn += 1
            if drawn % budget(3, 1) == 0 or game.over:
                assert overlaps(board(game, game.players[drawn % players])) == [], repr(game)


CROWDS = {
    "senji": """
after place_pieces
  for p in players
    for here in sea
      units[p, here] = 6
    retinue[p] = {}
  for hero in samurai
    retinue[red] += hero
    post[hero] = if hero.colour == colour.red then omi else south_sea
replace round nothing
phase nothing
  end crowded
""",
    "edo": """
after preparation
  for p in players, here in place
    samurai[p] += {here: 3}
  for here in city, lot in 1..here.lots
    buildings[here] += [fortress]
    builders[here] += [p1]
""",
}


@pytest.mark.parametrize(("name", "players"), [("senji", 6), ("edo", 2), ("edo", 4)])
def test_where_pieces_crowd(overlaps, tmp_path, name, players):
    game = sr.load(name, [house_rule(tmp_path, name, CROWDS[name])]).new_game(players, seed=1)
    assert overlaps(board(play_on(game) if name == "senji" else game)) == []


@pytest.mark.parametrize("shape", ["region", "water", "site", "square"])
@pytest.mark.parametrize("title", ["W" * 200, "東海道の長い名前の宿場町", "Широкая Жёлтая Щель", "i l i"])
def test_with_long_names_in_any_script(overlaps, shape, title):
    text = ISLES.replace("as site", f"as {shape}").replace('"Hand"', f'"{title}"')
    for name in ("West", "Middle", "East"):
        text = text.replace(f'"{name}"', f'"{title}"')
    extra = f'show more as fact for here in isle\n  panel = "{title}"\n  label = here.x\n  value = here'
    assert overlaps(board(isles(extra, text).new_game(2, seed=1), "p1")) == []


def test_in_plain_tables(overlaps):
    text = "table good\n" + "".join(f"  a_rather_long_good_{n}\n" for n in range(9))
    text += "state\n  store[player]: bag of good = good\n  price[good, player]: Int = 1000\n"
    text += "phase play\n  end over"
    assert overlaps(board(rules_of(text, players="8").new_game(8))) == []
