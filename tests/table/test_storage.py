"""A table comes back from its text, or from its start and its journal."""

import json

import pytest

import shogun_rules as sr
from shogun_rules.table import Table
from support.games import play
from support.market import Watch, click, market, refusal_of, table_at, token


def updates(table):
    return [table.update(player) for player in (*table.game.players, None)]


def test_a_table_comes_back_at_every_step_with_its_deadlines_tokens_and_bots():
    watch = Watch()
    table = table_at(bots={"p3": "random"}, names={"p1": "Åsa"}, turn_limit=30, clock=watch)
    start = json.loads(json.dumps(table.start()))
    steps = [
        lambda: click(table, "p1: plan 1"),
        lambda: table.undo("p1"),
        lambda: table.rename("p2", "Bo"),
        table.run_bots,
        lambda: setattr(watch, "now", 1030) or table.tick(),
        table.run_bots,
        lambda: click(table, "p1: offer p2 1"),
        lambda: table.set_bot("p2", "greedy"),
        table.expire,
    ]
    for step in steps:
        step()
        stored = json.loads(json.dumps(table.journal()))
        for twin in (Table.restore(start, stored, clock=watch), Table.loads(table.dumps(), clock=watch)):
            assert (updates(twin), twin.wake_at) == (updates(table), table.wake_at)
            assert twin.dumps() == table.dumps()
            if turn := table.bot_turn():
                assert twin.bot_turn().decide() == turn.decide()

    assert table.journal(len(stored) - 1) == [{"kind": "expire", "at": 1030}]


def test_a_spent_token_stays_spent_and_a_cursor_stays_good():
    game = market("turns")
    older = token(game, "p1", "work")
    play(game, "work").undo()
    table = Table(game)
    spent = token(game, "p1", "work")
    table.act("p1", spent)
    table.undo("p1")
    seen = table.update("p1")

    twin = Table.loads(table.dumps())

    assert [refusal_of(twin.act, "p1", old) for old in (older, spent)] == ["stale", "stale"]
    assert twin.update("p1", seen["cursor"])["events"] == []


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda whole: whole["start"].update(format=2), "newer format 2"),
        (lambda whole: whole["start"].pop("seats"), "start is damaged"),
        (lambda whole: whole["start"].update(seed="x"), "start does not fit"),
        (lambda whole: whole["start"]["seats"]["p1"].update(bot="this:Bot"), "trusted=True"),
        (lambda whole: whole.pop("journal"), "not a saved table"),
        (lambda whole: whole["journal"].append(7), "step 2 of the table is not a JSON object"),
        (lambda whole: whole["journal"][0].update(kind="cheat"), "step 1 of the table is damaged"),
        (lambda whole: whole["journal"][0].update(at=float("nan")), "step 1 of the table is damaged"),
        (lambda whole: whole["journal"][0].update(player="p9"), "step 1 of the table does not fit"),
        (lambda whole: whole["journal"][0].update(undo=10**9), "step 1 of the table does not fit"),
        (lambda whole: whole["journal"][0].update(actions=["plan 7"]), "step 1 of the table does not fit"),
        (
            lambda whole: whole["journal"][0].update(kind="seat", seat={"name": "x", "bot": "this:Bot"}),
            "trusted",
        ),
    ],
)
def test_a_damaged_table_is_refused_with_the_place(spoil, message):
    whole = json.loads(click(table_at(), "p1: plan 1").dumps())
    spoil(whole)

    with pytest.raises(sr.SaveError, match=message):
        Table.loads(json.dumps(whole))


def test_a_table_that_is_cut_off_or_a_plain_save_is_refused():
    for text in (table_at().dumps()[:-9], market().dumps(), None):
        with pytest.raises(sr.SaveError):
            Table.loads(text)
