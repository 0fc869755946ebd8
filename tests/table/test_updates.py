"""What each client is told, and that none of it depends on a secret."""

import copy
import json
import random

import pytest

import shogun_rules as sr
from shogun_rules.table import Table
from support.games import rules_of
from support.market import Watch, click, table_at, winter
from support.settings import budget


class Client:
    """Keeps its view and events by the updates alone, and ignores one that has nothing new."""

    def __init__(self, table, player):
        self.table, self.player, self.received = table, player, [table.update(player)]
        self.view, self.events = copy.deepcopy(self.last["view"]), list(self.last["events"])

    @property
    def last(self):
        return self.received[-1]

    def poll(self):
        update = json.loads(json.dumps(self.table.update(self.player, self.last["cursor"])))
        if update["cursor"] == self.last["cursor"]:
            assert (update["events"], update["steps"]) == ([], [])
            assert all(update[key] == self.last[key] for key in ("view", "prompt", "undo_token"))
            return
        self.received.append(update)
        self.events[update["events_from"] :] = update["events"]
        for change in (change for step in update["steps"] for change in step["changes"]):
            *keys, last = change["path"]
            holder = self.view
            for key in keys:
                holder = holder[key]
            assert holder[last] == change["before"]
            holder[last] = copy.deepcopy(change["after"])


@pytest.mark.parametrize("name", ["market", "senji", "edo", "hanabi"])
def test_clients_keep_up_by_changes_alone_through_undo_bots_and_the_clock(name):
    table = table_at() if name == "market" else Table(sr.load(name).new_game(3, 1), seed=1)
    game, rng = table.game, random.Random(2)
    table.set_bot(game.players[2], "greedy")
    clients = [Client(table, player) for player in (*game.players[:2], None)]
    for _ in range(budget(50, 3000)):
        table.run_bots()
        if game.over:
            break
        player = rng.choice([player for player in game.to_act if player != game.players[2]])
        acted = False
        if rng.random() < 0.3 and game.can_undo(player):
            table.undo(player)
        elif rng.random() < 0.1 and game.time_limit:
            table.expire()
        else:
            table.act(player, rng.choice(game.prompt(player).options).token)
            acted = True
        client = rng.choice(clients)
        client.poll()
        prompt = game.prompt(client.player, unavailable=True)
        assert client.last["prompt"] == (prompt and prompt.to_json())
        assert client.last["view"] == game.view(client.player)
        if client.player == player and acted:
            assert bool(client.last["undo_token"]) == game.can_undo(player)

    for client in clients:
        client.poll()
        assert client.view == game.view(client.player)
        assert client.events == [event.to_json() for event in game.events(client.player)]


def test_each_step_tells_what_it_changed_even_without_an_event():
    table = table_at("talking")
    first = table.update(None)
    click(table, "p1: offer p2 2", "p1: doodle", "p3: offer p1 1", "p1: withdraw p2")

    update = table.update(None, first["cursor"])

    assert update["events"] == []
    assert [step["changes"] for step in update["steps"]] == [
        [{"path": ["state", "price", "p1", "p2"], "before": None, "after": 2}],
        [{"path": ["state", "price", "p3", "p1"], "before": None, "after": 1}],
        [{"path": ["state", "price", "p1", "p2"], "before": 2, "after": None}],
    ]


def test_after_an_undo_only_the_events_that_changed_are_sent():
    table = click(table_at("turns"), "p1: work")
    seen = table.update(None)
    table.undo("p1")
    click(table, "p1: gamble")

    update = table.update(None, seen["cursor"])

    assert update["events_from"] == len(seen["events"]) - 1
    assert [event["kind"] for event in update["events"]] == ["rolled", "scored"]


def test_an_unknown_cursor_gets_everything_and_an_update_is_the_callers_own():
    table = table_at()
    whole = copy.deepcopy(table.update("p1"))
    spoilt = table.update("p1")
    spoilt["view"]["state"].clear()
    spoilt["prompt"]["options"].clear()

    assert table.update("p1", "nonsense") == whole


def received(table, onlookers, steps):
    """All that the onlookers' clients are sent, polling after each step. A number winds the clock."""
    watch = table._now
    clients = [Client(table, player) for player in onlookers]

    def poll():
        for client in clients:
            client.poll()

    table.run_bots(poll)
    for step in steps:
        if isinstance(step, int):
            watch.now += step
            table.tick()
        elif step.endswith(": undo"):
            table.undo(step.partition(":")[0])
        else:
            click(table, step)
        poll()
        table.run_bots(poll)
    return [client.received for client in clients]


PAIRS = {
    "plans": (
        "planning",
        ["p1: plan 0", "p2: plan 1", 5, "p2: reserve 1"],
        ["p2: plan 0", "p2: undo", "p1: plan 0", 5, "p2: plan 2", "p2: reserve 0"],
    ),
    "talks": (
        "talking",
        ["p1: offer p2 1", 5, "p2: accept p1", 60],
        ["p2: doodle", "p1: offer p2 1", "p2: doodle", 5, "p2: undo", "p2: accept p1", "p2: doodle", 60],
    ),
    "turns": (
        "turns",
        ["p1: rest", 20, "p2: work", 20],
        ["p1: rest", "p2: muse", 20, "p2: muse", "p2: undo", "p2: work", "p2: muse", 20],
    ),
}


@pytest.mark.parametrize("pair", PAIRS)
@pytest.mark.parametrize("bots", [{}, {"p3": "random"}])
def test_no_update_nor_their_count_depends_on_anothers_secret_steps(pair, bots):
    phase, *scripts = PAIRS[pair]

    one, other = (received(table_at(phase, bots=bots, turn_limit=30), ["p1", None], s) for s in scripts)

    assert one == other
    assert len(one[0]) > 2


def test_no_update_depends_on_what_was_dealt():
    one, other = table_at(seed=1), table_at(seed=2)
    steps = [f"{player}: {step}" for player in ("p1", "p2", "p3") for step in ("plan 1", "reserve 2")]

    assert one.update("p1")["view"] != other.update("p1")["view"]
    assert received(one, [None], steps) == received(other, [None], steps)


def test_in_senji_a_secret_offer_is_no_news_to_a_third_player():
    public = ["red: make_offer green openly", "red: give red_trade_2"]
    secret = ["green: make_offer purple secretly", "green: give green_trade_2", "green: propose"]
    scripts = [*public, "purple: finish"], [*public, *secret, "purple: decline green", "purple: finish"]

    one, other = (received(Table(winter(), clock=Watch()), ["red", None], script) for script in scripts)

    assert one == other
    assert one[0][-1]["undo_token"] is not None


def test_options_that_hang_on_a_secret_are_kept_current_and_an_old_token_is_refused():
    rules = rules_of("""
state price: Int = 1  seen by p2
phase play
  negotiate for p in players
    repeat
      p chooses amount from 1..price as name "Name a price."
      if p == p2 then price = amount + 1
""")
    table = Table(rules.new_game(2))
    assert len(table.update("p1")["prompt"]["options"]) == 1
    spent = table.update("p2")["prompt"]["options"][0]["token"]

    table.act("p2", spent)

    assert len(table.update("p1")["prompt"]["options"]) == 2
    with pytest.raises(sr.IllegalAction, match="out of date"):
        table.act("p2", spent)
