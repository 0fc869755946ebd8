import copy
import json
import pickle
import random

import numpy as np
import pytest
from pettingzoo.test import api_test, render_test, seed_test
from pettingzoo.utils.wrappers import TerminateIllegalWrapper

import shogun_rules as sr
from shogun_rules.adapters.pettingzoo import env
from support.adapters import ENDLESS, EVERY_TYPE, PENNIES, RULESETS, VOTE, written
from support.settings import budget

pytestmark = pytest.mark.filterwarnings("ignore:We recommend agents to be named")
GAMES = [("senji", 4), ("edo", 3), ("kuhn_poker", 2), ("tic_tac_toe", 2)]


def started(rules, players, seed=1, **options):
    table = env(rules, players, **options)
    table.reset(seed=seed)
    return table


def play(table, *texts):
    numbers = {str(action): action.id for action in table.rules.actions}
    for text in texts:
        table.step(numbers[text])


def step_at_random(table, rng):
    table.step(rng.choice(table.game.actions(table.agent_selection)).id)


def seeded(table):
    for seat, agent in enumerate(table.possible_agents):
        table.action_space(agent).seed(seat)
    table.reset(seed=0)
    return table


@pytest.mark.parametrize(("name", "players"), GAMES)
def test_pettingzoos_api_test(name, players):
    api_test(seeded(env(name, players)), num_cycles=1000)


@pytest.mark.parametrize(("name", "players"), GAMES)
def test_pettingzoos_seed_test(name, players):
    seed_test(lambda: env(name, players))


@pytest.mark.parametrize("name", [name for name in RULESETS if "/" in name])
def test_every_variant_passes_the_api_test_up_to_a_truncation(name):
    rules = sr.load(name)
    api_test(seeded(env(rules, rules.players[-1], max_decisions=budget(100, 3000))), num_cycles=1000)


@pytest.mark.parametrize(("text", "players"), [(EVERY_TYPE, 1), (EVERY_TYPE, 3), (PENNIES, 2)], ids=range(3))
def test_an_authors_own_game_passes_the_api_test(tmp_path, text, players):
    api_test(seeded(env(written(tmp_path, text), players)), num_cycles=20)


def test_a_seed_gives_the_librarys_game_and_the_mask_its_actions():
    table, twin, rng = started("senji", 3, seed=9), sr.load("senji").new_game(3, 9), random.Random(0)
    for _ in range(100):
        agent = table.agent_selection
        for other in table.agents:
            mask = table.observe(other)["action_mask"]
            legal = sorted(action.id for action in twin.actions(agent)) if other == agent else []
            assert (mask.dtype, np.flatnonzero(mask).tolist()) == (np.int8, legal)
        action = rng.choice(twin.actions(agent))
        table.step(np.int64(action.id))
        twin.apply(agent, action)
    assert table.game.view("red") == twin.view("red")


def test_each_agent_keeps_one_space_of_its_own():
    table = env("kuhn_poker", 2)
    for space in (table.action_space, table.observation_space):
        before = space("p1")
        table.reset()
        assert space("p1") is before is not space("p2")


def test_no_global_randomness_is_used():
    before = random.getstate(), np.random.get_state()[1].tolist(), np.random.get_state()[2]
    table = env("senji", 3)
    table.reset()
    step_at_random(table, random.Random(0))
    assert (random.getstate(), np.random.get_state()[1].tolist(), np.random.get_state()[2]) == before


def test_later_resets_follow_from_the_seed_and_differ_from_each_other():
    def deals():
        table = started("senji", 3, seed=4)
        return [json.dumps(table.reset() or table.game.view("red")) for _ in range(3)]

    assert deals() == deals()
    assert len(set(deals())) == 3


def test_an_observation_shows_my_card_and_not_theirs():
    seen = {}
    for seed in range(40):
        table = started("kuhn_poker", 2, seed)
        mine, theirs = (table.game.view(p)["state"]["hand"][p] for p in table.agents)
        seen[mine, theirs] = table.observe("p1")["observation"].tobytes()
    assert len(seen) == 6
    assert len(set(seen.values())) == 3
    assert seen["king", "jack"] == seen["king", "queen"]


def test_the_second_to_choose_in_secret_sees_nothing_of_the_first(tmp_path):
    tables = [started(written(tmp_path, PENNIES), 2) for _ in range(2)]
    play(tables[0], "heads true")
    play(tables[1], "heads false")
    for agent, alike in (("p2", True), ("p1", False)):
        assert np.array_equal(*(table.observe(agent)["observation"] for table in tables)) == alike


@pytest.mark.parametrize(
    ("players", "winners", "rewards"),
    [
        (4, 1, [1, -1 / 3, -1 / 3, -1 / 3]),
        (3, 2, [0.5, 0.5, -1]),
        (2, 2, [0, 0]),
        (2, 0, [0, 0]),
        (1, 0, [-1]),
    ],
)
def test_the_winners_share_one_and_the_losers_minus_one(tmp_path, players, winners, rewards):
    table = started(written(tmp_path, VOTE), players)
    play(table, f"name {winners}")
    paid = []
    for _ in table.agent_iter():
        _, reward, terminated, truncated, _ = table.last()
        assert (terminated, truncated) == (True, False)
        paid.append(reward)
        table.step(None)
    assert paid == rewards


def test_a_game_played_for_score_pays_the_score():
    table = started("kuhn_poker", 2)
    play(table, "bet", "call")
    assert sorted(table.rewards.values()) == [-2, 2]


def test_talks_go_round_the_table_until_they_are_truncated(tmp_path):
    table, speakers = started(written(tmp_path, ENDLESS), 3, max_decisions=5), []
    for _ in range(5):
        speakers.append(table.agent_selection)
        play(table, "nod")
    assert speakers == ["p1", "p2", "p3", "p1", "p2"]
    assert all(table.truncations.values())
    assert not any([*table.terminations.values(), *table.rewards.values()])
    assert not table.last()[0]["action_mask"].any()


def test_a_game_that_ends_on_the_last_decision_is_not_truncated():
    table = started("kuhn_poker", 2, max_decisions=2)
    play(table, "bet", "fold")
    assert (table.rewards, table.truncations["p1"], table.terminations["p1"]) == (
        {"p1": 1, "p2": -1},
        False,
        True,
    )


@pytest.mark.parametrize(
    ("action", "words"),
    [
        (4, "That square is taken"),
        (9, "0 to 8"),
        (-1, "0 to 8"),
        (None, "number"),
        (np.array([1, 2]), "number"),
    ],
)
def test_an_illegal_action_is_explained_and_changes_nothing(action, words):
    table = started("tic_tac_toe", 2)
    play(table, "mark b2")
    with pytest.raises(sr.IllegalAction, match=words):
        table.step(action)
    assert (table.agent_selection, table.last()[0]["action_mask"].sum()) == ("p2", 8)


def test_pettingzoos_wrapper_can_punish_an_illegal_action_instead():
    table = TerminateIllegalWrapper(env("tic_tac_toe", 2), illegal_reward=-1)
    table.reset()
    play(table, "mark b2", "mark b2")
    assert table.rewards == {"p1": 0, "p2": -1}
    table.reset()
    play(table, "mark b2", "mark a1", "mark a1")
    assert table.rewards == {"p1": -1, "p2": 0}


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda table: pickle.loads(pickle.dumps(table))])
def test_a_copy_plays_on_alone(copied):
    table = started("tic_tac_toe", 2)
    twin = copied(table)
    play(twin, "mark b2")
    assert [t.last()[0]["action_mask"].sum() for t in (table, twin)] == [9, 8]


def test_rendering_shows_a_spectators_view():
    hands = json.loads(started("kuhn_poker", 2, render_mode="ansi").render())["state"]["hand"]
    assert hands == {"p1": {"hidden": True, "size": 1}, "p2": {"hidden": True, "size": 1}}


@pytest.mark.parametrize(
    "arguments", [{"players": 3}, {"max_decisions": 0}, {"max_decisions": 1.5}, {"render_mode": "rgb_array"}]
)
def test_senseless_arguments_are_refused(arguments):
    with pytest.raises(sr.UsageError):
        env("kuhn_poker", **{"players": 2} | arguments)


def test_pettingzoos_render_test(capsys):
    render_test(lambda render_mode=None: env("tic_tac_toe", 2, render_mode=render_mode))
    assert '"owner"' in capsys.readouterr().out
