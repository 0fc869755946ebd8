"""Reading a game or variant from disk: its first file, and those that it includes."""

from __future__ import annotations

import os
import re
from difflib import get_close_matches
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from shogun_rules.errors import Diagnostic, RulesError, RulesNotFound
from shogun_rules.sources.bundle import Layer
from shogun_rules.sources.outline import Mention, Outline, outline, partial_outline
from shogun_rules.syntax import limits
from shogun_rules.syntax.pasted import misreadings
from shogun_rules.syntax.reading import read_source, unsaved_text
from shogun_rules.syntax.source import Position, SourceFile
from shogun_rules.syntax.suggest import did_you_mean

MOST_FILES = 1000
MOST_BYTES = 4_000_000
"""Both count a game and its variants together."""
MOST_FAULTS = 100

SUFFIX = ".rules"
FIRST_FILES = ("game.rules", "variant.rules")
_SET_ASIDE = re.compile(r"(~|\.(bak|backup|old|orig|rej|off|disabled|swp|tmp))$", re.IGNORECASE)
_DECLARATION = re.compile(r"^(?:(?:set|const) [\w.]+ *=|(?:table|rule|def) \w+\(|extend table )", re.M)


class Head(NamedTuple):
    """The first file of a game or variant."""

    path: Path
    file: SourceFile
    outline: Outline
    faults: tuple[Diagnostic, ...]

    @property
    def name(self) -> str:
        return self.outline.name.text if self.outline.name else self.path.stem

    @property
    def base(self) -> str | None:
        return self.outline.base.text if self.outline.base else None

    def fault(self, mention: Mention | None, message: str) -> Diagnostic:
        at = mention.within(self.file) if mention else Position(self.file.name, 1, 1)
        return self.file.diagnostic(at, message)


def not_found(what: str | Path, message: str) -> RulesNotFound:
    return RulesNotFound([Diagnostic(str(what), 1, 1, message)])


def on_disk(name: str) -> str:
    """A name from a rule file as a file's name. Where the locale cannot spell it, the disk's is UTF-8."""
    try:
        os.fsencode(name)
    except UnicodeEncodeError:
        return os.fsdecode(name.encode())
    return name


def first_file(path: Path) -> Path | None:
    """The file itself, or the one that a folder starts from."""
    if not os.path.isdir(path):
        return path if os.path.exists(path) or unsaved_text(path) is not None else None
    return next((path / name for name in FIRST_FILES if os.path.exists(path / name)), None)


def visible_entries(folder: Path) -> list[Path]:
    """A folder's entries in order of name, without hidden files and the copies that editors leave."""
    return [folder / name for name in sorted(os.listdir(folder)) if not name.startswith((".", "#", "~"))]


def read_head(path: Path) -> Head:
    """A file with syntax errors still gives a head, so that the other files' errors are found too."""
    name = f"{path.parent.name}/{path.name}" if path.name in FIRST_FILES else path.name
    try:
        file = read_source(path, name)
    except OSError as error:
        raise not_found(path, f"cannot read this file: {error.strerror}") from None
    found, faults = _outline_or_faults(file)
    head = Head(path, file, found, faults)
    if found.name is None and not faults:
        message = "this file must start with 'game NAME \"Title\"' or 'variant NAME of GAME'"
        return head._replace(faults=(head.fault(None, message), *misreadings(file)))
    return head


def stays_inside(path: Path, folder: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


class Reader:
    """Reads the layers of one bundle, and collects the faults of all their files."""

    def __init__(self) -> None:
        self.faults: list[Diagnostic] = []
        self._names: set[str] = set()
        self._counted: set[str] = set()
        self._bytes = 0
        self._texts: list[str] = []
        self._near_misses: dict[Path, Diagnostic] = {}

    def fault(self, diagnostic: Diagnostic) -> None:
        self.faults.append(diagnostic)
        if len(self.faults) >= MOST_FAULTS:
            self.raise_faults()

    def raise_faults(self) -> None:
        if self.faults:
            raise RulesError(dict.fromkeys(self.faults))

    def unread(self) -> tuple[Diagnostic, ...]:
        """Warnings about what an included folder holds in vain, unless another `include` reads it."""
        read = {place for path in map(Path, self._counted) for place in (path, path.parent)}
        return tuple(warning for path, warning in self._near_misses.items() if path not in read)

    def layer(self, head: Head) -> tuple[Layer, list[tuple[SourceFile, Mention]]]:
        """The layer, and each variant that its files say they build on."""
        root = head.path.parent
        prefix = f"{head.name}/" if head.path.name in FIRST_FILES else ""
        first = head.file._replace(name=self._unique(prefix + head.path.name, head.name))
        for diagnostic in head.faults:
            self.fault(diagnostic)
        self._count(head.path, first, Mention("", 1, 1))
        self._count_words(first)
        files = [first]
        builds_on = [(first, name) for name in head.outline.builds_on]
        seen = {os.path.realpath(head.path)}
        # The files that are being read, outermost first, each with what it has yet to include.
        reading = {os.path.realpath(head.path): (first, iter(self._included(root, first, head.outline)))}
        while reading:
            includer, pending = reading[next(reversed(reading))]
            if (step := next(pending, None)) is None:
                reading.popitem()
                continue
            path, mention = step
            real = os.path.realpath(path)
            if real in reading:
                circle = [file.name for file, _ in reading.values()][list(reading).index(real) :]
                chain = " includes ".join([*circle, circle[0]])
                self._refuse(includer, mention, f"these includes go round in a circle: {chain}")
            elif real not in seen:
                seen.add(real)
                name = self._unique(prefix + path.relative_to(root).as_posix(), head.name)
                if read := self._read(path, name, includer, mention):
                    file, found = read
                    files.append(file)
                    builds_on += [(file, other) for other in found.builds_on]
                    reading[real] = (file, iter(self._included(root, file, found)))
        return Layer(head.name, tuple(files)), builds_on

    def _read(
        self, path: Path, name: str, includer: SourceFile, mention: Mention
    ) -> tuple[SourceFile, Outline] | None:
        try:
            file = read_source(path, name)
        except OSError as error:
            self._refuse(includer, mention, f"cannot read '{path.name}': {error.strerror}")
            return None
        except RulesError as error:
            self.faults += error.diagnostics
            return None
        self._count_words(file)
        found, faults = _outline_or_faults(file)
        for diagnostic in faults:
            self.fault(diagnostic)
        return file, found

    def _included(self, root: Path, file: SourceFile, found: Outline) -> list[tuple[Path, Mention]]:
        """Counts the files before any is parsed, so that too much is refused at once."""
        included = []
        for mention in {mention.text: mention for mention in found.includes}.values():
            try:
                paths = self._paths(root, file, mention)
            except OSError as error:
                self._refuse(file, mention, f"cannot read '{mention.text}': {error.strerror}")
                continue
            for path in paths:
                self._count(path, file, mention)
                included.append((path, mention))
        return included

    def _paths(self, root: Path, file: SourceFile, mention: Mention) -> list[Path]:
        written = PureWindowsPath(mention.text)  # Reads both kinds of slash, and drives, on any system.
        path = root.joinpath(*map(on_disk, written.parts))
        if written.anchor or ".." in written.parts or not stays_inside(path, root):
            self._refuse(file, mention, f"'{mention.text}' is outside this game's or variant's own folder")
            return []
        if not written.parts:
            self._refuse(file, mention, "name the file or folder to include")
            return []
        if not os.path.exists(path):
            near = visible_entries(path.parent) if os.path.isdir(path.parent) else visible_entries(root)
            known = (other.relative_to(root).as_posix() for other in near)
            suggestion = did_you_mean(mention.text, known)
            self._refuse(
                file, mention, f"there is no file or folder '{mention.text}' in '{root}'{suggestion}"
            )
            return []
        if not os.path.isdir(path):
            return [path]
        paths = []
        for entry in visible_entries(path):
            if entry.suffix.lower() != SUFFIX or os.path.isdir(entry):
                name = entry.relative_to(root).as_posix()
                wanted = len(self._near_misses) < MOST_FAULTS and stays_inside(entry, root)
                if wanted and (why := _why_unread(entry, name)):
                    warning = file.diagnostic(mention.within(file), f"'{name}' is not read: {why}", "warning")
                    self._near_misses[entry] = warning
                continue
            if stays_inside(entry, root):
                paths.append(entry)
            else:
                self._refuse(
                    file, mention, f"'{entry.name}' leads outside this game's or variant's own folder"
                )
        return paths

    def _count(self, path: Path, file: SourceFile, mention: Mention) -> None:
        if str(path) in self._counted:
            return
        self._counted.add(str(path))
        self._bytes += os.path.getsize(path) if os.path.isfile(path) else 0
        if len(self._counted) > MOST_FILES or self._bytes > MOST_BYTES:
            limit = f"{MOST_BYTES:,} bytes" if self._bytes > MOST_BYTES else f"{MOST_FILES:,} files"
            self._refuse(
                file, mention, f"with '{path.name}', these rules are over the limit of {limit} in all"
            )
            self.raise_faults()

    def _count_words(self, file: SourceFile) -> None:
        self._texts.append(file.text)
        if limits.too_many_words(self._texts):
            self._refuse(file, Mention("", 1, 1), limits.TOO_MANY_WORDS)
            self.raise_faults()

    def _refuse(self, file: SourceFile, mention: Mention, message: str) -> None:
        self.fault(file.diagnostic(mention.within(file), message))

    def _unique(self, name: str, layer: str) -> str:
        while name in self._names:
            name = f"{layer}/{name}"
        self._names.add(name)
        return name


def _why_unread(entry: Path, name: str) -> str | None:
    """The cause and the cure, if a folder's entry that is no rule file seems meant as one."""
    try:
        if os.path.isdir(entry):
            holds_rules = any(inner.suffix.lower() == SUFFIX for inner in visible_entries(entry))
            return f'a folder within a folder needs its own line, include "{name}"' if holds_rules else None
        suffix = entry.suffix.lower()
        if _SET_ASIDE.search(entry.name):
            return None
        if (
            re.search(r".[._,]rules\b", entry.name.lower())
            or get_close_matches(suffix, [SUFFIX], cutoff=0.72)
            or (suffix in ("", ".txt") and _DECLARATION.search(read_source(entry, name).text))
        ):
            return f"only files whose names end in '{SUFFIX}' are; save it as plain text under such a name"
    except (OSError, RulesError):
        pass  # What cannot be read as text was hardly meant as rules.
    return None


def _outline_or_faults(file: SourceFile) -> tuple[Outline, tuple[Diagnostic, ...]]:
    try:
        return outline(file), ()
    except RulesError as error:
        return partial_outline(file), error.diagnostics
