"""Several steps as one act, looking ahead, and undo."""

import pytest

import shogun_rules as sr
from shogun_rules.table import Table
from support.games import SHIPPED, play, play_on, rules_of, seen_by_all, state
from support.market import click, refusal_of, table_at, token, winter
from support.settings import budget


def test_a_deal_in_senji_is_one_act():
    table = Table(winter())
    steps = ["make_offer green openly", "give red_trade_2", "give red_trade_3"]
    steps += ["ask_for_card", "ask green_trade_5", "propose"]
    expected = play(table.game.copy(), *(f"red: {step}" for step in steps))
    before, tokens = seen_by_all(table.game), []
    for step in steps:  # As a page would: with nothing but each prompt's tokens.
        options = table.preview("red", tokens)["prompt"]["options"]
        tokens += [option["token"] for option in options if option["action"]["text"] == step]
    assert seen_by_all(table.game) == before
    click(table, "purple: make_offer green secretly", "purple: cancel")

    table.act("red", tokens)

    assert table.game.events("green") == expected.events("green")
    assert state(table.game)["asked"]["red"]["green"]["items"] == {"green_trade_5": 1}
    assert refusal_of(table.act, "red", tokens) == "stale"


def test_planning_again_in_edo_is_one_act():
    game = sr.load("edo").new_game(3, 1)
    while game.phase != "planning":
        game.apply(game.to_act[0], game.actions(game.to_act[0])[0])
    table, other = Table(game), game.copy()
    while "p1" in game.to_act:
        table.act("p1", game.prompt("p1").options[0].token)
    wanted = []
    while "p1" in other.to_act:
        wanted.append(str(other.actions("p1")[-1]))
        other.apply("p1", wanted[-1])
    tokens = table.preview("p1", wanted, undo=len(table.draft("p1")))["tokens"]
    while "p2" in game.to_act:
        table.act("p2", game.prompt("p2").options[0].token)

    table.act("p1", tokens, undo=9)

    assert game.events("p1") == other.events("p1")
    assert [step["action"] for step in table.draft("p1")] == wanted
    assert refusal_of(table.act, "p1", tokens, undo=9) == "stale"


def test_a_preview_shows_the_view_the_changes_and_the_next_question():
    ahead = table_at("turns").preview("p1", ["work", "work"])

    assert ahead["changes"] == [{"path": ["state", "coins", "p1"], "before": 5, "after": 7}]
    assert ahead["view"]["state"]["coins"]["p1"] == 7
    assert [event["kind"] for event in ahead["events"]] == ["chose", "scored"] * 2
    assert (ahead["prompt"]["text"], ahead["final"]) == ("Your turn.", False)


@pytest.mark.parametrize("step", ["gamble", "pry"])
def test_a_preview_stops_before_a_die_or_a_secret(step):
    table = table_at("turns")

    ahead = table.preview("p1", ["work", step])

    assert (ahead["final"], ahead["prompt"]) == (True, None)
    assert ahead["events"] == table.preview("p1", ["work"])["events"]
    assert refusal_of(table.preview, "p1", [step, "work"]) == "final"
    assert refusal_of(table.act, "p1", [*ahead["tokens"], "anything"]) == "final"
    table.act("p1", ahead["tokens"])
    assert table.journal()[0]["actions"] == ["work", step]


def test_a_preview_does_not_close_a_block():
    table = click(table_at(), "p2: plan 0", "p2: reserve 0", "p3: plan 0", "p3: reserve 0")

    assert table.preview("p1", ["plan 1", "reserve 1"])["final"]


@pytest.mark.parametrize(
    "then",
    [
        'p1 chooses x from 0..1 "It is {secret}."',
        "p1 chooses x from 0..3 where it < secret",
        "shown = true\n  p1 chooses x from 0..1",
        'p1 chooses x from 0..1\n    label "{it + secret}"',
        'p1 chooses x from 0..1\n    require no: it == 0 "It is {secret}."',
        'announce told "It was {kept}."\n  p1 chooses x from 0..1',
        'p1 chooses x from 0..1 "It was {kept}."',
    ],
)
def test_no_preview_depends_on_a_secret(then):
    text = f"""state
  secret: Int = SECRET  seen by nobody, seen by all when shown
  shown: Bool
phase play
  let kept = {"secret" if "kept" in then else 0}
  p1 chooses go from [true]
  {then}
"""
    one, other = (Table(rules_of(text.replace("SECRET", n)).new_game(2)) for n in "23")

    assert one.preview("p1", ["go true"]) == other.preview("p1", ["go true"])


def test_an_act_with_a_stale_step_changes_nothing():
    table = click(table_at("talking"), "p1: offer p2 1", "p2: doodle")
    tokens = table.preview("p2", ["offer p3 1", "accept p1"], undo=1)["tokens"]
    click(table, "p1: withdraw p2", "p1: offer p2 2")
    before = table.dumps(), seen_by_all(table.game)

    assert refusal_of(table.act, "p2", tokens, undo=1) == "stale"
    assert (table.dumps(), seen_by_all(table.game)) == before


def test_an_act_that_meets_a_fault_changes_nothing():
    text = "state n: Int  at most 1\nphase play\n  p1 chooses\n    option add\n      n += 1"
    table = Table(rules_of(text).new_game(2))
    tokens = table.preview("p1", ["add", "add"])["tokens"]

    with pytest.raises(sr.RulesError):
        table.act("p1", tokens)

    assert (state(table.game)["n"], table.journal()) == (0, [])
    table.act("p1", tokens[0])


def test_a_second_click_on_undo_does_nothing():
    table = click(table_at("turns"), "p1: work", "p1: work")
    undo = table.update("p1")["undo_token"]
    table.undo("p1", undo)

    assert refusal_of(table.undo, "p1", undo) == "stale"
    assert state(table.game)["coins"]["p1"] == 6
    assert table.update("p2")["undo_token"] is None
    assert refusal_of(table.undo, "p2") == "undoable"


def test_several_steps_are_taken_back_or_none():
    table = click(table_at("turns"), "p1: gamble", "p1: muse", "p1: muse")

    assert refusal_of(table.undo, "p1", steps=3) == "undoable"
    assert len(table.draft("p1")) == 2
    table.undo("p1", steps=2)
    assert state(table.game, "p1")["doodles"]["p1"] == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda table: table.act("p9", "x"), "not in this game"),
        (lambda table: table.act(None, "x"), "not in this game"),
        (lambda table: table.act("p1", []), "needs a token"),
        (lambda table: table.act("p1", [1]), "list of strings"),
        (lambda table: table.act("p1", ["x"] * 201), "at most 200"),
        (lambda table: table.preview("p1", "plan 1"), "list of strings"),
        (lambda table: table.preview("p1", undo=-1), "0 or more"),
        (lambda table: table.update(sr.CHANCE), "not in this game"),
        (lambda table: table.update("p1", 3), "since"),
        (lambda table: table.rename("p1", "x" * 41), "1 to 40"),
        (lambda table: table.rename("p1", "a\x1b[2J"), "visible"),
        (lambda table: table.set_bot("p1", "gredy"), "greedy"),
        (lambda table: Table(table.game, {"p9": "greedy"}), "not in this game"),
        (lambda table: Table(table.game, turn_limit=float("nan")), "turn_limit"),
        (lambda table: Table("senji"), "game"),
    ],
)
def test_wrong_arguments_are_explained(call, message):
    table = table_at()

    with pytest.raises(sr.UsageError, match=message):
        call(table)

    assert table.journal() == []


def test_only_a_token_acts():
    table = table_at()

    assert refusal_of(table.act, "p1", "plan 1") == "stale"
    assert refusal_of(table.act, "p1", token(table.game, "p2", "plan 1")) == "stale"


@pytest.mark.parametrize("name", [name for name, variants in SHIPPED if not variants])
def test_in_every_game_a_preview_is_the_same_whatever_the_secrets_and_the_dice(name):
    rules = sr.load(name)
    game = rules.new_game(rules.players[0], 1)
    for number in range(budget(5, 60)):
        if play_on(game, number, decisions=23 if number else 0).over:
            break
        player, steps = game.to_act[0], []
        real, other = Table(game.copy()), Table(game.resample(player, number))
        while (ahead := real.preview(player, steps))["prompt"] and len(steps) < 3:
            steps.append(ahead["prompt"]["options"][-1]["token"])
        assert other.preview(player, steps) == ahead
