"""Decisions, refusals, time limits and copies, through the public interface."""

import copy
import pickle
import subprocess
import sys

import pytest

import shogun_rules as sr
from support.auction import AUCTION, auction, bid_nothing, in_talks, in_turns
from support.games import line_of, play, play_on, rules_of, seen_by_all, state, texts


def test_the_rules_tell_their_name_player_counts_and_constants():
    rules = rules_of("const goal = 2 + 3\nphase play\n  end done", players="2..4")

    assert (rules.name, rules.players, dict(rules.constants)) == ("t", range(2, 5), {"goal": 5})
    with pytest.raises(TypeError):
        rules.constants["goal"] = 6


def test_changing_what_the_rules_return_does_not_change_them():
    auction().tables["suit"]["bell"]["worth"] = 9

    assert auction().tables["suit"] == {"acorn": {"worth": 1}, "bell": {"worth": 2}, "crown": {"worth": 3}}


@pytest.mark.parametrize("players", [1, 4, "2", 2.0, None, True])
def test_a_wrong_player_count_is_refused(players):
    with pytest.raises(sr.UsageError, match="is for 2 to 3 players"):
        auction().new_game(players)


@pytest.mark.parametrize("seed", ["7", 1.5, 2**300])
def test_a_wrong_seed_is_refused(seed):
    with pytest.raises(sr.UsageError, match="a seed is a whole number"):
        auction().new_game(2, seed)


def test_everyone_is_to_act_in_a_secret_phase_until_they_finish():
    game = auction().new_game(3, seed=1)
    assert game.to_act == game.players == ("p1", "p2", "p3")

    bid_nothing(game, "p2")

    assert game.to_act == ("p1", "p3")
    assert (game.actions("p2"), game.prompt("p2")) == ((), None)


def test_an_action_has_fields_a_text_and_an_id():
    game = auction().new_game(2, seed=1)
    game.apply("p1", game.actions("p1")[0])

    action = game.actions("p1")[1]

    assert (str(action), action.name, action.arguments, action.types) == ("bid 1", "bid", (1,), ("Int",))
    assert game.rules.actions[action.id] == action
    assert {action, pickle.loads(pickle.dumps(action))} == {action}
    with pytest.raises(AttributeError):
        action.name = "other"


def test_a_prompt_has_words_and_values_for_each_button():
    game = auction().new_game(2, chance="manual")
    play(game, "draw bell", "draw bell", "draw acorn", "draw acorn", "p1: mark bell")

    prompt = game.prompt("p1")

    assert (prompt.text, prompt.data, prompt.rule) == ("How much for bell?", {"card": "bell"}, "bidding")
    assert prompt.source == line_of(AUCTION, "chooses bid[p]")
    assert [(str(o.action), o.text) for o in prompt.options] == [(f"bid {n}", f"Bid {n}") for n in (0, 1, 2)]


@pytest.mark.parametrize("form", [lambda o: o, lambda o: o.action, lambda o: str(o.action)])
def test_apply_takes_an_option_its_action_or_its_text(form):
    game = in_turns()

    game.apply("p1", form(game.prompt("p1").options[0]))

    assert state(game)["points"] == {"p1": 1, "p2": 0}


def test_an_action_of_other_rules_goes_by_its_text_and_not_its_id():
    stranger = rules_of("phase play\n  p1 chooses\n    option rest\n      end done").actions[0]
    game = in_turns()

    game.apply("p1", stranger)

    assert game.to_act == ("p2",)


@pytest.mark.parametrize(
    ("player", "action", "condition", "line"),
    [
        ("p1", "bid 3", "within_worth", "require within_worth"),
        ("p1", "boast", "offered", "chooses bid[p]"),
        ("p1", "bid 7", "unknown_action", "chooses bid[p]"),
        ("p1", "", "unknown_action", "chooses bid[p]"),
        ("p1", None, "unknown_action", "chooses bid[p]"),
        ("p1", ["bid", 1], "unknown_action", "chooses bid[p]"),
        ("p1", "bid " + "1" * 10_000, "unknown_action", "chooses bid[p]"),
        ("p2", "bid 0", "to_act", "together for"),
        (None, "bid 0", "to_act", "together for"),
    ],
)
def test_a_refusal_names_its_condition_and_line_and_changes_nothing(player, action, condition, line):
    game = auction().new_game(2, chance="manual")
    play(game, *["draw bell"] * 4, "p1: mark bell", "p2: mark bell", "p2: bid 0")
    before = seen_by_all(game)

    refusal = game.why_not(player, action)
    with pytest.raises(sr.IllegalAction) as raised:
        game.apply(player, action)

    assert (refusal.condition, refusal.source) == (condition, line_of(AUCTION, line))
    assert condition in str(refusal) and refusal.source in str(refusal)
    assert raised.value.refusal == refusal
    assert isinstance(raised.value, sr.UnknownAction) == (condition == "unknown_action")
    assert seen_by_all(game) == before


def test_an_unknown_player_is_refused_with_a_suggestion():
    game = in_turns()

    assert game.why_not("p11", "rest").condition == "seated"
    with pytest.raises(sr.IllegalAction, match="did you mean 'p1'"):
        game.apply("p11", "rest")
    with pytest.raises(sr.UsageError, match="did you mean 'p1'"):
        game.view("p11")


def test_a_refusal_never_passes_on_an_escape_sequence():
    assert "\x1b" not in str(in_turns().why_not("p1", "\x1b[2J"))


def test_in_a_negotiation_each_players_options_follow_the_others_steps():
    game = in_talks()
    stale = game.actions("p2")[0]

    play(game, "p1: nod", "p2: nod", "p1: nod")

    assert texts(game, "p2") == ["finish"]
    assert game.why_not("p2", stale).condition == "few_nods"


def test_expire_ends_a_timed_phase_and_tells_everyone():
    game = play(in_talks(), "p1: nod")
    assert (game.time_limit, game.events(None)[-1].data) == (60, {"seconds": 60})

    game.expire()

    assert (game.phase, game.time_limit, state(game)["nods"]) == ("turns", None, 1)
    assert [event.kind for event in game.events("p2")[-2:]] == ["time_ran_out", "phase"]


@pytest.mark.parametrize("game", [auction().new_game(2, 1), in_turns()], ids=["together", "a turn"])
def test_expire_is_refused_where_there_is_no_time_limit(game):
    with pytest.raises(sr.IllegalAction, match="No time limit"):
        game.expire()


def test_the_result_has_winners_scores_and_a_reason():
    game = auction().new_game(2, seed=1)
    for _ in range(3):
        assert game.result is None
        for player in game.players:
            bid_nothing(game, player)
        play(game, "finish", "finish", "rest", "boast", "rest")

    assert game.result == sr.Result(("p2",), {"p1": 0, "p2": 3}, "three_rounds", "Three rounds are over.")
    assert (game.over, game.to_act, game.actions("p2")) == (True, (), ())
    assert game.why_not("p2", "rest").condition == "game_not_over"


@pytest.mark.parametrize(
    "twin_of", [sr.Game.copy, copy.copy, copy.deepcopy, lambda g: pickle.loads(pickle.dumps(g))]
)
def test_a_copy_goes_on_as_the_original_would_and_leaves_it_alone(twin_of):
    game = play_on(sr.load("senji", ["short_game"]).new_game(3, 5), decisions=400)
    before = seen_by_all(game)

    twin = play_on(twin_of(game), seed=1)

    assert seen_by_all(game) == before
    assert twin.rules.constants["winning_honour"] == 40
    assert seen_by_all(play_on(game, seed=1)) == seen_by_all(twin)


def test_a_fault_names_its_line_and_leaves_the_game_as_it_was():
    text = """
    state purse: Int = 300  at least 0
    rule pay(price: Int)
      purse -= price
    phase play
      p1 chooses price from [1, 99]
      announce paid "{price}"
      pay(price)
    """
    game = play(rules_of(text).new_game(2), *["price 1"] * 250)
    before = seen_by_all(game)

    with pytest.raises(sr.RulesError) as raised:
        game.apply("p1", "price 99")

    (fault,) = raised.value.diagnostics
    assert f"{fault.path}:{fault.line}" == line_of(text, "purse -= price")
    assert "purse would become -49" in fault.message and line_of(text, "  pay(price)") in fault.message
    assert seen_by_all(game) == before
    assert state(play(game, "price 1"))["purse"] == 49


def test_importing_and_playing_loads_nothing_heavy():
    program = (
        "import sys, shogun_rules as sr; sr.loads(sr.load('kuhn_poker').new_game(2).dumps());"
        "print(*sorted({name.partition('.')[0] for name in sys.modules}))"
    )

    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()

    assert {"click", "rich", "hypothesis", "jinja2", "numpy", "scipy", "matplotlib"}.isdisjoint(loaded)


def test_a_number_that_no_action_takes_is_told_what_it_could_be():
    game = auction().new_game(2, seed=1)
    game.apply("p1", game.actions("p1")[0])

    assert game.why_not("p1", "bid 7").text.endswith("it takes bid (0 to 3)")


def test_actions_that_read_alike_are_equal():
    rules = rules_of("phase play\n  p1 chooses a from 1..2 as say\n  p2 chooses b from 1..3 as say")
    game = rules.new_game(2)

    assert [game.why_not("p1", a) is None for a in rules.actions] == [
        a in game.actions("p1") for a in rules.actions
    ]
