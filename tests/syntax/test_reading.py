import os
import unicodedata

import pytest

from shogun_rules.errors import RulesError
from shogun_rules.syntax import limits
from shogun_rules.syntax.parser import parse
from shogun_rules.syntax.reading import read_source

CLEAN = 'game año "Честь"\nrule r\n  if 名誉 > 1\n    stop\n'


@pytest.fixture
def read(tmp_path):
    def read(data):
        path = tmp_path / "my game.rules"
        path.write_bytes(data)
        return read_source(path, "game.rules")

    return read


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        ("\ufeff" + CLEAN).encode("utf-16-le"),
        ("\ufeff" + CLEAN).encode("utf-16-be"),
        CLEAN.encode("utf-32"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("\n", " \t\n").encode(),
        CLEAN.replace("  ", "\t").encode(),
        CLEAN.replace("  ", "\u3000").encode(),
        CLEAN.replace(" ", "\xa0").encode(),
        CLEAN.replace('"Честь"', "“Честь”").encode(),
        CLEAN.replace('"Честь"', "«Честь»").encode(),
        CLEAN.replace('"Честь"', "„Честь“").encode(),
        unicodedata.normalize("NFD", CLEAN).encode(),
        (CLEAN + "      # the end").encode(),
        CLEAN.rstrip().encode(),
    ],
    ids=range(16),
)
def test_any_editors_file_gives_the_same_rules(read, data):
    assert parse(read(data)) == parse(read(CLEAN.encode()))


@pytest.mark.parametrize(
    ("data", "place", "words"),
    [
        (b"game a\r\n# \xc3\xb1 \xf1o", (2, 5), "0xF1"),
        ("game a".encode("utf-16-le"), (1, 2), "zero byte"),
        ("game a".encode("utf-16")[:-1], (1, 6), "UTF-16"),
        (b"#" * (limits.FILE_BYTES + 1), (1, 1), "2,000,000 bytes"),
    ],
    ids=["latin-1", "utf-16 with no mark", "cut off", "huge"],
)
def test_what_is_not_text_is_located(read, data, place, words):
    with pytest.raises(RulesError) as caught:
        read(data)
    (fault,) = caught.value.diagnostics
    assert (fault.line, fault.column) == place
    assert words in fault.message


def test_a_missing_file_or_a_folder_cannot_be_read(tmp_path):
    with pytest.raises(FileNotFoundError):
        read_source(tmp_path / "absent", "absent")
    with pytest.raises(IsADirectoryError):
        read_source(tmp_path, "folder")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_refused_without_waiting_for_it(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(OSError, match="ordinary file"):
        read_source(tmp_path / "pipe", "pipe")
