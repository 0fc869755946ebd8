"""Generated rules, with every statement, against a plain tree walker.

A rule that waits for decisions is cut into pieces. It must run as if it had never stopped.
"""

import random
from collections import Counter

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


class End(Exception):
    pass


def compound(inner):
    block = st.lists(inner, min_size=1, max_size=3)
    return st.tuples(st.sampled_from(["if", "for", "for where", "repeat", "while", "menu"]), block, block)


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
    # `fuller` changes as the piles do, so each of these shows whether its operands were found first.
    "move all": ["move all from pile[p1] to pile[fuller]"],
    "move all back": ["move all from pile[fuller] to pile[left_of(fuller)]"],
    "move one": ["if size(pile[p2]) > 0 then move first(pile[p2]) from pile[p2] to pile[fuller]"],
    "move some": ["move up to {{1, 1, 2}} from pile[fuller] to pile[left_of(fuller)]"],
    "draw": ["draw 2 from deck to pile[left_of(fuller)]"],
    "dice": ["roll size(pile[fuller]) mod 3 of [2] into pile[fuller]"],
    "gain": ["pile[left_of(fuller)] += {{a: 2}}"],
    "lose": ["pile[fuller] -= 1"],
    "together": [
        "together for p in players",
        "  p chooses bid[p] from 0..2 as n",
        "b = bid[p1] + 2 * bid[p2]",
    ],
    "negotiate": ["negotiate for p in players", "  p chooses bid[p] from 0..2 as n", "a = bid[fuller]"],
    "phase": ["interlude()"],
    "reveal": ['reveal told to players "{{size(pile[p1])}} {{size(pile[p2])}}"'],
    "end": ["if a + b == 4 then end early"],
}
SIMPLE = st.sampled_from(list(TEXT))
PROGRAMS = st.lists(st.recursive(SIMPLE, compound, max_leaves=10), min_size=2, max_size=6)
HELPER = """
state
  turns: Int
  bid[player]: Int
  deck: bag of Int = {1: 5}
  pile[player]: bag of Int = if player == p1 then {1, 1, 2} else {3}
def fuller: player
  if size(pile[p1]) > size(pile[p2]) then return p1
  return p2
phase interlude
  turns += 1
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
        self.deck, self.piles = 5, [[1, 1, 2], [3]]

    def run(self, block, i=0, in_loop=False):
        for node in block:
            self.simple(node, i, in_loop) if isinstance(node, str) else self.compound(*node, i, in_loop)

    def move(self, items, source, destination):
        for item in list(items):
            if item in self.piles[source]:
                self.piles[source].remove(item)
                self.piles[destination].append(item)

    def simple(self, node, i, in_loop):
        piles = self.piles
        fuller = 0 if len(piles[0]) > len(piles[1]) else 1
        if node == "move all":
            self.move(piles[0], 0, fuller)
        elif node in ("move all back", "move some"):
            self.move(piles[fuller] if node == "move all back" else [1, 1, 2], fuller, 1 - fuller)
        elif node == "move one":
            self.move(sorted(piles[1])[:1], 1, fuller)
        elif node == "draw":
            piles[1 - fuller] += [1] * min(2, self.deck)
            self.deck -= min(2, self.deck)
        elif node == "dice":
            piles[fuller] = [2] * (len(piles[fuller]) % 3)
        elif node == "gain":
            piles[1 - fuller] += [self.a] * 2
        elif node == "lose" and 1 in piles[fuller]:
            piles[fuller].remove(1)
        elif node in ("together", "negotiate"):
            bids = [self.rng.randrange(3), self.rng.randrange(3)]
            self.a, self.b = (self.a, bids[0] + 2 * bids[1]) if node == "together" else (bids[fuller], self.b)
        elif node == "phase":
            self.turns += 1
        elif node == "reveal":
            self.told.append(f"{len(piles[0])} {len(piles[1])}")
        elif node == "end" and self.a + self.b == 4:
            raise End
        elif node in ("ask a", "ask b"):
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


@settings(max_examples=budget(150, 5000))
@given(PROGRAMS, st.integers(0, 99))
def test_a_generated_rule_runs_as_a_tree_walker_would_run_it(program, seed):
    program = [*program, "tell"]
    model, rng = Model(seed), random.Random(seed)
    try:
        model.run(program)
    except (Return, End):
        model.told.append("returned")
    else:
        model.told.append("finished")
    lines = "".join(f"  {line}\n" for line in [*written(program), 'announce told "finished"'])
    game = rules_of(HELPER + lines).new_game(2, 1)

    while not game.over:
        assert game.phase == "play"
        # A resample's save holds each waiting rule's locals, so this tests them too.
        game = sr.loads(game.resample("p1").dumps()) if seed < 10 and len(game.to_act) == 1 else game.copy()
        actions = game.actions(game.to_act[0])
        game.apply(game.to_act[0], actions[rng.randrange(len(actions))])

    told = [event.text for event in game.events("p1") if event.kind == "told"]
    assert told + ["returned"] * ("finished" not in told) == model.told
    for pile, expected in zip(state(game)["pile"].values(), model.piles, strict=True):
        assert pile["items"] == Counter(map(str, expected))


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


def test_a_roll_is_told_of_the_cell_that_it_went_to():
    text = """
    state holder[player]: player = p1
    phase play
      pick holder[holder[p1]] from [p2]
      end done
    """

    (event,) = [event for event in rules_of(text).new_game(2).events(None) if event.kind == "rolled"]

    assert event.data == {"result": "p2", "to": ["holder", "p1"]}


def test_a_phase_runs_again_when_the_clock_stops_one_that_it_ran():
    text = """
    phase haggle
      p1 chooses x from [1]
    phase play
      negotiate for p in [p1] within 5 seconds
        haggle()
      p1 chooses y from [1]
    """
    game = rules_of(text).new_game(2)
    assert game.phase == "haggle"

    game.expire()

    assert game.phase == "play"
