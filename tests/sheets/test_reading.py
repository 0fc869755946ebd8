"""Sheets as people save them. What is ambiguous is refused, at its cell."""

import pytest

from shogun_rules.sheets import SheetError, import_sheets
from support.sheets import MARKET, changes, imported, rules_of, still_assumed

GOOD = "name,price,rare\nfish,5,no\nsalt,3,yes\n"
TOWN = (
    "name,title,sells,stock,tolls,size\n"
    'ash,Ash Vale,fish,"fish: 2, salt: 1","3, 1",4\nbirch,Bjørk,,,,1\ncedar,Cedar,salt,salt: 1,-2,1\n'
)


def refusal(folder, **sheets):
    with pytest.raises(SheetError) as caught:
        imported(folder, **sheets)
    return str(caught.value).replace(f"{folder}/", "")


def notes(result):
    return [note.message for note in result.notes]


@pytest.mark.parametrize(
    "content",
    [
        GOOD.replace(",", ";"),
        GOOD.replace(",", "\t").encode("utf-16"),
        GOOD.encode("utf-16-le"),
        "sep=;\r\n" + GOOD.replace(",", ";").replace("\n", "\r\n"),
        GOOD.replace("\n", "\r"),
        "My goods, from the box\n\n" + GOOD,
        "good\n" + GOOD.replace("\n", "\n,,\n\n"),
        GOOD.upper(),
        "Rare,Price,Name\nyes,3,salt\nno,5,fish\n",
        ",,price,rare\n,fish,5,\n,salt,3,TRUE\n",
        "good,price\nfish,5.0\nsalt,3.00\n",
        'name;price\n"fish" ; 5,0\n\xa0salt ;+3\n',
        GOOD + "name,price,rare\n# checked twice\n",
        "name,price,rare,my notes\nfish,5,,smudged\nsalt,3,x\n",
    ],
)
def test_the_same_sheet_saved_in_other_ways(content, tmp_path):
    assert changes(imported(tmp_path, good=content)) == ["set good.fish.price = 5"]


@pytest.mark.parametrize("name", ["Good", "box - good", "box-good", "good (1)", "Sheet1"])
def test_a_file_is_known_by_the_names_that_programs_give_it(name, tmp_path):
    (tmp_path / f"{name}.csv").write_text(GOOD)
    assert changes(import_sheets(rules_of(MARKET), tmp_path / f"{name}.csv")) == ["set good.fish.price = 5"]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("1 000", 1000),
        ("1'000", 1000),
        ("1,000,000", 10**6),
        ("1.000,00", 1000),
        ("−7", -7),
        ("1.200E+03", 1200),
        ("１２", 12),
    ],
)
def test_numbers(cell, expected, tmp_path):
    result = imported(tmp_path, constants=f"name;value\ngoal;{cell}\n")
    assert result.rules.constants["goal"] == expected


@pytest.mark.parametrize(
    "cell", ["3 salt, fish", "{salt: 3, fish}", "Salt x3, 1 × FISH", "salt, fish, 2 salt"]
)
def test_bags(cell, tmp_path):
    result = imported(tmp_path, constants=f"name;value\nfee;{cell}\n")
    assert result.rules.constants["fee"]["items"] == {"fish": 1, "salt": 3}


def test_a_title_stands_for_a_name_and_names_a_new_row(tmp_path):
    town = TOWN.replace("ash,", "Ash Vale,") + "Élan's Ford,,Fish,,,\n"
    result = imported(tmp_path, town=town, road='from,to\nash vale,Bjørk\nÉlan\'s Ford,"ash, Cedar"\n')

    assert changes(result) == [
        "extend table town",
        '  elans_ford  "Élan\'s Ford"  fish  {}  []  1',
        "remove link road.birch.cedar",
        "extend graph road",
        "  elans_ford:  ash, cedar",
    ]


def test_a_shared_title_is_ambiguous_unless_the_other_row_is_named(tmp_path):
    twins = rules_of(MARKET.replace('"Bjørk"', '"Cedar"'))
    assert changes(imported(tmp_path, twins, town="name,size\nash,4\nCedar,7\ncedar,1\n")) == [
        "set town.birch.size = 7"
    ]
    assert "road.csv, cell B2: 'Cedar' could be birch or cedar" in refusal(
        tmp_path, rules=twins, road="from,to\nash,Cedar\n"
    )


@pytest.mark.parametrize("encoding", ["cp1252", "mac_roman", "cp850"])
def test_an_old_encoding_is_told_by_the_words_of_the_rules(encoding, tmp_path):
    result = imported(tmp_path, town=TOWN.replace("Cedar", "Cèdre").encode(encoding))
    assert changes(result) == ['set town.cedar.title = "Cèdre"']
    assert f"read as {encoding}" in notes(result)[0]


def test_an_encoding_that_cannot_be_told_must_be_named(tmp_path):
    data = (GOOD + "соль,1,no\n").encode("cp1251")
    assert "--encoding" in refusal(tmp_path, good=data)
    assert "соль" in imported(tmp_path, encoding="cp1251").rules.tables["good"]


def test_letters_lost_in_saving_change_nothing(tmp_path):
    result = imported(tmp_path, town=TOWN.encode("ascii", "replace"))
    assert (changes(result), notes(result)) == (
        [],
        ["'Bj?rk' is taken for 'Bjørk', saved without its letters"],
    )


@pytest.mark.parametrize(
    ("sheet", "content", "message"),
    [
        ("good", GOOD.replace("5", "1.000"), "cell B2: '1.000' could be 1000 or"),
        ("good", GOOD.replace("5", "2.5"), "cell B2: '2.5' is not a whole number"),
        ("good", GOOD.replace("5", "1.2E+05"), "cell B2: '1.2E+05' is not a whole number"),
        ("good", GOOD.replace("5", "9" * 5000), "cell B2: this number is over the limit"),
        ("good", GOOD.replace("5", ""), "cell B2: this is empty, and needs a whole number"),
        ("good", GOOD.replace("no", "maybe"), "cell C2: 'maybe' is not yes or no"),
        ("good", GOOD.replace("price", "prise"), "cell B1: 'good' has no column 'prise'; did you mean"),
        ("good", GOOD.replace("price", "cost"), "cell B1: 'good' has no column 'cost', and 'price' is"),
        ("good", GOOD.replace("rare", "Price"), "cell C1: there is a second column 'price'"),
        ("good", GOOD + "FISH,1,no\n", "cell A4: 'fish' is in row 2 already"),
        ("good", GOOD + "Total,8\n", "cell A4: 'Total' looks like a sum"),
        ("good", GOOD + ",8\n", "cell A4: this row has no name"),
        ("good", GOOD + "7up,8\n", "cell A4: '7up' cannot name a row"),
        ("good", GOOD + "tea\n", "cell B4: the new row 'tea' needs a whole number for 'price'"),
        ("good", GOOD + "tea,1,no,2\n", "cell D4: this stands under no heading"),
        ("good", GOOD.replace("fish", '"fish'), "cell A2: this row cannot be read"),
        ("good", "fish,5,no\nname,price,rare\nsalt,3,yes\n", "cell A1: move this row below the header"),
        ("good", "fish,5,no\n", "no row names the columns"),
        ("good", "", "no row names the columns"),
        ("good", "name,price\nsalt,3\n", "the rules would not load"),
        ("goods", GOOD.replace("fish", "cod").replace("salt", "tea"), "did you mean 'good'?"),
        ("town", TOWN.replace("salt: 1,-2", "slat,-2"), "cell D4: table 'good' has no row 'slat'; did you"),
        ("town", TOWN.replace("3, 1", "3,100"), "cell E2: '3,100' could be one number or two"),
        ("town", TOWN.replace("3, 1", "3 100"), "cell E2: '3 100' could be one number or several"),
        ("town", TOWN.replace("3, 1", "3.1"), "cell E2: '3.1' is not a whole number"),
        ("town", TOWN.replace("fish: 2", "fish: 9999"), "cell D2: a bag holds at most"),
        ("town", TOWN.replace("Cedar", "C\x1b[2J"), "cell B4: 'C\\x1b[2J' holds a control character"),
        ("road", "from,to\nash,ash\n", "cell B2: this links 'ash' to itself"),
        ("road", "from,to\nash,\n", "cell B2: this link from 'ash' leads nowhere"),
        ("road", "from,to\nelm,ash\n", "cell A2: table 'town' has no row 'elm'"),
        ("constants", "name,value\ngaol,3\n", "cell A2: there is no constant 'gaol'; did you mean 'goal'?"),
        ("constants", "name,value\nweight,4\n", "cell B2: const 'weight' is private"),
        ("constants", "name,value,confirmed\ngoal,10,perhaps\n", "cell C2: 'perhaps' is not yes, no, or"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_refused_at_its_cell(sheet, content, message, tmp_path):
    told = refusal(tmp_path, **{sheet: content})
    assert message in told
    assert told.startswith(f"{sheet}.csv")


def test_a_row_that_the_language_would_read_as_something_else_is_refused(tmp_path):
    town = TOWN.replace("Bjørk,,", "Bjørk,none,").replace("Vale,fish,", "Vale,,")
    assert changes(imported(tmp_path, town=town)) == ["set town.ash.sells = none"]
    assert "town.csv, cell C" in refusal(tmp_path, good=GOOD + "none,1,no\n")


def test_a_value_that_is_worked_out_follows_what_it_uses(tmp_path):
    result = imported(tmp_path, constants="name,value\nminutes,3\nseconds,120\n")

    assert changes(result) == ["set minutes = 3"]
    assert "seconds follows minutes * 60, and so becomes 180" in notes(result)


def test_a_wholly_new_map_replaces_the_old_one(tmp_path):
    towns = "name,sells,stock,tolls\nElm\nFir\nOak\n"
    result = imported(tmp_path, town=towns, road='from,to\nelm,"fir, oak"\n')

    assert [line for line in changes(result) if line[0] != " "] == [
        *("replace table town", 'replace graph road of town "The roads."')
    ]
    assert result.rules.graphs["road"] == {"elm": ["fir", "oak"], "fir": ["elm"], "oak": ["elm"]}


def test_an_emptied_cell_takes_its_default_and_says_so(tmp_path):
    result = imported(tmp_path, town=TOWN.replace(",4", ","))

    assert changes(result) == ["set town.ash.size = 1"]
    assert notes(result) == ["this is now empty, so '4' becomes 1"]


def test_a_removed_row_takes_its_links_and_says_so(tmp_path):
    result = imported(tmp_path, town=TOWN.partition("cedar")[0], road="from,to\nash,birch\nbirch,cedar\n")

    assert changes(result) == ["remove town cedar"]
    assert notes(result) == ["removing cedar also removes its links"]


def test_a_place_renamed_in_its_table_alone_is_said_to_have_no_links(tmp_path):
    result = imported(tmp_path, town=TOWN.replace("cedar,Cedar", "deal,Deal"))

    assert notes(result) == ["removing cedar also removes its links", "no link in 'road' leads to deal"]


def test_confirming_cells_rows_tables_graphs_and_rulings(tmp_path):
    result = imported(
        tmp_path,
        good="name,confirmed\nfish,yes\nsalt,all\n",
        town='name,confirmed\nash,"Size, title"\nbirch,✓\ncedar,no\n',
        rulings='name,confirmed\ngraph road,yes\n"ruling go ""Nobody haggles.""",x\n',
    )

    assert still_assumed(result.rules) == {
        *("const goal", "town cedar"),
        *(f"cell town.ash.{column}" for column in ("sells", "stock", "tolls")),
    }
    assert "confirm table good" in changes(result)


def test_an_edit_that_is_not_imported_is_told(tmp_path):
    result = imported(
        tmp_path, good="name,price,rare,assumed,description\nsalt,3,yes,price,Wet.\nfish,2,no,,\n"
    )

    assert changes(result) == []
    assert [str(note.place).rpartition("/")[2] for note in result.notes] == [
        *("good.csv, cell E2", "good.csv, cell D3", "good.csv")
    ]


def test_the_variant_builds_on_those_in_force_and_fills_the_columns_that_they_add(tmp_path):
    rules = rules_of(MARKET, "variant heavy of market\nextend table good(mass: Int = 1)\n")
    result = imported(tmp_path, rules, good="name,price,mass,description\nfish,2,9\nsalt,3\ntea,4,7,Hot.\n")

    assert changes(result)[:3] == ["builds on heavy", "set good.fish.mass = 9", 'good tea "Hot."']
    assert result.rules.tables["good"]["tea"] == {"price": 4, "rare": False, "mass": 7}
