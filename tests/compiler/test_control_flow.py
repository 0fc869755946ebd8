"""A rule that waits for decisions is cut into pieces. It must run as if it had never stopped."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import shogun_rules as sr
from support.games import play, rules_of, state
from support.settings import budget


class Stop(Exception):
    pass


class Return(Exception):
    pass


SIMPLE = st.sampled_from(["ask a", "ask b", "roll", "add", "swap", "tell", "call", "stop", "return"])


def compound(inner):
    block = st.lists(inner, min_size=1, max_size=3)
    return st.tuples(st.sampled_from(["if", "for", "for where", "repeat", "while", "menu"]), block, block)


PROGRAMS = st.lists(st.recursive(SIMPLE, compound, max_leaves=10), min_size=2, max_size=5)
TEXT = {
    "ask a": ["p1 chooses a from 0..2 as n"],
    "ask b": ["p2 chooses b from 0..2 as n"],
    "roll": ["pick a from [1]"],
    "add": ["b = (a + b + {i}) mod 5"],
    "swap": ["a = b mod 3"],
    "tell": ['announce told "{{a}} {{b}} {{i: {i}}}"'],
    "call": ["b = helper(a, b)"],
    "return": ["if b == 2 then return"],
    "stop": ["if a == 1 then stop"],
}
HELPER = """
state turns: Int
rule helper(x: Int, y: Int): Int
  if x == 0 then return y
  p1 chooses z from 0..2 as n
  return (x + y + z) mod 4
phase play
  body(0, 1)
  end done
rule body(first_a: Int, first_b: Int)
  let a = first_a
  let b = first_b
"""


def written(block, depth=0, i="0", in_loop=False):
    def under(head, inner, **context):
        return [
            head,
            *("  " + line for line in written(inner, depth + 1, **{"i": i, "in_loop": in_loop, **context})),
        ]

    for node in block:
        if isinstance(node, str):
            yield from (line.format(i=i) for line in TEXT["add" if node == "stop" and not in_loop else node])
            continue
        kind, one, other = node
        if kind == "if":
            yield from under("if a < b", one) + under("else", other)
        elif kind.startswith("for"):
            where = f" where i{depth} != a" * (kind == "for where")
            yield from under(f"for i{depth} in 0..min(b, 2){where}", one, i=f"i{depth}", in_loop=True)
        elif kind == "repeat":
            yield from under("repeat a times", one, in_loop=True)
        elif kind == "while":
            head, *lines = under("while a != b and turns < 6", one, in_loop=True)
            yield from [head, "  turns += 1", *lines]
        else:
            yield "p1 chooses"
            yield from ("  " + line for line in under("option left", one) + under("option right", other))


class Model:
    """The same program, walked as a tree."""

    def __init__(self, seed):
        self.a, self.b, self.turns, self.told, self.rng = 0, 1, 0, [], random.Random(seed)

    def run(self, block, i=0, in_loop=False):
        for node in block:
            self.simple(node, i, in_loop) if isinstance(node, str) else self.compound(*node, i, in_loop)

    def simple(self, node, i, in_loop):
        if node in ("ask a", "ask b"):
            setattr(self, node[-1], self.rng.randrange(3))
        elif node in ("roll", "swap"):
            self.a = 1 if node == "roll" else self.b % 3
        elif node == "add" or (node == "stop" and not in_loop):
            self.b = (self.a + self.b + i) % 5
        elif node == "tell":
            self.told.append(f"{self.a} {self.b} {i}")
        elif node == "call" and self.a:
            self.b = (self.a + self.b + self.rng.randrange(3)) % 4
        elif node == "stop" and self.a == 1:
            raise Stop
        elif node == "return" and self.b == 2:
            raise Return

    def compound(self, kind, one, other, i, in_loop):
        if kind in ("if", "menu"):
            self.run(
                one if (self.a < self.b if kind == "if" else self.rng.randrange(2) == 0) else other,
                i,
                in_loop,
            )
            return
        try:
            if kind == "while":
                while self.a != self.b and self.turns < 6:
                    self.turns += 1
                    self.run(one, i, True)
            for n in {"while": (), "repeat": range(self.a)}.get(kind, range(min(self.b, 2) + 1)):
                if kind != "for where" or n != self.a:
                    self.run(one, i if kind == "repeat" else n, True)
        except Stop:
            pass


@settings(max_examples=budget(80, 5000))
@given(PROGRAMS, st.integers(0, 99))
def test_a_generated_rule_runs_as_a_tree_walker_would_run_it(program, seed):
    program = [*program, "tell"]
    model, rng = Model(seed), random.Random(seed)
    try:
        model.run(program)
    except Return:
        model.told.append("returned")
    else:
        model.told.append("finished")
    lines = "".join(f"  {line}\n" for line in [*written(program), 'announce told "finished"'])
    game = rules_of(HELPER + lines).new_game(2, 1)

    while not game.over:
        # A resample's save holds each waiting rule's locals, so this tests them too.
        game = sr.loads(game.resample(None).dumps()) if seed < 10 else game.copy()
        actions = game.actions(game.to_act[0])
        game.apply(game.to_act[0], actions[rng.randrange(len(actions))])

    told = [event.text for event in game.events(None) if event.kind == "told"]
    assert told + ["returned"] * ("finished" not in told) == model.told


def test_a_for_loop_runs_over_the_items_as_they_were():
    text = """
    state left: list of Int = [1, 2]
    phase play
      for n in left
        p1 chooses x from [n]
        left += [9]
      end done
    """

    game = play(rules_of(text).new_game(2), "x 1", "x 2")

    assert (game.over, state(game)["left"]) == (True, [1, 2, 9, 9])


@pytest.mark.parametrize(("clause", "asked"), [("", True), (" skip if forced", False)])
def test_a_lone_action_is_skipped_only_where_the_rule_says_so(clause, asked):
    game = rules_of(f"phase play\n  p1 chooses x from [1]{clause}\n  end done").new_game(2)

    assert game.over != asked


def test_an_item_held_twice_is_offered_once():
    text = """
    state held: bag of Int = {2, 2, 1}
    phase play
      p1 chooses
        option pair(x from held, y from held)
    """

    actions = rules_of(text).new_game(2).actions("p1")

    assert [action.arguments for action in actions] == [(1, 1), (1, 2), (2, 1), (2, 2)]
