"""The commands that we print for the reader can be typed into their shell."""

import shlex
from types import SimpleNamespace

import pytest

from shogun_rules.cli import common


@pytest.mark.parametrize("path", ["my game.json", "it's.json", "$HOME `x`.json", 'a"b', "a\\b", ""])
def test_a_posix_shell_reads_the_path_as_it_is(path):
    line = common.command_line("replay", path)
    assert shlex.split(line) == ["shogun-rules", "replay", path]
    assert "$" not in path or line.endswith("'")


def test_windows_gets_double_quotes(monkeypatch):
    monkeypatch.setattr(common, "sys", SimpleNamespace(platform="win32"))
    assert common.command_line("replay", r"C:\My games\a.json") == r'shogun-rules replay "C:\My games\a.json"'
