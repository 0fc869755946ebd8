"""People play Senji and Edo to the end in Chromium. A twin of the game, with a bot, says what they click."""

from random import Random

import pytest

import shogun_rules as sr
from shogun_rules.engine.api import inspect
from shogun_rules.lab.bots import decide, make_bot
from support.browser import DESKTOP, PHONE
from support.seats import Seat, open_page
from support.server import Server, planted
from support.settings import budget

SIZES = budget({"mixed": [DESKTOP, PHONE, DESKTOP]}, {"desktop": [DESKTOP] * 3, "phone": [PHONE] * 3})

# The second winter is so short that its clock runs out.
BRIEF_WINTER = """variant brief_winter of senji "A brief second winter"
replace phase winter
  turn_up_lots()
  negotiate for p in players within (if round == 2 then 2 else 3600) seconds
    talk(p)
  lapse_offers()
  settle_auctions()
"""
TWO_WINTERS = """after winter as early_end
  if round == 2 then end early "Two winters have passed."
"""
ONE_ROUND = 'variant one_round of edo "One round"\nset winning_power = 1\n'


class Party:
    """Takes each step in a browser, and in the twin."""

    def __init__(self, game, seats):
        self.game, self.seats, self._rng = game, seats, Random(1)
        self.board_clicks = 0

    def take(self, player, *actions):
        seat = self.seats[player]
        for action in map(str, actions):
            if place := self._place_for(player, action):
                # On a phone the name is so small that the click may fall on the ground beneath it.
                seat.click(f'.place.open[data-names="{place}"] text', force=True)
                self.board_clicks += 1
            else:
                seat.choose(action)
            self.game.apply(player, action)
        if seat.page.locator("[data-key=confirm]").count():
            seat.confirm()

    def _place_for(self, player, text):
        """A place on the map that this action names, and no other does."""
        actions = self.game.actions(player)
        (action,) = (one for one in actions if str(one) == text)
        if action.types not in (("place",), ("space",)):
            return None
        is_alone = sum(action.arguments[0] in one.arguments for one in actions) == 1
        return is_alone and f"{action.types[0]}:{action.arguments[0]}"

    def play_until(self, done):
        game, stage = self.game, None
        while not (game.over or done(game)):
            player = game.to_act[0]
            if stage != (game.round, game.phase):
                stage = game.round, game.phase
                assert self.seats[player].fits(), stage
            is_talking = inspect(game).block_kind == "negotiate"
            self.take(player, "finish" if is_talking else decide(make_bot("greedy"), game, player, self._rng))

    def check_the_end(self):
        result = self.game.result
        for player, seat in self.seats.items():
            seat.wait_for("#closing", result.text)
            assert seat.texts(".standings b") == [
                str(n) for n in sorted(result.scores.values(), reverse=True)
            ]
            assert ("you" in seat.text("#question").lower()) == (player in result.winners)
            told = [event.text.lower() for event in self.game.events(player)]
            assert [line.lower() for line in seat.texts("#events li")] == told
            assert seat.fits()
        assert self.board_clicks


@pytest.fixture
def party_at(chromium, tmp_path):
    errors, pages, servers = [], [], []

    def party(variant, players, sizes, first_phase):
        """The quick tests leave the set-up to bots, and sit down at `first_phase`."""
        (tmp_path / "variant.rules").write_text(variant)
        game = sr.load(tmp_path / "variant.rules").new_game(players, seed=4)
        rng = Random(1)
        while budget(game.phase != first_phase, False):
            game.apply(game.to_act[0], decide(make_bot("greedy"), game, game.to_act[0], rng))
        keys = planted(tmp_path, game).seats
        servers.append(Server(tmp_path))
        for key, size in zip(keys.values(), sizes, strict=False):
            pages.append(open_page(chromium, f"{servers[0].url}seats/{key}", errors, size))
        return Party(game, dict(zip(keys, map(Seat, pages), strict=True)))

    yield party
    for page in pages:
        page.close()
    for server in servers:
        with server:
            assert errors == []


def own_cards(game, player):
    held = game.view(player)["state"]["cards"][player]["items"]
    return [card for card in held if card.startswith(player) and not card.endswith("support_0")]


@pytest.mark.parametrize("sizes", SIZES.values(), ids=SIZES)
def test_three_people_play_senji_with_a_deal_a_bid_and_the_clock_running_out(party_at, sizes):
    party = party_at(BRIEF_WINTER + budget(TWO_WINTERS, ""), 3, sizes, "winter")
    game, seats = party.game, party.seats
    giver, taker, bidder = game.players
    party.play_until(lambda game: game.phase == "winter")

    gift, wish = own_cards(game, giver)[0], own_cards(game, taker)[0]
    party.take(
        giver, f"make_offer {taker} secretly", f"give {gift}", "ask_for_card", f"ask {wish}", "propose"
    )
    seats[taker].wait_for("#unavailable", "First accept or decline the offers made to you.")
    party.take(taker, f"accept {giver}")
    seats[giver].page.wait_for_selector(f'.own [data-names~="diplomacy_card:{wish}"]')
    lot = next(action for action in game.actions(bidder) if action.name == "bid_on")
    party.take(bidder, lot, f"bid {own_cards(game, bidder)[0]}")
    seats[giver].wait_for("#events li", "puts a card under")

    party.play_until(lambda game: (game.round, game.phase) == (2, "winter"))
    game.expire()
    (ran_out,) = (event.text for event in game.events(None) if event.kind == "time_ran_out")
    for seat in seats.values():
        seat.wait_for("#events li", ran_out)
    party.play_until(lambda game: False)

    party.check_the_end()


@pytest.mark.parametrize("sizes", SIZES.values(), ids=SIZES)
def test_two_people_play_edo_and_one_changes_a_confirmed_plan(party_at, sizes):
    party = party_at(budget(ONE_ROUND, 'variant whole of edo "The whole game"\n'), 2, sizes, "planning")
    game, seat = party.game, party.seats["p1"]
    party.play_until(lambda game: game.phase == "planning")
    twin, plan = game.copy(), []
    while "p1" in twin.to_act:
        plan.append(str(twin.actions("p1")[0]))
        twin.apply("p1", plan[-1])
    seat.choose(*plan)
    seat.confirm()

    seat.click("#undo")
    assert len(seat.texts("#draft li")) == 9
    seat.click('[data-key="step 2"]')
    seat.choose("assign 1")
    seat.confirm()

    assert plan[2] == "assign 0"
    for action in [*plan[:2], "assign 1", *plan[3:]]:
        game.apply("p1", action)
    party.play_until(lambda game: False)
    party.check_the_end()
