"""Export and import together: no edit gives no difference, and any edit gives rules that equal the sheets."""

import tempfile
from collections import Counter
from pathlib import Path

import openpyxl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import shogun_rules as sr
from shogun_rules.sheets import export_sheets, import_sheets
from shogun_rules.sources.catalogue import shipped
from shogun_rules.syntax.reading import clean
from support.settings import budget
from support.sheets import MARKET, changes, read, rules_of, still_assumed, write

TARGETS = st.sampled_from(["box", "box.xlsx"])
RISKY = st.sampled_from(
    [
        "=1+1",
        "+1",
        "-x",
        "@a",
        "'=x",
        "'Tis",
        "a;=b",
        "a;'=b",
        ' "=x',
        "007",
        "'1",
        "1/2",
        "TRUE",
        "none",
        "#N/A",
    ]
) | st.sampled_from(["_x000D_", "{a}", "\\", '"', "a,b", "# x", "“q”", "名", "sep=;"])
TEXTS = RISKY | st.text(st.characters(categories=["L", "N", "P", "S"], max_codepoint=0x2FFF), max_size=6).map(
    clean
)
NUMBERS = st.integers(-(10**15), 10**15)


def quoted(text):
    return '"' + text.translate(str.maketrans({"\\": "\\\\", '"': '\\"', "{": "{{", "}": "}}"})) + '"'


@pytest.mark.parametrize("target", ["box", "box.xlsx"])
@pytest.mark.parametrize("game", [game.name for game in shipped()])
def test_a_shipped_game_comes_back_with_no_difference(game, target, tmp_path):
    rules = sr.load(game)
    export_sheets(rules, tmp_path / target)

    result = import_sheets(rules, tmp_path / target)

    assert (changes(result), result.notes, result.counts) == ([], (), {})


@settings(max_examples=budget(10, 500))
@given(
    st.lists(TEXTS | st.sampled_from([" a ", "\ta", "\x1b[1m", "\u200b", ""]), min_size=1, max_size=4),
    NUMBERS,
    st.sampled_from(["constants", "rulings", "History", "Read_me", "t" * 40, "name"]),
    st.sampled_from(["name", "description", "assumed", "confirmed", "Title"]),
    TARGETS,
)
@example(["'1"], 0, "constants", "name", "box")
def test_any_game_comes_back_with_no_difference(texts, number, table, column, target):
    rows = "".join(
        f"  r{n} {quoted(text)} {number} [{quoted(text)}] {{1: 2}} [none, p2] {quoted(text)}\n"
        for n, text in enumerate(texts)
    )
    rules = rules_of(
        f"game odd\nplayers 2\nround go\nconst words = {quoted(texts[0])} assumed\nconst empty = 0\n"
        f"table {table}(title: Text, {column}: Int, l: list of Text, b: bag of Int, "
        "w: list of player?) assumed\n"
        f"{rows}table {table.upper()}\n  a\n  A\nphase go\n  assumed {quoted(texts[0])}\n  end over\n"
    )
    with tempfile.TemporaryDirectory() as folder:
        export_sheets(rules, Path(folder, target))
        result = import_sheets(rules, Path(folder, target))

    assert (changes(result), result.notes) == ([], ())


@settings(max_examples=budget(20, 500))
@given(TEXTS.filter(bool), TARGETS)
@example("=HYPERLINK(1)", "box.xlsx")
@example("a;=b", "box")
def test_text_is_never_a_formula_and_comes_back_the_same_under_other_rules(text, target):
    """Under other rules, the text must really be read, and cannot pass as unchanged."""
    with tempfile.TemporaryDirectory() as folder:
        export_sheets(rules_of(MARKET.replace('"Cedar"', quoted(text))), path := Path(folder, target))
        result = import_sheets(rules_of(MARKET), path)
        if target == "box":
            pieces = read(path / "town.csv")[2]["title"].split(";")
            assert not any(piece.lstrip(' "').startswith(tuple("=+-@")) for piece in pieces)
        else:
            assert openpyxl.load_workbook(path)["town"]["B4"].data_type == "s"

    assert result.rules.tables["town"]["cedar"]["title"] == text.strip()


@st.composite
def boxes(draw):
    """What an owner's box may hold, as plain data."""
    goods = ["fish", *draw(st.lists(st.sampled_from(["salt", "tea", "чай"]), unique=True))]
    towns = draw(st.lists(st.sampled_from(["ash", "birch", "cedar", "elm", "set"]), unique=True, min_size=1))
    old = rules_of(MARKET).tables["town"]
    good = st.sampled_from(goods)
    cells = {
        "title": st.sampled_from(["New Town", "=1", 'a "b" {c}']),
        "sells": st.none() | good,
        "stock": st.lists(good, max_size=3).map(lambda x: {"size": len(x), "items": dict(Counter(x))}),
        "tolls": st.lists(NUMBERS, max_size=3),
        "size": NUMBERS,
    }

    def cell(town, column):
        may_stay = town in old and ("salt" in goods or column not in ("sells", "stock"))
        return old[town][column] if may_stay and draw(st.booleans()) else draw(cells[column])

    pairs = [frozenset((a, b)) for a in towns for b in towns if a < b]
    return {
        "good": {name: {"price": draw(st.integers(1, 3)), "rare": draw(st.booleans())} for name in goods},
        "town": {town: {column: cell(town, column) for column in cells} for town in towns},
        "road": {pair for pair in pairs if draw(st.booleans())},
        "goal": draw(st.sampled_from([10, 11])),
        "confirmed": {name for name in (*towns, "goal") if draw(st.booleans())},
    }


def typed(value):
    if isinstance(value, dict):
        return ", ".join(f"{count} {item}" for item, count in value["items"].items())
    return ", ".join(map(str, value)) if isinstance(value, list) else value


@settings(max_examples=budget(35, 1000))
@given(boxes())
def test_after_any_edit_the_rules_equal_the_sheets_and_the_variant_has_only_what_differs(box):
    base = rules_of(MARKET)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for table in ("good", "town"):
            rows = [
                {"name": row} | {c: typed(v) for c, v in cells.items()} for row, cells in box[table].items()
            ]
            write(
                folder / f"{table}.csv",
                [r | {"confirmed": "x" * (r["name"] in box["confirmed"])} for r in rows],
            )
        links = [
            dict(zip(("from", "to"), sorted(pair), strict=True)) for pair in sorted(box["road"], key=sorted)
        ]
        write(folder / "road.csv", links, ["from", "to"])
        goal = {"name": "goal", "value": box["goal"], "confirmed": "goal" in box["confirmed"]}
        write(folder / "constants.csv", [goal])
        result = import_sheets(base, folder)

    rules = rules_of(MARKET, result.text.partition("\n")[2])
    assert (rules.tables["good"], rules.tables["town"]) == (box["good"], box["town"])
    assert {frozenset((a, b)) for a, ends in rules.graphs["road"].items() for b in ends} == box["road"]
    assert rules.constants["goal"] == box["goal"]
    differing = {
        f"{table}.{row}.{column}"
        for table in ("good", "town")
        for row, cells in box[table].items()
        for column, value in cells.items()
        if base.tables[table].get(row, cells)[column] != value
    } | ({"goal"} if box["goal"] != 10 else set())
    assert {line.split()[1] for line in changes(result) if line.startswith("set ")} == differing
    marks = still_assumed(rules)
    assert ("const goal" in marks) == (box["goal"] == 10 and "goal" not in box["confirmed"])
    for town, cells in box["town"].items():
        for column in cells:
            is_known = town in box["confirmed"] or f"town.{town}.{column}" in differing
            is_marked = bool({f"town {town}", f"cell town.{town}.{column}"} & marks)
            assert is_marked == (town in base.tables["town"] and not is_known)
