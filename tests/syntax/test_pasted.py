"""Text that is not read as it looks gets a warning with its cause and cure."""

import pytest

import shogun_rules as sr
from shogun_rules.errors import RulesError, printable
from shogun_rules.sources.finding import gather
from shogun_rules.validation.checking import diagnose

GAME = "game g\nplayers 2\nround go\nphase go\n  end done\n"
TABLE = "table t(a: Int = 0, b: Int = 0, c: Int = 0)\n"


def messages(folder, text):
    (folder / "game.rules").write_text(GAME + text, encoding="utf-8")
    try:
        found = diagnose(gather(folder))
    except RulesError as error:
        found = error.diagnostics
    return [d for d in found if d.severity == "warning" and "nothing uses" not in d.message]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        *((f"# A note‸{mark}const c = 1", "press Enter") for mark in "\v\f\x1c\x1d\x1e\x85\u2028\u2029"),
        (TABLE + "  x 1‸\u2028y 2", "U+2028 line separator"),
        *((f"{TABLE}  x ‸1{mark}500", "write 1500") for mark in ",.'’_\xa0\u2007\u2009\u202f\u3000"),
        (TABLE + "  x ‸1 000", "write 1000"),
        (TABLE + "  x 5 ‸12 345 000".replace("5 ‸", "5  ‸"), "write 12345000"),
        (TABLE + "  x\t‸1 500", "write 1500"),
        ("const c = [‸1,000]", "write 1000"),
        ("const c = max(‸1,00,000)", "write 100000"),
        ("const c = [‸1,5, 2]", "two numbers"),
        (TABLE + "  x\t1\t\t‸2", "empty cell"),
        (TABLE + "  x\t\t‸2", "empty cell"),
        ("table t(a: Int, b: Int)\n  x\t\t‸2", "empty cell"),
        ("table t\n  x\nextend table t(a: Int = 0, b: Int = 0)\n  x\t\t‸2", "empty cell"),
        (TABLE + "  x 1‸-3", "touches the one before"),
        ('table t(a: Text, b: Text)\n  x "say "‸"hi"', "touches the one before"),
        ("rule r\n‸\u2003\u2003end over", "em space"),
    ],
)
def test_misread_text_gets_a_located_warning(tmp_path, text, words):
    before = GAME + text[: text.index("‸")]

    (only,) = messages(tmp_path, text.replace("‸", ""))

    assert words in only.message
    assert (only.line, only.column) == (before.count("\n") + 1, len(before) - before.rfind("\n"))


@pytest.mark.parametrize(
    "text",
    [
        TABLE + "  x 1 500 -3",
        TABLE + "  x\t\t1\t\t2\t\t3",
        TABLE + '  x\t1\t\t"A description."',
        TABLE + "  x\t100\t200",
        'const c = [1,2,3] "Pay 1,000."  # or 2\xa0000',
        "const c = [1, 500] + (1..100)",
        "\f\n# A page ends here\f\n",
    ],
)
def test_text_that_reads_as_it_looks_gets_none(tmp_path, text):
    assert messages(tmp_path, text) == []


def test_a_warning_leaves_the_rules_as_they_were(tmp_path):
    messages(tmp_path, TABLE + "  x\t1\t\t2\nconst c = size([1,000])")
    rules = sr.load(tmp_path)
    assert (rules.tables["t"]["x"]["b"], rules.constants["c"]) == (2, 2)


@pytest.mark.parametrize(
    ("name", "warned"),
    [
        *(
            (name, True)
            for name in ("b.rules.txt", "b.rule", "b.rulse", "b_rules", "b.txt", "b", "in/b.rules")
        ),
        *((name, False) for name in ("b.RULES", "b.rules.bak", "b.rules~", ".b.rules", "b.md")),
    ],
)
def test_a_file_that_an_included_folder_leaves_unread(tmp_path, name, warned):
    path = tmp_path / "parts" / name
    path.parent.mkdir(parents=True)
    path.write_text("const c = 1\n")

    found = messages(tmp_path, 'include "parts"')

    assert [(d.line, "is not read" in d.message) for d in found] == [(6, True)] * warned
    assert messages(tmp_path, f'include "parts"\ninclude "parts/{name}"') == []


@pytest.mark.parametrize(
    "text",
    [
        "می\u200cخواهم",
        "👨\u200d👩",
        "א\u200f1\u200e",
        "a\xa0b\u202f!",
        "🏴\U000e0067\U000e0062\U000e0073\U000e007f",
    ],
)
def test_ordinary_text_is_printable(text):
    assert printable(f"{text}\n") == f"{text}\n"


@pytest.mark.parametrize(
    "character", "\x1b\x9b\r\b\x7f\u202a\u202d\u202e\u2066\u2067\u2028\U000e0041\ud800", ids=ascii
)
def test_controls_and_overrides_are_spelt_out(character):
    assert printable(f"я{character}") == "я" + ascii(character)[1:-1]
