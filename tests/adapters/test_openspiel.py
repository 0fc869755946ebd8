import copy
import pickle
import random
import subprocess
import sys

import numpy as np
import pyspiel
import pytest
from open_spiel.python import rl_environment
from open_spiel.python.algorithms import cfr, expected_game_score, exploitability, ismcts, mcts
from open_spiel.python.algorithms.generate_playthrough import playthrough
from open_spiel.python.algorithms.get_all_states import get_all_states
from open_spiel.python.observation import make_observation

import shogun_rules as sr
from shogun_rules.adapters.openspiel import load
from support.adapters import ENDLESS, EVERY_TYPE, PENNIES, RULESETS, VOTE, written
from support.cards import PILES
from support.settings import budget

WITH_PILES = 'game piles "Piles"\nplayers 2\nround play\n' + PILES


def after(game, *texts):
    state = game.new_initial_state()
    for text in texts:
        state.apply_action(state.string_to_action(text))
    return state


def played(state, decisions, rng):
    """It stops at a player's decision, or at the end."""
    while not state.is_terminal() and (decisions > 0 or state.is_chance_node()):
        decisions -= not state.is_chance_node()
        state.apply_action(rng.choice(state.legal_actions()))
    return state


def known(state, player):
    return (
        state.information_state_string(player),
        state.observation_string(player),
        state.observation_tensor(player),
        state.legal_actions(player),
    )


def random_sim_test(game, games):
    pyspiel.random_sim_test(game, num_sims=games, serialize=True, verbose=False)


@pytest.mark.parametrize(
    ("name", "players", "games"),
    [*budget([], [("senji", 3, 1)]), ("edo", 2, 1), ("kuhn_poker", 2, 20), ("tic_tac_toe", 2, 10)],
)
def test_openspiels_random_sim_test(name, players, games):
    random_sim_test(load(name, players), budget(games, 5 * games))


@pytest.mark.parametrize("name", RULESETS)
def test_every_ruleset_passes_it_at_a_full_table_up_to_a_truncation(name):
    rules = sr.load(name)
    random_sim_test(load(rules, rules.players[-1], max_decisions=budget(5, 1500)), 1)


@pytest.mark.parametrize(
    ("text", "players"),
    [(EVERY_TYPE, 1), (EVERY_TYPE, 3), (PENNIES, 2), (VOTE, 1), (VOTE, 4), (WITH_PILES, 2)],
    ids=range(6),
)
def test_an_authors_own_game_passes_it(tmp_path, text, players):
    random_sim_test(load(written(tmp_path, text), players), 5)


def test_cfr_solves_kuhn_poker():
    game = load("kuhn_poker", 2)
    solver = cfr.CFRSolver(game)
    for _ in range(300):
        solver.evaluate_and_update_policy()
    policy = solver.average_policy()
    value, _ = expected_game_score.policy_value(game.new_initial_state(), [policy] * 2)
    assert len(policy.state_lookup) == 12  # Three cards, and four places at which to decide.
    assert value == pytest.approx(-1 / 18, abs=1e-3)
    assert exploitability.exploitability(game, policy) < 5e-3


def test_the_solver_written_in_cpp_solves_a_secret_choice(tmp_path):
    game = load(written(tmp_path, PENNIES), 2)
    solver = pyspiel.CFRSolver(game)
    for _ in range(50):
        solver.evaluate_and_update_policy()
    policy = solver.average_policy()
    # A second player who saw the first's coin would always win.
    assert pyspiel.expected_returns(game.new_initial_state(), policy, -1, True) == pytest.approx(
        [0, 0], abs=0.01
    )


def searcher(game, simulations):
    rng = np.random.RandomState(1)
    bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(1, rng), 2.0, simulations, random_state=rng)
    bot.set_resampler(lambda state, player: state.resample_from_infostate(player, rng.uniform))
    return bot


@pytest.mark.parametrize(("mine", "answer"), [("king", "call"), ("jack", "fold")])
def test_the_ismcts_bot_calls_with_the_king_and_folds_the_jack(mine, answer):
    game = load("kuhn_poker", 2)
    state = after(game, "draw queen", f"draw {mine}", "bet")
    assert state.action_to_string(searcher(game, 50).step(state)) == answer


@pytest.mark.parametrize(("name", "players"), [("senji", 3), ("edo", 2)])
def test_the_ismcts_bot_plays_a_large_game(name, players):
    game = load(name, players, max_decisions=budget(120, 1000))
    state, bot, rng = game.new_initial_state(), searcher(game, 6), random.Random(2)
    while not played(state, 19, rng).is_terminal():
        before, action = str(state), bot.step(state)
        assert (action in state.legal_actions(), str(state)) == (True, before)
        state.apply_action(action)


def test_a_resample_varies_what_the_player_cannot_see_and_forgets_the_deal():
    state, sampler = (
        after(load("kuhn_poker", 2), "draw king", "draw jack"),
        pyspiel.UniformProbabilitySampler(1, 0, 1),
    )
    others = [state.resample_from_infostate(0, sampler) for _ in range(20)]
    assert {other.game.view("p2")["state"]["hand"]["p2"] for other in others} == {"jack", "queen"}
    assert all(other.history() == [] for other in others)


@pytest.mark.parametrize(("name", "players"), [("senji", 3), ("edo", 2)])
def test_observations_are_equal_when_only_secrets_differ(name, players):
    state, rng, differed = load(name, players).new_initial_state(), random.Random(3), 0
    for _ in range(budget(25, 100)):
        if played(state, 7, rng).is_terminal():
            break
        player = rng.randrange(players)
        other = state.resample_from_infostate(player, rng.random)
        assert known(other, player) == known(state, player)
        differed += str(other) != str(state)
    assert differed >= 5


def test_an_information_state_does_not_depend_on_the_others_cards():
    game = load("kuhn_poker", 2)
    one, other = (after(game, "draw king", f"draw {card}", "check", "bet") for card in ("jack", "queen"))
    assert known(one, 0) == known(other, 0)
    assert all(a != b for a, b in zip(known(one, 1)[:3], known(other, 1)[:3], strict=True))


def test_an_observation_splits_into_a_public_and_a_private_part():
    game, whose = load("kuhn_poker", 2), pyspiel.PrivateInfoType
    state = after(game, "draw king", "draw jack")

    def observer(public, private):
        kind = pyspiel.IIGObservationType(public_info=public, perfect_recall=False, private_info=private)
        return make_observation(game, kind)

    public = observer(True, whose.NONE).string_from(state, 0)
    assert "king" not in public and "jack" not in public
    private = observer(False, whose.SINGLE_PLAYER).string_from(state, 1)
    assert private.splitlines()[1:] == ['view.state.hand.p2 = "jack"']
    assert observer(True, whose.ALL_PLAYERS) is None


def test_a_process_that_imports_the_adapter_exits_cleanly():
    done = subprocess.run(
        [sys.executable, "-c", "import shogun_rules.adapters.openspiel"], capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"")


def test_an_information_state_recalls_the_way_here_whenever_it_is_asked_for():
    game = load("tic_tac_toe", 2)
    one, other = after(game, "mark a1", "mark b2", "mark c3"), after(game, "mark c3", "mark b2", "mark a1")
    assert one.observation_string(1) == other.observation_string(1)
    assert one.information_state_string(1) != other.information_state_string(1)
    watched = game.new_initial_state()
    for action in one.history():
        watched.information_state_string(1)
        watched.apply_action(action)
    assert watched.information_state_string(1) == one.information_state_string(1)


def test_chance_is_explicit_and_numbers_go_by_rank(tmp_path):
    state = load(written(tmp_path, EVERY_TYPE), 1).new_initial_state()
    assert state.chance_outcomes() == [(0, 3 / 4), (1, 1 / 4)]
    state = after(state.get_game(), "draw opal", "wish -2")
    assert [(state.action_to_string(number), number, odds) for number, odds in state.chance_outcomes()] == [
        ("roll -5", 0, 1 / 4),
        ("roll 10", 1, 2 / 4),
        ("roll 7000", 2, 1 / 4),
    ]


def test_the_games_type_follows_from_its_rules(tmp_path):
    def traits(rules, players):
        kind = load(rules, players).get_type()
        return kind.chance_mode.name, kind.information.name, kind.utility.name

    assert traits("tic_tac_toe", 2) == ("DETERMINISTIC", "PERFECT_INFORMATION", "ZERO_SUM")
    assert traits("kuhn_poker", 2) == ("EXPLICIT_STOCHASTIC", "IMPERFECT_INFORMATION", "ZERO_SUM")
    assert traits(written(tmp_path, EVERY_TYPE), 3)[2] == "GENERAL_SUM"
    assert traits(written(tmp_path, PENNIES.replace("seen by player", "")), 2)[1] == "IMPERFECT_INFORMATION"


def test_truncation_ends_the_game_with_no_winner(tmp_path):
    game = load(written(tmp_path, ENDLESS), 3, max_decisions=4)
    assert not after(game, *["nod"] * 3).is_terminal()
    state = after(game, *["nod"] * 4)
    assert (state.is_terminal(), state.returns(), state.legal_actions()) == (True, [0, 0, 0], [])
    assert game.max_game_length() == 4


@pytest.mark.parametrize("action", [0, 4, 10**9])
def test_an_illegal_action_raises_and_changes_nothing(action):
    state = after(load("kuhn_poker", 2), "draw jack", "draw king", "bet")
    before = state.history(), str(state)
    with pytest.raises(sr.IllegalAction):
        state.apply_action(action)
    assert (state.history(), str(state)) == before


@pytest.mark.parametrize(
    "copied", [copy.deepcopy, copy.copy, lambda state: pickle.loads(pickle.dumps(state))]
)
@pytest.mark.parametrize("resampled", [False, True])
def test_a_copy_is_the_same_state_and_plays_on_alone(copied, resampled):
    state = played(load("senji", 3).new_initial_state(), 30, random.Random(1))
    if resampled:
        state = played(state.resample_from_infostate(0, lambda: 0.5), 3, random.Random(1))
    twin, before = copied(state), (str(state), state.history(), known(state, 0))
    assert (str(twin), twin.history(), known(twin, 0)) == before
    played(twin, 20, random.Random(2))
    assert (str(state), state.history(), known(state, 0)) == before
    assert known(played(state, 20, random.Random(2)), 0) == known(twin, 0)


def test_a_pickle_opens_in_another_process_without_the_rule_files(tmp_path):
    data = pickle.dumps(after(load(written(tmp_path, PENNIES), 2), "heads true"))
    (tmp_path / "game.rules").unlink()
    code = (
        "import pickle, sys; s = pickle.load(sys.stdin.buffer);"
        "s.apply_action(s.string_to_action('heads true')); print(s.returns())"
    )
    done = subprocess.run([sys.executable, "-c", code], input=data, capture_output=True, check=True)
    assert done.stdout.strip() == b"[1.0, -1.0]"


def test_a_game_loads_from_openspiels_own_strings():
    game = pyspiel.load_game("shogun_rules(rules=senji,variants=short_game+autumn_by_score,players=5)")
    assert (game.num_players(), game.rules.variants) == (5, ("short_game", "autumn_by_score"))
    assert pyspiel.load_game(str(game)).rules is game.rules
    with pytest.raises(sr.UsageError, match="differ"):
        pyspiel.load_game("shogun_rules(rules=senji,digest=x0)")
    with pytest.raises(sr.UsageError, match="name the rules"):
        pyspiel.load_game("shogun_rules")


def test_positions_that_differ_only_in_the_question_print_differently():
    # Six deals, each with four places at which to decide.
    states = get_all_states(load("kuhn_poker", 2), include_terminals=False, to_string=str)
    assert len(states) == 6 * 4


def test_openspiels_playthrough_and_learning_environment_work():
    game = load("kuhn_poker", 2)
    assert "IsTerminal() = True" in playthrough(str(game), None, seed=1)
    step = rl_environment.Environment(game).reset()
    assert len(step.observations["info_state"][0]) == game.observation_tensor_size()


@pytest.mark.parametrize(
    ("lines", "one", "other"),
    [
        (["repeat 3 times", "  p1 chooses n from 0..1"], ["n 0"], ["n 0", "n 0"]),
        (["p1 chooses n from 0..1", "p2 chooses m from 0..1", "x = n"], ["n 0"], ["n 1"]),
        (["p1 chooses w from players", "end done won by w"], ["w p1"], ["w p2"]),
        (["roll 2 of 1..6 into dice", "x = sum(dice)"], ["roll 1"], ["roll 2"]),
        (
            ["negotiate for p in players", "  p chooses n from 0..1", "  p chooses m from 0..1", "  x += n"],
            ["n 0"],
            ["n 1"],
        ),
    ],
    ids=["a loop's count", "a local", "the winner", "a die", "another player's local"],
)
def test_states_that_play_out_differently_print_differently(tmp_path, lines, one, other):
    text = "\n  ".join(["game g\nplayers 2\nround play\nstate x: Int\nphase play", *lines])
    game = load(written(tmp_path, text), 2, max_decisions=9)
    assert str(after(game, *one)) != str(after(game, *other))


def test_two_ways_to_one_position_print_alike():
    game = load("tic_tac_toe", 2)
    moves = ["mark a1", "mark b2", "mark c3"]
    assert str(after(game, *moves)) == str(after(game, *reversed(moves)))


def test_legal_actions_are_the_actors_alone_and_the_callers_to_change():
    state = after(load("tic_tac_toe", 2), "mark a1")
    state.legal_actions().clear()
    assert (state.legal_actions(), state.legal_actions(0)) == (list(range(1, 9)), [])
