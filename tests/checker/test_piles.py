"""Piles: looking, placing, drawing and shuffling, and who knows what."""

import random

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import shogun_rules as sr
from shogun_rules.engine.inspector.shows import ShowEvaluator
from shogun_rules.overlay.layering import overlay
from shogun_rules.validation.checking import diagnose
from shogun_rules.validation.scenarios import Scenarios
from support.cards import PILES
from support.games import bundle_of, play, play_on, rules_of, state, texts
from support.settings import budget

CARDS = {"ace", "two", "three", "four", "five", "six"}


def new_game(*actions, seed=1, text=PILES, **options):
    return play(rules_of(text).new_game(2, seed=seed, **options), *actions)


def known(game, player):
    return state(game, player)["deck.known"][player]


def hand(game, player):
    return set(state(game, player)["hand"][player]["items"])


def told(game, player, kind):
    return [event.text for event in game.events(player) if event.kind == kind]


def test_only_the_one_who_looks_knows_the_cards():
    game = new_game("peek")
    top = known(game, "p1")
    assert len(set(top)) == 3
    assert known(game, "p2") == []
    assert told(game, "p2", "looked") == ["p1 looks at the top 3 of the deck."]
    assert told(game, "p1", "saw") == [f"p1 sees {top[0]}, {top[1]} and {top[2]}."]
    assert told(game, "p2", "saw") == []
    assert not game.can_undo("p1")


def test_cards_are_drawn_as_they_were_seen():
    game = new_game("peek")
    first, second, third = known(game, "p1")
    play(game, "take_two", "take")
    assert (hand(game, "p2"), hand(game, "p1")) == ({first, second}, {third})
    assert told(game, "p1", "drew") == ["p2 draws 2 from the deck.", f"p1 draws 1 {third} from the deck."]


def test_look_at_three_put_one_on_the_bottom_and_shuffle():
    game = new_game("scry")
    first, second, third = known(game, "p1")
    assert set(texts(game, "p1")) == {"pass", f"sink {first}", f"sink {second}", f"sink {third}"}
    play(game, f"sink {second}")
    assert known(game, "p1") == [first, third, None, None, None, second]
    assert known(play(game, "mix"), "p1") == []


def test_a_face_up_pile_shows_its_order_and_refills_the_deck():
    game = new_game("peek")
    first, second, _ = known(game, "p1")
    play(game, "flip", "flip")
    assert state(game)["discards.order"] == [second, first]
    play(game, "salvage", "take_two", "take_two", "take")
    assert second in hand(game, "p2")
    assert first in hand(game, "p1")
    assert state(game)["discards.order"] == []


def test_a_resample_keeps_the_players_own_peek_and_no_other():
    game = new_game("peek")
    top = known(game, "p1")
    own, other = ([play(game.resample(p, seed), "take") for seed in range(60)] for p in ("p1", "p2"))
    assert set.union(*(hand(guess, "p2") for guess in own)) == {top[0]}
    assert set.union(*(hand(guess, "p2") for guess in other)) == CARDS


def test_who_knew_the_top_card_remembers_who_drew_it():
    game = new_game("peek")
    top = known(game, "p1")[0]
    play(game, "take", "mix")
    assert all(hand(game.resample("p1", seed), "p2") == {top} for seed in range(20))


def test_a_resample_tells_nothing_of_anothers_peek():
    one, other = (new_game("scry", seed=seed) for seed in (1, 2))
    assert known(one, "p1") != known(other, "p1")
    assert one.resample("p2", 5).dumps() == other.resample("p2", 5).dumps()
    assert len(texts(one.resample("p2", 5), "p1")) == 4


def test_manual_chance_offers_only_the_cards_that_have_no_place():
    game = new_game("peek", "draw ace", "draw two", chance="manual")
    assert set(texts(game, sr.CHANCE)) == {f"draw {card}" for card in CARDS - {"ace", "two"}}
    for same in (game, sr.loads(game.dumps())):
        assert known(play(same, "draw six"), "p1") == ["ace", "two", "six"]


class Table:
    """The same game with real cards, in which a face-down card is an object whose face is learnt later."""

    def __init__(self):
        self.deck = [{"seen by": set()} for _ in CARDS]
        self.discards = []

    def mix(self):
        self.deck = [{"seen by": set()} for _ in self.deck]

    def refill(self):
        self.deck, self.discards = self.deck + [{"seen by": set()} for _ in self.discards], []

    def top(self, count):
        if len(self.deck) < count:
            self.refill()
        return self.deck[:count]

    def draw(self):
        return self.deck.pop(0) if self.top(1) else None


@settings(max_examples=budget(40, 3000))
@given(st.integers(0, 10**6))
@example(306)
def test_each_player_knows_just_what_they_would_at_a_table(seed):
    game, table, rng = new_game(seed=seed), Table(), random.Random(seed)
    while not game.over:
        (p,), in_box = game.to_act, state(game)["box"]["size"]
        action, held = rng.choice(game.actions(p)), hand(game, p)
        name, card = action.name, next(iter(action.data.values()), None)
        game.apply(p, action)
        drawn = []
        if name in ("peek", "scry", "peek_under", "show"):
            for each in table.deck[-1:] if name == "peek_under" else table.top(1 if name == "show" else 3):
                each["seen by"] |= set(game.players) if name == "show" else {p}
        elif name in ("take", "take_two"):
            drawn = [table.draw() for _ in range(1 + (name == "take_two"))]
        elif name == "salvage" and table.discards:
            drawn = [table.discards.pop(0)]
        elif name == "flip" and table.deck:  # A draw into the discards does not refill from them.
            table.discards.insert(0, table.draw())
        elif name == "cut":
            moved = table.top(2)
            table.deck = table.deck[2:] + moved
        elif name in ("stack", "bury"):
            table.deck.insert(0 if name == "stack" else len(table.deck), {"seen by": {p}, "face": card})
        elif name == "discard":
            table.discards.insert(0, {"face": card})
        elif name == "unbox" and in_box:
            table.deck.append({"seen by": set()})
        elif name == "sink":
            table.deck.append(table.deck.pop([each.get("face") for each in table.deck].index(card)))
        elif name == "mix":
            table.mix()
        elif name == "recycle":
            table.refill()
            table.mix()
        assert {each["face"] for each in drawn if each and "face" in each} <= hand(game, p) - held
        for each, face in zip(table.discards, state(game)["discards.order"], strict=True):
            assert each.setdefault("face", face) == face
        for viewer in game.players:
            faces = known(game, viewer) + [None] * len(CARDS)
            for each, face in zip(table.deck, faces, strict=False):
                assert (face is not None) == (viewer in each["seen by"])
                assert face is None or each.setdefault("face", face) == face


def test_a_resample_plays_on_with_no_card_made_or_lost():
    for seed in range(10):
        game = play_on(new_game(seed=seed), seed, 12)
        guess = play_on(sr.loads(game.resample("p1", seed).dumps()), seed)
        cells = guess._state
        assert (
            sum(len(cells[cell.slot]) for cell in guess._machine.cells.at.values() if "." not in cell.name)
            == 6
        )


HEAD = PILES[: PILES.index("phase play")]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("p1 looks at top 2 of box", "this needs a pile"),
        ("shuffle box", "this needs a pile"),
        ("move ace from box to bottom of hand[p1]", "this needs a pile"),
        ("move ace from box to top 2 of deck", "with no number"),
        ("draw 1 from bottom of deck to box", "name the pile alone"),
        ("let cards: pile of card = {}", "only state can be a pile"),
        ("if next == ace then stop_it()\ndef next = top of deck\nrule stop_it", "only a line of a rule"),
        ("together for p in players\n    p looks at top of deck", "cannot stand in 'together'"),
    ],
)
def test_a_pile_that_is_misused_is_explained(lines, message):
    with pytest.raises(sr.RulesError, match=message):
        rules_of(f"{HEAD}phase play\n  {lines}\n")


def test_the_words_of_piles_stay_free_as_names():
    text = """
        const top = 2
        state
          bottom: bag of Int
          pile: Int
        rule shuffle(n: Int)
          pile = n
        phase play
          roll top of 1..1 into bottom
          shuffle(top)
          p1 chooses looks from 1..2
    """
    assert state(rules_of(text).new_game(2)) == {"bottom": {"size": 2, "items": {"1": 2}}, "pile": 2}


def test_a_rule_may_read_a_card_that_nobody_has_seen():
    text = (
        HEAD
        + """phase play
  while top of deck != ace
    move top of deck to box
  draw 1 from deck to hand[p1]
  end found
"""
    )
    assert all(hand(new_game(text=text, seed=seed), "p1") == {"ace"} for seed in range(8))


OWN_PILES = """state
  down[player]: pile of card = {ace: 3}  seen by nobody
  up[player]: pile of card
  dealt[player]: pile of card = {ace}
  fed[player]: pile of card  refilled from discards
  read: list of card?
"""


def with_own_piles(lines):
    return f"{HEAD}{OWN_PILES}phase play\n  {lines}\n  end done\n"


@pytest.mark.parametrize(
    ("line", "cards"),
    [
        ("read = top count(n > 1 for n in 1..3) of down[p1]", 2),
        ("read = [top of down[first(p for p in players)]]", 1),
        ("let p = p1\n  read = [top of down[p]] + [ace for p in players]", 3),
    ],
)
def test_a_loop_that_does_not_enclose_a_face_down_card_is_no_bar_to_reading_it(line, cards):
    assert state(new_game(text=with_own_piles(line)))["read"] == ["ace"] * cards


@pytest.mark.parametrize("count", ["count(n > 0 for n in 1..2)", "size(players)"])
def test_a_face_up_pile_that_names_a_loop_of_its_line_is_read_as_saves_of_format_3_read_it(count):
    line = f"read = (top {count} of dealt[p1]) + [two for size in 1..1]"
    assert state(new_game(text=with_own_piles(line)))["read"] == ["two"]


def test_a_choice_may_have_the_name_of_a_function_that_counts_its_cards():
    game = new_game(text=with_own_piles("p1 chooses size from top size(players) of down[p1]"))
    assert texts(game, "p1") == ["size ace"]


@pytest.mark.parametrize(
    "choice",
    [
        "q from players where top of up[it] == two",
        "q from players where top of up[q] == two",
        "q from players\n    require fits: top of up[it] == two",
    ],
)
def test_a_choice_may_depend_on_the_top_of_each_items_pile(choice):
    game = new_game(text=with_own_piles(f"move two from deck to up[p2]\n  p1 chooses {choice}"))
    assert texts(game, "p1") == ["q p2"]


@pytest.mark.parametrize(
    "line",
    ["read = [top of down[p] for p in players]", "p1 chooses q from players where top of down[it] == ace"],
)
def test_a_face_down_card_for_each_item_of_a_loop_is_refused(line):
    with pytest.raises(sr.RulesError, match="in a line of its own"):
        rules_of(with_own_piles(line))


@pytest.mark.parametrize(
    ("lines", "warnings"),
    [
        ("read = [top of up[p] for p in players]", 0),
        ("read = [top of dealt[p1]]", 0),
        ("read = [top of dealt[p] for p in players]", 1),
        ("read = [top of fed[p] for p in players]", 1),
        ("read = [next]\n  shuffle up[p1]\n  finish()\ndef next = top of up[p1]\nrule finish", 1),
    ],
)
def test_reading_a_face_up_pile_where_its_card_may_not_be_there_yet_is_warned_of(lines, warnings):
    found = diagnose(bundle_of(with_own_piles(lines)))

    assert [each for each in found if each.severity == "error"] == []
    assert sum("may find no card" in each.message for each in found) == warnings


def test_several_cards_keep_their_order_in_a_pile_of_each_player():
    text = (
        HEAD
        + """state own[player]: pile of card  seen by player
phase play
  move [six, ace, two] from deck to own[p1]
  move up to [four, ace, three] from deck to bottom of own[p1]
  move all from own[p1] to discards
  end done
"""
    )
    text = text.replace("hand, box\n", "hand, box, own\n")
    assert state(new_game(text=text))["discards.order"] == ["six", "ace", "two", "four", "three"]


def test_a_picture_shows_the_top_card_only_to_those_who_know_it():
    show = 'show next_card as fact\n  panel = "Deck"\n  label = "Next"\n  value = top of deck\n'
    game = new_game(text=PILES + show)
    painters = [ShowEvaluator(game.rules, 2, viewer) for viewer in ("p1", "p2", None)]

    def painted():
        return [painter.shows(game)[0].shapes[0]["value"].words for painter in painters]

    assert painted() == ["", "", ""]
    top = known(play(game, "peek"), "p1")[0]
    assert painted() == [top, "", ""]


@pytest.mark.parametrize(("look", "warnings"), [("players look at top of deck", 0), ("shuffle deck", 1)])
def test_a_card_of_a_pile_may_be_announced_only_once_all_have_looked(look, warnings):
    lines = f'phase play\n  {look}\n  announce next "{{card: top of deck}}"\n  p1 chooses n from 1..2\n'
    assert sum("secret" in found.message for found in diagnose(bundle_of(HEAD + lines))) == warnings


def test_a_line_reads_the_top_card_before_it_changes_the_pile():
    text = HEAD.replace("pool cards", "# ") + "phase play\n  deck -= top of deck\n  end done\n"
    assert state(new_game(text=text))["deck"]["size"] == 5


def test_a_scenario_can_stack_a_pile_and_turn_it_over():
    scenario = """
scenario stacked
  given
    move [six, two] from deck to top of deck
    move all from deck to discards
  expect top 3 of discards == [six, two, ace]
"""
    (result,) = Scenarios(overlay(bundle_of(PILES + scenario)))
    assert result.status == "passed"
