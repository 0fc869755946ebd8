"""Where games and variants are kept by name: on a search path, and in the package."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from shogun_rules.sources.including import (
    SUFFIX,
    Head,
    first_file,
    on_disk,
    read_head,
    stays_inside,
    visible_entries,
)


class ShippedVariant(NamedTuple):
    name: str
    description: str


class ShippedGame(NamedTuple):
    name: str
    title: str
    example: bool
    """Whether it is one of the small games that the manual teaches from."""
    variants: tuple[ShippedVariant, ...]


def shipped() -> list[ShippedGame]:
    """The games in order of name, then the examples."""
    games = []
    for folder in shipped_folders():
        for game in heads_in(folder):
            variants = [
                ShippedVariant(variant.name, variant.outline.description)
                for variants_folder in variant_folders(game)
                for variant in heads_in(variants_folder)
                if variant.base == game.name
            ]
            if game.base is None:
                title = game.outline.description or game.name
                games.append(ShippedGame(game.name, title, folder.name == "examples", tuple(variants)))
    return games


def shipped_folders() -> list[Path]:
    from importlib.resources import files

    root = Path(str(files("shogun_rules.rulesets")))
    return [root, root / "examples"]


def variant_folders(game: Head) -> list[Path]:
    """A game's folder keeps its variants. So does the folder of a game that is a single file."""
    return [game.path.parent / "variants"]


def first_files_in(folder: Path) -> dict[str, Path]:
    """The first file of each game or variant in a folder, by the name of its file or its folder."""
    try:
        entries = visible_entries(folder)
    except (OSError, ValueError):
        return {}
    return {
        entry.name.removesuffix(SUFFIX): first
        for entry in entries
        if (entry.suffix == SUFFIX or os.path.isdir(entry)) and (first := first_file(entry))
    }


def heads_in(folder: Path) -> Iterator[Head]:
    return map(read_head, first_files_in(folder).values())


def heads_named(name: str, folders: Iterable[Path]) -> Iterator[Head]:
    """Whatever is kept under that name, in the order of the folders. The caller tests what each is."""
    name = on_disk(name)
    for folder in folders:
        for path in (folder / name, folder / f"{name}{SUFFIX}"):
            if (os.path.isdir(path) or path.suffix == SUFFIX) and (first := first_file(path)):
                yield read_head(first)


def heads_beside(name: str, head: Head) -> Iterator[Head]:
    """A rule file chose this name, so a link may not lead it out of the folder that the file is in."""
    folder, name = head.path.parent, on_disk(name)
    for path in (folder / name / "variant.rules", folder / f"{name}{SUFFIX}"):
        if os.path.exists(path) and stays_inside(path, folder):
            yield read_head(path)


def games_named(name: str, search_path: Iterable[Path]) -> Iterator[Head]:
    """Each place on the search path may hold games, or be one."""
    for place in search_path:
        itself = [read_head(first)] if (first := first_file(place)) else []
        for head in (*itself, *heads_named(name, [place])):
            if head.base is None and head.name == name:
                yield head
    for head in heads_named(name, shipped_folders()):
        if head.base is None:
            yield head
