import json

import pytest

import shogun_rules as sr
from shogun_rules.lab import BotError, simulate
from support.lab_games import RACE, SCRIPT, First, Last, game, race_with
from support.settings import budget


def values(report):
    return {
        m: {s: e.value for s, e in subjects.items()} for m, subjects in report.figures.items() if subjects
    }


def test_each_figure_of_a_scripted_game(tmp_path):
    report = simulate(game(tmp_path, SCRIPT), games=3, bots=First(), track="chair")
    assert values(report) == {
        "seat_win_rate": {"p1": 1, "p2": 0},
        "seat_score": {"p1": 10, "p2": 9},
        "length": {"rounds": 4, "decisions": 8},
        "score": {"highest": 10, "average": 9.5, "lowest": 9},
        "score_gap": {"first to second": 1, "first to last": 1},
        "lead": {"changes": 2},
        "leader_wins": {"halfway": 0},
        "outcome": {"one winner": 1, "a shared win": 0, "no winner": 0, "no end": 0, "a fault": 0},
        "ending": {"time_up": 1},
        "holder_wins": {"chair": 0.5},
        "holder_keeps": {"chair": 2 / 3},
        "holder_edge": {"chair": (4 - 6 + 1 - 4) / 4},
        "holder_wins_by_round": {f"chair in round {n}": n < 3 for n in (1, 2, 3, 4)},
        "score_by_rule": {"playing": 15, "wage": 4},
        "event": {"paid": 4},
        # From round 3 there is no choice.
        "option_chosen": {"ask.nod": 4, "ask.shake": 0},
        "option_taken": {"ask.nod": 1, "ask.shake": 0},
        "option_wins": {"ask.nod": 0.5},
    }
    assert report.histograms == {"rounds": {4: 3}, "scores": {9: 3, 10: 3}}


def test_score_given_as_a_round_opens_belongs_to_that_round(tmp_path):
    text = SCRIPT.replace("phase playing\n", "phase playing\n  prize(p1, 100 * round)\n")
    report = simulate(game(tmp_path, text), games=1, bots=First(), track="chair")
    assert values(report)["holder_edge"]["chair"] == (104 + 194 - 299 - 404) / 4


def test_random_tic_tac_toe_has_its_exact_odds():
    report = simulate(sr.load("tic_tac_toe"), games=1500, bots="random")
    wins, draws = report.figures["seat_win_rate"], report.figures["outcome"]["no winner"]
    for found, exact in ((wins["p1"], 737 / 1260), (wins["p2"], 363 / 1260), (draws, 160 / 1260)):
        assert abs(found.value - exact) < found.high - found.low < 0.06
    assert report.uneven_seats == ("p1", "p2")


def test_joint_winners_share_a_win(tmp_path):
    report = simulate(game(tmp_path, RACE), games=4, players=3, bots=First())
    assert values(report)["seat_win_rate"] == pytest.approx({"p1": 1 / 3, "p2": 1 / 3, "p3": 1 / 3})
    assert values(report)["outcome"]["a shared win"] == 1
    assert report.uneven_seats == ()


def test_bots_move_one_seat_on_after_each_game(tmp_path):
    report = simulate(game(tmp_path, RACE), games=4, players=3, bots=[First(), Last(), "random"], rows=True)
    assert [list(row.bots.values()) for row in report.games] == [
        ["first", "last", "random"],
        ["random", "first", "last"],
        ["last", "random", "first"],
        ["first", "last", "random"],
    ]
    for name in ("first", "last", "random"):
        scores = [row.scores[p] for row in report.games for p, bot in row.bots.items() if bot == name]
        assert values(report)["bot_score"][name] == sum(scores) / 4


def test_a_seed_fixes_the_games_and_its_neighbour_shares_none(tmp_path):
    rules = game(tmp_path, RACE)
    one, again, other = (simulate(rules, games=20, seed=seed, rows=True) for seed in (1, 1, 2))
    assert one == again
    assert not {row.seed for row in one.games} & {row.seed for row in other.games}
    assert simulate(rules, games=5, seed=1, rows=True).games == one.games[:5]


def test_rows_are_kept_only_on_request(tmp_path):
    report = simulate(game(tmp_path, RACE), games=2)
    assert report.games is None
    assert list(json.loads(json.dumps(report.to_json()))) == ["summary"]


def test_saved_games_are_the_games_that_were_counted(tmp_path):
    rules, folder = game(tmp_path, RACE), tmp_path / "kept" / "games"
    report = simulate(rules, games=3, rows=True, save=folder)
    saves = {path.name: path.read_text() for path in sorted(folder.iterdir())}
    assert list(saves) == ["game-00001.json", "game-00002.json", "game-00003.json"]
    assert [sr.loads(text).result.scores for text in saves.values()] == [row.scores for row in report.games]
    with pytest.raises(sr.UsageError, match="already holds saved games"):
        simulate(rules, games=3, seed=9, save=folder)
    assert {path.name: path.read_text() for path in folder.iterdir()} == saves


def test_an_endless_game_is_cut_and_counted_apart(tmp_path):
    report = simulate(race_with(tmp_path, "set goal = 100000"), games=25, max_decisions=40)
    assert (report.finished, report.unfinished, report.faulty) == (0, 25, 0)
    assert list(values(report)) == ["outcome"]
    assert [(cut.number, cut.decisions) for cut in report.unfinished_games] == [(n, 40) for n in range(1, 21)]


def test_a_fault_costs_only_its_own_game(tmp_path):
    rules = race_with(tmp_path, "after running\n  if points[p1] == 1 then points[p1] = 1 / (points[p1] - 1)")
    report = simulate(rules, games=60, bots=Last())
    assert 0 < report.faulty == 60 - report.finished < 30
    assert "change.rules:3" in report.faults[0].message
    assert report.figures["length"]["rounds"].games == report.finished


class Broken:
    name = "broken"

    def __init__(self, choose):
        self.choose = choose


@pytest.mark.parametrize(
    ("choose", "message"),
    [
        (lambda turn: "fly", "chose 'fly' for p1, which is not legal"),
        (lambda turn: None, "must return one of turn.actions"),
        (lambda turn: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_a_broken_bot_is_named_with_its_game(tmp_path, choose, message):
    with pytest.raises(BotError, match=f"'broken' failed in game 1 .*{message}"):
        simulate(game(tmp_path, RACE), bots=Broken(choose))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"games": 0}, "games is a whole number"),
        ({"games": 2.5}, "games is a whole number"),
        ({"jobs": -1}, "jobs is a whole number"),
        ({"jobs": 2000, "games": 5000}, "at most 1024"),
        ({"players": 5}, "2 to 4 players"),
        ({"seed": None}, "seed"),
        ({"bots": []}, "at least one bot"),
        ({"bots": "random,random,random", "players": 2}, "3 bots for 2 seats"),
        ({"bots": First}, "a bot is a name, or an object"),
        ({"track": "hots"}, "host"),
        ({"track": "points"}, "not state that holds one player"),
        ({"scheduler": " "}, "address is empty"),
    ],
)
def test_wrong_settings_are_refused(tmp_path, settings, message):
    with pytest.raises(sr.UsageError, match=message):
        simulate(game(tmp_path, RACE), **settings)


@pytest.mark.parametrize("players", [3, 4, 5, 6])
def test_random_senji_ends_by_honour(players):
    games = budget(2, 200)
    report = simulate(sr.load("senji"), games=games, players=players, bots="random", rows=True)
    assert report.finished == games
    assert all(row.scores[row.winners[0]] >= 60 for row in report.games)


@pytest.mark.parametrize("players", [2, 3, 4])
def test_random_edo_ends(players):
    games = budget(2, 200)
    assert simulate(sr.load("edo"), games=games, players=players, bots="random").finished == games


def test_a_long_seed_survives_a_reader_that_rounds_numbers():
    report = simulate(sr.load("tic_tac_toe"), games=3, seed=2**70 + 1, rows=True)
    read = json.loads(json.dumps(report.to_json()), parse_int=float)
    assert read["summary"]["seed_text"] == "1180591620717411303425"
    assert [row["seed"] for row in read["games"]] == [row.seed for row in report.games]
