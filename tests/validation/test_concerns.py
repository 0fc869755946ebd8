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
from support.settings import FULL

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
    if not FULL:  # The costly checks raise no concern, and have tests of their own.
        monkeypatch.setattr("shogun_rules.validation.playtest.sampling.Sampler.is_due", lambda *_: False)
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
TOKENS = "state tokens[player]: Int\noption collect in turn\n  tokens[p] += 1\n"
BULK = """\
state nuts[player]: Int
replace state coins[player]: Int = 20  at least 0
option buy in turn
  require affordable: coins[p] >= 1
  coins[p] -= 1
  nuts[p] += 1
option sell in turn
  require enough: nuts[p] >= 6
  nuts[p] -= 6
  coins[p] += {}"""
GAMBLE = """\
after opening
  for p in players
    coins[p] = 50
option bet in turn
  require stake: coins[p] >= 3
  pick die from 1..6
  coins[p] = coins[p] + die - {}"""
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
        ("before turn.show\n  require late: round > 0", "no_effect", 2),
        ("before turn.show\n  require early: round < 1", "unused", 2),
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
    [
        (NO_INTEREST, "no_effect", 3),
        ("state tips[player]: Int\nafter turn(p)\n  tips[p] += 1", "no_effect", 4),
        (NEVER, "unused", 2),
        ("const target = 30", "unused", 2),
        ("remove link path.south.west", "unreachable", 2),
        (TOKENS + "after round\n  for p in players\n    gain(p, min(3, tokens[p]))", "endless_gain", 3),
    ],
)
def test_python_alone_finds_these_too(lines, kind, line, monkeypatch):
    monkeypatch.setattr("shogun_rules.validation.detectors.study._WORK_IN_PYTHON", 0)

    result = validated(lines, games=48, engine="python")

    assert found(result) == [(kind, line)]
    assert any("is not judged: that takes the native engine" in notice for notice in result.notices)


JACKPOT = "after turn(p)\n  if coins[p] >= 9000 then end rich\n"
SHOWN = """\
scenario jackpot
  given coins[p1] = {}
  when
    turn(p1)
    p1 plays rest
  expect over == {}
"""


@needs_compiler
@pytest.mark.parametrize(
    ("scenario", "kinds"),
    [("", ["unused"]), (SHOWN.format(0, "false"), ["unused"]), (SHOWN.format(9000, "true"), [])],
    ids=["no scenario", "one that misses it", "one that reaches it"],
)
def test_a_whole_games_ending_that_no_bot_reaches_needs_a_scenario(scenario, kinds):
    Path("fair.rules").write_text(FAIR + JACKPOT + scenario)

    result = validate("fair.rules", games=600)

    assert result.ok, result.to_do
    assert [concern.kind for concern in result.concerns] == kinds
    assert all("write a scenario" in concern.message for concern in result.concerns)
    assert any("No game reached 1 place" in notice for notice in result.notices)


@needs_compiler
def test_a_scenario_does_not_excuse_an_edits_ending():
    assert found(validated(JACKPOT + SHOWN.format(9000, "true"))) == [("unused", 3)]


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


@pytest.mark.parametrize(
    ("lines", "gains"),
    [
        (BULK.format(7), [{"coins": 1}]),
        (BULK.format(6), []),
        (TOKENS + '  announce collected "{tokens[p]}"', []),
        (GAMBLE.format("2"), [{"coins": pytest.approx(1.5, abs=0.5)}]),
        (GAMBLE.format("4"), []),
    ],
)
def test_a_pump_may_be_a_mix_of_trades_or_a_good_bet(lines, gains, monkeypatch):
    monkeypatch.setattr("shogun_rules.validation.detectors.endless_gain._WORK_FOR_A_GAME", 400)

    concerns = validated(lines, games=6).concerns

    assert [concern.evidence["gains"] for concern in concerns] == gains


def test_two_players_may_work_a_pump_together():
    Path("gifts.rules").write_text(
        """game gifts
players 2
round talk
state
  rings[player]: Int = 1
  fame[player]: Int
  offered[player]: player?
phase talk
  negotiate for p in players
    repeat
      p chooses
        option offer(q from players - [p])
          require held: rings[p] > 0 and offered[p] == none
          offered[p] = q
        option accept(q from players)
          require open: offered[q] == p
          hand_over(q, p)
        option finish
          stop
  end done
rule hand_over(giver: player, taker: player)
  offered[giver] = none
  rings[giver] -= 1
  rings[taker] += 1
"""
    )
    Path("ours.rules").write_text(
        "variant ours of gifts\nafter hand_over(giver, taker)\n  fame[giver] += 1\n"
    )

    (concern,) = validate("gifts.rules", ["ours.rules"], games=12).concerns

    assert (concern.kind, concern.source, concern.evidence["gains"]) == (
        "endless_gain",
        "ours.rules:2",
        {"fame": 2},
    )
    assert {concern.evidence["player"], concern.evidence["partner"]} == {"p1", "p2"}


def test_an_edit_that_says_what_the_base_says_has_no_effect():
    assert found(validated("set goal = 24", games=1)) == [("no_effect", 2)]


@needs_compiler
def test_one_value_of_an_option_with_two_parameters_may_decide_the_game():
    Path("fair.rules").write_text(
        FAIR
        + """\
table act(fee: Int)
  mime  1
  fire  1
state taken: bag of act
option perform(a from act, here from stall) in turn
  require free: a not in taken and round > 1
  taken += a
  gain(p, a.fee)
  stop
hint turn.perform = 2
"""
    )

    concerns = validated("set fire.fee = 30").concerns

    assert any(c.kind == "dominant" and c.source == "ours.rules:2" for c in concerns)


@needs_compiler
def test_a_rare_option_that_wins_the_game_is_dominant():
    (concern,) = validated(
        "state lucky: Bool\nbefore turn(p)\n  pick die from 1..60\n  lucky = die == 1\n"
        "option crown in turn\n  require lucky: lucky\n  gain(p, 50)\n  stop\nhint turn.crown = 9",
        games=2_000,
    ).concerns

    assert (concern.kind, concern.source, concern.evidence["way"]) == (
        "dominant",
        "ours.rules:6",
        "when offered",
    )


@needs_compiler
def test_an_option_that_only_harms_is_never_worth_it():
    (concern,) = validated(
        "option sulk in turn\n  fame[p] = fame[p] / 2\n  stop\nhint turn.sulk = -2"
    ).concerns

    assert (concern.kind, concern.source, concern.evidence["why"]) == (
        "unused",
        "ours.rules:2",
        "never worth it",
    )


@needs_compiler
def test_a_new_phase_is_blamed_and_not_the_line_that_lists_the_phases():
    assert found(validated("phase gift after opening\n  gain(left_of(host), 9)")) == [("seat_advantage", 2)]


ISLANDS = """\
game islands
players 2..3
round sail
table port(fewest: Int)
  ayr    2
  bude   2
  cork   2
  deal   3
subset open of port where port.fewest <= player_count
graph route of port
  ayr: bude, cork, deal
  cork: deal
state chart: Int = 1  seen by nobody
phase sail
  end done
"""


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("remove link route.ayr.cork", [("unreachable", "cut_off", ["cork"])]),
        ("remove link route.ayr.deal", []),
        ("replace state chart: Int = 2", [("secret_shown", "secret", "chart")]),
        ("replace state chart: Int = 1", []),
    ],
)
def test_a_place_cut_off_at_one_player_count_and_a_secret_that_loses_its_clause(line, expected):
    Path("islands.rules").write_text(ISLANDS)
    Path("ours.rules").write_text(f"variant ours of islands\n{line}\n")

    concerns = validate("islands.rules", ["ours.rules"], games=2).concerns

    assert [
        (c.kind, key, c.evidence[key]) for c in concerns for key in ("cut_off", "secret") if key in c.evidence
    ] == expected


def test_a_larger_grid_called_cell_raises_none():
    Path("ours.rules").write_text("variant ours of connect_four\nset width = 8\n")

    assert found(validate("connect_four", ["ours.rules"], games=2)) == []


def test_a_pump_that_a_removed_condition_opens_is_at_the_removal():
    beg = "option beg in turn\n  require poor: coins[p] < 2\n  coins[p] += 1\n"
    Path("fair.rules").write_text(FAIR + beg)

    assert found(validated("remove require turn.beg.poor", games=6)) == [("endless_gain", 2)]


def test_a_line_for_when_time_runs_out_is_not_idle(monkeypatch):
    monkeypatch.setattr("shogun_rules.validation.detectors.study._WORK_IN_PYTHON", 0)
    lines = """\
state notes: bag of stall
phase talk after trading
  negotiate for p in players within 60 seconds
    p may choose word from 1..1
  move all from notes to notes"""

    assert found(validated(lines, games=48, engine="python")) == []


def test_a_pump_in_a_hooks_own_menu_is_at_its_option():
    menu = """\
after round
  repeat
    host chooses
      option leave
        stop
      option beg
        coins[host] += 1"""

    assert found(validated(menu, games=6)) == [("endless_gain", 7)]


@needs_compiler
def test_an_option_that_only_spares_the_losers_is_dominant_in_a_game_for_score():
    Path("lots.rules").write_text(
        "game lots\nplayers 4\nround draw\nscore points\nplay for score\nstate points[player]: Int\n"
        "phase draw\n  for p in players\n    pick points[p] from [0, 0, 0, 50, 51, 52, 53]\n  settle()\n"
        "rule settle\n  end done\n"
    )
    Path("ours.rules").write_text(
        "variant ours of lots\nbefore settle\n  for p in players\n    p chooses\n      option insure\n"
        "        points[p] = max(49, points[p])\n      option decline\n"
    )

    (concern,) = validate("lots.rules", ["ours.rules"], games=1_200).concerns

    assert (concern.kind, concern.source) == ("dominant", "ours.rules:5")
    assert concern.evidence["score_gain"]["value"] == pytest.approx(49 * 3 / 7, abs=7)


def test_a_fault_that_a_removal_causes_is_blamed_on_the_removal():
    Path("fair.rules").write_text(FAIR + "before turn(p)\n  coins[p] += distance(path, north, west)\n")

    (task,) = validated("remove link path.south.west", games=1).to_do

    assert "Look first at ours.rules:2" in task


@pytest.mark.parametrize("condition", ["", " when round > 0"])
def test_a_hook_on_an_option_has_an_account(condition):
    result = validated(f'before turn.juggle{condition}\n  announce cheer "All cheer."', games=2)

    (effect,) = result.playtest.effects
    assert effect.games_with == 2 and "All cheer." in effect.excerpt


def test_python_goes_on_past_its_first_failure():
    edited(
        "state stash[player]: Int  seen by player\nbefore turn(p)\n  p chooses stash[p] from 1..2\n"
        '  announce stashed "{stash[p]}"\nbefore turn(p) when round == 3\n  coins[p] -= 9'
    )

    failures = validate("fair.rules", ["ours.rules"], games=4).playtest.report.failures

    assert [(f.finding.kind, f.finding.places[0].at.line) for f in failures] == [("leak", 5), ("fault", 7)]


def test_the_excerpt_of_a_hook_that_asks_shows_what_it_does():
    result = validated(
        "after turn(p)\n  p may choose tip from 1..1\n  if tip != none\n    coins[p] += tip\n"
        '    announce tipped "{p} takes a tip."',
        games=3,
    )

    assert any("takes a tip" in line for line in result.playtest.effects[0].excerpt)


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
