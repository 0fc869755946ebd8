"""Saved games. Those in saves/ were written by earlier releases, and are never written again."""

import hashlib
import json
import shutil
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import shogun_rules as sr
from support.auction import auction, in_turns
from support.games import play, play_on, rules_of, seen_by_all, state
from support.settings import budget

KEPT = sorted((Path(__file__).parent / "saves").glob("*.save.json"))


def resealed(save, **changes):
    """As a program would write it from the documented format."""
    fields = {key: value for key, value in (json.loads(save) | changes).items() if key != "checksum"}
    canonical = json.dumps(fields, sort_keys=True, separators=(",", ":"))
    return json.dumps(fields | {"checksum": hashlib.sha256(canonical.encode()).hexdigest()})


@settings(max_examples=budget(40, 1000))
@given(st.integers(), st.integers(0, 60), st.sampled_from(["seeded", "manual"]), st.booleans())
def test_a_game_saved_at_any_decision_opens_whole(seed, decisions, chance, resampled):
    game = play_on(auction().new_game(3, seed, chance), seed, decisions)
    game = play_on(game.resample("p2", seed), seed, decisions % 3) if resampled else game

    loaded = sr.loads(game.dumps())

    assert seen_by_all(loaded) == seen_by_all(game)
    assert loaded.dumps() == game.dumps()
    assert seen_by_all(play_on(loaded)) == seen_by_all(play_on(game))


def test_a_save_holds_each_input_as_text():
    save = json.loads(play(in_turns(), "boast").dumps())

    assert (save["format"], save["game"], save["players"], save["seed"]) == (3, "t", 2, "1")
    assert save["inputs"][-3:] == [["p2", "bid 0"], ["(clock)", "expire"], ["p1", "boast"]]


def test_a_loaded_game_can_be_undone():
    loaded = sr.loads(play(in_turns(), "boast").dumps())

    loaded.undo("p1")

    assert seen_by_all(loaded) == seen_by_all(in_turns())


@pytest.mark.parametrize("fate", ["edited", "deleted"])
def test_a_save_opens_in_another_process_whatever_became_of_its_variant(tmp_path, fate):
    variant, save = tmp_path / "ours.rules", tmp_path / "game.json"
    variant.write_text('variant ours of edo "Ours"\nset starting_ryo = 33\n')
    game = play_on(sr.load("edo", [variant]).new_game(2, 1), decisions=50)
    save.write_text(game.dumps())
    variant.write_text("broken") if fate == "edited" else variant.unlink()
    program = (
        "import sys, shogun_rules as sr; g = sr.loads(open(sys.argv[1]).read()); print(g.view('p1'), g.rules)"
    )

    printed = subprocess.check_output([sys.executable, "-c", program, save], text=True)

    assert printed.strip() == f"{game.view('p1')} <Rules of edo + ours>"
    assert str(tmp_path) not in save.read_text()


def test_under_mended_rules_a_save_names_the_first_action_that_is_no_longer_legal(tmp_path):
    old = tmp_path / "tic_tac_toe.rules"
    shutil.copy(str(files("shogun_rules.rulesets") / "examples" / old.name), old)
    save = play(sr.load(old).new_game(2), "mark a1", "mark b2", "mark c3").dumps()
    old.write_text(old.read_text() + "\nbefore take_turns.mark\n  require no_centre: here != b2\n")

    with pytest.raises(sr.SaveError, match=r"action 2 \(p2: mark b2\).*no_centre"):
        sr.loads(save, sr.load(old))
    assert sr.loads(save).to_act == ("p2",)


SAVE = play(in_turns(), "boast", "gamble").dumps()


@pytest.mark.parametrize(
    ("text", "why"),
    [
        (SAVE[:-20], "cut off"),
        ("", "not a saved game"),
        ("hello", "not a saved game"),
        ("[]", "not a saved game"),
        ("[" * 100_000, "not a saved game"),
        (b"\xff\xfe\xff", "not a saved game"),
        (None, "a save is text"),
        (SAVE.replace('"boast"]', '"rest"]'), "altered"),
        (SAVE.replace("points[p] += 1", "points[p] += 9"), "altered"),
        (SAVE.replace('"format":3', '"format":4'), "newer format 4"),
        (resealed(SAVE, seed="2"), "another state|not legal"),
        (resealed(SAVE, players=9), "is for 2 to 3 players"),
        (resealed(SAVE, inputs=[["p1", "fly"]]), r"action 1 \(p1: fly\)"),
        (resealed(SAVE, inputs=7), "not in format 3"),
        (resealed(SAVE, sources=[]), "rule files are missing"),
        (resealed(SAVE.replace("phase deal", "#" * 4_000_000)), "over the limits"),
        (resealed(SAVE.replace("phase deal", "phase dial")), "rules in the save do not load"),
        ("[" + "[]," * 2_000_001 + "0]", "4,000,000 commas"),
        ('"' + "é" * 11_000_000 + '"', "64,000,000 characters"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_a_bad_save_says_why(text, why):
    with pytest.raises(sr.SaveError, match=why):
        sr.loads(text)


@pytest.mark.parametrize(
    "saved_again",
    [
        lambda text: json.dumps(json.loads(text), indent=2, sort_keys=True).replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-8-sig"),
    ],
)
def test_a_save_survives_an_editor(saved_again):
    assert sr.loads(saved_again(SAVE)).dumps() == SAVE


def paths(value, path=()):
    yield path
    for key, item in (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    ):
        yield from paths(item, (*path, key))


RESAMPLES = [
    play_on(auction().new_game(2, 1, chance), 1, decisions).resample("p1", 1).dumps()
    for chance, decisions in [("seeded", 1), ("seeded", 5), ("seeded", 12), ("manual", 1), ("seeded", 999)]
]


@settings(max_examples=budget(300, 20_000))
@given(st.sampled_from(RESAMPLES), st.data())
def test_a_save_with_any_field_replaced_opens_or_gives_a_save_error(save, data):
    fields = json.loads(save)
    *route, last = data.draw(
        st.sampled_from([path for path in paths(fields) if path and "events" not in path[1:2]])
    )
    holder = fields
    for key in route:
        holder = holder[key]
    holder[last] = data.draw(
        st.sampled_from([None, True, -1, 10**30, 1.5, "", "p2", "bell", [], {}, [[]], ["p1"]])
    )

    try:
        game = sr.loads(resealed(json.dumps(fields)))
    except sr.SaveError:
        return
    assert game.view("p1")["players"] == ["p1", "p2"]
    assert all(game.actions(player) for player in game.to_act)


def changed_snapshot(save, **changes):
    return resealed(save, snapshot=json.loads(save)["snapshot"] | changes)


@pytest.mark.parametrize("save", RESAMPLES[:4], ids=range(4))
def test_a_snapshot_with_nobody_to_act_is_refused(save):
    with pytest.raises(sr.SaveError, match="nobody is to act"):
        sr.loads(changed_snapshot(save, waiting={}))


@pytest.mark.parametrize("cut", [slice(None, -1), slice(1, None), slice(None, None, -1)], ids=str)
def test_a_snapshot_whose_rules_do_not_run_each_other_is_refused(cut):
    save = in_turns().resample("p1", 1).dumps()
    ((player, stack),) = json.loads(save)["snapshot"]["waiting"].items()

    with pytest.raises(sr.SaveError, match=r"cannot stand at|nothing is asked"):
        sr.loads(changed_snapshot(save, waiting={player: stack[cut]}))


SLOW = """
state n: Int
rule ponder
  for i in 1..round * 0 + 100000
    n = i
phase play
  p1 chooses x from [1]
  ponder()
"""


def test_a_game_too_slow_to_open_is_written_and_opened_only_on_trust(monkeypatch):
    for module in ("writing", "recordings"):
        monkeypatch.setattr(f"shogun_rules.engine.saves.{module}.MAX_WORK", 250_000)
    game = play(rules_of(SLOW).new_game(2), "x 1")
    assert sr.loads(game.dumps()).round == 2
    play(game, "x 1", "x 1", "x 1")

    with pytest.raises(sr.SaveError, match="over 250,000 steps"):
        game.dumps()
    with pytest.raises(sr.SaveError, match=r"by action \d \(p1: x 1\).*over 250,000 steps"):
        sr.loads(game.dumps(trusted=True))
    assert sr.loads(game.dumps(trusted=True), trusted=True).round == 5


def test_a_game_too_large_to_open_is_not_written(monkeypatch):
    monkeypatch.setattr("shogun_rules.engine.saves.format.MAX_SAVE_LENGTH", len(SAVE))
    game = sr.loads(SAVE)
    assert game.dumps() == SAVE

    with pytest.raises(sr.SaveError, match="holds at most"):
        play_on(game).dumps()


def test_a_game_from_an_older_save_goes_on_playing_the_old_way_and_is_saved_so():
    old = sr.loads((Path(__file__).parent / "saves" / "format-1-late-operands.save.json").read_text())
    sources = json.loads(old.dumps())["sources"]
    new = rules_of(sources[0]["files"][0]["text"].split("\n", 3)[3]).new_game(2, 1)

    again = sr.loads(play(old, "go 1").dumps())
    play(new, "go 1", "go 1")

    assert (json.loads(again.dumps())["format"], again.phase, new.phase) == (1, "inner", "play")
    sizes = [[pile["size"] for pile in state(game)["won"].values()] for game in (again, new)]
    assert sizes == [[8, 6], [0, 14]]


def test_there_is_a_kept_save_of_each_format():
    assert {json.loads(path.read_text())["format"] for path in KEPT} == set(
        range(1, json.loads(SAVE)["format"] + 1)
    )


@pytest.mark.parametrize("path", KEPT, ids=lambda path: path.name)
def test_a_kept_save_opens_as_it_stood_and_plays_on_as_it_did(path):
    recorded = json.loads(path.with_name(path.name.replace(".save.", ".seen.")).read_text())

    game = sr.loads(path.read_text())

    player = recorded["player"]
    assert game.view(player) == recorded["view"]
    assert list(map(str, game.actions(player))) == recorded["actions"]
    assert [[event.kind, event.data] for event in game.events(player)][-30:] == recorded["last_events"]
    assert play_on(game).result.scores == recorded["scores_after_random_play"]
