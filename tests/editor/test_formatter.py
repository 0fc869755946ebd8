"""The standard layout: what it looks like, and that it keeps comments and meaning, and is stable."""

import os
import re
from pathlib import Path
from textwrap import dedent

import pytest
from click.testing import CliRunner
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from shogun_rules.cli import main
from shogun_rules.editor.formatter import format_text
from shogun_rules.errors import RulesError
from shogun_rules.syntax.lexer import NAME, NUMBER, QUOTE, SYMBOL, UNQUOTE, Scanner
from shogun_rules.syntax.parser import parse_file
from shogun_rules.syntax.pasted import misreadings
from shogun_rules.syntax.reading import clean
from shogun_rules.syntax.source import SourceFile
from support.checking import FARM
from support.settings import budget

ROOT = Path(__file__).parents[2]
SAMPLES = [
    (ROOT / "tests/syntax/every_form.rules").read_text(encoding="utf-8"),
    FARM,
    *(path.read_text(encoding="utf-8") for path in sorted((ROOT / "rulesets").rglob("*.rules"))),
]
DECLARATIONS = [part for text in SAMPLES for part in re.split(r"\n(?=\w)", text) if len(part) < 2500]


def parsed(text):
    return parse_file(SourceFile("a.rules", "a.rules", clean(text)))


def parses(text):
    try:
        return bool(parsed(text).declarations)
    except RulesError:
        return False


def respaced(text, random, gaps):
    """With other indents, and other spaces between the words and symbols outside texts."""
    unit, lines = random.choice([" ", "  ", "\t"]), []
    for line in text.split("\n"):
        cuts, quotes = [], 0
        for token in Scanner("", 1, line).scan():
            if not quotes and token.kind in (NAME, NUMBER, SYMBOL, QUOTE):
                cuts.append(token.at.column - 1)
            quotes += (token.kind == QUOTE) - (token.kind == UNQUOTE)
        pieces = [line[a:b].strip() for a, b in zip(cuts, [*cuts[1:], None], strict=False)] or [line.strip()]
        margin = unit * (len(line) - len(line.lstrip()))
        lines.append(margin + "".join(piece + random.choice(gaps) for piece in pieces))
    return "\n".join(lines)


@st.composite
def untidy_files(draw):
    random = draw(st.randoms(use_true_random=True))
    text = "\n".join(random.sample(DECLARATIONS, 3))
    lines = []
    for number, line in enumerate(respaced(text, random, [" ", " ", "   ", "\t", "\xa0"]).split("\n")):
        comment = f'#{random.choice(["", " ", "  "])}{number} "ü 🎲 # {{'
        lines += random.choices([[], [""], ["", " "], [" " * random.randrange(9) + comment]], [9, 1, 1, 2])[0]
        lines.append(line + comment * (random.random() < 0.2))
    return random.choice(["\n", "\r\n"]).join(lines)


@settings(max_examples=budget(50, 3000))
@given(untidy_files())
def test_it_keeps_meaning_and_comments_and_changes_nothing_the_second_time(text):
    assume(parses(text))
    once = format_text(text)
    assert parsed(once).declarations == parsed(text).declarations
    assert [each.text for each in parsed(once).comments] == [each.text for each in parsed(text).comments]
    assert "".join(once.split()) == "".join(text.split())
    assert format_text(once) == once


@settings(max_examples=budget(50, 2000))
@given(st.sampled_from(DECLARATIONS), st.randoms(use_true_random=True))
def test_there_is_one_layout_however_the_text_was_spaced(text, random):
    other = respaced(text, random, ["  ", "     "])
    assume(parses(text) and parses(other) and parsed(other).declarations == parsed(text).declarations)
    assert format_text(other) == format_text(text)


@settings(max_examples=budget(40, 500))
@given(
    st.lists(
        st.lists(st.sampled_from(["7", "-12", "ёж", '"a  b"', "[x,y]", "(1+2)"]), max_size=4), min_size=2
    )
)
def test_the_cells_of_a_column_start_together(rows):
    text = "table t(a: Int)\n" + "".join(f"  r{n * 7} {' '.join(cells)}\n" for n, cells in enumerate(rows))
    (table,) = parsed(format_text(text)).declarations
    for column in range(4):
        assert len({row.cells[column].span.column for row in table.rows if row.cells[column:]}) <= 1


LAYOUT = """\
# At the top.
const fee: bag of good = {rice: 2, wood} "Two  spaces stay."
const low = -1     # Comments that end
const high = 1..6  # neighbouring lines.

table card(title: Text, value: Int, cost: list of Int = []) "Cards."
  ace    "一"    -1  [1, 2]
  queen  "Dame"  12          assumed

graph road of card
  ace:    queen, jack
  queen:  jack

state
  hand[player]: bag of card  "Your cards."  seen by player
  pot: Int                   "At stake."    at least 0
  deck: bag of card
    "Face down."  seen by nobody

card jack
  cost [1], value -2

def worth(c: card?): Int =
  c.value * (2 - low)
    + size([x for x in card
            where x != c])

rule pay(p: player)
    "A heading's own lines go deeper than its block."
  if not (pot > 0) then return
  # In the block.
#  pot = 1
  pot -= 1
  # Still in it.

# Out of it.
"""


def test_the_layout():
    untidy = dedent("""\


        # At the top.  
        const fee :bag of good={ rice:2,wood }   "Two  spaces stay."
        const low=- 1 # Comments that end
        const high = 1 .. 6# neighbouring lines.



        table card (title:Text,value:Int,cost:list of Int=[ ]) "Cards."
            ace "一" -1 [1,  2]
            queen "Dame" 12 assumed

        graph road of card
         ace : queen,jack
         queen:jack

        state
            hand [player]:bag of card "Your cards." seen by player
            pot:Int "At stake." at least 0
            deck:bag of card
             "Face down." seen by nobody

        card jack
            cost [ 1 ] ,value - 2

        def worth(c:card ?):Int=
                c . value*(2-low)
                +size([x for x in card
        where x!=c])

        rule pay(p:player)
         "A heading's own lines go deeper than its block."
            if not(pot>0) then return
              # In the block.
        #  pot = 1
            pot-=1
            # Still in it.

        # Out of it.""")  # noqa: W291
    assert format_text(untidy) == LAYOUT


def test_spacing_that_check_warns_of_is_left_for_it_to_find():
    text = "const a = [1,000]\ntable t(a: Int = 0, b: Int = 0)\n  x\t\t2\n  y 1 250\t# A tab.\n"
    assert format_text(text) == text
    assert misreadings(SourceFile("a", "a", text))


def test_an_odd_space_in_a_margin_is_mended_at_once():
    assert format_text("rule r\n  let a=1\n\u2003 let b=2\n") == "rule r\n  let a = 1\n  let b = 2\n"


def test_one_huge_cell_does_not_widen_every_row():
    text = f'table t(a: Text, b: Int)\n  x  "{"a" * 5000}"  1\n  y  "b"  2\n'
    assert format_text(text) == text


def run(*arguments):
    return CliRunner().invoke(main, ["format", *map(str, arguments)], catch_exceptions=False)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_file_keeps_its_encoding_its_line_ends_and_its_letters(tmp_path, encoding, end):
    path = tmp_path / "a.rules"
    path.write_bytes(f'const e\u0301=1 "oui\xa0!"{end}const b=2'.encode(encoding))
    path.chmod(0o640)
    assert run(path).exit_code == 0
    assert path.read_bytes() == f'const e\u0301 = 1 "oui\xa0!"{end}const b = 2{end}'.encode(encoding)
    assert (path.stat().st_mode & 0o777, os.listdir(tmp_path)) == (0o640, ["a.rules"])


def test_check_changes_nothing_and_a_file_with_an_error_is_never_written(tmp_path):
    files = {"a.rules": b"const a=1", "in/b.rules": b"const  b=", "c.rules": b"# \xe9", "d.txt": b"const d=1"}
    (tmp_path / "in").mkdir()
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)

    assert run(tmp_path / "a.rules", "--check").exit_code == 1
    assert (tmp_path / "a.rules").read_bytes() == files["a.rules"]
    done = run(tmp_path)
    assert (done.exit_code, "b.rules:1:10: error" in done.stdout, "c.rules:1:3: error" in done.stdout) == (
        1,
        True,
        True,
    )
    assert {name: (tmp_path / name).read_bytes() for name in files} == files | {"a.rules": b"const a = 1\n"}
    assert run(tmp_path / "a.rules", "--check").exit_code == 0


def test_a_failed_write_leaves_the_file_whole(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "a.rules").write_text("const a=1")
    monkeypatch.setattr(os, "fsync", full)
    assert run(tmp_path).exit_code == 2
    assert [path.read_text() for path in tmp_path.iterdir()] == ["const a=1"]


def test_a_missing_path_or_a_folder_with_no_rules_is_wrong_usage(tmp_path):
    assert [run(path, "--check").exit_code for path in (tmp_path, tmp_path / "absent")] == [2, 2]
