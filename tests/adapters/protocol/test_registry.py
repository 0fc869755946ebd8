"""Which files a request can make the process read."""

import pytest

from support.protocol import Client

GAME = 'game {} "Private"\nplayers 1\nround wait\nconst prize = {}\nphase wait\n  end done\n'


def variant(name, of="own", prize=2):
    return f'variant {name} of {of} "A variant"\nset prize = {prize}\n'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "shelf" / "variants").mkdir(parents=True)
    (tmp_path / "shelf" / "own.rules").write_text(GAME.format("own", 1))
    (tmp_path / "shelf" / "variants" / "richer.rules").write_text(variant("richer"))
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside" / "game.rules").write_text(GAME.format("outside", 1))
    (tmp_path / "loose.rules").write_text(variant("loose", prize=3))
    (tmp_path / "notes").write_text("a private line\n")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_search_path_is_offered_beside_the_shipped_games():
    call = Client(search_path=["shelf"])
    offered = {game["name"]: [v["name"] for v in game["variants"]] for game in call("list")}
    assert offered["own"] == ["richer"]
    assert "short_game" in offered["senji"]
    assert call("describe", rules="own", variants=["richer"])["constants"] == {"prize": 2}


@pytest.mark.parametrize(
    "name",
    ["outside", "./outside", "../outside", "{}/outside", "notes", "loose.rules", "{}/loose.rules", "", "\0"],
)
def test_a_request_reads_no_path_and_learns_of_no_file(folder, name):
    call, name = Client(search_path=["shelf"]), name.format(folder)
    for params in ({"rules": name}, {"rules": "own", "variants": [name]}):
        error = call.error("describe", **params)
        assert error["kind"] == "not_found"
        assert "private" not in error["message"]


def test_a_near_miss_suggests_only_what_is_offered():
    assert "did you mean 'senji'" in Client().error("describe", rules="sengi")["message"]
    assert "outside" not in Client().error("describe", rules="outsid")["message"]


def test_the_command_lines_rules_are_the_default_and_can_be_named():
    call = Client("shelf/own.rules", ["loose.rules"])
    assert call("about")["default"] == {"rules": "own", "variants": ["loose"]}
    assert call("describe")["constants"] == {"prize": 3}
    assert call("describe", rules="own")["constants"] == {"prize": 1}
    assert call("describe", rules="own", variants=["loose"])["constants"] == {"prize": 3}


def test_a_requests_variants_are_laid_over_the_defaults():
    call = Client("senji/short_game")
    assert call("describe", variants=["autumn_by_score"])["variants"] == ["short_game", "autumn_by_score"]


def test_an_edited_copy_takes_the_place_of_the_shipped_game(folder):
    (folder / "shelf" / "senji.rules").write_text(GAME.format("senji", 9))
    assert Client(search_path=["shelf"])("describe", rules="senji")["constants"] == {"prize": 9}


def test_a_broken_file_spoils_only_itself(folder):
    (folder / "shelf" / "binary.rules").write_bytes(b"\xff\x00")
    (folder / "shelf" / "faulty.rules").write_text(GAME.format("faulty", "missing"))
    call = Client(search_path=["shelf"])
    assert call("describe", rules="own")["name"] == "own"
    assert call.error("describe", rules="faulty")["diagnostics"][0]["line"] == 4
