"""The native engine plays the same game as Python: the same actions, state, steps and faults."""

import random
from collections import Counter
from hashlib import sha256
from itertools import count

import pytest
from hypothesis import given, settings

import shogun_rules as sr
from shogun_rules import lab
from shogun_rules.checker.check import check
from shogun_rules.checker.operations import Op
from shogun_rules.compiler import ir
from shogun_rules.compiler.c.module import c_source
from shogun_rules.compiler.lowering.declarations import lower
from shogun_rules.native.api import Status, native_rules
from shogun_rules.native.lockstep import Mismatch, play_in_lockstep
from shogun_rules.overlay.layering import overlay
from support.games import SOME_SHIPPED, bundle_of, label, rules_of
from support.programs import program, programs
from support.runaways import RUNAWAYS, all_in_one
from support.settings import budget

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize("ruleset", SOME_SHIPPED, ids=label)
def test_each_shipped_ruleset_at_each_player_count(ruleset):
    native = native_rules(sr.load(*ruleset))

    for players in native.rules.players:
        for seed in range(budget(1, 10)):
            whole = budget(players == native.rules.players[0] and not ruleset[1], True)
            agreement = play_in_lockstep(native, players, seed, 10**6 if whole else 250)
            assert agreement.status is Status.FINISHED or (not whole and agreement.decisions == 250)


@settings(max_examples=budget(6, 300))
@given(programs())
def test_a_generated_ruleset(text):
    rules = rules_of(text, players="2..3")

    endings = Counter(play_in_lockstep(native_rules(rules), 2 + n % 2, n, 200).status for n in range(40))
    assert endings[Status.DEFERRED] < 20
    for bots in ("greedy", "ismcts:6,random"):
        options = {"bots": bots, "games": 6, "rows": True, "track": "leader", "max_decisions": 100}
        assert lab.simulate(rules, engine="native", **options) == lab.simulate(
            rules, engine="python", **options
        )


def test_the_generated_rulesets_use_every_operation_and_statement():
    used = set()
    for seed in range(8):
        module = lower(check(overlay(bundle_of(program(random.Random(seed)), players="2..3"))))
        for function in module.functions:
            used |= {
                part.op if type(part) is ir.Operation else type(part) for part in ir.parts(*function.body)
            }

    kinds = {kind for kind in vars(ir).values() if isinstance(kind, type) and issubclass(kind, ir.Node)}
    abstract = {ir.Node, ir.Expression, ir.Statement, ir.Exit, ir.Operation}
    probes = {ir.Cover, ir.Count, ir.Wrote, ir.NegativeCost, ir.Telling}
    not_in_play = {ir.Define, ir.Query, ir.ScenarioStep, *probes}
    lowered_away = {Op.CAST, Op.SLOT, Op.DISTANCE, Op.SEATED}
    assert (kinds | set(Op)) - abstract - not_in_play - lowered_away - used == set()


@pytest.mark.parametrize("name", RUNAWAYS)
def test_a_limit_is_the_same_fault_at_the_same_line(name):
    case = list(RUNAWAYS).index(name)
    digests = (sha256(b"%d:1" % seed).digest() for seed in count())
    seed = next(n for n, digest in enumerate(digests) if int.from_bytes(digest[:8]) % len(RUNAWAYS) == case)

    agreement = play_in_lockstep(native_rules(rules_of(all_in_one())), 2, seed)

    left_to_python = name in ("remembered defs", 'let words = "{xs}"', "rules that may wait")
    assert agreement.status is (Status.DEFERRED if left_to_python else Status.FAULT)


@pytest.mark.parametrize("wait", ["", "\n  pick n from [1]"], ids=["plain", "waiting"])
@pytest.mark.parametrize(("depth", "status"), [(998, Status.FINISHED), (999, Status.FAULT)])
def test_rules_run_each_other_equally_deep(wait, depth, status):
    text = f"rule down(k: Int){wait}\n  if k > 0 then down(k - 1)\nphase play\n  down({depth})\n  end done"

    assert play_in_lockstep(native_rules(rules_of(text)), 2, 1).status is status


def test_lists_and_frames_survive_many_collections_of_garbage():
    text = """
    state
      log[player]: list of Int  seen by player
      note[player]: Int         seen by player
    phase play
      let start = [round, size(log[p1])]
      together for p in players
        p chooses note[p] from 1..3
        log[p] = take(1900, reversed(1..note[p] * 1000) + start + log[p])
      if round == 60 then end done
    """
    rules = rules_of(text)

    assert play_in_lockstep(native_rules(rules), 2, 1) == (120, Status.FINISHED)
    assert lab.simulate(rules, games=1, engine="native") == lab.simulate(rules, games=1, engine="python")


def test_a_difference_between_the_engines_is_found(monkeypatch):
    native = native_rules(sr.load("kuhn_poker"))
    monkeypatch.setattr("shogun_rules.engine.chance.below", lambda s, count: 0)

    with pytest.raises(Mismatch, match="in Python and"):
        for seed in range(5):
            play_in_lockstep(native, 2, seed)


def test_the_code_holds_no_name_and_no_text():
    text = 'table xyzzy(title: Text)\n  plugh "*/ frotz"\nstate quux: xyzzy?\nphase play\n'
    text += '  p1 chooses quux from xyzzy as gnusto\n  if quux.title == "rezrov" then end nitfol "zork"'
    source = c_source(lower(check(overlay(bundle_of(text)))))

    code = source.declarations + "".join(source.definitions)
    assert [
        w for w in ("xyzzy", "plugh", "frotz", "quux", "gnusto", "rezrov", "nitfol", "zork") if w in code
    ] == []
