import json

from click.testing import CliRunner

from shogun_rules.cli import main
from support.orchard import ORCHARD, orchard_files


def rulebook(*arguments):
    return CliRunner().invoke(main, ["rulebook", *map(str, arguments)])


def test_text_tells_the_house_rule_beside_the_old_one(tmp_path):
    game, (variant,) = orchard_files(tmp_path, "set goal = 4")
    result = rulebook(game, "--variant", variant)
    assert result.exit_code == 0
    assert (
        "Check goal: The game ends when someone has 4 coins. [HOUSE RULE: changed by house1]\n"
        "    Was: The game ends when someone has 10 coins.\n"
    ) in result.stdout


def test_json_stands_alone_and_the_page_is_written_too(tmp_path):
    game, (variant,) = orchard_files(tmp_path, "set goal = 4")
    report = json.loads(rulebook(game, "--variant", variant, "--json", "--html", tmp_path / "r.html").stdout)
    assert (report["title"], report["rules"]["variants"]) == ("The orchard", ["house1"])
    (numbers,) = (chapter for chapter in report["chapters"] if chapter["id"] == "numbers")
    goal = numbers["parts"][0]
    assert (goal["cells"][0]["text"], goal["house_rule"]["before"]["cells"][0]["text"]) == ("4", "10")
    assert "<title>The orchard" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_faulty_rules_leave_an_earlier_page_alone(tmp_path):
    game, (variant,) = orchard_files(tmp_path, "set gaol = 4")
    (page := tmp_path / "r.html").write_text("earlier")
    result = rulebook(game, "--variant", variant, "--html", page)
    assert (result.exit_code, page.read_text()) == (1, "earlier")
    assert "house1.rules:2:" in result.stderr


def test_a_page_that_cannot_be_written_is_named(tmp_path):
    result = rulebook("tic_tac_toe", "--html", tmp_path / "missing" / "r.html")
    assert result.exit_code == 2
    assert "r.html" in result.stderr


def test_other_scripts_work_and_no_escape_sequence_gets_through(tmp_path):
    game, _ = orchard_files(tmp_path, game=ORCHARD.replace("Money.", "お金 Деньги \u202e\x9b2J"))
    result = rulebook(game)
    assert "お金 Деньги \\u202e\\x9b2J" in result.stdout
