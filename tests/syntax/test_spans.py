"""Every node knows its text, and comments are kept."""

import re
from importlib.resources import files
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shogun_rules.syntax import tree
from shogun_rules.syntax.parser import parse_file
from shogun_rules.syntax.source import SourceFile
from shogun_rules.syntax.walk import children, walk
from support.checking import FARM
from support.layers import FAIR
from support.parsing import expression
from support.settings import budget

SHIPPED = sorted(Path(str(files("shogun_rules.rulesets"))).rglob("*.rules"))
EVERY_FORM = Path(__file__).with_name("every_form.rules")
GAPS = st.sampled_from([" ", "  ", "\t", "\n    ", " # a, (note)\n  "])
EXPRESSIONS = st.recursive(
    st.sampled_from(["a", "ход", "007", '"x {a} {b|c}"', '"😀 #"', "“x”", "[]", "a.b"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            [
                "({0})",
                "(({0}){2}+ {1})",
                "(not{2}{0})",
                "-({0})",
                "f({0},{2}{1})",
                "({0})[{1}{2}]",
                "({0}).b",
                "[{0} for x in {1}{2}]",
                "f({0} for x in {1} where a{2}by a)",
                "{{{0}:{2}{1}}}",
                "(if {0} then{2}{1} else (a))",
            ]
        ),
        inner,
        inner,
        GAPS,
    ),
    max_leaves=6,
)


PARTIAL = tree.Plural | tree.Restricted | tree.Allowance
"""Expressions that cannot stand alone."""


def source_of(text):
    return SourceFile("game.rules", "game.rules", text)


def check_spans(text):
    source = source_of(text)
    seen = set()
    for node in (node for declaration in parse_file(source).declarations for node in walk(declaration)):
        for child in children(node):
            if child.span is None:
                # These imply a name that is not written.
                assert re.match(r"retire|once |at most |.*\.\.", source.text_of(node.span))
            else:
                assert node.span[:2] <= child.span[:2] < child.span[2:] <= node.span[2:], child
        if isinstance(node, tree.Expression) and node.span and not isinstance(node, PARTIAL):
            written = source.text_of(node.span)
            assert written == written.strip()
            are_keys = isinstance(node, tree.ListOf) and written[0] not in "[("
            if written not in seen and not are_keys:
                assert expression(f"({written})") == node
            seen.add(written)


@settings(derandomize=True, deadline=None, max_examples=budget(60, 3000))
@given(EXPRESSIONS)
def test_a_span_covers_its_children_and_parses_to_the_same_expression(text):
    check_spans(f"const c = {text}")


@pytest.mark.parametrize("path", [EVERY_FORM, *budget(SHIPPED[::12], SHIPPED)], ids=lambda path: path.name)
def test_the_spans_of_shipped_rules(path):
    check_spans(path.read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    "text",
    [
        'private const c = (a) "One,"\n  "two." assumed',
        "add rule r\n  if a\n    b()\n  else\n    c()",
        "replace private state n: Int at least 0",
        "option o in r\n  stop",
        "extend table t\n  a -1",
        "card ace\n  phase spring\n  cost 1",
        "retire old",
    ],
)
def test_a_declaration_spans_its_words_and_no_comment_around_them(text):
    source = source_of(f"# before\n{text}  # after\n\n  # below\n")
    (only,) = parse_file(source).declarations
    assert source.text_of(only.span) == text
    check_spans(source.text)


@settings(derandomize=True, deadline=None, max_examples=budget(15, 500))
@given(
    st.sampled_from([FARM, FAIR]),
    st.dictionaries(
        st.integers(0, 60), st.text('#"{\\ яx', max_size=6).map(lambda words: f"#{words}".strip())
    ),
)
def test_no_comment_is_lost(text, comments):
    lines = [f"{line} {comments.get(row, '')}" for row, line in enumerate(text.split("\n"))]
    source = source_of("\n".join(lines))

    parsed = parse_file(source)

    assert parsed.declarations == parse_file(source_of(text)).declarations
    assert [(each.at.line - 1, each.text) for each in parsed.comments] == sorted(comments.items())
    assert all(source.text_of(each.span) == each.text for each in parsed.comments)
