"""Rule files as people really save them, and as nobody should."""

import codecs
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from shogun_rules.cli import main
from support.checking import FARM


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False, color=True)


SAVED = {
    "a byte-order mark": codecs.BOM_UTF8 + FARM.encode(),
    "CRLF": FARM.replace("\n", "\r\n").encode(),
    "tabs": FARM.replace("  ", "\t").encode(),
    "trailing spaces": FARM.replace("\n", " \t \n").encode(),
    "a last comment with no newline": f"{FARM}  # the end".encode(),
    "UTF-16": FARM.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16, big end first": codecs.BOM_UTF16_BE + FARM.encode("utf-16-be"),
    "non-breaking spaces": FARM.replace(" ", "\xa0").encode(),
    "curly quotes": re.sub(r'"([^"]*)"', r"“\1”", FARM).encode(),
    "an indented copy": "".join(f"    {line}" for line in FARM.splitlines(keepends=True)).encode(),
}


@pytest.mark.parametrize("how", SAVED)
def test_it_is_the_same_game_however_it_was_saved(how):
    Path("clean.rules").write_text(FARM)
    Path("saved.rules").write_bytes(SAVED[how])
    assert json.loads(run("diff", "clean.rules", "saved.rules", "--json").stdout)["differences"] == []


@pytest.mark.parametrize(
    ("data", "place", "words"),
    [
        (b"", "1:1", "must start with 'game NAME"),
        (b"# only a comment", "1:1", "must start with 'game NAME"),
        (b'game cut "Cut o', "1:10", "no closing quote"),
        (b"game cut\nplayers 2\nrule r(p: pla", "3:7", "never closed"),
        ('game año "x"'.encode("cp1252"), "1:7", "the byte 0xF1"),
        ("game g\nconst c = 3 – 1".encode(), "2:13", "U+2013 en dash"),
        ("game g\nconst c\u200b = 1".encode(), "2:8", "U+200B zero width space"),
        (b"PK\x03\x04\x14\0\0\0", "1:6", "a zero byte is not text"),
        (b'game g\ninclude "game.rules"', "2:1", "go round in a circle"),
        (b"game g\nconst c = " + b"(" * 50_000, "2:41", "nested more than 30 deep"),
        (
            b"game g\nrule r\n" + b"".join(b" " * n + b"repeat\n" for n in range(1, 999)),
            "23:22",
            "more than 20 deep",
        ),
        (b"game g\nconst c = [\n" + b"1,\n" * 500_000, "1:1", "limit of 1,000,000 words and symbols"),
        (b"game g\ntable t\n" + b" r\n" * 100_000, "100001:1", "limit of 100,000 lines"),
        (b"#" * 2_000_001, "1:1", "limit of 2,000,000 bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_as_rules_is_refused_at_its_place(data, place, words):
    Path("game.rules").write_bytes(data)
    done = run("check", "game.rules")
    assert done.exit_code == 1
    assert done.output.startswith(f"game.rules:{place}: error: ")
    assert words in done.output


def test_a_file_cut_off_anywhere_checks_or_is_refused():
    for length in range(0, len(FARM), 7):
        Path("cut.rules").write_text(FARM[:length])
        done = run("check", "cut.rules")
        assert done.exit_code == 0 or re.search(r"^cut\.rules:\d+:\d+: error", done.output, re.M), done.output


FOREIGN = """\
game 将棋 "Juego de señores"
players 2
round ход
const año = 3 "Три года" assumed
state 得点[player]: Int
phase ход "一手"
  得点[p1] += año
  end конец
scenario 勝ち
  when ход()
  expect 得点[p1] == 3
"""


@pytest.mark.parametrize(
    "locale",
    [
        {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"},
        {"LC_ALL": "C.UTF-8"},
        {"LC_ALL": "C.UTF-8", "PYTHONIOENCODING": "cp1252"},
    ],
    ids=["ascii", "utf-8", "windows"],
)
def test_any_script_and_a_path_with_spaces_work_in_any_locale(locale):
    def shell(*arguments):
        command = [sys.executable, "-m", "shogun_rules", *arguments]
        return subprocess.run(command, env=os.environ | locale, capture_output=True, check=True).stdout

    (folder := Path("мои правила", "las reglas")).mkdir(parents=True)
    (folder / "game.rules").write_text(
        FOREIGN.replace("players 2", 'players 2\ninclude "ещё.rules"'), "utf-8"
    )
    (folder / "ещё.rules").write_text("invariant пока: round < 9", "utf-8")
    (scenario,) = json.loads(shell("test", folder, "--json"))["scenarios"]
    assert (scenario["name"], scenario["passed"]) == ("勝ち", True)
    assert "const año: 3".encode(locale.get("PYTHONIOENCODING", "utf-8")) in shell("assumptions", folder)


@pytest.mark.parametrize("command", ["check", "test", "diff", "assumptions"])
def test_an_authors_text_cannot_work_the_terminal(command):
    text = "\x1b]0;title\x07\x1b[2J\x9b2J\u202e"
    Path("fair.rules").write_text(FARM)
    Path("mine.rules").write_text(
        f'variant mine of fair "{text}"\nconst spare = "{text}" assumed\nscenario s\n  expect "{text}" == ""',
        "utf-8",
    )
    shown = run(command, "fair.rules", "--variant", "mine.rules").output
    assert r"\x1b]0;title\x07\x1b[2J\x9b2J\u202e" in shown
    assert re.sub(r"\x1b\[\d+m|\n", "", shown).isprintable()
