from random import Random

import pytest

import shogun_rules as sr
from shogun_rules.engine.api import inspect
from shogun_rules.lab import Turn, make_bot, simulate
from shogun_rules.lab.bots import decide
from shogun_rules.sources.catalogue import shipped
from support.lab_games import RACE, game, race_with, write
from support.settings import budget

GUESS = """
game guess "Guess the coin"
players 2
round guessing

table face
  heads
  tails

state
  coin: face?  seen by p1

phase guessing
  pick coin from face
  p2 chooses call from face "Heads or tails?"
  if call == coin then end right won by p2
  end wrong won by p1
"""


def positions(rules, seed):
    """Each decision of a game that greedy and random bots play."""
    playing, rng = rules.new_game(min(rules.players[-1], 4), seed), Random(seed)
    while not playing.over:
        player = rng.choice(playing.to_act)
        yield playing, player
        playing.apply(player, decide(make_bot(rng.choice(["greedy"] * 4 + ["random"])), playing, player, rng))


@pytest.mark.parametrize(("spec", "every"), [("greedy", 3), ("ismcts:6", 40)])
@pytest.mark.parametrize("name", ["senji", "edo", "kuhn_poker"])
def test_a_bot_chooses_the_same_when_the_secrets_differ(name, spec, every):
    bot, rules, differing = make_bot(spec), sr.load(name), 0
    for seed in range(12 if name == "kuhn_poker" else budget(1, 10)):
        for step, (real, player) in enumerate(positions(rules, seed)):
            if step % every == 0:
                other = real.resample(player, step + seed)
                differing += inspect(other).whole_state() != inspect(real).whole_state()
                assert Turn(real, player, Random()).ratings == Turn(other, player, Random()).ratings
                assert decide(bot, real, player, Random(step)) == decide(bot, other, player, Random(step))
    assert differing >= 3


@pytest.mark.parametrize("hint", ["", "hint guessing.call = if it == coin then 1 else 0"])
@pytest.mark.parametrize("spec", ["greedy", "ismcts:20"])
def test_no_bot_or_hint_can_see_a_hidden_coin(tmp_path, spec, hint):
    rules, calls = game(tmp_path, GUESS + hint), {"heads": set(), "tails": set()}
    for seed in range(12):
        playing = rules.new_game(2, seed)
        calls[inspect(playing).whole_state()["coin"]].add(decide(make_bot(spec), playing, "p2", Random(0)))
    assert calls["heads"] == calls["tails"]
    assert len(calls["heads"]) == 1


@pytest.mark.parametrize("spec", ["greedy", "ismcts:20"])
def test_a_coin_in_sight_is_called(tmp_path, spec):
    report = simulate(game(tmp_path, GUESS.replace("seen by p1", "")), games=20, bots=spec)
    assert report.figures["seat_win_rate"]["p2"].value > 0.99


@pytest.mark.parametrize("spec", ["greedy", "ismcts:20"])
def test_options_that_hang_on_a_secret_do_not_stop_a_bot(tmp_path, spec):
    text = GUESS.replace("  tails\n", "  tails\n  edge\n").replace(
        'from face "', 'from face where it != coin "'
    )
    assert simulate(game(tmp_path, text), games=10, bots=spec).finished == 10


def test_a_turn_shows_what_the_player_sees(tmp_path):
    playing = game(tmp_path, GUESS).new_game(2, 1)
    turn = Turn(playing, "p2", Random(1))
    assert (turn.view, turn.events) == (playing.view("p2"), playing.events("p2"))
    assert (turn.prompt.text, turn.ratings) == ("Heads or tails?", None)
    assert {inspect(turn.resample()).whole_state()["coin"] for _ in range(20)} == {"heads", "tails"}


def test_greedy_follows_hints_and_a_variant_can_change_them(tmp_path):
    base = write(tmp_path, "race", RACE + "hint turn.walk = 1\n")
    variant = write(tmp_path, "bold", 'variant bold of race "Bold"\nreplace hint turn.walk = -1\n')
    for variants, share in (([], 1), ([variant], 0)):
        assert simulate(sr.load(base, variants), games=5).figures["option_taken"]["turn.walk"].value == share


ENDLESS = {
    "a free point": 'points[p] += 1\n      option leave "Leave"\n        stop',
    "a costly way out": 'let idle = 0\n      option leave "Leave"\n        points[p] -= 1\n        stop',
}


@pytest.mark.parametrize("spec", ["greedy", "ismcts:2"])
@pytest.mark.parametrize("options", ENDLESS)
def test_a_bot_leaves_a_house_rules_endless_menu(tmp_path, spec, options):
    menu = 'after turn(p)\n  repeat\n    p chooses "Again?"\n      option again "Again"\n        '
    report = simulate(
        race_with(tmp_path, menu + ENDLESS[options]), games=2, players=2, bots=spec, max_decisions=5000
    )
    assert report.finished == 2


@pytest.mark.parametrize("spec", ["greedy", "ismcts:2"])
def test_a_bot_leaves_a_circle_that_the_hints_favour(tmp_path, spec):
    lines = """
set goal = 1
state
  lamp: Bool
rule fidget(p: player)
  repeat
    p chooses "The lamp?"
      option light "Light it"
        require dark: not lamp "It is lit."
        lamp = true
      option snuff "Snuff it"
        require lit: lamp "It is dark."
        lamp = false
      option leave "Leave it"
        stop
after turn(p)
  fidget(p)
hint fidget.leave = -1
"""
    assert (
        simulate(race_with(tmp_path, lines), games=1, players=2, bots=spec, max_decisions=5000).finished == 1
    )


def test_greedy_ends_a_game_that_nobody_wants_to_end(tmp_path):
    rules = race_with(tmp_path, 'option rest in turn "Rest"\n  return\nhint turn.rest = 1')
    assert simulate(rules, games=2, players=2, max_decisions=5000).finished == 2


@pytest.mark.parametrize("name", ["senji", "edo"])
def test_greedy_beats_three_random_players(name):
    report = simulate(sr.load(name), games=budget(16, 200), bots="greedy,random,random,random")
    assert report.figures["bot_win_rate"]["greedy"].value >= 0.8


@pytest.mark.parametrize(("name", "variant"), [(g.name, v.name) for g in shipped() for v in g.variants])
def test_the_hints_serve_every_shipped_variant(name, variant):
    rules, games = sr.load(name, [variant]), budget(1, 30)
    for players in (rules.players[0], rules.players[-1]):
        report = simulate(rules, games=games, players=players, max_decisions=5000)
        assert (report.faults, report.unfinished_games) == ((), ())


@pytest.mark.parametrize("rival", ["random", "greedy"])
def test_ismcts_does_not_lose_tic_tac_toe(rival):
    report = simulate(sr.load("tic_tac_toe"), games=budget(2, 40), bots=["ismcts", rival])
    assert report.figures["bot_win_rate"][rival].value == 0


def test_ismcts_calls_with_a_king_and_folds_a_jack():
    for cards, answer in ((("queen", "king"), "call"), (("queen", "jack"), "fold")):
        playing = sr.load("kuhn_poker").new_game(2, chance="manual")
        for card in cards:
            playing.apply(sr.CHANCE, next(a for a in playing.actions(sr.CHANCE) if card in str(a)))
        playing.apply("p1", "bet")
        assert str(decide(make_bot("ismcts:50"), playing, "p2", Random(1))) == answer


@pytest.mark.parametrize(
    ("spec", "name"), [(" greedy ", "greedy"), ("ismcts:7", "ismcts:7"), ("support.lab_games:Last", "last")]
)
def test_a_bot_is_made_by_name(spec, name):
    assert make_bot(spec).name == name


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("gredy", "greedy"),
        ("", "There is no bot"),
        ("random:3", "nothing after a colon"),
        ("ismcts:0", "1 to 1,000,000 iterations"),
        ("ismcts:many", "1 to 1,000,000 iterations"),
        ("no_such_module:Bot", "PYTHONPATH"),
        ("support.lab_games:Lsat", "Last"),
        ("support.lab_games:RACE", "is not a bot"),
    ],
)
def test_a_wrong_name_is_explained(spec, message):
    with pytest.raises(sr.UsageError, match=message):
        make_bot(spec)
