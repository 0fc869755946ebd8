import os
from importlib.resources import files
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from shogun_rules.syntax import tree
from shogun_rules.syntax.printer import show
from shogun_rules.syntax.walk import walk
from support.parsing import declaration, declarations, expression

EVERY_FORM = Path(__file__).with_name("every_form.rules").read_text(encoding="utf-8")
RULESETS = Path(str(files("shogun_rules.rulesets")))


def test_canonical_text_is_printed_as_it_was_written():
    assert "".join(show(each) + "\n" for each in declarations(EVERY_FORM)) == EVERY_FORM


def test_the_sample_holds_every_kind_of_node_and_each_can_be_shown():
    nodes = [node for each in declarations(EVERY_FORM) for node in walk(each)]
    kinds = {kind for kind in vars(tree).values() if isinstance(kind, type) and issubclass(kind, tree.Node)}
    bases = {tree.Node, tree.Expression, tree.Statement, tree.Expectation, tree.Declaration, tree.Comment}
    assert {type(node) for node in nodes} == kinds - bases
    assert all(map(show, nodes))


@pytest.mark.parametrize(
    "path", sorted(RULESETS.rglob("*.rules")), ids=lambda path: str(path.relative_to(RULESETS))
)
def test_a_shipped_file_survives_printing(path):
    parsed = declarations(path.read_text(encoding="utf-8"))
    assert declarations("\n".join(map(show, parsed))) == parsed


def node(kind, *fields):
    return st.builds(kind, st.none(), *fields)


def several(items, least=0):
    return st.lists(items, min_size=least, max_size=2).map(tuple)


WORDS = ["a", "名前", "to", "for", "in", "mod", "and", "then", "else", "where", "by", "assumed"]
CALLED = node(tree.Name, st.sampled_from(WORDS))
NAMES = node(tree.Name, st.sampled_from([*WORDS, "if", "not"]))
OPERATORS = ["or", "and", "==", "<", "in", "not in", "contains", "..", "+", "-", "*", "/", "mod"]
PLAIN_TEXT = st.text('a {}"\\#“”', min_size=1, max_size=4)


def compounds(inner):
    loops = several(node(tree.Loop, NAMES, inner, st.none() | inner), 1)
    item = node(tree.BagItem, inner, st.none() | inner)
    placeholder = node(tree.Placeholder, st.sampled_from([None, "key"]), inner)
    return st.one_of(
        node(tree.Unary, st.sampled_from(["-", "+", "not"]), inner),
        node(tree.Binary, st.sampled_from(OPERATORS), inner, inner),
        node(tree.Conditional, inner, inner, inner),
        node(tree.Member, inner, NAMES),
        node(tree.Index, inner, several(inner, 1)),
        node(tree.Call, CALLED, several(inner)),
        node(tree.Comprehension, inner, loops, st.none() | inner),
        node(tree.ListOf, several(inner)),
        node(tree.BagOf, several(item), st.just(())),
        node(tree.BagOf, st.tuples(item), loops),
        node(tree.Text, st.tuples(PLAIN_TEXT, placeholder, PLAIN_TEXT) | st.tuples(placeholder)),
    )


EXPRESSIONS = st.recursive(NAMES | node(tree.Number, st.integers(0, 99)), compounds, max_leaves=12)


@settings(derandomize=True, deadline=None, max_examples=5000 if os.environ.get("FULL_TESTS") else 300)
@given(EXPRESSIONS)
@example(tree.Member(None, tree.Name(None, "if"), tree.Name(None, "a")))
def test_any_expression_survives_printing_alone_and_as_a_cell(value):
    assert expression(show(value)) == value
    cell = tree.TableCell(None, None, value, False)
    assert declaration(f"table t\n  row {show(cell)} {show(cell)}").rows[0].cells == (cell, cell)
