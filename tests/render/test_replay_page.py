import pytest

import shogun_rules as sr
from shogun_rules.engine.api import inspect
from shogun_rules.engine.saves import recordings as saves
from shogun_rules.render.replay import Replay, Viewer
from shogun_rules.render.replay_page import replay_page
from support.browser import DESKTOP, PHONE
from support.games import play, play_on, state
from support.pictures import ISLES, OVERLAPS, isles
from support.settings import budget

ALL = Viewer(sees_all=True)
EVERY_COUNT = [(name, players) for name in ("senji", "edo") for players in sr.load(name).players]
# Steps 1 to 4 are round 1, of which the first two are the plan.
VOYAGE = ["offer 1", "offer 2", "sail middle", "sail middle", "offer 0", "offer 3", "sail east", "sail west"]
VOYAGE += ["offer 0", "offer 0", "sail middle", "sail middle"]


def page_of(game, viewer=ALL, finding=None):
    return replay_page(Replay(saves.read(saves.dumps(game, finding)), viewer))


@pytest.fixture
def opened(open_page, tmp_path):
    visits = []

    def open_(html, size=DESKTOP):
        path = tmp_path / f"{len(visits)}.html"
        path.write_text(html, encoding="utf-8")
        visits.append(open_page(path, size))
        visits[-1].page.wait_for_selector("body.ready")
        return visits[-1].page

    yield open_
    assert [(visit.errors, visit.requests) for visit in visits] == [([], [])] * len(visits)


def step_of(page):
    return int(page.input_value("#slider"))


def test_buttons_and_keys_step_by_decision_phase_and_round(opened):
    page = opened(page_of(play(isles().new_game(2, seed=1), *VOYAGE)))
    tour = [
        ("previous-decision", "ArrowLeft", 0),
        ("next-decision", "ArrowRight", 1),
        ("next-phase", "Shift+ArrowRight", 2),
        ("next-phase", "Shift+ArrowRight", 4),
        ("next-round", "PageDown", 8),
        ("previous-phase", "Shift+ArrowLeft", 6),
        ("previous-decision", "ArrowLeft", 5),
        ("previous-round", "PageUp", 4),
        ("end", "End", 12),
        ("next-round", "PageDown", 12),
        ("start", "Home", 0),
    ]
    for button, _, step in tour:
        page.click(f"#{button}", force=True)
        assert (step_of(page), page.inner_text("#step")) == (step, f"step {step} of 12"), button
    page.focus("#slider")  # Which must not move it twice.
    for _, key, step in tour:
        page.keyboard.press(key)
        assert step_of(page) == step, key


def test_the_slider_moves_the_board_the_story_and_the_scores(opened):
    page = opened(page_of(play(isles().new_game(2, seed=1), *VOYAGE)))

    def isle_of(player):
        boat = page.locator(f"#map g:has(> title:text-is('{player}, boats'))").bounding_box()
        names = page.locator("#map text").all()
        return min(names, key=lambda name: abs(name.bounding_box()["x"] - boat["x"])).text_content()

    assert (isle_of("p1"), isle_of("p2")) == ("West", "West")
    cursor = page.get_attribute("#cursor", "d")
    page.fill("#slider", "7")
    assert (isle_of("p1"), isle_of("p2")) == ("East", "Middle")
    assert page.inner_text("#moment") == "Round 2: sail"
    told = page.locator("#events .now").all_inner_texts()
    assert told[0].startswith("p1: Where to? → ")
    assert told[1:] == ["p1 sails to East.", "p1 gains 2 points, and has 3."]
    assert page.locator("#scores b").all_inner_texts() == ["3", "1"]
    assert page.get_attribute("#cursor", "d") != cursor
    assert page.locator("#panels > div").nth(1).locator("text").all_text_contents()[-2:] == ["Bid", "3"]


def test_the_chart_has_a_line_for_each_player_and_can_be_clicked(opened):
    page = opened(page_of(play(isles().new_game(2, seed=1), *VOYAGE)))
    lines = page.locator("#chart .line").all()
    heights = [line.evaluate("(line) => line.getBBox().height") for line in lines]
    assert heights[0] / heights[1] == pytest.approx(4 / 2)
    assert len({line.get_attribute("stroke-dasharray") for line in lines}) == 2
    page.click("#chart", position={"x": page.locator("#chart").bounding_box()["width"] - 3, "y": 50})
    assert step_of(page) == 12


def test_play_runs_to_the_end_and_the_address_names_a_step(opened):
    page = opened(page_of(play(isles().new_game(2, seed=1), *VOYAGE)))
    page.evaluate("location.hash = '#10'")
    page.wait_for_selector("#step:text-is('step 10 of 12')")
    page.click("#play")
    page.wait_for_selector("#step:text-is('step 12 of 12')")
    assert page.inner_text("#play") == "Play"
    page.wait_for_url("**/*#12")


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
@pytest.mark.parametrize(
    ("name", "players"),
    [("kuhn_poker", 2), *budget([("senji", 6), ("edo", 4)], EVERY_COUNT)],
)
def test_a_whole_game_is_small_fits_the_screen_and_has_no_overlap(opened, whole_games, name, players, size):
    game, html = whole_games(name, players)
    assert len(html.encode()) < 2_000_000
    page = opened(html, size)
    for key in ["PageDown"] * budget(2, game.round) + ["End"]:
        page.keyboard.press(key)
        assert page.locator("main").evaluate(OVERLAPS)["found"] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= size[0]
    assert step_of(page) == len(inspect(game).history.inputs())
    assert page.locator("#scores b").all_inner_texts() == list(map(str, game.result.scores.values()))


@pytest.fixture(scope="module")
def whole_games():
    made = {}

    def whole_game(name, players):
        if (name, players) not in made:
            game = play_on(sr.load(name).new_game(players, seed=4))
            made[name, players] = game, page_of(game)
        return made[name, players]

    return whole_game


def test_a_tap_enlarges_the_map_on_a_phone(opened):
    page = opened(page_of(sr.load("edo").new_game(2, seed=1)), PHONE)
    page.click("#map")
    assert page.locator("#map > svg").bounding_box()["width"] >= 1000
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE[0]


def test_markup_shows_as_text(opened):
    markup = "</script><b id=bold>&amp;</b><img src=x>"
    text = ISLES
    for words in ("Middle", "Hand", "Where to?"):
        text = text.replace(f'"{words}"', f'"{markup}"')
    text = text.replace('icon = "ship"', f'key = "{markup}"').replace("as site", "as water")
    game = play(isles(text=text).new_game(2, seed=1), *VOYAGE[:3])
    page = opened(page_of(game, finding=saves.Finding(markup, None)))
    assert page.locator("#bold, img").count() == 0
    for part in ("#map text", "#map title", "#panels", "#events .decision", "#events .event", "#verdict"):
        assert markup in "".join(page.locator(part).all_text_contents()), part


def test_a_finding_stands_at_the_last_step(opened):
    game = play(isles().new_game(2, seed=1), *VOYAGE[:3])
    page = opened(page_of(game, finding=saves.Finding("the boats collide", None)))
    assert step_of(page) == 3
    assert "the boats collide" in page.inner_text("#verdict")
    page.keyboard.press("ArrowLeft")
    assert page.is_hidden("#verdict")


def test_a_players_page_keeps_a_findings_message_back():
    game = play(isles().new_game(2, seed=1), *VOYAGE[:3])
    pages = [page_of(game, Viewer("p1"), saves.Finding(f"p2 bid {n}", None)) for n in (1, 2)]
    assert pages[0] == pages[1] != page_of(game, Viewer("p1"))


def assert_only_the_keeper_can_tell(games, keeper, others):
    for player in others:
        assert page_of(games[0], Viewer(player)) == page_of(games[1], Viewer(player)), player
    assert page_of(games[0], Viewer(keeper)) != page_of(games[1], Viewer(keeper))


def test_a_players_page_is_the_same_whatever_others_drew_bid_or_dithered():
    games = []
    for gem, plan in [("opal", ["offer 1"]), ("jade", ["dither", "dither", "dither", "offer 3"])]:
        game = isles().new_game(2, chance="manual")
        play(game, "draw ruby", f"draw {gem}", *(f"p2: {step}" for step in plan), "p1: offer 2", *VOYAGE[2:])
        games.append(game)
    assert_only_the_keeper_can_tell(games, "p2", ["p1", None])


def test_in_senji_it_is_the_same_whatever_offers_others_drafted_and_orders_they_gave():
    games = []
    for drafts, pick in [(0, 0), (2, -1)]:
        game = play_on(sr.load("senji").new_game(3, seed=1), until=lambda game: game.phase == "winter")
        for _ in range(drafts):
            for words in ("an offer", "Give", "Drop"):
                game.apply("green", next(o.action for o in game.prompt("green").options if words in o.text))
        game.expire()
        play_on(game, until=lambda game: game.phase == "spring")
        while game.phase == "spring":
            player = game.to_act[0]
            game.apply(player, game.actions(player)[pick if player == "green" else 0])
        games.append(game)
    assert len(inspect(games[1]).history.inputs()) == len(inspect(games[0]).history.inputs()) + 6
    assert state(games[0], "green")["order_at"] != state(games[1], "green")["order_at"]
    assert_only_the_keeper_can_tell(games, "green", ["red", None])


@pytest.mark.parametrize("name", ["senji", "edo"])
def test_two_resamples_give_their_player_one_page(name):
    game = play_on(sr.load(name).new_game(4, seed=1), until=lambda game: game.round == 2)
    player, other = game.players[:2]
    play_on(game, until=lambda game: game.phase in ("summer", "actions"))
    assert_only_the_keeper_can_tell([game.resample(player, seed) for seed in (1, 2)], other, [player])
