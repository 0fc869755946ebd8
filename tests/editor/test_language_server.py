"""The language server, in a process of its own, through a real client."""

import re
import sys

import pytest
from click.testing import CliRunner
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from shogun_rules.cli import main
from support.checking import FARM, HERE
from support.editing import Editor, covered, edited
from support.settings import budget

HEADER = "variant mine of fair\n"
GAME = FARM.replace("const goal = 10", 'const goal = 10 "Whoever has {goal} coins wins."')


@pytest.fixture(scope="module")
def running():
    editor = Editor()
    yield editor
    editor.quit()


@pytest.fixture
def editor(running):
    yield running
    running.close_all()


@pytest.fixture
def write(editor, tmp_path):
    """Types a variant that has never been saved, beside its game."""
    (tmp_path / "fair.rules").write_text(GAME)
    return lambda text: editor.type(tmp_path / "mine.rules", HEADER + text)


def underlined(editor, **options):
    return [covered(editor.texts[editor.uri], found.range) for found in editor.diagnostics(**options)]


def fixed(editor):
    (found,) = editor.diagnostics()
    params = types.CodeActionParams(editor.document, found.range, types.CodeActionContext([found]))
    (action,) = editor.ask("textDocument/codeAction", params)
    return edited(editor.texts[editor.uri], action.edit.changes[editor.uri])


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pygls", None)
    done = CliRunner().invoke(main, ["lsp"])
    assert (done.exit_code, 'pip install ".[lsp]"' in done.stderr) == (2, True)


def test_errors_come_and_go_with_the_typing(write):
    assert underlined(write("after day\n  coins[p1] += gaol\n")) == ["gaol"]
    assert underlined(write("after day\n  coins[p1] +=\n")) == ["="]
    assert underlined(write("after day\n  coins[p1] += goal\n")) == []


def test_a_warning_is_no_error(write):
    (found,) = write("const spare = 1\n").diagnostics()
    assert (found.severity, found.message) == (
        types.DiagnosticSeverity.Warning,
        "nothing uses the const 'spare'",
    )


@pytest.mark.parametrize("words", ["Привет", "🎲🎲", "e\u0301e\u0301", "a\u2028#\x0c", "\xa0"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_columns_count_utf_16_units_of_the_text_as_typed(write, words, end):
    text = 'after day@  announce ход "WORDS {NAME}"@'.replace("@", end).replace("WORDS", words)
    assert underlined(write(text.replace("NAME", "gaol")))[:1] == ["gaol"]
    assert "const goal = 10" in write(text.replace("NAME", f"{HERE}goal")).hover()
    assert write(text.replace("NAME", f"goa{HERE}l")).references()[-1].endswith('{<goal>}"')


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("set gaol = 3", "set goal = 3"),
        ("set corn.prize = 3", "set corn.price = 3"),
        ("after turn.wrok", "after turn.work"),
        ("ajust wage by 1", "adjust wage by 1"),
        ('after day\n  announce x "🎲 {rnet}"', 'after day\n  announce x "🎲 {rent}"'),
    ],
)
def test_did_you_mean_is_a_quick_fix(write, wrong, right):
    assert fixed(write(wrong)) == HEADER + right


def test_what_a_variant_breaks_in_its_base_is_shown_in_the_variant(write, tmp_path):
    editor = write("remove const rent\n")
    (found,) = editor.diagnostics()
    assert (found.range.start.line, "'rent' is still used" in found.message) == (0, True)
    (cause,) = found.related_information
    assert (cause.location.uri, covered(GAME, cause.location.range)) == (
        (tmp_path / "fair.rules").as_uri(),
        "rent",
    )


def test_the_slow_checks_follow_in_a_pause(write):
    (found,) = write("state share: Int = 6 / (player_count - 2)\nafter day\n  share += 1\n").diagnostics(
        until=bool
    )
    assert found.message.startswith("with 2 players, ")


@pytest.mark.parametrize(
    ("typed", "offered", "not_offered"),
    [
        ("after ", "pay day round turn.work", "wage goal"),
        ("instead of t", "turn", "turn.work"),
        ("before turn.", "work rest", "pay"),
        ("adjust ", "wage reach", "is_late pay"),
        ("set ", "goal corn", "wage coins"),
        ("set corn.", "price copies", "skill"),
        ("set crop.", "corn beans", "ox"),
        ("remove rule ", "pay", "wage"),
        ("remove crop ", "corn", "north"),
        ("option nap in ", "turn", "wage"),
        ("aft", "after adjust helper", "let goal"),
        ("helper mule\n  ", "skill its", "price"),
        ("def f(c: ", "crop Int", "goal"),
        (
            "const fresh = 1\nafter pay(who, n)\n  let m = 2\n  coins[",
            "who n m fresh goal size",
            "p days opener",
        ),
        ("after pay\n  if ", "p amount not", "after"),
        ("after day\n  for c in crop\n    let n = 1\n  ", "move coins", "c n"),
        ("after day\n  for c in hand[p1]\n    if c.", "price", "goal"),
        ("after day\n  draw 1 ", "from", "goal"),
        ('after day\n  announce x "🎲 {', "goal", "after"),
        ('after day\n  announce x "go', "", "goal"),
        ("# go", "", "goal"),
        ("scenario s\n  when\n    opener plays ", "work", "goal"),
        (f"def half = (1 +\n\nadjust {HERE}\nrule other(\n", "wage", "pay"),
    ],
)
def test_completion_offers_what_fits(write, typed, offered, not_offered):
    labels = set(write(typed).completions())
    assert set(offered.split()) <= labels
    assert not set(not_offered.split()) & labels


@pytest.mark.parametrize(
    ("typed", "label", "line"),
    [("after pa", "pay", "after pay(p, amount)"), ("adjust ", "wage", "adjust wage(p)")],
)
def test_a_completed_target_brings_its_parameters(write, typed, label, line):
    assert edited(HEADER + typed, [write(typed).completions()[label].text_edit]) == HEADER + line


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("set go‸al = 3 * 4", ["const goal = 3 * 4  # 12", "Whoever has 12 coins wins."]),
        ("adjust wa‸ge by 1\nafter (", ["def wage(p: player) = 2"]),
        ("adjust wage by beans.pri‸ce", ["beans.price = 3"]),
        ("adjust wage by bea‸ns.price", ["crop beans", "price 3, copies 2"]),
        ("after pay(who, n)\n  coins[wh‸o] += n", ["who: player"]),
        ("after day\n  let goal = [1]\n  coins[p1] += size(go‸al)", ["goal: list of Int"]),
        ("after day\n  coins[nobdy] += go‸al", ["const goal = 10"]),
        ('const ‸x = 1 "![a](b) <i>"', [r"!\[a\](b) \<i\>"]),
    ],
)
def test_hover_tells_the_description_and_the_value(write, text, told):
    shown = write(text).hover()
    assert [part for part in told if part not in shown] == []


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("after p‸ay", "fair.rules: rule <pay>(p: player, amount: Int)"),
        ("set re‸nt = 2", "fair.rules: const <rent> = 1"),
        ("replace def wa‸ge(p: player) = 3", "fair.rules: def <wage>(p: player) = 2"),
        ("after turn.re‸st", 'fair.rules: option <rest> "Rest"'),
        ("set o‸x.skill = 2", "fair.rules: helper <ox>"),
        ("helper mule\n  ski‸ll 2", "fair.rules: table helper(<skill>: Int)"),
        ("after pay\n  coins[p] += amo‸unt", "fair.rules: rule pay(p: player, <amount>: Int)"),
        ("after pay(p, amount)\n  coins[p] += amo‸unt", "mine.rules: after pay(p, <amount>)"),
        ("const days = 1\nadjust wage by da‸ys", "mine.rules: const <days> = 1"),
        ("remove rule p‸ay", "fair.rules: rule <pay>(p: player, amount: Int)"),
    ],
)
def test_go_to_definition(write, text, line):
    assert write(text).definitions() == [line]


def test_references_span_the_game_and_its_variants_and_skip_namesakes(write, tmp_path):
    (tmp_path / "other.rules").write_text("variant other of fair\nset rent = 3\n")
    editor = write('adjust wage by re‸nt\nafter day\n  let rent = 1\n  announce rent "{rent}"\n')
    assert editor.references() == [
        "fair.rules: const <rent> = 1",
        "fair.rules: pay(p, -<rent>)",
        "mine.rules: adjust wage by <rent>",
        "other.rules: set <rent> = 3",
    ]


@pytest.mark.parametrize(
    "name", ["goal", "crop", "field", "north", "skill", "ox", "amount", "work", "hand", "day"]
)
def test_rename_changes_every_use_in_the_game_and_its_variants(editor, tmp_path, name):
    variant = (
        f"{HEADER}set goal = goal + 1\nset ox.skill = 2\nremove link path.north.south\n"
        "extend table crop\n  rye 2\nextend graph path\n  east: north\nphase dusk after day\n"
        "after pay\n  coins[p] += amount + size(hand[p])\nhint turn.work = 1\n"
        "state sown[field]: Bool = field == north\nafter turn.work\n  sown[east] = true\n"
    )
    (tmp_path / "variants").mkdir()
    (tmp_path / "variants" / "mine.rules").write_text(variant)
    game = FARM.replace("first day", "first morning")
    word = re.compile(rf"\b{name}\b")
    editor.type(tmp_path / "game.rules", word.sub(HERE + name, game, count=1))
    (tmp_path / "game.rules").write_text(game)
    assert editor.rename("новое") == {
        "game.rules": word.sub("новое", game),
        "mine.rules": word.sub("новое", variant),
    }


@pytest.mark.parametrize(
    ("text", "new", "why"),
    [
        ("const ‸a = 1\nafter pay\n  coins[p] += a", "amount", "would change what the rules mean"),
        ("const ‸a = 1\nadjust wage by a + rent", "rent", "would change what the rules mean"),
        ("const ‸a = 1\nadjust wage by a", "2 b", "is not a name"),
        ("const ‸a = 1\nadjust wage by a +", "b", "mine.rules:3"),
        ("adjust wage by si‸ze(deck)", "b", "no name here"),
    ],
)
def test_rename_refuses_what_would_break_the_rules(write, text, new, why):
    with pytest.raises(JsonRpcException, match=why):
        write(text).rename(new)


@pytest.mark.parametrize("name", ["side", "shade", "dark", "turn"])
def test_rename_reaches_made_tables_periods_and_confirmations(editor, tmp_path, name):
    game = (
        "game g\nplayers 2\nround turn\nconst side = 2 assumed\ntable shade(n: Int)\n  dark 1 assumed\n"
        "grid cell side by side\ntable tile for s in shade\nstate used: Bool  reset each turn\n"
        "phase turn\n  used = size(cell) > size(tile)\n  end over\n"
    )
    variant = "variant v of g\nconfirm const side\nconfirm cell shade.dark.n\n"
    (tmp_path / "v.rules").write_text(variant)
    (tmp_path / "g.rules").write_text(game)
    renamed = editor.type(tmp_path / "g.rules", game.replace(name, HERE + name, 1)).rename("other")
    assert {"v.rules": variant} | renamed == {
        "g.rules": game.replace(name, "other"),
        "v.rules": variant.replace(name, "other"),
    }


def test_a_base_is_checked_without_its_scenarios_and_hints_until_they_are_needed(editor, tmp_path):
    (tmp_path / "game.rules").write_text(FARM + 'include "extras.rules"\n')
    (tmp_path / "extras.rules").write_text(
        "fixture rich = 9\nhint turn.work = 1\nscenario s\n  expect goal > 1\n"
    )
    for line in ("scenario t\n  expect rich == 9", "replace hint turn.work = 2", "retire s"):
        assert editor.type(tmp_path / "mine.rules", HEADER + line).diagnostics() == []
    editor.type(tmp_path / "mine.rules", HEADER + "remove const goal\nreplace phase night\n  end over")
    editor.diagnostics(until=lambda found: any("scenario 's' is stale" in each.message for each in found))


def test_a_variant_of_a_shipped_game_in_a_buffer_with_no_file(editor):
    editor.type("untitled:Untitled-1", "variant mine of tic_tac_toe\nadjust has_‸line to false\n")
    assert editor.diagnostics() == []
    assert editor.definitions()[0].startswith("tic_tac_toe.rules: def <has_line>(")
    with pytest.raises(JsonRpcException, match="shipped game"):
        editor.rename("won")
    editor.type("untitled:Untitled-1", "variant mine of tic_‸tac_toe\n")
    assert editor.definitions()[0].startswith("tic_tac_toe.rules: <>")
    assert "tic_tac_toe" in editor.type("untitled:Untitled-2", "variant other of t").completions()


def test_a_folder_with_includes_is_checked_as_a_whole_with_its_unsaved_text(editor, tmp_path):
    folder = tmp_path / "моя игра"
    (folder / "parts").mkdir(parents=True)
    game, part = folder / "game.rules", folder / "parts" / "numbers.rules"
    game.write_text(FARM.replace("const rent = 1", 'include "parts"'))
    part.write_text("const rent = 1\n")
    assert editor.type(part, "const re‸nt = goal / 10\n").diagnostics() == []
    assert editor.references() == ["game.rules: pay(p, -<rent>)", "numbers.rules: const <rent> = goal / 10"]
    editor.type(part, "const rant = 1\n")
    assert "no name 'rent'" in editor.diagnostics(game, until=bool)[0].message
    editor.type(game, game.read_text().replace("include", f"include{HERE}"))
    assert editor.definitions() == ["numbers.rules: <>const rant = 1"]
    editor.close_all()
    assert editor.diagnostics(game, until=lambda found: not found) == []


def test_the_outline_survives_a_half_typed_line(write):
    editor = write(
        "const a = 1\nafter (\nhelper mule\n  skill 2\n  def b = 1\nset rent = 2\nafter turn.work\n"
    )
    symbols = editor.ask("textDocument/documentSymbol", types.DocumentSymbolParams(editor.document))
    listed = [[symbol.name, *(child.name for child in symbol.children)] for symbol in symbols]
    assert listed == [["mine"], ["a"], ["mule", "b"], ["set rent"], ["after turn.work"]]


@pytest.mark.parametrize(
    ("text", "result"), [('set  rent=2 "🎲"', 'set rent = 2 "🎲"\n'), ("set  rent=", "set  rent=")]
)
def test_formatting(write, text, result):
    editor = write(text)
    params = types.DocumentFormattingParams(editor.document, types.FormattingOptions(4, True))
    assert edited(HEADER + text, editor.ask("textDocument/formatting", params)) == HEADER + result


def test_semantic_tokens(write):
    editor = write('const set = "🎲" # да')
    data = editor.ask("textDocument/semanticTokens/full", types.SemanticTokensParams(editor.document)).data
    names = editor.capabilities.semantic_tokens_provider.legend.token_types
    assert [(*data[n : n + 3], names[data[n + 3]]) for n in range(20, len(data), 5)] == [
        (1, 0, 5, "keyword"),
        (0, 6, 3, "variable"),
        (0, 4, 1, "operator"),
        (0, 2, 4, "string"),
        (0, 5, 4, "comment"),
    ]


def test_every_request_is_answered_at_each_key_of_a_variant(editor, tmp_path):
    (tmp_path / "fair.rules").write_text(FARM)
    whole = (
        f'{HEADER}helper mule "🐴 {{mule.skill}}"\n  skill 2\n  after turn.work when hired[p] == mule\n'
        "    for c in hand[p] where c.price > 1\n      pay(p, max(1,\n        2))\nset crop.corn.price = 2\n"
    )
    for length in range(0, len(whole), budget(7, 1)):
        editor.type(tmp_path / "mine.rules", whole[:length]).diagnostics()
        editor.completions(), editor.hover(), editor.definitions(), editor.references()
        editor.ask("textDocument/documentSymbol", types.DocumentSymbolParams(editor.document))
        editor.ask("textDocument/semanticTokens/full", types.SemanticTokensParams(editor.document))
    assert editor.type(tmp_path / "mine.rules", whole).diagnostics() == []
