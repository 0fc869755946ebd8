"""Secrets are followed through locals, parameters, results, loops and conditions."""

from textwrap import dedent, indent

import pytest

from shogun_rules.checker.audiences import values
from shogun_rules.sources.finding import gather
from shogun_rules.validation.checking import diagnose, leaks_of
from support import games
from support.cards import MARKET
from support.checking import found

GAME = """\
game fair "Shadows"
players 3
setup deal
round turns

table card(rank: Int)
  ant  1
  bee  2

state
  deck: bag of card = {c: 9 for c in card}  seen by nobody, size seen by all
  hand[player]: bag of card                 seen by player, size seen by all
  face_down[player]: bag of card            seen by player, size seen by all
  plan[player]: card?                       seen by player, seen by all when shown
  bid[player]: Int                          seen by player
  mole: player?                             seen by mole
  aim[player]: Int = 1                      seen by player, seen by all when fired[player]
  fired[player]: Bool
  shown: Bool
  played: bag of card
  note[player]: card?
  coins[player]: Int
  leader: player?

def best(p: player) = first(highest(c for c in hand[p] by c.rank))

rule tell(c: card)
  announce told "It is {c}."

rule asked(p: player): Int
  p chooses n from 1..3 as number
  return n

phase deal
  pick mole from players
  for p in players
    draw 3 from deck to hand[p]

phase turns
  shown = false
  for p in players
    fired[p] = false
  together for p in players
    p chooses plan[p] from card
    p chooses bid[p] from 0..3
  for p in players
    turn(p, left_of(p))
  if round == 3 then end done

rule turn(p: player, q: player)
"""
LAY = "p chooses c from hand[p] as lay\nmove c from hand[p] to face_down[p]\n"


def warnings(lines):
    text = GAME + indent(dedent(lines).strip(), "  ") + "\n"
    return [d for d in found(base=text) if not d.message.startswith("nothing uses")]


LEAKS = {
    'announce held "{hand[p]}"  # here': "the event 'held' tells everyone about the secret 'hand'",
    'announce held to q "{best(p)}"  # here': "tells another player about the secret 'hand'",
    'let n = sum(c.rank for c in hand[p])\nannounce total "{n + 1}"  # here': "'hand'",
    'for c in hand[p]\n  announce one "{c.rank}"  # here': "'hand'",
    'let n = 0\nif bee in hand[p] then n = 1\nannounce some "{n}"  # here': "'hand'",
    'let a = 0\nlet b = 0\nrepeat 2 times\n  announce late "{a}"  # here\n  a = b\n  b = bid[p]': "'bid'",
    "note[p] = plan[p]  # here": "copies the secret 'plan' into 'note'",
    "note[p] = best(p)  # here": "copies the secret 'hand' into 'note'",
    "coins[p] = hand[p][bee]  # here": "copies the secret 'hand' into 'coins'",
    "if bee in hand[p] then fired[q] = true  # here": "copies the secret 'hand' into 'fired'",
    "played += plan[p]  # here": "copies the secret 'plan' into 'played'",
    "coins[q] = aim[q]  # here\nfired[p] = true\nq chooses n from 1..2": "copies the secret 'aim'",
    "repeat\n  p chooses\n    option rest\n      stop\n    option show\n      note[p] = plan[p]  # here\n"
    "shown = true": "copies the secret 'plan' into 'note'",
    "leader = mole  # here": "copies the secret 'mole' into 'leader'",
    LAY + "note[p] = c  # here": "copies the choice 'c' (kept in 'face_down') into 'note'",
    LAY + 'announce laid "{c.rank}"  # here': "the choice 'c' (kept in 'face_down')",
    LAY + 'if c == bee then announce buzz "Buzz."  # here': "the choice 'c'",
    LAY + 'q may choose n from 1..1 "Cancel {c}?"  # here': "this question tells another player",
    LAY + "q chooses n from 1..c.rank  # here": "this question tells another player",
    LAY + "if c == bee  # here\n  p chooses n from 1..2": "who is asked here",
    LAY + "if c == ant then return  # here\np chooses n from 1..2": "who is asked here",
    'p chooses c from hand[p]\nannounce laid "{c}"  # here\nmove c from hand[p] to face_down[p]': "'c'",
    'p chooses c from hand[p]\nmove c from hand[p] to hand[q]\nannounce passed "{c}"  # here': "'c'",
    'let n = asked(p)\nbid[p] = n\nannounce bids "{n}"  # here': "the choice 'n' (kept in 'bid')",
    "p chooses\n  option lay(c from hand[p])\n    move c from hand[p] to deck\n"
    '    announce x "{c}"  # here': "'c'",
    "mole chooses n from 1..2  # here": "who is asked here tells the table about 'mole'",
    "draw 1 from deck to hand[mole]  # here": "the event 'drew' names",
    "draw 1 from hand[mole] to deck  # here": "the event 'drew' names",
    "let who = mole\npick note[who] from card  # here": "the event 'rolled' names",
    "coins[mole] += 1  # here": "which cell of 'coins' changes",
    "p chooses n from 1..9  # here\nq chooses m from 1..9\nif n == m then coins[q] += 1": "'n' keeps",
    'p chooses n from 1..9  # here\nannounce odd "{n mod 2}"\n'
    "q chooses m from 1..9\ncoins[q] = n": "'n' keeps",
    "let n = asked(p)  # here\nlet m = asked(q)\nif n == m then coins[q] += 1": "'n' keeps",
    "let n = 0  # here\np chooses\n  option left\n    n = 1\n  option right\n    n = 2\n"
    "q chooses m from 1..2\nif n == m then coins[q] += 1": "'n' keeps",
    "p chooses  # here\n  option left\n    q chooses m from 1..2\n    coins[q] += m\n"
    "  option right\n    q chooses m from 1..2\n    coins[q] -= m": "only by where the rules stand",
}


@pytest.mark.parametrize("lines", LEAKS)
def test_a_secret_that_is_given_away_gets_one_warning_at_its_line(lines):
    (only,) = warnings(lines)

    assert only.severity == "warning" and "# here" in only.excerpt
    assert LEAKS[lines] in only.message


def test_a_secret_is_followed_into_the_rule_that_tells_it():
    (only,) = warnings(LAY + "tell(c)")

    assert "announce told" in only.excerpt


@pytest.mark.parametrize(
    "lines",
    [
        'announce held "{size(hand[p])}"',
        'let held = hand[p]\nannounce held "{size(held)}"',
        'announce held to p "{hand[p]}"',
        'leader = p\nannounce held to leader "{hand[p]}"',
        'for r in players where r == p\n  announce held to r "{hand[p]}"',
        'reveal held "{hand[p]}"',
        'reveal planned "{plan[p]}"\nnote[p] = plan[p]',
        'announce role to mole "You are {mole}."',
        "shown = true\nnote[p] = plan[p]\ntell(plan[p])",
        "note[p] = plan[p]\nshown = true",
        "coins[q] = aim[q]\nfired[q] = true\nq chooses n from 1..2",
        "coins[q] = aim[q]\nfor r in players\n  fired[r] = true",
        "if shown then note[p] = plan[p]",
        "note[p] = plan[p]\nplan[p] = none",
        'announce held "{hand[p]}"\nmove all from hand[p] to played',
        'announce role "It was {mole}."\ncoins[mole] += 1\nend unmasked',
        "let c = best(p)\nmove c from hand[p] to played\ntell(c)\nq chooses n from 1..2\nnote[p] = c",
        "p chooses c from hand[p]\ntell(c)\nq may choose n from 1..1\nmove c from hand[p] to played",
        "p chooses c from hand[p]\nmove c from hand[p] to played\nif c == bee\n  q chooses n from 1..2",
        "p chooses c from played\nmove c from played to hand[p]\ntell(c)",
        'p chooses c from hand[p]\nmove c from hand[p] to hand[q]\nannounce passed to [p, q] "{c}"',
        LAY + 'announce laid to p "{c}"\nannounce laid "{p} lays a card."',
        LAY + 'reveal laid "{c}"\nif c == bee\n  p chooses n from 1..2',
        "p may choose c from hand[p]\nif c != none\n  move c from hand[p] to deck\n  p chooses n from 1..2",
        "coins[p] += hand[p][bee]",
        "leader = first(highest(r for r in players by bid[r]))",
        "p chooses guess from 0..3\nshown = guess == bid[q]",
        "p chooses r from players\ndraw 1 from hand[r] to deck",
        'p chooses n from 1..3\nannounce pays "{n}"\nbid[p] -= n',
        "p chooses n from 1..3\np chooses m from 1..3\ncoins[p] += n * m",
        "p chooses n from 1..3\ncoins[p] += n\nq chooses m from 1..n\ncoins[q] += n - m",
        'p chooses n from 1..3\nq may choose m from 1..1 "Take {n}?"\nif m != none then coins[q] += n',
        "p chooses r from players\nr chooses n from 1..3\ncoins[r] -= n",
        "p chooses\n  option offer\n    q chooses n from 1..2\n  option rest",
    ],
)
def test_what_keeps_its_secrets_or_shows_them_on_purpose_gets_no_warning(lines):
    assert warnings(lines) == []


def test_rules_too_long_to_follow_say_so_and_still_load(monkeypatch):
    monkeypatch.setattr(values, "MAX_STEPS", 20)

    (only,) = warnings("coins[p] += 20")

    assert (only.severity, "secrets were not followed" in only.message) == ("warning", True)


@pytest.mark.parametrize("game", ["senji", "edo", "kuhn_poker"])
def test_the_shipped_games_keep_their_secrets(game):
    assert leaks_of(gather(game)) == ()


@pytest.mark.parametrize(("block", "warned"), [("together", True), ("negotiate", False)])
@pytest.mark.parametrize("amount", ["", "2"])
def test_a_card_that_is_discarded_in_a_secret_block_shows_too_soon(block, warned, amount):
    text = MARKET[: MARKET.index("phase play")] + (
        f"phase play\n  {block} for p in players\n    p chooses {amount} c from hand[p]\n"
        "    move c from hand[p] to market\n"
    )
    assert any("not yet answered" in found.message for found in diagnose(games.bundle_of(text))) == warned
