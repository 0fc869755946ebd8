"""From the bytes on disk to a rule file's text."""

from __future__ import annotations

import codecs
import errno
import os
import re
import stat
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from shogun_rules.errors import Diagnostic, RulesError
from shogun_rules.syntax import limits
from shogun_rules.syntax.source import Position, SourceFile

# The mark of UTF-32 starts with that of UTF-16, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "UTF-32-LE"),
    (codecs.BOM_UTF32_BE, "UTF-32-BE"),
    (codecs.BOM_UTF16_LE, "UTF-16-LE"),
    (codecs.BOM_UTF16_BE, "UTF-16-BE"),
    (codecs.BOM_UTF8, "UTF-8"),
    (b"", "UTF-8"),
)
_NO_BREAK_SPACE = re.compile("[\xa0\u2007\u202f]")
TOO_LARGE = f"this file is over the limit of {limits.FILE_BYTES:,} bytes; split it, and 'include' the parts"
_unsaved: ContextVar[Mapping[str, str] | None] = ContextVar("unsaved", default=None)


@contextmanager
def using_unsaved(texts: Mapping[str, str]) -> Iterator[None]:
    """Meanwhile, read an editor's texts in place of the files. Each is given by its file's real path."""
    token = _unsaved.set(texts)
    try:
        yield
    finally:
        _unsaved.reset(token)


def unsaved_text(path: Path) -> str | None:
    texts = _unsaved.get()
    return texts.get(os.path.realpath(path)) if texts else None


def encoding_of(data: bytes) -> tuple[bytes, str]:
    """The byte-order mark that a rule file starts with, if any, and the encoding of the rest."""
    return next(pair for pair in _MARKS if data.startswith(pair[0]))


def read_source(path: Path, name: str) -> SourceFile:
    """Read a rule file. Raises `OSError` if it cannot be read, and `RulesError` if it is not text."""
    unsaved = unsaved_text(path)
    data = _read_bytes(path) if unsaved is None else unsaved.encode("utf-8", "replace")
    mark, encoding = encoding_of(data)
    data = data[len(mark) :]
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        source = SourceFile(name, str(path), clean(data.decode(encoding, "replace")))
        message = f"the byte 0x{data[error.start]:02X} is not {encoding} text; save the file as UTF-8"
        raise _fault_after(source, clean(data[: error.start].decode(encoding)), message) from None
    original = _normalised(text) if _NO_BREAK_SPACE.search(text) else ""
    source = SourceFile(name, str(path), clean(text), original)
    if "\0" in text:
        message = "a zero byte is not text; save the file as UTF-8"
        raise _fault_after(source, source.text.partition("\0")[0], message)
    return source


def clean(text: str) -> str:
    """The same text, whichever editor wrote it: one form of each line end, space and accent."""
    return _NO_BREAK_SPACE.sub(" ", _normalised(text))


def _normalised(text: str) -> str:
    return unicodedata.normalize("NFC", re.sub("\r\n?", "\n", text.removeprefix("\ufeff")))


def _read_bytes(path: Path) -> bytes:
    status = path.stat()
    if stat.S_ISDIR(status.st_mode):
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), str(path))
    if not stat.S_ISREG(status.st_mode):  # Opening a pipe or a device could wait for ever.
        raise OSError(errno.EINVAL, "Not an ordinary file", str(path))
    if status.st_size <= limits.FILE_BYTES:
        with path.open("rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
        if len(data) <= limits.FILE_BYTES:
            return data
    raise RulesError([Diagnostic(str(path), 1, 1, TOO_LARGE)])


def _fault_after(source: SourceFile, before: str, message: str) -> RulesError:
    at = Position(source.name, before.count("\n") + 1, len(before) - before.rfind("\n"))
    return RulesError([source.diagnostic(at, message)])
