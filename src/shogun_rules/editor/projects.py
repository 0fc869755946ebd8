"""Which game or variant a file is part of, and where its base is to be found."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from shogun_rules.errors import RulesError
from shogun_rules.sources import catalogue
from shogun_rules.sources.including import FIRST_FILES, Head, Reader, read_head, stays_inside

_FOLDERS_UP = 4
_MOST_NEIGHBOURS = 200


class Project(NamedTuple):
    """A game, or a variant with its base: what `check` would be given."""

    first_file: Path
    search_path: tuple[Path, ...]


def project_of(path: Path, search_path: Sequence[Path] = ()) -> Project:
    """The file itself if it starts a game or variant; else the nearest one that includes it, if any."""
    head = _head(path)
    if head is None or head.outline.name is None:
        folders = islice(path.parents, _FOLDERS_UP)
        head = next((head for folder in folders for head in _heads_in(folder) if _includes(head, path)), None)
    return _project(head, search_path) if head else Project(path, ())


def variants_near(project: Project, search_path: Sequence[Path]) -> Iterator[Project]:
    """The variants that are kept beside a game or variant, or in its `variants` folder."""
    folder = project.first_file.parent
    outer = [folder.parent] if project.first_file.name in FIRST_FILES else []
    for place in (folder, folder / "variants", *outer):
        for head in _heads(catalogue.first_files_in(place).values()):
            if head.base:
                yield _project(head, search_path)


def is_shipped(path: str | Path) -> bool:
    return stays_inside(Path(path), catalogue.shipped_folders()[0])


def _project(head: Head, search_path: Sequence[Path]) -> Project:
    if head.base is None:
        return Project(head.path, ())
    places = [*islice(head.path.parents, _FOLDERS_UP - 1), *search_path]
    with suppress(RulesError):
        if not any(catalogue.games_named(head.base, places)):  # Its file may have another name.
            places += [game.path for game in _heads_in(head.path.parent) if game.name == head.base]
    return Project(head.path, tuple(dict.fromkeys(places)))


def _heads_in(folder: Path) -> Iterator[Head]:
    """The games and variants that start in this very folder."""
    files = [path for path in catalogue.first_files_in(folder).values() if path.parent == folder]
    return _heads(sorted(files, key=lambda path: path.name not in FIRST_FILES))


def _heads(paths: Iterable[Path]) -> Iterator[Head]:
    return (head for head in map(_head, islice(paths, _MOST_NEIGHBOURS)) if head and head.outline.name)


def _head(path: Path) -> Head | None:
    try:
        return read_head(path)
    except RulesError:
        return None


def _includes(head: Head, path: Path) -> bool:
    if not head.outline.includes:
        return False
    try:
        paths = [file.path for file in Reader().layer(head)[0].files]
    except RulesError as error:
        paths = [diagnostic.path for diagnostic in error.diagnostics]
    return os.path.realpath(path) in map(os.path.realpath, paths)
