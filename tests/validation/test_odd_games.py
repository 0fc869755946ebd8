"""Valid rules at the edge of what a game can be get through every command that judges rules."""

import json
from pathlib import Path

import hypothesis
import pytest
from click.testing import CliRunner

import shogun_rules as sr
from shogun_rules.cli import main
from shogun_rules.validation.playtest import mechanics, playtest
from support.games import bundle_of, rules_of

SECRETS = """
table card
  ace
  king
state deck: bag of card = {c: 40 for c in card}  seen by nobody, size seen by all
state hand[player]: bag of card  seen by player, size seen by all
state bid[player]: Int  seen by player
pool cards: deck, hand
"""
DEAL = "  for p in players\n    draw 1 from deck to hand[p]\n"
TWO_BIDS = "    p chooses low from 0..1\n    p chooses high from 2..3\n    bid[p] = low + high\n"
ONE_ACTION = '  for p in players\n    p chooses "Well?"\n      option nod "Nod"\n'
END = "  if round == 2 then end done\n"
BODIES = {
    "no state and no decision": "phase play\n  end done\n",
    "one action": f"phase play\n{ONE_ACTION}{END}",
    "only chance": f"{SECRETS}phase play\n{DEAL}{END}",
    "ends in the set-up": f"setup deal\n{SECRETS}phase deal\n{DEAL}  end early\nphase play\n{ONE_ACTION}",
    "nobody wins": "phase play\n  end done won by []\n",
    "together": f"{SECRETS}phase play\n{DEAL}  together for p in players\n{TWO_BIDS}{END}",
    "nobody together": f"{SECRETS}phase play\n  together for p in players where round > 5\n{TWO_BIDS}{END}",
    "negotiate": f"{SECRETS}phase play\n{DEAL}  negotiate for p in players within 5 seconds\n{TWO_BIDS}{END}",
    "an option with no arguments to take": (
        f"table ghost\nphase play\n{ONE_ACTION}      option haunt(g from ghost)\n{END}"
    ),
}


def run(*arguments):
    done = CliRunner().invoke(main, [*arguments, "--json"])
    assert done.exit_code == 0, done.output
    return json.loads(done.stdout)


@pytest.mark.parametrize("players", [1, 32])
@pytest.mark.parametrize("name", BODIES)
def test_every_command_takes_it(name, players, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scenario = "scenario plays\n  when\n    play()\n    play on\n  expect round < 9\n"
    Path("odd.rules").write_text(f'game odd "Odd"\nplayers {players}\nround play\n{BODIES[name]}{scenario}')
    games = "4" if players == 1 else "1"

    assert run("check", "odd.rules")["ok"]
    assert [scenario["status"] for scenario in run("test", "odd.rules")["scenarios"]] == ["passed"]
    assert run("assumptions", "odd.rules")["assumptions"] == []
    assert run("new", "ours", "--of", "odd.rules")["variant"] == "ours"
    assert run("diff", "odd.rules", "--variant", "ours.rules")["differences"] == []
    validated = run("validate", "odd.rules", "--variant", "ours.rules", "--games", games)
    assert validated["playtest"]["games_by_players"] == {str(players): int(games)}


ONE_ACTION_GAME = BODIES["one action"]


def test_an_option_over_an_empty_table_hides_no_later_action():
    body = ONE_ACTION_GAME.replace("      option", "      option haunt(g from ghost)\n      option")

    rules = rules_of(f"table ghost\n{body}")

    assert [action.name for action in rules.actions] == ["haunt", "nod"]
    assert rules.new_game(2).actions("p1") == (rules.actions[1],)


def test_a_fault_in_loading_at_one_player_count_is_a_located_error():
    text = f"state share: Int = 6 / (3 - size(players))\n{ONE_ACTION_GAME}"

    with pytest.raises(sr.RulesError, match=r"t\.rules:4.*divides by zero"):
        playtest(bundle_of(text, players="2..3"), games=4)


def test_an_error_in_the_playtest_itself_is_not_wrapped_by_hypothesis(monkeypatch):
    monkeypatch.setattr(mechanics, "check_finished", lambda *_: [][0])

    with pytest.raises(IndexError):
        playtest(bundle_of(ONE_ACTION_GAME), games=2)


def test_the_search_goes_on_if_hypothesis_gives_up(monkeypatch):
    def give_up(*_, **__):
        raise hypothesis.errors.Unsatisfiable

    monkeypatch.setattr(hypothesis, "find", give_up)

    assert playtest(bundle_of(ONE_ACTION_GAME, players="2..3"), games=6).games == {2: 3, 3: 3}
    failure = playtest(bundle_of(f"invariant brief: round < 2\n{ONE_ACTION_GAME}"), engine="python").failure
    assert failure.finding.kind == "invariant"


@pytest.mark.parametrize("seed", [-(2**128), 2**128])
def test_the_largest_seeds_search(seed):
    assert playtest(bundle_of(ONE_ACTION_GAME), games=2, seed=seed).decisions == 2 * 2 * 2
