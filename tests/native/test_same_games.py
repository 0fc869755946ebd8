"""For a given seed, the lab gives the same games and figures on both engines."""

import pytest

import shogun_rules as sr
from shogun_rules import lab
from shogun_rules.lab.bots.simple import GreedyBot
from support.auction import auction
from support.cards import MARKET, PILES
from support.games import play, play_on, rules_of, seen_by_all
from support.settings import budget

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def saves_in(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def on_both(function, *arguments, **options):
    native, python = (function(*arguments, engine=engine, **options) for engine in ("native", "python"))
    assert native == python
    assert [getattr(result, "base", result).engine for result in (native, python)] == ["native", "python"]
    return native


@pytest.mark.parametrize(("game", "role"), [("senji", "governor"), ("edo", "start_player")])
@pytest.mark.parametrize(
    ("bots", "games"),
    [("random,greedy", budget(2, 30)), (f"ismcts:{budget(2, 30)},greedy,greedy", budget(1, 3))],
)
def test_a_shipped_game(game, role, bots, games):
    report = on_both(lab.simulate, sr.load(game), players=3, bots=bots, games=games, rows=True, track=role)

    assert report.finished == games


@pytest.mark.parametrize("bots", ["greedy", "ismcts:40,random", "ismcts:600,greedy"])
@pytest.mark.parametrize("game", ["tic_tac_toe", "kuhn_poker"])
def test_a_small_game(game, bots):
    assert on_both(lab.simulate, sr.load(game), bots=bots, games=4, rows=True).finished == 4


@pytest.mark.parametrize("text", [PILES, MARKET, MARKET.replace(", size seen by all", "")], ids=range(3))
def test_searches_deal_by_the_same_memory(text):
    rules, games = rules_of(text, players="3"), budget(3, 60)

    assert (
        on_both(lab.simulate, rules, bots="ismcts:25,greedy,random", games=games, rows=True).finished == games
    )


@pytest.mark.parametrize("bots", ["greedy", "ismcts:60"])
def test_bots_that_play_together_seek_the_shared_win(bots):
    text = """
    play together
    phase play
      for p in players
        p chooses n from 1..5
        if n != 4 then end failed won by nobody
      end done won by players
    """
    report = on_both(lab.simulate, rules_of(text), bots=bots, games=6, rows=True)

    assert report.figures["ending"]["done"].value == 1


@pytest.mark.parametrize("bots", ["greedy", "ismcts:15"])
def test_secret_blocks_and_negotiations_with_no_hints(bots, tmp_path):
    for engine in ("native", "python"):
        lab.simulate(auction(), bots=bots, games=4, max_decisions=60, save=tmp_path / engine, engine=engine)

    assert saves_in(tmp_path / "native") == saves_in(tmp_path / "python") != {}


def test_a_comparison_and_its_saves(tmp_path):
    base, variant = (
        rules_of(f"state n: Int\nphase play\n  p1 chooses n from 1..{n}\n  if n == 2 then end done")
        for n in (2, 3)
    )

    comparison = on_both(lab.compare, base, variant, games=30, bots="random")
    for engine in ("native", "python"):
        lab.compare(base, variant, games=3, save=tmp_path / engine, engine=engine)

    assert comparison.variant.finished == 30
    assert saves_in(tmp_path / "native") == saves_in(tmp_path / "python") != {}


def test_faults_beyond_those_that_are_listed_are_counted():
    rules = rules_of("state n: Int\nphase play\n  p1 chooses n from 0..1\n  n = 1 / n\n  end done")

    report = on_both(lab.simulate, rules, bots="random", games=200)

    assert 70 < report.faulty < 130 and len(report.faults) == 20
    assert all("t.rules:7" in fault.message and "divides by zero" in fault.message for fault in report.faults)


def test_a_game_that_needs_words_is_finished_in_python():
    text = 'state n: Int\nphase play\n  p1 chooses n from 1..3\n  if round > 1 and "{n}" == "2" then end done'

    assert on_both(lab.simulate, rules_of(text), bots="random", games=20, rows=True).finished == 20


def test_scores_whose_squares_are_beyond_64_bits_are_added_up_exactly():
    text = "score points\nstate points[player]: Int\nphase play\n  p1 chooses n from 1..2\n"
    rules = rules_of(text + "  points[p1] = 1000000000000000\n  points[p2] = -points[p1]\n  end done")

    estimate = on_both(lab.simulate, rules, games=50).figures["seat_score"]["p1"]

    assert (estimate.low, estimate.value, estimate.high) == (1e15, 1e15, 1e15)


@pytest.mark.parametrize(
    ("style", "taken"), [({"always": "play.n 3"}, 1.0), ({"never": "play.n 3", "randomness": 0.5}, 0.0)]
)
def test_a_bot_that_always_or_never_takes_an_option(style, taken):
    rules = rules_of("hint play.n = -it\nphase play\n  p1 chooses n from 1..3\n  if round == 5 then end done")

    report = on_both(lab.simulate, rules, bots=GreedyBot(**style), games=20)

    assert report.figures["option_taken"]["play.n 3"].value == taken


@pytest.mark.parametrize("policy", ["random", "hints"])
@pytest.mark.parametrize(
    ("chance", "decisions"), [("seeded", 0), ("seeded", 7), ("manual", 1), ("manual", 9)]
)
def test_playouts_from_any_position(policy, chance, decisions):
    game = play_on(auction().new_game(3, 1, chance), 1, decisions)
    before = seen_by_all(game)

    result = on_both(lab.playouts, game, 15, 3, policy)

    assert (result.games, sum(result.wins.values())) == (15, pytest.approx(1))
    assert seen_by_all(game) == before


def test_random_playouts_of_tic_tac_toe_give_the_known_odds():
    """X wins 737 in 1,260 random games and O 363; the rest are drawn, which nobody wins."""
    result = lab.playouts(sr.load("tic_tac_toe").new_game(2), 100_000, engine="native")

    assert result.wins["p1"] - result.wins["p2"] == pytest.approx((737 - 363) / 1260, abs=0.01)
    assert result.decisions / result.games == pytest.approx(7.626, abs=0.02)


def test_playouts_have_fresh_luck():
    game = rules_of(
        "phase play\n  p1 chooses n from [1]\n  pick who from players\n  end done won by who"
    ).new_game(2, 1)

    assert 0.4 < on_both(lab.playouts, game, 400).wins["p1"] < 0.6
    assert lab.playouts(game, 400, seed=1) != lab.playouts(game, 400, seed=2)


def test_playouts_of_a_finished_game_give_its_result():
    game = play(sr.load("tic_tac_toe").new_game(2), "mark a1", "mark b1", "mark a2", "mark b2", "mark a3")

    result = lab.playouts(game, 3)

    assert (result.decisions, result.wins) == (0, {"p1": 1, "p2": 0})


@pytest.mark.parametrize("engine", ["native", "python"])
def test_a_fault_in_a_playout_is_raised(engine):
    game = rules_of("state n: Int\nphase play\n  p1 chooses n from 0..1\n  n = 1 / n").new_game(2)

    with pytest.raises(sr.RulesError, match=r"t\.rules:7.*divides by zero"):
        lab.playouts(game, 5, engine=engine)


@pytest.mark.parametrize(
    "arguments",
    [("game", 1), (None, 0), (None, 1, None), (None, 1, 0, "clever"), (None, 1, 0, "random", "gpu")],
)
def test_a_wrong_argument_to_playouts_is_named(arguments):
    with pytest.raises(sr.UsageError):
        lab.playouts(arguments[0] or sr.load("tic_tac_toe").new_game(2), *arguments[1:])
