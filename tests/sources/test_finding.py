import os
import shutil
import subprocess
import sys

import pytest

from shogun_rules.errors import RulesError, RulesNotFound
from shogun_rules.overlay.layering import overlay
from shogun_rules.sources import catalogue, including
from shogun_rules.sources.finding import gather, shipped, without_scenario_files

GAME = 'game fair "The fair"\nplayers 2\nconst goal = 60\n'


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty current folder, and a small stand-in for the shipped games."""
    root = write(
        tmp_path / "shipped",
        {
            "fair/game.rules": GAME,
            "fair/variants/short.rules": 'variant short of fair "Quick"\nset goal = 40\n',
            "fair/variants/shorter.rules": "variant shorter of fair\nbuilds on short\nset goal = 20\n",
            "feast/game.rules": "game feast\nplayers 2\n",
            "feast/variants/short.rules": "variant short of feast\n",
            "feast/variants/long.rules": "variant long of feast\n",
            "examples/toy.rules": 'game toy "A toy"\nplayers 1\n',
        },
    )
    monkeypatch.setattr(catalogue, "shipped_folders", lambda: [root, root / "examples"])
    (tmp_path / "my home").mkdir()
    monkeypatch.chdir(tmp_path / "my home")
    return tmp_path / "my home"


def layers(*arguments, **options):
    return [layer.name for layer in gather(*arguments, **options).layers]


def paths(*arguments, **options):
    return [file.path for file in gather(*arguments, **options).files.values()]


def refusal(*arguments, error=RulesError):
    with pytest.raises(RulesError) as raised:
        gather(*arguments)
    assert type(raised.value) is error
    return str(raised.value)


def test_everything_that_is_really_shipped_is_found_by_its_name():
    games = shipped()
    assert len(games) >= 4
    for game in games:
        assert layers(game.name) == [game.name]
        for variant in game.variants:
            assert layers(f"{game.name}/{variant.name}")[-1] == variant.name


def test_the_list_has_titles_and_descriptions(home):
    assert shipped() == [
        ("fair", "The fair", False, (("short", "Quick"), ("shorter", ""))),
        ("feast", "feast", False, (("long", ""), ("short", ""))),
        ("toy", "A toy", True, ()),
    ]


@pytest.mark.parametrize(
    ("source", "variants", "expected"),
    [
        ("toy", (), ["toy"]),
        ("fair", "short", ["fair", "short"]),
        ("fair", ["fair/short"], ["fair", "short"]),
        ("fair", ["shorter"], ["fair", "short", "shorter"]),
        ("fair", iter(["shorter", "short", "shorter"]), ["fair", "short", "shorter"]),
        ("long", ["short"], ["feast", "long", "short"]),
        ("fair/short", (), ["fair", "short"]),
    ],
)
def test_shipped_names(home, source, variants, expected):
    assert layers(source, variants) == expected


def test_names_are_the_same_wherever_the_files_are(home):
    shutil.copytree(home.parent / "shipped/fair", home / "копия")
    bundles = [gather(source, "short") for source in ("fair", "копия", home / "копия/game.rules")]
    assert list(bundles[0].files) == ["fair/game.rules", "short.rules"]
    assert len({bundle.digest() for bundle in bundles}) == 1


def test_file_names_are_unique_across_layers(home):
    write(home, {"rules.rules": GAME, "x/rules.rules": "variant x of fair\n"})
    assert list(gather("rules.rules", "x/rules.rules").files) == ["rules.rules", "x/rules.rules"]


def test_a_known_name_outranks_a_folder_unless_written_as_a_path(home):
    write(home, {"fair/game.rules": GAME})
    assert "shipped" in paths("fair")[0]
    assert paths("./fair") == paths(type(home)("fair")) == [os.path.join("fair", "game.rules")]


def test_an_edited_copy_is_the_base_and_its_variants_come_first(home):
    write(home, {"copy/game.rules": GAME, "copy/variants/short.rules": "variant short of fair\n"})
    assert ["shipped" in path for path in paths("copy", ["short", "shorter"])] == [False, False, True]


@pytest.mark.parametrize("place", ["games", "games/fair", "games/fair/game.rules"])
def test_a_variant_finds_its_base_on_the_search_path_first(home, place):
    write(home, {"games/fair/game.rules": GAME, "mine.rules": "variant mine of fair\n"})
    assert "shipped" in paths("mine.rules")[0]
    assert paths("mine.rules", search_path=["nowhere", place])[0].startswith("games")


def test_a_variant_may_be_a_folder(home):
    write(home, {"big/variant.rules": 'variant big of fair\ninclude "more.rules"\n', "big/more.rules": ""})
    assert list(gather("fair", "big").files) == ["fair/game.rules", "big/variant.rules", "big/more.rules"]


def test_builds_on_looks_at_the_given_then_beside_then_on_the_search_path(home):
    short = "variant short of fair\n"
    write(
        home,
        {
            "v/top.rules": "variant top of fair\nbuilds on short\n",
            "given.rules": short,
            "s/short.rules": short,
        },
    )
    assert paths("v/top.rules", search_path=["s"])[1] == os.path.join("s", "short.rules")
    write(home, {"v/short.rules": short})
    assert paths("v/top.rules", search_path=["s"])[1] == os.path.join("v", "short.rules")
    assert paths("v/top.rules", ["given.rules"])[1] == "given.rules"
    write(home, {"v/short.rules": "variant short of feast\n"})
    assert "shipped" in paths("v/top.rules")[1]


@pytest.mark.parametrize(
    ("source", "variants", "message"),
    [
        ("fiar", (), "did you mean 'fair'?"),
        ("shortr", (), "did you mean 'short"),
        ("short", (), "write 'fair/short' or 'feast/short'"),
        ("fair", ["shrot"], "did you mean 'short'?"),
        ("fair", ["long"], "'long' is a variant of 'feast', not of 'fair'"),
        ("fair", ["mine"], "did you mean 'mine.rules'?"),
        ("mien.rules", (), "did you mean 'mine.rules'?"),
        (".", (), "this folder has no game.rules"),
        ("no/such/file.rules", (), "no such file or folder"),
        ("", (), "no such file or folder"),
        ("a\0b", (), "no such file or folder"),
        ("x" * 5000, (), "no such file or folder"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_what_the_caller_names_must_exist(home, source, variants, message):
    write(home, {"mine.rules": "variant mine of fair\n"})
    assert message in refusal(source, variants, error=RulesNotFound)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("variant x of feast\n", "x.rules:1:14: error: 'x' is a variant of 'feast', not of 'fair'"),
        (GAME, "'fair' is a game, not a variant"),
        ("", "must start with"),
        ("set goal = 1\n", "must start with"),
        ("variant short of fair\n", "another variant is called 'short'"),
        ("variant x of fair\nbuilds on shrot\n", "x.rules:2:11: error: there is no variant 'shrot'"),
        ("variant x of fair\nbuilds on y\n", "circle: x builds on y builds on x"),
    ],
)
def test_faulty_variants(home, text, message):
    write(home, {"x.rules": text, "y.rules": "variant y of fair\nbuilds on x\n"})
    assert message in refusal("fair", ["short", "x.rules"])


def test_a_variant_of_an_unknown_game(home):
    write(home, {"x.rules": "variant x of fiar\n"})
    assert "x.rules:1:14: error: there is no game 'fiar'; did you mean 'fair'?" in refusal("x.rules")


def test_included_files_follow_their_includer_once_each(home):
    files = dict.fromkeys(["b/2.rules", "b/1.rules", "c.rules"], "")
    junk = dict.fromkeys(["b/.3.rules", "b/1.rules~", "b/#1.rules#", "b/~$1.rules", "b/notes.txt"], "(")
    game = GAME + 'include "a.rules"\ninclude "b"\ninclude "c.rules"\n'
    write(home, {"game.rules": game, "a.rules": 'include "c.rules"\n', **files, **junk})
    assert list(gather(home).files) == [f"fair/{name}.rules" for name in ("game", "a", "c", "b/1", "b/2")]


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("../outside.rules", "outside this game"),
        ("{home}/outside.rules", "outside this game"),
        ("link.rules", "outside this game"),
        ("links", "leads outside this game"),
        ("prat.rules", "did you mean 'part.rules'?"),
        ("game.rules", "circle: fair/game.rules includes fair/game.rules"),
        ("part.rules", "circle: fair/game.rules includes fair/part.rules includes fair/game.rules"),
        (".", "name the file or folder"),
        ("x" * 5000, "there is no file or folder"),
    ],
    ids=lambda value: value[:20],
)
def test_faulty_includes(home, target, message):
    game = f'{GAME}include "{target.format(home=home.as_posix())}"\n'
    write(home, {"outside.rules": "((", "g/game.rules": game, "g/part.rules": 'include "game.rules"\n'})
    (home / "g/links").mkdir()
    for link in ("g/link.rules", "g/links/link.rules"):
        (home / link).symlink_to(home / "outside.rules")
    found = refusal("g")
    assert message in found
    assert "((" not in found


def test_syntax_errors_of_all_files_come_in_one_run(home):
    broken = "const = = 1\n"
    game = f'{GAME}{broken}include "part.rules"\n'
    write(home, {"g/game.rules": game, "g/part.rules": broken, "x.rules": f"variant x of fair\n{broken}"})
    with pytest.raises(RulesError) as raised:
        gather("g", "x.rules")
    places = [(os.path.basename(fault.path), fault.line) for fault in raised.value.diagnostics]
    assert places == [("game.rules", 4), ("part.rules", 1), ("x.rules", 2)]


@pytest.mark.parametrize(
    ("limit", "value", "words"), [("MOST_FILES", 3, "3 files"), ("MOST_BYTES", 99, "99 bytes")]
)
def test_too_much_is_refused_before_it_is_parsed(home, monkeypatch, limit, value, words):
    monkeypatch.setattr(including, limit, value)
    write(
        home, {"game.rules": GAME + 'include "parts"\n', **{f"parts/{n}.rules": "(" * 20 for n in range(3)}}
    )
    (line,) = (line for line in refusal(home).splitlines() if "error:" in line)
    assert "game.rules:4:1" in line
    assert f"limit of {words}" in line


def test_scenario_files_are_dropped_unless_a_variant_changes_them(home):
    files = {
        "t/a.rules": "scenario a\nfixture f = 1\n",
        "t/b.rules": "scenario b\n",
        "t/c.rules": "scenario c\nconst d = 1\n",
    }
    write(
        home,
        {"game.rules": GAME + 'include "t"\n', "x.rules": "variant x of fair\nremove scenario b\n", **files},
    )
    lean = without_scenario_files(gather(home, "x.rules"))
    assert list(lean.files) == ["fair/game.rules", "fair/t/b.rules", "fair/t/c.rules", "x.rules"]
    assert [node.name.text for node in overlay(lean).declarations[1:]] == ["goal", "c", "d"]


def test_a_warm_gather_parses_nothing(tmp_path):
    write(tmp_path, {"game.rules": GAME + 'include "a.rules"\n', "a.rules": "scenario s\n"})
    script = (
        "import sys; from shogun_rules.sources.finding import *; without_scenario_files(gather(sys.argv[1]));"
        "print([name in sys.modules for name in ('shogun_rules.syntax.tree', 'lark')])"
    )
    environment = {**os.environ, "SHOGUN_RULES_CACHE": str(tmp_path / "cache")}
    command = [sys.executable, "-c", script, str(tmp_path)]
    cold, warm = (subprocess.check_output(command, env=environment, text=True) for _ in range(2))
    assert cold.startswith("[True")
    assert warm.strip() == "[False, False]"
