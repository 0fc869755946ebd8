"""Seats, bots and deadlines."""

import pickle

import shogun_rules as sr
from shogun_rules.table import Seat, Table, bots
from support.games import rules_of, state
from support.market import Watch, click, refusal_of, table_at, token

TWO_BOTS = {"p2": "greedy", "p3": "greedy"}


def test_bots_play_a_whole_game_and_a_seed_repeats_it():
    tables = [table_at(bots=dict.fromkeys(["p1", "p2", "p3"], "random"), seed=1) for _ in range(2)]
    for table in tables:
        table.run_bots()

    assert tables[0].game.over
    assert tables[0].journal() == tables[1].journal()


def test_bots_stay_for_the_talks_while_a_person_does():
    table = table_at("talking", bots=TWO_BOTS)
    table.run_bots()
    assert (table.game.to_act, table.bot_turn()) == (("p1", "p2", "p3"), None)

    click(table, "p1: offer p3 2").run_bots()
    assert state(table.game)["coins"] == {"p1": 7, "p2": 5, "p3": 3}

    click(table, "p1: finish").run_bots()
    assert table.game.phase == "turns"


def test_a_bot_that_never_stops_talking_waits_for_the_people(monkeypatch):
    monkeypatch.setattr(bots, "MOST_TALK", 3)
    text = """
    state words[player]: Int
    phase play
      negotiate for p in players
        repeat
          p chooses
            option chat
              words[p] += 1
    """
    table = Table(rules_of(text).new_game(2), {"p2": "random"})
    table.run_bots()
    click(table, "p1: chat").run_bots()

    assert state(table.game)["words"] == {"p1": 1, "p2": 6}


def test_a_bot_thinks_on_a_copy_and_its_move_serves_once():
    table = table_at(bots=TWO_BOTS)
    turn = pickle.loads(pickle.dumps(table.bot_turn()))
    click(table, "p1: plan 1")
    move = turn.decide()

    assert [table.play(move), table.play(move)] == [True, False]


def test_a_bots_move_is_dropped_if_what_it_answered_has_changed():
    talks = click(table_at("talking", bots={"p2": "greedy"}), "p1: offer p2 1")
    turns = click(table_at("turns", bots={"p2": "greedy"}), "p1: rest")
    accept, rest = talks.bot_turn().decide(), turns.bot_turn().decide()
    click(talks, "p1: withdraw p2", "p1: offer p2 2")
    turns.undo("p1")
    click(turns, "p1: work", "p1: rest")

    assert (accept.action, talks.play(accept), turns.play(rest)) == ("accept p1", False, False)


def test_a_bot_takes_over_from_someone_who_leaves_and_gives_the_seat_back():
    table = table_at("turns", names={"p1": "Åsa"})
    work = token(table.game, "p1", "work")
    table.set_bot("p1", "greedy")
    move = table.bot_turn().decide()
    assert table.seats["p1"] == Seat("Åsa", "greedy")
    assert (table.update("p1")["prompt"], refusal_of(table.act, "p1", work)) == (None, "person")

    table.set_bot("p1", None)

    assert not table.play(move)
    table.act("p1", work)


def test_a_new_name_is_news():
    table = table_at()
    cursor = table.update("p2")["cursor"]
    table.rename("p1", "Åsa")

    update = table.update("p2", cursor)

    assert update["cursor"] != cursor
    assert update["seats"]["p1"] == {"name": "Åsa", "bot": None}


def test_the_clock_ends_the_talks_and_undo_does_not_wind_it_back():
    watch = Watch()
    table = table_at("talking", clock=watch, turn_limit=10)
    watch.now += 59
    click(table, "p1: doodle").undo("p1")
    late = token(table.game, "p1", "doodle")
    assert (table.tick(), table.wake_at, table.update(None)["deadline"]) == (False, 1060, 1060)

    watch.now += 1

    assert refusal_of(table.act, "p1", late) == "stale"
    assert table.tick()
    assert (table.game.phase, table.deadline, table.wake_at) == ("turns", None, 1070)


def test_an_untimed_table_has_no_deadline():
    assert table_at("talking", timed=False).wake_at is None


def test_a_bot_finishes_a_turn_whose_time_is_up_and_only_that_turn():
    watch = Watch()
    table = table_at("turns", clock=watch, turn_limit=30)
    watch.now += 20
    click(table, "p1: work", "p1: rest").undo("p1")
    assert table.update(None)["turn_deadlines"] == {"p1": 1030}
    assert (table.tick(), table.bot_turn()) == (False, None)

    watch.now += 10
    table.tick()
    table.run_bots()

    assert table.update(None)["turn_deadlines"] == {"p2": 1060}
    click(table, "p2: rest", "p3: rest").run_bots()
    assert table.game.to_act == ("p1", "p2", "p3")


def test_the_table_rolls_the_dice_of_a_game_with_manual_chance():
    table = Table(sr.load("kuhn_poker").new_game(2, chance="manual"))
    table.run_bots()

    assert Table.loads(table.dumps()).game.to_act == ("p1",)
