"""The host's page and a seat's, in Chromium."""

import pytest

from shogun_rules.sources.catalogue import shipped
from support.browser import DESKTOP, PHONE
from support.games import rules_of
from support.seats import Seat, open_page
from support.server import COUNTING, Server, planted

MARKUP = "<img src=x onerror=alert(1)>"
OWN_GAME = """game purse "The <b>purse</b>"
players 2
round play
state coins[player]: Int = 3
phase play
  for p in players
    p chooses amount from 0..5 as spend "How many <i>coins</i>?"
      require afford: amount <= coins[p] "You have too few coins."
    coins[p] -= amount
  if round == 9 then end done
"""


@pytest.fixture
def visit(chromium):
    errors, pages = [], []

    def open_(address, size=DESKTOP):
        pages.append(open_page(chromium, address, errors, size))
        return pages[-1]

    yield open_
    for page in pages:
        page.close()
    # The browser itself reports a refused request, and a socket that it could not open.
    assert [error for error in errors if "ERR_CONNECTION" not in error and "409" not in error] == []


@pytest.fixture
def sit(server, visit):
    return lambda key, size=DESKTOP: Seat(visit(f"{server.url}seats/{key}", size))


def test_the_host_sets_a_table_and_plays_a_bot_by_clicking_the_board(server, visit):
    host = visit(server.url, PHONE)
    host.get_by_label("Tic-tac-toe").check()
    host.wait_for_selector("#new .primary:enabled")
    host.get_by_label("Who plays p2").select_option("greedy")
    host.get_by_label("The name of p1").fill("Ann")
    host.get_by_role("button", name="Set the table").click()
    address = host.get_by_label("Open: Ann (p1)").first.get_attribute("href")
    assert host.evaluate("document.documentElement.scrollWidth") <= PHONE[0]

    seat = Seat(visit(address, PHONE))
    while seat.page.wait_for_selector(".place.open, [data-key=replay]").get_attribute("href") is None:
        seat.click(".place.open")

    with seat.page.expect_popup() as opened:
        seat.click("[data-key=replay]")
    opened.value.wait_for_selector("#events li")
    with seat.page.expect_popup() as opened:
        seat.click("#rules")
    assert "Tic-tac-toe" in opened.value.locator("h1").first.text_content()


@pytest.mark.parametrize("game", [game.name for game in shipped() if game.example])
def test_every_example_can_be_played(server, sit, game):
    count, players = next(iter(server.ask("GET", f"/api/games/{game}").body["players"].items()))
    table = server.table(game, int(count), bots=dict.fromkeys(players[1:], "random"))
    seat = sit(table["seats"][players[0]], PHONE)
    seat.page.wait_for_selector("#options button")
    before = server.update(table["seats"][players[0]])["cursor"]

    while server.update(table["seats"][players[0]])["cursor"] == before:
        seat.click("#options button, [data-key=confirm]")

    assert seat.fits()
    assert seat.text("#refusal") == ""


def test_a_click_anywhere_in_a_column_picks_it_and_a_dead_connection_is_replaced(server, visit):
    keys = server.table("connect_four")["seats"]
    page, sockets = visit(server.url), []
    page.route_web_socket("**/socket*", lambda route: sockets.append(route.connect_to_server()))
    page.clock.install()
    page.goto(f"{server.url}seats/{keys['p1']}")
    seat = Seat(page)

    seat.click('.place[data-names~="cell:c5"]')
    seat.wait_for("#events li", "P1 drops a disc into column 3.")
    assert seat.texts("#events .chose:visible") == []

    sockets[0].on_message(lambda _: None)  # From now on, nothing gets through.
    server.act(keys["p2"], "drop 7")
    page.clock.run_for(35_000)
    seat.wait_for("#events li", "P2 drops a disc into column 7.")


def test_a_click_on_part_of_an_option_only_narrows_the_list(server, sit):
    seat = sit(server.table("hanabi")["seats"]["p1"])

    seat.click(".panel:not(.own, .other) .card.open")

    assert len(seat.texts("#options button")) == 1
    assert seat.text("#options button").startswith("Tell p2 which cards are")


def test_by_keyboard_a_player_acts_undoes_and_talks(server, sit):
    one, two = map(sit, server.table()["seats"].values())
    keys = one.page.keyboard

    while one.page.evaluate("document.activeElement.dataset.key") != "mark a1":
        keys.press("Tab")
    keys.press("ArrowRight")
    second = one.page.evaluate("document.activeElement.dataset.key")
    keys.press("Enter")
    two.wait_for("#question", "Mark a square.")
    assert (len(two.texts("#options button")), two.texts(f'[data-key="{second}"]')) == (8, [])

    one.settle()
    keys.press("u")
    two.wait_for("#question", "Waiting for P1")
    one.settle()
    keys.press("t")
    keys.type("Sorry, not that one")
    keys.press("Enter")
    two.wait_for("#lines", "P1: Sorry, not that one")
    assert two.text("#unread") == "1"


def test_names_and_talk_stay_text(server, sit):
    table = server.table()
    one, watcher = sit(table["seats"]["p1"]), sit(table["spectator"])

    one.click("#you")
    one.page.fill("#name", MARKUP)
    one.page.keyboard.press("Enter")
    server.post(table["seats"]["p1"], "talk", text=MARKUP)

    watcher.wait_for("#lines", MARKUP)
    watcher.wait_for("#question", f"Waiting for {MARKUP}")
    assert watcher.page.locator("img, #options button, #say:not([hidden])").count() == 0


def test_a_double_click_takes_one_step_and_a_slow_click_is_not_lost(tmp_path, visit):
    listing = planted(tmp_path, rules_of(COUNTING).new_game(2))
    with Server(tmp_path) as server:
        seat = Seat(visit(f"{server.url}seats/{listing.seats['p1']}"))
        seat.choose("add 1")

        # The second click comes after the next question, with its own good token, is there.
        seat.page.locator("#options button").hover()
        seat.page.mouse.down(click_count=2)
        seat.page.mouse.up(click_count=2)
        seat.settle()
        assert server.update(listing.spectator)["view"]["state"]["count"] == 1

        seat.page.mouse.down()
        server.post(listing.seats["p2"], "talk", text="An update between the press and the release")
        seat.wait_for("#lines", "An update")
        seat.page.mouse.up()
        seat.settle()
        assert server.update(listing.spectator)["view"]["state"]["count"] == 2


def test_an_authors_game_plays_from_tables_and_outlives_a_restart(tmp_path, visit):
    path = tmp_path / "purse.rules"
    path.write_text(OWN_GAME)
    with Server(tmp_path, path) as server:
        host = visit(server.url)
        one, two = server.table("purse")["seats"].values()
        seat = Seat(visit(f"{server.url}seats/{one}"))
        assert (seat.text("#title"), seat.text("#question")) == ("The <b>purse</b>", "How many <i>coins</i>?")
        assert "You have too few coins." in seat.text("#unavailable")
        seat.choose("spend 2")
        server.post(two, "talk", text="Hm")

        server.kill()
        seat.wait_for("#connection", "dropped")
        server.start()
        server.act(two, "spend 3")

        seat.wait_for("#moment", "Round 2")
        assert seat.texts("#near td") == ["1", "0"]
        assert (len(seat.texts("#events li")), seat.texts("#lines li")) == (
            len(server.update(one)["events"]),
            ["P2: Hm"],
        )
        path.write_text(OWN_GAME.replace("coins[p] -=", "cons[p] -="))
        host.locator("#mistake", has_text="purse.rules:9").wait_for()


def test_a_card_that_has_only_a_number_is_played_by_clicking_it(server, sit):
    seat = sit(server.table("hanabi")["seats"]["p1"])

    seat.click('.own .card.open:has-text("2:")')

    # With every clue token left, no card may be discarded. A clue about 2s is not about this card.
    seat.wait_for("#events li", "P1 plays the")
    assert seat.texts("#events .chose") == ["P1 chooses play 2."]
