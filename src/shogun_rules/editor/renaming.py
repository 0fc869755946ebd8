"""Finding a name's every use across a game and its variants, and renaming it safely."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from shogun_rules.editor.analysis import Analysis
from shogun_rules.editor.index import Index, Occurrence, Subject
from shogun_rules.editor.projects import is_shipped
from shogun_rules.errors import UsageError
from shogun_rules.syntax import limits
from shogun_rules.syntax.reading import clean, read_source
from shogun_rules.syntax.source import Position


class Place(NamedTuple):
    """Where a name is written, whichever ruleset its file is read in."""

    path: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{os.path.basename(self.path)}:{self.line}"


def place_of(index: Index, occurrence: Occurrence) -> Place:
    at = occurrence.name.at
    return Place(os.path.realpath(index.files[at.file].path), at.line, at.column)


def file_named(index: Index, path: str) -> str | None:
    """The name in the index of the file with this real path."""
    return next((name for name, file in index.files.items() if os.path.realpath(file.path) == path), None)


def occurrence_at(index: Index, place: Place) -> Occurrence | None:
    file = file_named(index, place.path)
    return index.at(Position(file, place.line, place.column)) if file else None


def origin(index: Index, occurrence: Occurrence) -> Place:
    """Where the name is first declared."""
    return place_of(index, (index.declarations(occurrence.subject) or [occurrence])[0])


def uses(analyses: Sequence[Analysis], place: Place) -> dict[Place, Occurrence]:
    """Every occurrence of the name at that place, which is in the first of the projects."""
    found: dict[Place, Occurrence] = {}
    anchor = place
    for index in filter(None, (analysis.index for analysis in analyses)):
        if (start := occurrence_at(index, anchor)) is None:
            continue
        if not found:  # The other projects may not read this file, but they do read the declaration's.
            anchor = origin(index, start)
        for occurrence in index.occurrences(start.subject):
            if (known := found.get(at := place_of(index, occurrence))) is None or known.is_guess:
                found[at] = occurrence
    return found


def rename(analyses: Sequence[Analysis], place: Place, new: str) -> dict[Place, Occurrence]:
    """The occurrences to replace. Raises `UsageError` unless the rules would keep their meaning."""
    found = uses(analyses, place)
    if not any(occurrence.declaration for occurrence in found.values()):
        raise UsageError("there is no name here that these rules declare")
    old, new = next(iter(found.values())).name.text, clean(new)
    if not new.isidentifier() or len(new) > limits.NAME_CHARACTERS:
        raise UsageError(
            f"'{new:.100}' is not a name: use letters, digits and underscores, starting with a letter"
        )
    if any(is_shipped(at.path) for at in found):
        raise UsageError(f"'{old}' belongs to a shipped game, so it cannot be renamed")
    doubts = [at for at, occurrence in found.items() if occurrence.is_guess]
    for at in (*doubts, *(at for analysis in analyses for at in _unread(analysis, old))):
        raise UsageError(f"'{old}' may be used at {at}, which cannot be checked; mend the errors first")
    for analysis in (analysis for analysis in analyses if analysis.index):
        before = analysis.index
        after = Analysis(analysis.project, {**analysis.texts, **_renamed(analysis, found, old, new)}).index
        if before and not (after and _means_the_same(before, after)):
            raise UsageError(
                f"calling '{old}' '{new}' would change what the rules mean; the name may be taken"
            )
    return found


def _text(analysis: Analysis, path: str) -> str:
    return clean(analysis.texts[path]) if path in analysis.texts else read_source(Path(path), path).text


def _unread(analysis: Analysis, name: str) -> Iterator[Place]:
    """The lines that hold the word, but were blanked because they do not parse."""
    for file in analysis.index.files.values() if analysis.index else ():
        path = os.path.realpath(file.path)
        pairs = zip(_text(analysis, path).split("\n"), file.text.split("\n"), strict=False)
        for number, (written, read) in enumerate(pairs, 1):
            if not read and name in re.findall(r"\w+", written.partition("#")[0]):
                yield Place(path, number, 1)


def _renamed(analysis: Analysis, places: Iterable[Place], old: str, new: str) -> dict[str, str]:
    files: dict[str, list[str]] = {}
    for path, number, column in sorted(places, reverse=True):
        if path not in files:
            files[path] = _text(analysis, path).split("\n")
        line = files[path][number - 1]
        files[path][number - 1] = line[: column - 1] + new + line[column - 1 + len(old) :]
    return {path: "\n".join(lines) for path, lines in files.items()}


def _means_the_same(before: Index, after: Index) -> bool:
    has_new_faults = len(after.checked.diagnostics) > len(before.checked.diagnostics)
    return not has_new_faults and _pattern(before) == _pattern(after)


def _pattern(index: Index) -> list[int]:
    """Which names stand for the same thing, whatever they are called."""
    numbers: dict[Subject, int] = {}
    found = (each for file in index.files for each in index.in_file(file).values() if not each.is_guess)
    return [numbers.setdefault(occurrence.subject, len(numbers)) for occurrence in found]
