"""`play`, with its answers piped in."""

import re
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import shogun_rules as sr
from shogun_rules.cli import main
from shogun_rules.engine.api import inspect
from shogun_rules.errors import printable
from support.duel import DUEL, HAGGLE


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("duel.rules").write_text(DUEL)
    Path("haggle.rules").write_text(HAGGLE)


def play(arguments, *lines):
    typed = "".join(f"{line}\n" for line in lines)
    return CliRunner().invoke(main, ["play", *arguments.split()], input=typed, env={"COLUMNS": "100"})


def saved(name="duel.save.json"):
    return sr.loads(Path(name).read_text())


def answers(game, player="p1"):
    return [step.text for step in inspect(game).history.inputs() if step.player == player]


def test_the_demo_narrates_a_whole_game_to_its_winner():
    result = play("senji --players 4 --watch --seed 1 --save demo.json")
    game, text = saved("demo.json"), " ".join(result.stdout.split())
    assert (result.exit_code, game.over) == (0, True)
    position = 0
    for event in game.events(None):
        position = text.index(event.text.removesuffix("."), position)
    assert text.count("After round") == game.round - 1
    (winner,) = game.result.winners
    assert f"Final honour: {winner} {game.result.scores[winner]}," in text
    assert f"\n{winner} wins.\n" in result.stdout
    assert max(map(len, result.stdout.splitlines())) <= 100


def test_a_seed_gives_the_same_game():
    first, again, other = (play(f"edo --watch --seed {seed}").stdout for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("game", ["senji", "edo", "kuhn_poker", "tic_tac_toe"])
def test_a_person_can_play_each_game_to_its_end_by_number(game):
    result = play(f"{game} --seed 2 --no-clock", *["1", "0", "2", "3", "4", "5", "6"] * 400)
    assert result.exit_code == 0
    assert re.search(r" wins?\.\n$", result.stdout)
    assert not list(Path().glob("*.save.json"))


def test_a_person_sees_their_own_secrets_and_numbered_choices():
    shown = play("duel.rules").stdout
    assert re.search(r"lucky +amulet +\?", shown)
    assert "talisman" not in shown
    assert "Which weapon?\n  1) Dagger  Quick.\n  2) Halberd  Long.\n" in shown


def test_nothing_shown_depends_on_another_players_secret():
    Path("other.rules").write_text(DUEL.replace("lucky[p2] = talisman", "lucky[p2] = amulet"))
    lines = ["view", "log", "about lucky", "1", "view", "actions", "2", "log", "1", "2"]
    one, other = (
        play(f"{name} --seed 1", *lines).stdout.partition("Players:")[2]
        for name in ("duel.rules", "other.rules")
    )
    assert "The duel is over." in one
    assert one == other


def test_each_event_is_told_once_before_the_next_question():
    turns = play("duel.rules --seed 1", "1", "2", "1").stdout.split("p1> ")
    assert ["p2 swings." in turn for turn in turns[:4]] == [False, False, True, False]
    assert "p1 gains 2 wins, and has 2." in turns[2]


def test_a_choice_of_a_number_is_typed_as_that_number():
    play("duel.rules", "halberd", "0", "wield dagger", "quit")
    assert answers(saved()) == ["wield halberd", "strike 0", "wield dagger"]


def test_undo_takes_back_a_step_that_showed_nothing():
    shown = play("haggle.rules --as all", "undo", "beg", "undo").stdout
    assert shown.index("no step to take back") < shown.index("Your last step is taken back.")
    assert answers(saved("haggle.save.json")) == []


def test_a_bot_stays_in_the_talks_to_answer_a_person():
    assert "p2 grants the wish." in play("haggle.rules", "beg").stdout


def test_next_hands_the_keyboard_to_another_person():
    play("haggle.rules --as all", "beg", "next", "grant")
    assert answers(saved("haggle.save.json"), "p2") == ["grant"]


def test_people_look_away_only_where_there_are_secrets():
    assert "look away" in play("duel.rules --as all").stdout
    assert "look away" not in play("tic_tac_toe --as all", "1", "1").stdout


def test_about_and_map_explain_the_game():
    shown = play("senji --seed 1", "about", "about Oda", "about stack limit", "about Odda", "map").stdout
    shown = " ".join(shown.split("red> ", 1)[1].split())
    rules = sr.load("senji")
    assert rules.descriptions["phase"]["choose_samurai"] in shown
    assert rules.descriptions["row"]["samurai.oda"] in shown
    assert "stack limit: 6" in shown
    assert "did you mean 'Oda'" in shown
    assert "Owari Shinano, Omi, Kii, the South Sea" in shown  # Musashi is blue's, and blue is absent.


def test_closed_input_saves_and_resume_goes_on():
    first = play("duel.rules --as p2", "2")
    assert first.exit_code == 0
    assert "shogun-rules play --resume duel.save.json --as p2" in first.stdout
    Path("duel.rules").unlink()
    second = play("--resume duel.save.json --as p2", "1", "1", "2")
    assert "The duel is over." in second.stdout
    assert answers(saved(), "p2") == ["wield halberd", "strike 1", "wield dagger", "strike 2"]


def test_no_other_file_is_overwritten():
    Path("duel.save.json").write_text("mine")
    assert "Not saved: this file already exists." in play("duel.rules", "save duel.save.json", "1").stdout
    assert answers(saved("duel-2.save.json")) == ["wield dagger"]
    assert play("duel.rules --save duel.save.json").exit_code == 2
    assert Path("duel.save.json").read_text() == "mine"


def test_a_fault_in_the_rules_is_located_and_the_game_is_saved():
    Path("duel.rules").write_text(DUEL.replace("wins[player]: Int", "wins[player]: Int  at most 1"))
    result = play("duel.rules", "1", "2")
    assert result.exit_code == 1
    assert "duel.rules:" in result.stderr
    assert answers(saved()) == ["wield dagger"]


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.sampled_from(["", "about ", "strike ", "wield ", "/", "-", "view "]).flatmap(
            lambda start: st.text(st.characters(codec="utf-8", exclude_characters="\r\n"), max_size=20).map(
                lambda rest: f"{start}~{rest}"
            )
        )
        | st.sampled_from(
            ["", " ", "0", "3", "-1", "²", "1.0", "9" * 5000, "\x1b[2J", "\0", "save a/b", "save \0"]
        ),
        max_size=8,
    )
)
def test_silly_input_changes_nothing(lines):
    Path("duel.save.json").unlink(missing_ok=True)
    result = play("duel.rules", *lines)
    assert result.exit_code == 0
    assert result.stdout.count("p1> ") >= len(lines) + 1
    assert printable(result.stdout) == result.stdout
    assert answers(saved()) == []


def test_an_authors_text_takes_no_effect():
    nasty = "[bold]:smile:\x9b2J\u202e"
    Path("duel.rules").write_text(re.sub(r'"([^"]*)"', lambda m: f'"{m[1]}{nasty}"', DUEL), encoding="utf-8")
    shown = play("duel.rules", "about", "about weapon", "1", "1", "log", "1", "1").stdout
    for text in ("Duel", "Which weapon?", "Quick.", "swings.", "What one may draw.", "is over."):
        assert f"{text}[bold]:smile:\\x9b2J\\u202e" in shown
    assert not {"\x9b", "\u202e"} & set(shown)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("", 2, "Name the game"),
        ("duel.rules --as p3", 2, "'p3' is not in this game"),
        ("duel.rules --players 5", 2, "for 2 players"),
        ("duel.rules --watch --as p1", 2, "not both"),
        ("duel.rules --bots gredy", 2, "greedy"),
        ("duel.rules --save nowhere/x.json", 2, "folder does not exist"),
        ("--resume missing.json", 2, "missing.json"),
        ("--resume duel.rules", 1, "save"),
    ],
)
def test_wrong_usage_is_explained(arguments, status, message):
    result = play(arguments)
    assert (result.exit_code, result.stdout) == (status, "")
    assert message in result.stderr
