"""One definition of the colours, which Pygments takes over for the manual."""

from hypothesis import given
from hypothesis import strategies as st
from pygments import token

from shogun_rules.editor.highlighting import highlights
from shogun_rules.editor.pygments_lexer import RulesLexer
from support.checking import FARM


def styles(text):
    lines = text.split("\n")
    return [f"{h.style.name} {lines[h.line - 1][h.column - 1 : h.end - 1]}" for h in highlights(text)]


def test_a_word_is_a_keyword_only_where_the_parser_takes_it_for_one():
    assert styles("rule move(to: Int)\n  move to from a to b.c  # no") == [
        *("KEYWORD rule", "ROUTINE move", "NAME to", "TYPE Int"),
        *(
            "KEYWORD move",
            "NAME to",
            "KEYWORD from",
            "NAME a",
            "KEYWORD to",
            "NAME b",
            "COLUMN c",
            "COMMENT # no",
        ),
    ]


def test_a_text_shows_its_values_as_code():
    assert styles('const a = "# {n + 1} x"') == [
        *("KEYWORD const", "NAME a", "OPERATOR ="),
        *('TEXT "# ', "NAME n", "OPERATOR +", "NUMBER 1", 'TEXT  x"'),
    ]


def test_a_line_that_does_not_parse_is_still_coloured():
    assert styles('if size(x) "open') == ["KEYWORD if", "ROUTINE size", "NAME x", 'TEXT "open']


@given(st.integers(0, len(FARM)), st.text('"{}|#\\ \na1.«é🎲(', max_size=12))
def test_pygments_gets_every_character_once(cut, noise):
    text = FARM[max(0, cut - 200) : cut] + noise + FARM[cut : cut + 40]
    assert "".join(piece for _, _, piece in RulesLexer().get_tokens_unprocessed(text)) == text


def test_pygments_gets_the_styles():
    assert list(RulesLexer().get_tokens("players 2"))[:3:2] == [
        (token.Keyword, "players"),
        (token.Number.Integer, "2"),
    ]
