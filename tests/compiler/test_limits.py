"""All work and memory is counted, and the limits are the stated ones."""

import pickle

import pytest

import shogun_rules as sr
from support.games import play, rules_of, state
from support.runaways import BIG, RUNAWAYS


@pytest.mark.parametrize(("text", "message"), RUNAWAYS.values(), ids=RUNAWAYS)
def test_too_much_work_is_a_fault_at_its_line(text, message):
    with pytest.raises(sr.RulesError, match=message) as raised:
        rules_of(text).new_game(2, 1)

    assert "# here" in raised.value.diagnostics[0].excerpt


def test_events_are_counted_over_the_whole_game():
    text = f'{BIG}phase play\n  p1 chooses x from [1]\n  repeat 150 times\n    announce a "{{xs}}"\n'
    game = play(rules_of(text).new_game(2), "x 1", "x 1")

    with pytest.raises(sr.RulesError, match="grow beyond 2,000,000"):
        game.apply("p1", "x 1")
    assert game.round == 3


def test_a_remembered_def_costs_its_callers_nothing():
    text = f"{BIG}def slow(k: Int): Int = count(i > k for i in 1..k * 0 + 50000)\n"
    text += "phase play\n  for k in 1..n + 50000\n    n = slow(k mod 2)\n  end done\n"

    assert state(rules_of(text).new_game(2))["n"] == 50000


@pytest.mark.parametrize("wait", ["", "\n  if k == 0\n    p1 chooses x from [1]"], ids=["plain", "waiting"])
def test_rules_may_run_each_other_exactly_1000_deep(wait):
    def game(depth):
        """The phase is the first level, and `down(0)` the last."""
        text = f"rule down(k: Int){wait}\n  if k > 0 then down(k - 1)\n"
        text += f"phase play\n  down({depth - 2})\n  end done"
        return rules_of(text).new_game(2)

    deepest = pickle.loads(pickle.dumps(game(1000)))
    assert (play(sr.loads(deepest.resample("p1").dumps()), "x 1") if wait else deepest).over
    with pytest.raises(sr.RulesError, match="too deep, beyond 1,000 levels"):
        game(1001)


def test_a_long_chain_of_different_rules_is_counted_too():
    chain = "".join(f"rule r{n}\n  r{n + 1}()\n" for n in range(1100))

    with pytest.raises(sr.RulesError, match="too deep, beyond 1,000 levels"):
        rules_of(f"{chain}rule r1100\nphase play\n  r0()\n  end done").new_game(2)


def test_the_words_that_are_read_at_once_are_limited(monkeypatch):
    monkeypatch.setattr("shogun_rules.engine.events.MAX_WORDS", 1000)
    game = rules_of('phase play\n  repeat 300 times\n    announce a "Five!"\n  end done').new_game(2)

    with pytest.raises(sr.RulesError, match=r"t\.rules:6.*asked for at once"):
        game.events("p1")
    assert len(game.events("p1", since=200)) == 102
