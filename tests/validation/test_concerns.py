"""Each kind of concern, planted in a small game, and sound rules that look like it."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import shogun_rules as sr
from shogun_rules.cli import main
from shogun_rules.lab import compare
from shogun_rules.native.toolchain import compilers
from shogun_rules.validation import validate

needs_compiler = pytest.mark.skipif(not compilers(), reason="there is no C compiler")

FAIR = """\
game fair "A fair"
players 3
setup opening
round trading
score fame

const goal = 24
const show_price = 4

table stall
  north
  east
  south
  west

graph path of stall
  north: east, south
  south: west

state
  fame[player]: Int  at least 0
  coins[player]: Int  at least 0
  host: player = first(players)

phase opening
  pick host from players

phase trading
  for p in players
    turn(p)
  if max(fame[p] for p in players) >= goal then end famous

rule turn(p: player)
  coins[p] += 1
  repeat
    p chooses
      option juggle
        roll 1 of 1..6 into dice
        gain(p, first(dice))
        stop
      option show
        require affordable: coins[p] >= show_price
        coins[p] -= show_price
        gain(p, 1)
      option rest
        stop

rule gain(p: player, amount: Int)
  fame[p] += amount

hint turn.juggle = 2
hint turn.show = 3
hint turn.rest = -1
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("shogun_rules.validation.playtest.shrinking.SHRINKING_WORK", 1_000)
    monkeypatch.setattr("shogun_rules.validation.playtest.search._DECISIONS_IN_PYTHON", 50)
    Path("fair.rules").write_text(FAIR)


OURS = ["fair.rules", "--variant=ours.rules"]


def edited(lines):
    Path("ours.rules").write_text(f"variant ours of fair\n{lines}\n")
    return "fair.rules", ["ours.rules"]


def validated(lines, games=1_200, **settings):
    return validate(*edited(lines), games=games, **settings)


def found(result):
    assert result.ok, result.to_do
    return [(concern.kind, int(concern.source.removeprefix("ours.rules:"))) for concern in result.concerns]


PUMP = """\
option pawn in turn
  require famous: fame[p] > 0
  fame[p] -= 1
  coins[p] += 5"""
REST_PAYS = "before turn.rest\n  gain(p, 9)"
NO_INTEREST = "after turn(p)\n  gain(p, coins[p] * (1 / 2))"
NEVER = "after turn(p) when round == 0\n  gain(p, 1)"


@needs_compiler
@pytest.mark.parametrize(
    ("lines", "kind", "line"),
    [
        (REST_PAYS, "dominant", 2),
        ("after opening\n  gain(host, 9)", "seat_advantage", 2),
        ("after opening\n  gain(last(players), 9)", "seat_advantage", 2),
        (NO_INTEREST, "no_effect", 3),
        ("state tips[player]: Int\nafter turn(p)\n  tips[p] += 1", "no_effect", 3),
        (NEVER, "unused", 2),
        ("set show_price = 4000", "unused", 2),
        ("option bow in turn\n  require late: round < 0\n  stop", "unused", 2),
    ],
)
def test_a_mistake_raises_its_concern_at_its_line(lines, kind, line):
    assert found(validated(lines)) == [(kind, line)]


@needs_compiler
@pytest.mark.parametrize(
    "lines",
    [
        "after turn(p)\n  if coins[p] > 9000 then return\n  coins[p] += fame[p] / 10",
        "option beg in turn\n  once each turn\n  coins[p] += 1",
    ],
)
def test_a_sound_rule_raises_none(lines):
    assert found(validated(lines)) == []


@pytest.mark.parametrize(
    ("lines", "kind", "line"),
    [(NO_INTEREST, "no_effect", 3), (NEVER, "unused", 2), ("remove link path.south.west", "unreachable", 2)],
)
def test_python_alone_finds_these_too(lines, kind, line, monkeypatch):
    monkeypatch.setattr("shogun_rules.validation.detectors.study._WORK_IN_PYTHON", 0)

    result = validated(lines, games=48, engine="python")

    assert found(result) == [(kind, line)]
    assert any("is not judged: that takes the native engine" in notice for notice in result.notices)


@needs_compiler
def test_a_pump_comes_with_a_game_that_plays_again():
    (concern,) = validated(PUMP).concerns

    evidence = concern.evidence
    assert (concern.kind, sorted(evidence["run"]), evidence["gains"]) == (
        "endless_gain",
        ["pawn", "show"],
        {"coins": 1},
    )
    game = sr.load(*edited(PUMP)).new_game(evidence["players"], int(evidence["seed"]))
    for player, action in evidence["inputs"]:
        game.apply(player, action)
    assert [action for _, action in evidence["inputs"][-24:]] == evidence["run"] * 12


@pytest.mark.parametrize(("mark", "kinds"), [("private ", []), ("", ["endless_gain"])])
def test_a_private_count_of_tries_is_no_gain(mark, kinds):
    Path("tries.rules").write_text(
        f"""game tries
players 2
round talk
{mark}state tries[player]: Int
phase talk
  repeat
    p1 chooses
      option try
        require left: tries[p1] < 40
        tries[p1] += 1
      option finish
        end done
"""
    )

    assert [concern.kind for concern in validate("tries.rules", engine="python").concerns] == kinds


@needs_compiler
def test_every_distinct_fault_is_reported_and_saved():
    edited("before turn.rest\n  fame[p] -= 1\nbefore turn(p) when round == 3\n  coins[p] -= 9")

    done = CliRunner().invoke(main, ["playtest", *OURS, "--games=300", "--json", "--save=first.json"])

    report = json.loads(done.stdout)
    assert report["engine"] == "native"
    assert sorted(failure["source"] for failure in report["failures"]) == ["ours.rules:3", "ours.rules:5"]
    assert len({Path(failure["save"]).read_text() for failure in report["failures"]}) == 2


@needs_compiler
def test_a_game_that_cannot_end_is_the_fault_of_the_cap():
    result = validated("const cap = 20\nafter gain(p, amount)\n  fame[p] = min(fame[p], cap)", max_rounds=40)

    assert result.to_do == ["A game does not end. Look first at ours.rules:3 (after added: gain)."]


def test_the_account_shows_what_a_change_did_and_not_what_it_says():
    edited(
        'after gain(p, amount) "The host gains."\n  coins[p] += 1\n  announce thanked "<b>{p} is thanked."'
    )

    done = CliRunner().invoke(main, ["validate", *OURS, "--games=3", "--html=report.html"])

    assert "It ran in 3 of 3 games" in done.stdout and "| <b>p" in done.stdout
    page = Path("report.html").read_text()
    assert "&lt;b&gt;p" in page and "<b>p" not in page


@needs_compiler
def test_the_page_holds_the_game_of_a_concern():
    edited(PUMP)

    CliRunner().invoke(main, ["validate", *OURS, "--games=200", "--html=report.html"])

    assert 'srcdoc="&lt;!doctype html&gt;' in Path("report.html").read_text()


@needs_compiler
def test_compare_lets_the_bots_adapt_alike_on_both_engines():
    rules = sr.load("fair.rules"), sr.load(*edited(REST_PAYS))

    native, python = (compare(*rules, games=100, engine=engine) for engine in ("native", "python"))

    assert native == python
    assert native.adapted.option == "turn.rest" and ("length", "rounds") in native.real
    stubborn = compare(*rules, games=100, adapt=False)
    assert (stubborn.adapted, stubborn.real, stubborn.untried) == (None, {}, ["turn.rest"])


def test_compare_follows_a_role_without_being_asked():
    comparison = compare(sr.load("fair.rules"), sr.load(*edited("after opening\n  gain(host, 9)")), games=60)

    assert comparison.real["holder_wins", "host"].change.low > 0
