import re
import subprocess
import sys
from importlib.resources import files

import pytest

from shogun_rules.syntax import tree
from shogun_rules.syntax.printer import show
from shogun_rules.syntax.walk import rewrite, walk
from support.parsing import declaration, declarations, expression, statements

GRAMMAR = files("shogun_rules.grammar").joinpath("rules.lark").read_text(encoding="utf-8")
KEYWORDS = sorted(set(re.findall(r'"([a-z]+)"', GRAMMAR)))


def name(text):
    return tree.Name(None, text)


def number(value):
    return tree.Number(None, value)


def test_operators_build_the_tree_that_they_say():
    product = tree.Binary(None, "*", number(2), tree.Unary(None, "-", name("x")))
    assert expression("1 + 2 * -x") == tree.Binary(None, "+", number(1), product)


@pytest.mark.parametrize(
    ("plain", "bracketed"),
    [
        ("a or b and not c == d", "a or (b and (not (c == d)))"),
        ("x not in 1..n + 1", "x not in (1..(n + 1))"),
        ("a - b - c", "(a - b) - c"),
        ("a / b mod c * d", "((a / b) mod c) * d"),
        ("-a.b[c]", "-((a.b)[c])"),
        ("if a then b else if c then d else e or f", "if a then b else (if c then d else (e or f))"),
        ("take(2, x for x in xs by -x,)", "take(2, [x for x in xs by -x])"),
        ("f([1, 2,], {a: 1,},)", "f([1, 2], {a: 1})"),
    ],
)
def test_precedence_and_optional_marks(plain, bracketed):
    assert expression(plain) == expression(bracketed)


def test_text_has_escapes_placeholders_and_true_positions():
    text = declaration('rule r "say \\"{{a}}\\""\n  "to {who: 名前}!"').description
    assert text.parts == ('say "{a}" to ', tree.Placeholder(None, "who", name("名前")), "!")
    assert text.parts[1].value.at == ("game.rules", 2, 13)


def test_an_expression_is_placed_at_its_first_character():
    assert expression("(a + b) * c").at.column == expression("[x for x in y]").at.column == 11


def test_spaces_part_the_cells_of_a_row():
    (row,) = declaration('table t\n  a b [c] d (e) -1 f.g "x" "y" assumed').rows
    assert [show(cell.value) for cell in row.cells] == ["b", "[c]", "d", "e", "-1", "f.g", '"x"', '"y"']
    assert row.assumed


def test_an_entry_holds_cells_and_members():
    entry = declaration("""
        hero ann
          strength 3 assumed, colour green, assumed
          phase spring
          score high
          state
            a: Int
            b: Int
          rule rest
    """)
    assert list(map(show, entry.cells)) == [
        "strength 3 assumed",
        "colour green",
        "phase spring",
        "score high",
    ]
    assert [(member.name.text, member.owner) for member in entry.members] == [
        (word, ("hero", "ann")) for word in ("a", "b", "rest")
    ]
    assert entry.assumed


def test_a_state_block_is_one_declaration_for_each_line():
    first, second, third = declarations(
        'state\n  at[hero]: Int\n    "Where." seen by a\n    size seen by b when c\n'
        "    at least 0 at most 9\n"
        "  private size: Int\nprivate state\n  private: Bool"
    )
    assert (
        show(first) == 'state at[hero]: Int "Where." seen by a, size seen by b when c, at least 0, at most 9'
    )
    assert [(each.name.text, each.private) for each in (second, third)] == [("size", True), ("private", True)]
    assert not first.private


@pytest.mark.parametrize(
    ("written", "meaning"),
    [
        ("const a =\n  1 +\n  2", "const a = 1 + 2"),
        ("const a = 1\n  + 2", "const a = 1 + 2"),
        ("const a = [\n1, # one\n\n2\n]", "const a = [1, 2]"),
        ("const a = b and\n  c\n  or d", "const a = b and c or d"),
        ("const a = if b\n  then c\n  else\n    d", "const a = if b then c else d"),
        ("invariant a:\n  b", "invariant a: b"),
        ("round a,\nb", "round a, b"),
        ('rule a\n    "one"\n    "two"\n    assumed\n  stop', 'rule a "one two" assumed\n  stop'),
        ('rule a\n  assumed\n    "So."', 'rule a\n  assumed "So."'),
        ("adjust a by 1\n  when b", "adjust a by 1 when b"),
        ("after a as n when b\n  stop", "after a\n    when b as n\n  stop"),
        ("scenario a\n  when b()\n  expect c", "scenario a\n  when\n    b()\n  expect\n    c"),
        ("rule a\n  if b then c() else d()", "rule a\n  if b\n    c()\n  else\n    d()"),
        ("add const a = 1", "const a = 1"),
        ("retire a", "remove scenario a"),
    ],
)
def test_two_ways_to_write_one_thing(written, meaning):
    assert declarations(written) == declarations(meaning)


def test_a_block_under_else_is_not_an_else_if():
    (branch,) = statements("if a\n  stop\nelse\n  if b\n    stop\n  c()")
    assert [type(line) for line in branch.otherwise] == [tree.If, tree.Run]


def test_else_belongs_to_the_if_that_it_lines_up_with():
    (outer,) = statements("if a\n  if b then c()\nelse\n  d()")
    assert (outer.then[0].otherwise, outer.otherwise) == ((), statements("d()"))


NAMES_EVERYWHERE = """
table w(w: w = w)
  w w
table v
  w
v w
  w 3, v w
graph w of w
  w: w, w
state
  w[w]: w = w  seen by w, at least w
  w: list of w
const w = w.w + w
rule w(w: w)
  w = w
  w[1] += w
  w(w, w)
  let w = w
  if w
    w -= 1
  for w in w where w
    w chooses w from w as w
  move w from w to w
  draw w from w to w
  announce w to w "{w} {w: w}"
  w chooses "?"
    option w(w from w)
  end w won by w
show w as w
  w = w
scenario w
  when w plays w
  expect w == w
  expect w cannot play w because w
set w.w = w
"""


# These two are names wherever they cannot be keywords, which in the text above they sometimes can.
@pytest.mark.parametrize("word", [word for word in KEYWORDS if word not in ("not", "assumed")])
def test_no_word_is_reserved(word):
    def rename(node):
        if isinstance(node, tree.Placeholder) and node.key:
            return tree.Placeholder(None, word, node.value)
        return name(word) if node == name("w") else node

    expected = tuple(rewrite(each, rename) for each in declarations(NAMES_EVERYWHERE))
    assert declarations(re.sub(r"\bw\b", word, NAMES_EVERYWHERE)) == expected


@pytest.mark.parametrize("word", ["not", "assumed"])
def test_a_prefix_or_a_mark_may_be_a_name(word):
    assert statements(f"{word} = {word}") == (tree.Assign(None, name(word), "=", name(word)),)


@pytest.mark.parametrize("word", ["order", "move", "score", "round", "play", "state", "set", "add"])
def test_an_entry_of_a_table_that_is_named_like_a_keyword(word):
    assert declaration(f"{word} one\n  cost 3").table == name(word)


def test_names_may_be_in_any_script():
    for word in ("честь", "año", "名誉", "सम्मान", "เกียรติ"):
        assert declaration(f"const {word} = 1").name.text == word


def test_a_file_may_say_nothing():
    assert declarations("") == declarations("\n  # only a comment") == ()


def test_walk_gives_parents_first_and_rewrite_shares_what_stays():
    total = expression("f(a, b) + c")
    assert [node.text for node in walk(total) if isinstance(node, tree.Name)] == ["f", "a", "b", "c"]
    assert next(walk(total)) is total
    changed = rewrite(total, lambda node: number(1) if node == name("c") else node)
    assert changed == expression("f(a, b) + 1")
    assert changed.left is total.left


def test_a_cached_file_is_read_without_lark(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOGUN_RULES_CACHE", str(tmp_path / "cache"))
    program = (
        "import sys; from shogun_rules.syntax.parser import parse, SourceFile;"
        "print(parse(SourceFile('a', 'a', 'const b = 1'))[0].value.at, 'lark' in sys.modules)"
    )
    runs = [subprocess.check_output([sys.executable, "-c", program], text=True).strip() for _ in range(2)]
    assert runs == ["a:1 True", "a:1 False"]
