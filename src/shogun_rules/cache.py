"""A cache on disk for work that only depends on its input and on this library's code.

It is only ever a short cut: whatever goes wrong with it, the work is done again.
"""

from __future__ import annotations

import gc
import hashlib
import os
import pickle
import sys
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TypeVar, cast

T = TypeVar("T")

MOST_ENTRIES = 2000
MOST_BYTES = 200_000_000
_SUFFIX = ".shogun-cache"
_DIGEST_SIZE = hashlib.sha256().digest_size
_measured: set[Path] = set()


class Memory:
    """The latest results, kept in this process. It suits an editor, whose texts change with every key."""

    def __init__(self, most_entries: int, most_characters: int) -> None:
        self._most_entries, self._most_characters = most_entries, most_characters
        self._entries: OrderedDict[tuple[str, str], object] = OrderedDict()
        self._lock = threading.Lock()

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Meanwhile `cached` looks here first, and writes nothing to the disk."""
        token = _memory.set(self)
        try:
            yield
        finally:
            _memory.reset(token)

    def fetch(self, kind: str, key: str, build: Callable[[], T]) -> T:
        with self._lock:
            if (kind, key) in self._entries:
                self._entries.move_to_end((kind, key))
                return cast(T, self._entries[kind, key])
        value = _fetch(kind, key, build, write=False)
        with self._lock:
            self._entries[kind, key] = value
            characters = sum(len(kept) for _, kept in self._entries)
            while len(self._entries) > self._most_entries or characters > self._most_characters:
                (_, dropped), _ = self._entries.popitem(last=False)
                characters -= len(dropped)
        return value


_memory: ContextVar[Memory | None] = ContextVar("memory", default=None)


def cached(kind: str, key: str, build: Callable[[], T]) -> T:
    """What `build` returned for this kind and key in any earlier process, or else a new result."""
    with collector_paused():
        memory = _memory.get()
        return memory.fetch(kind, key, build) if memory else _fetch(kind, key, build, write=True)


@contextmanager
def collector_paused() -> Iterator[None]:
    """Building or loading a tree makes many objects and little garbage; looking for it doubles the time."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


def is_cached(kind: str, key: str) -> bool:
    folder = _folder()
    return folder is not None and _entry(folder, kind, key).exists()


def _entry(folder: Path, kind: str, key: str) -> Path:
    identity = "\0".join((_fingerprint(), kind, key)).encode("utf-8", "surrogatepass")
    return folder / f"{kind}-{hashlib.sha256(identity).hexdigest()[:40]}{_SUFFIX}"


def _fetch(kind: str, key: str, build: Callable[[], T], *, write: bool) -> T:
    folder = _folder()
    if folder is None:
        return build()
    entry = _entry(folder, kind, key)
    # Unpickling can raise anything, and no failure here is the caller's concern.
    with suppress(Exception):
        return cast(T, _read(entry))
    value = build()
    if write:
        with suppress(Exception):
            _write(entry, value)
            _prune(folder)
    return value


def _folder() -> Path | None:
    chosen = os.environ.get("SHOGUN_RULES_CACHE")
    if chosen == "":
        return None
    try:
        folder = Path(
            chosen or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "shogun-rules")
        )
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return folder if _is_private(folder.stat()) else None
    except (OSError, RuntimeError):
        return None


def _is_private(status: os.stat_result) -> bool:
    """Loading a pickle runs code, so nobody else may have been able to write it."""
    return sys.platform == "win32" or (status.st_uid == os.getuid() and not status.st_mode & 0o022)


@cache
def _fingerprint() -> str:
    grammar = Path(import_module("shogun_rules.grammar").__path__[0])
    code = code_version(
        "*.py",
        "syntax/*.py",
        "sources/*.py",
        "overlay/*.py",
        "checker/*.py",
        "checker/*.rules",
        "checker/piles/*.py",
        "compiler/**/*.py",
    )
    return "\n".join([sys.version, code, *_marks(grammar.glob("*.lark"))])


@cache
def code_version(*patterns: str) -> str:
    """Changes with these files of the library. A key needs it for code beyond the compiler."""
    package = Path(__file__).parent
    return "\n".join(_marks(file for pattern in patterns for file in package.glob(pattern)))


def _marks(files: Iterable[Path]) -> Iterator[str]:
    for name in sorted(map(str, files)):
        with suppress(OSError):
            status = os.stat(name)
            yield f"{name} {status.st_size} {status.st_mtime_ns}"


def _read(entry: Path) -> object:
    with entry.open("rb") as file:
        if not _is_private(os.fstat(file.fileno())):
            raise PermissionError(entry)
        digest, data = file.read(_DIGEST_SIZE), file.read()
    if hashlib.sha256(data).digest() != digest:
        raise ValueError(entry)
    with suppress(OSError):
        os.utime(entry)  # Pruning takes the entries that were used longest ago.
    return pickle.loads(data)


def _write(entry: Path, value: object) -> None:
    data = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    draft = entry.with_name(f"draft-{os.urandom(8).hex()}{_SUFFIX}")
    try:
        with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(hashlib.sha256(data).digest() + data)
        draft.replace(entry)
    finally:
        draft.unlink(missing_ok=True)


def _prune(folder: Path) -> None:
    # Sizes are added up once in a process: doing so after every write would cost more than the writes.
    names = [name for name in os.listdir(folder) if name.endswith(_SUFFIX)]
    if len(names) <= MOST_ENTRIES and folder in _measured:
        return
    _measured.add(folder)
    entries = [(os.stat(os.path.join(folder, name)), name) for name in names]
    entries.sort(key=lambda entry: entry[0].st_mtime_ns)
    size = sum(status.st_size for status, _ in entries)
    if len(entries) > MOST_ENTRIES or size > MOST_BYTES:
        for left, (status, name) in zip(range(len(entries), 0, -1), entries, strict=True):
            if left <= MOST_ENTRIES // 2 and size <= MOST_BYTES // 2:
                break
            (folder / name).unlink(missing_ok=True)
            size -= status.st_size
