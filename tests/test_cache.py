import gc
import os
import sys

import pytest

from shogun_rules import cache
from shogun_rules.cache import cached

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs file modes")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOGUN_RULES_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def is_kept():
    cached("kind", "key", lambda: "first")
    return cached("kind", "key", lambda: "second") == "first"


def test_a_result_is_kept_by_kind_and_key():
    assert is_kept()
    assert cached("kind", "other", lambda: 2) == 2
    assert cached("other", "key", lambda: 3) == 3


def test_changed_code_does_not_get_old_results(monkeypatch):
    assert is_kept()
    monkeypatch.setattr(cache, "_fingerprint", lambda: "another release")
    assert cached("kind", "key", lambda: "new") == "new"


def test_an_empty_setting_turns_it_off(monkeypatch):
    monkeypatch.setenv("SHOGUN_RULES_CACHE", "")
    assert not is_kept()


def test_the_default_folder_is_the_users_cache(tmp_path, monkeypatch):
    monkeypatch.delenv("SHOGUN_RULES_CACHE")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert is_kept()
    assert len(list((tmp_path / "shogun-rules").iterdir())) == 1


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data.replace(b"first", b"worst")])
def test_a_damaged_entry_is_built_again(folder, damage):
    assert is_kept()
    (entry,) = folder.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert cached("kind", "key", lambda: "again") == "again"
    assert cached("kind", "key", lambda: "once more") == "again"


def test_a_folder_that_cannot_be_made_is_no_fault(folder):
    folder.write_text("a file")
    assert not is_kept()


def test_a_value_that_cannot_be_pickled_is_returned(folder):
    assert cached("kind", "key", lambda: lambda: 7)() == 7
    assert list(folder.iterdir()) == []


def test_a_failed_build_is_raised_and_not_kept():
    with pytest.raises(ZeroDivisionError):
        cached("kind", "key", lambda: 1 / 0)
    assert gc.isenabled()
    assert is_kept()


@posix_only
def test_only_the_owner_can_use_the_folder(folder):
    assert is_kept()
    assert [path.stat().st_mode & 0o077 for path in (folder, *folder.iterdir())] == [0, 0]


@posix_only
def test_a_folder_that_others_can_write_is_ignored(folder):
    assert is_kept()
    folder.chmod(0o777)
    assert not is_kept()


@posix_only
def test_another_users_folder_is_ignored(monkeypatch):
    assert is_kept()
    someone_else = os.getuid() + 1
    monkeypatch.setattr(os, "getuid", lambda: someone_else)
    assert not is_kept()


def test_old_entries_are_pruned_and_other_files_stay(folder, monkeypatch):
    monkeypatch.setattr(cache, "MOST_ENTRIES", 10)
    folder.mkdir(mode=0o700)
    (folder / "notes.txt").write_text("mine")
    for number in range(35):
        cached("kind", str(number), lambda: "old")
        for entry in folder.iterdir():
            os.utime(entry, (0, entry.stat().st_mtime - 10))
    assert len(list(folder.iterdir())) <= 11
    assert (folder / "notes.txt").read_text() == "mine"
    assert cached("kind", "34", lambda: "new") == "old"
    assert cached("kind", "0", lambda: "new") == "new"


def test_the_size_is_bounded(folder, monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 1000)
    cached("kind", "key", lambda: bytes(2000))
    assert list(folder.iterdir()) == []
