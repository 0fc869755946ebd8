import os
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shogun_rules.errors import RulesError
from shogun_rules.syntax import limits
from support.parsing import declarations, faults, in_rule

EVERY_FORM = Path(__file__).with_name("every_form.rules").read_text(encoding="utf-8")


# In each text, § stands just before the place that the fault must point at.
@pytest.mark.parametrize(
    ("text", "words"),
    [
        (in_rule("if x §= 3\n  stop"), "did you mean '=='?"),
        (in_rule("x §== 3"), "did you mean '='?"),
        (in_rule("if x§:\n  stop"), "needs no ':'"),
        ("def f()§:\n  return 1", "needs no ':'"),
        ("§rule r(p: player):\n  x = 1", "needs no ':'"),
        (in_rule("if a\n  stop\n§elif b\n  stop"), "did you mean 'else if'?"),
        (in_rule("§retrun 3"), "did you mean 'return'?"),
        (in_rule("move a §form b to c"), "did you mean 'from'?"),
        ("§rul tax\n  x = 1\n  y = 2", "did you mean 'rule'?"),
        ("§Set x = 1", "did you mean 'set'?"),
        ("set x §3", "set NAME = VALUE"),
        ("x §= 3", "'set' before a changed one"),
        (in_rule("tax§"), "write tax()"),
        (in_rule("§else\n  stop"), "has no 'if'"),
        (in_rule("§def f = 1"), "is not indented"),
        (in_rule('announce a §"hi'), "no closing quote"),
        ('const x = "a §{b"', "'{' is never closed"),
        ('const x = "a {b +§} c"', "expected a value"),
        ("const x =§\nconst y = 2", "expected a value"),
        (in_rule("f§(a\ng()"), "'(' is never closed"),
        ("const x = §[1,\n  2,", "'[' is never closed"),
        (in_rule("x = 1\n  §y = 2"), "does not open a block"),
        (in_rule("§if a\nx = 1"), "needs an indented block"),
        (in_rule("if a\n    x = 1\n  §y = 2\n  z = 3"), "matches no block"),
        ("rule r\n\tx = 1\n        §y = 2", "tabs and spaces"),
        ("const x = 1 < 2 §< 3", "with 'and'"),
        ("const x = [a for a in b §if c]", "starts with 'where'"),
        ("table t\n  x 1§, 2", "spaces part the cells"),
        ("hero a\n  strength§: 3", "needs no ':'"),
        ("const x = a §&& b", "write 'and'"),
        ("const x = §1.5", "numbers are whole"),
        ("const x = 1§\u200b", "U+200B zero width space"),
        ("const x = [a§，b]", "write ','"),
        ("const §2nd = 1", "cannot start with a digit"),
        ("state x: Int at most 1, §at most 2", "already has 'at most'"),
        ("def f = 1\n  §return 2", "no block can follow"),
        (in_rule("p chooses x from y\n  §z = 1"), "under a choice"),
        ('include §"{a}"', "plain name"),
        ("replace §set a = 1", "takes a declaration"),
    ],
)
def test_a_slip_is_named_where_it_stands(text, words):
    before = text.partition("§")[0]
    (fault,) = faults(text.replace("§", ""))
    assert (fault.line, fault.column) == (before.count("\n") + 1, len(before) - before.rfind("\n"))
    assert words in fault.message


def test_one_run_reports_several_faults_and_no_echoes():
    text = (
        "const a =\nrule r\n  if b +\n    )\n  else\n    stop\n  c(\n  d = $\nconst e = 1\ntable t(\n  1\n)\n"
    )
    assert [fault.line for fault in faults(text)] == [1, 4, 7, 8, 11]


def test_faults_are_reported_up_to_a_limit():
    assert len(faults("const = 1\n" * 500)) == len(faults("$\n" * 500)) == limits.FAULTS


@pytest.mark.parametrize(
    ("text", "excerpt"),
    [
        ("const 名前 = *", "  const 名前 = *\n               ^"),
        ("rule r\n\tx = *", "      x = *\n          ^"),
        ('const a = "\x1b" *)', '  const a = "\\x1b" *)\n                    ^'),
    ],
)
def test_the_caret_stands_under_the_fault_in_a_terminal(text, excerpt):
    assert faults(text)[0].excerpt == excerpt


def nested_blocks(depth):
    return "rule r\n" + "".join(f"{' ' * level}repeat\n" for level in range(1, depth)) + " " * depth + "stop"


@pytest.mark.parametrize(
    ("write", "most"),
    [
        (lambda size: f"const a = {size}", limits.NUMBER),
        (lambda size: f"const {'a' * size} = 1", limits.NAME_CHARACTERS),
        (lambda size: "#" * size, limits.LINE_CHARACTERS),
        (lambda size: ("#".ljust(999, "x") + "\n") * (size // 1000) + "#" * (size % 1000), limits.FILE_BYTES),
        (lambda size: f"const a = {'(' * size}1{')' * size}", limits.BRACKET_DEPTH),
        (nested_blocks, limits.BLOCK_DEPTH),
    ],
)
def test_each_limit_is_exact_and_stated(write, most):
    declarations(write(most))
    (fault,) = faults(write(most + 1))
    assert f"{most:,}" in fault.message


@pytest.mark.parametrize(
    "write",
    [
        lambda size: "const a = 1" + " + 1" * size,
        lambda size: "const a = " + "not " * size + "b",
        lambda size: "const a = b" + ".c" * size,
        lambda size: "const a = " + "if b then 1 else " * size + "2",
        lambda size: in_rule("if a then stop\n" + "else if a then stop\n" * size),
    ],
)
def test_a_long_chain_is_refused_before_anything_recurses(write):
    declarations(write(90))
    (fault,) = faults(write(3000))
    assert f"more than {limits.TREE_DEPTH} deep" in fault.message


@pytest.mark.parametrize(
    "text",
    ["const a = " + "9" * 9000, "const a = " + '"{' * 3000, "const a = " + "not - " * 3000 + ")"],
    ids=["digits", "texts", "words that read two ways"],
)
def test_an_absurd_line_is_one_fault(text):
    assert [fault.line for fault in faults(text)] == [1]


PIECES = re.findall(r"\w+|\s+|.", EVERY_FORM)
EDITS = st.tuples(
    st.integers(0, len(PIECES) - 1), st.sampled_from([*sorted(set(PIECES)), ""]) | st.text(max_size=3)
)


@settings(derandomize=True, deadline=None, max_examples=5000 if os.environ.get("FULL_TESTS") else 200)
@given(st.lists(EDITS, min_size=1, max_size=4), st.integers(0, 2 * len(PIECES)))
def test_a_damaged_file_parses_or_gets_located_faults(edits, length):
    pieces = list(PIECES)
    for index, piece in edits:
        pieces[index] = piece
    text = "".join(pieces[:length])
    try:
        declarations(text)
    except RulesError as error:
        assert error.diagnostics
        for fault in error.diagnostics:
            assert 1 <= fault.column <= len(text.split("\n")[fault.line - 1]) + 1
            assert not re.search(r"_NL|_INDENT|_DEDENT|QUOTE|ANON|LPAR|WORDS|\$END", fault.message)
            assert str(fault).replace("\n", "").replace("\u3000", "").isprintable()
