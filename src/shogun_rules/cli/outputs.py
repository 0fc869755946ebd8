"""The guard on all that a command writes: no output replaces an input, a rule file or a saved game.

An option that names an output has the type `OutputPath`. Its command calls `guard_outputs` before it starts
work, which `rules_arguments` does for the commands that use it.
"""

from __future__ import annotations

import errno
import json
import os
import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import click

from shogun_rules.errors import UsageError
from shogun_rules.sources.including import SUFFIX

_BYTES_EXAMINED = 64_000_000
_RULES_HEADING = re.compile(r"(?:\s|#[^\r\n]*+)*+(?:game|variant)[^\S\r\n]+\w")


class Writes(Enum):
    """What an option writes, which decides what it may replace."""

    REPORT = auto()
    """Replaces any file but an input, a rule file or a saved game."""
    FAILED_GAME = auto()
    """As a report, and it also replaces a game that an earlier playtest saved for a fault."""
    GAME = auto()
    """Replaces nothing."""
    FOLDER_OF_GAMES = auto()
    """A folder that is made if need be, and gains files named `game-*.json`."""
    SHEETS = auto()
    """A workbook or a folder of CSV files. `export_sheets` replaces nothing."""
    VARIANT = auto()
    """A rule file. It replaces only one that `sheets import` wrote, and that nobody has edited since."""


class OutputPath(click.Path):
    """The type of every option that names a file or folder to write."""

    def __init__(self, writes: Writes = Writes.REPORT) -> None:
        folder = writes is Writes.FOLDER_OF_GAMES
        either = writes is Writes.SHEETS
        super().__init__(file_okay=not folder, dir_okay=folder or either, readable=False, path_type=Path)
        self.writes = writes


class _Output(NamedTuple):
    flag: str
    path: Path
    writes: Writes

    @property
    def target(self) -> Path:
        """Where the path leads, through every symbolic link."""
        return Path(os.path.realpath(self.path))

    def __str__(self) -> str:
        return f"{self.flag} {self.path}"


def guard_outputs(inputs: Iterable[str | Path] = (), resumed: Path | None = None) -> None:
    """Raise `UsageError` or `OSError` if an output of the running command would lose something, or must fail.

    `inputs` are the files that the command reads; they are listed only if an output already exists.
    `resumed` is a save that the command carries on, and so may write again.
    """
    outputs = [output for output in _outputs() if not (resumed and _same(output.path, resumed))]
    for first, second in combinations(outputs, 2):
        if _same(first.path, second.path) or _among_games(first, second) or _among_games(second, first):
            raise UsageError(f"{first} and {second} collide; each needs a file of its own")
    read = list(inputs) if any(output.path.is_file() for output in outputs) else []
    folders = [output.target for output in outputs if output.writes is Writes.FOLDER_OF_GAMES]
    for output in outputs:
        if loss := _loss(output, read):
            raise UsageError(f"{output} {loss}; choose another name")
        # A failed game is saved elsewhere if it must be, and a folder is made along with its parents.
        if output.writes in (Writes.REPORT, Writes.GAME, Writes.VARIANT):
            _require_writable(output, folders)


def _outputs() -> Iterator[_Output]:
    context = click.get_current_context()
    for option in context.command.params:
        if isinstance(option.type, OutputPath) and (path := context.params.get(option.name or "")):
            yield _Output(option.opts[0], path, option.type.writes)


def _same(first: str | Path, second: str | Path) -> bool:
    try:
        return os.path.samefile(first, second)  # This finds hard links too.
    except OSError:
        return os.path.normcase(os.path.realpath(first)) == os.path.normcase(os.path.realpath(second))


def _among_games(file: _Output, folder: _Output) -> bool:
    return (
        folder.writes is Writes.FOLDER_OF_GAMES
        and _same(file.target.parent, folder.path)
        and file.target.match("game-*.json")
    )


def _loss(output: _Output, inputs: list[str | Path]) -> str | None:
    """What is wrong with writing there, as the rest of a sentence."""
    if output.writes is Writes.VARIANT:
        return _loss_to_variant(output.path, inputs)
    if SUFFIX in (output.path.suffix.lower(), output.target.suffix.lower()):
        return "would overwrite a rule file" if output.path.is_file() else "would be taken for a rule file"
    if not output.path.is_file():
        return None
    if output.writes is Writes.GAME:
        return "already exists, and only --resume carries a game on"
    text = _text_of(output.path)
    if _is_save(text) and not (
        output.writes is Writes.FAILED_GAME and re.search(r'"finding"\s*:\s*\{', text)
    ):
        return "would overwrite the saved game in that file"
    if _RULES_HEADING.match(text):
        return "would overwrite a rule file"
    return _lost_input(output.path, inputs)


def _lost_input(output: Path, inputs: list[str | Path]) -> str | None:
    return next((f"would overwrite the input {path}" for path in inputs if _same(path, output)), None)


def _loss_to_variant(path: Path, inputs: list[str | Path]) -> str | None:
    from shogun_rules.sheets.variant import is_unedited

    if path.is_file() and not is_unedited(_text_of(path)):
        return "would overwrite a file that 'sheets import' did not write, or that was edited since"
    return _lost_input(path, inputs)


def _text_of(path: Path) -> str:
    with path.open("rb") as file:
        data = file.read(_BYTES_EXAMINED)
    return data.decode(json.detect_encoding(data), "replace")


def _is_save(text: str) -> bool:
    """It goes by the keys alone, so that a damaged save, or one from a later release, is kept too."""
    return bool(re.match(r"\s*\{", text)) and all(
        re.search(f'"{key}"\\s*:', text) for key in ("format", "game")
    )


def _require_writable(output: _Output, folders_to_come: list[Path]) -> None:
    place = output.path if output.path.exists() else output.target.parent
    if not output.path.exists() and not place.is_dir():
        if not any(folder.is_relative_to(place) for folder in folders_to_come):
            reason = f"{os.strerror(errno.ENOENT)}: its folder does not exist"
            raise OSError(errno.ENOENT, reason, str(output.path))
    elif not os.access(place, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES), str(output.path))
