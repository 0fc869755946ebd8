"""From the names and paths that a caller gives to the text of a game and its variants."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from itertools import chain
from pathlib import Path

from shogun_rules.errors import RulesError, UsageError
from shogun_rules.sources import catalogue
from shogun_rules.sources.bundle import Bundle, Layer
from shogun_rules.sources.catalogue import ShippedGame, ShippedVariant, shipped
from shogun_rules.sources.including import (
    SUFFIX,
    Head,
    Reader,
    first_file,
    not_found,
    read_head,
    visible_entries,
)
from shogun_rules.sources.outline import outline
from shogun_rules.syntax.suggest import did_you_mean

__all__ = ["ShippedGame", "ShippedVariant", "gather", "shipped", "without_scenario_files"]

MOST_VARIANTS = 100

_Given = str | os.PathLike[str]


def gather(
    source: _Given, variants: _Given | Iterable[_Given] = (), search_path: _Given | Iterable[_Given] = ()
) -> Bundle:
    """Read a game and its variants. Each is a name, or a path to a file or folder.

    A `str` that is a known name means that, whatever the current folder holds; write "./name" for the folder.
    """
    places = [Path(place) for place in _several(search_path)]
    first = _find_source(_name_or_path(source), places)
    if first.outline.name is None:
        raise RulesError(first.faults)
    game = first if first.base is None else _find_base(first, places)
    given = [] if first is game else [first]
    given += [_find_variant(variant, game, places) for variant in _several(variants)]

    order = _VariantOrder(game, given, places)
    for variant in given:
        order.add(variant)
    order.reader.raise_faults()
    return Bundle(tuple(order.layers), order.reader.unread())


def without_scenario_files(bundle: Bundle) -> Bundle:
    """The same game in less text. A file of scenarios stays only if another file changes one of them."""
    outlines = {name: outline(file) for name, file in bundle.files.items()}
    targets = {name for found in outlines.values() for name in found.targets}
    spare = {
        name for name, found in outlines.items() if found.tests is not None and not found.tests & targets
    }
    return Bundle(
        tuple(
            layer._replace(files=tuple(file for file in layer.files if file.name not in spare))
            for layer in bundle.layers
        )
    )


class _VariantOrder:
    """Puts each variant after those that it builds on."""

    def __init__(self, game: Head, given: list[Head], places: list[Path]) -> None:
        self.reader = Reader()
        self.layers: list[Layer] = [self.reader.layer(game)[0]]
        self._game = game
        self._given = given
        self._places = places
        self._seen: dict[str, Head] = {}
        self._waiting: list[str] = []

    def add(self, variant: Head) -> None:
        if self._is_new(variant):
            layer, builds_on = self.reader.layer(variant)
            self._waiting.append(variant.name)
            for file, name in builds_on:
                if message := self._add_dependency(name.text, variant):
                    self.reader.fault(file.diagnostic(name.within(file), message))
            self._waiting.pop()
            self.layers.append(layer)

    def _is_new(self, variant: Head) -> bool:
        header = variant.outline
        if header.name is None:
            self.reader.faults += variant.faults
        elif variant.base is None:
            message = (
                f"'{variant.name}' is a game, not a variant; a variant starts with 'variant NAME of GAME'"
            )
            self.reader.fault(variant.fault(header.name, message))
        elif variant.base != self._game.name:
            message = f"'{variant.name}' is a variant of '{variant.base}', not of '{self._game.name}'"
            self.reader.fault(variant.fault(header.base, message))
        elif (other := self._seen.get(variant.name)) is None:
            self._seen[variant.name] = variant
            if len(self._seen) > MOST_VARIANTS:
                self.reader.fault(variant.fault(header.name, f"over the limit of {MOST_VARIANTS} variants"))
                self.reader.raise_faults()
            return True
        elif not _same(variant, other):
            assert other.outline.name
            place = f"{other.file.path}:{other.outline.name.line}"
            message = f"another variant is called '{variant.name}', at {place}; rename one of them"
            self.reader.fault(variant.fault(header.name, message))
        return False

    def _add_dependency(self, name: str, dependent: Head) -> str | None:
        if name in self._waiting:
            circle = [*self._waiting[self._waiting.index(name) :], name]
            return f"these variants go round in a circle: {' builds on '.join(circle)}"
        folders = _variant_folders(self._game, self._places)
        candidates = chain(
            self._given,
            self._seen.values(),
            catalogue.heads_beside(name, dependent),
            catalogue.heads_named(name, folders),
        )
        for head in candidates:
            if head.name == name and (head.base == self._game.name or head.faults):
                self.add(head)
                return None
        near = [dependent.path.parent, *_variant_folders(self._game, self._places)]
        known = {*(head.name for head in self._given), *_names_in(near)} - {dependent.name}
        return f"there is no variant '{name}' of '{self._game.name}' to build on{did_you_mean(name, known)}"


def _same(one: Head, other: Head) -> bool:
    if one.outline.includes:
        return os.path.samefile(one.path, other.path)
    return one.file.text == other.file.text


def _several(given: _Given | Iterable[_Given]) -> list[_Given]:
    several = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return [_name_or_path(each) for each in several]


def _name_or_path(given: object) -> _Given:
    if not (isinstance(given, str | os.PathLike) and isinstance(os.fspath(given), str)):
        raise UsageError(f"a game, variant or folder is given by its name or path, not as {given!r:.40}")
    return given


def _is_name(text: str) -> bool:
    return text.replace("-", "_").isidentifier()


def _names_in(folders: Iterable[Path]) -> list[str]:
    return [name for folder in folders for name in catalogue.first_files_in(folder)]


def _variant_folders(game: Head, places: list[Path]) -> Iterator[Path]:
    """The caller's own files come before the shipped ones."""
    if not game.path.is_relative_to(catalogue.shipped_folders()[0]):
        yield from catalogue.variant_folders(game)
    yield from places
    for namesake in catalogue.games_named(game.name, places):
        yield from catalogue.variant_folders(namesake)


def _is_path(given: _Given) -> bool:
    """Whether the disk is asked before the known names are."""
    return os.path.exists(given) and not (isinstance(given, str) and _is_name(given))


def _find_source(given: _Given, places: list[Path]) -> Head:
    text = os.fspath(given)
    if _is_path(given):
        return _open(text)
    if _is_name(text):
        for game in catalogue.games_named(text, places):
            return game
        for variant in catalogue.heads_named(text, places):
            return variant
    if os.path.exists(text) and first_file(Path(text)):
        return _open(text)
    variants = _shipped_variants()
    matching = [name for name in variants if text in (name, name.partition("/")[2])]
    if len(matching) > 1:
        choices = " or ".join(f"'{name}'" for name in matching)
        raise not_found(text, f"more than one game has a variant '{text}'; write {choices}")
    if matching:
        return read_head(variants[matching[0]])
    if variant_of_game := _qualified_variant(text, places):
        return variant_of_game
    known = [*_names_in([*places, *catalogue.shipped_folders()]), *variants]
    return _open(text, "game or variant", [*known, *(name.partition("/")[2] for name in variants)])


def _find_base(variant: Head, places: list[Path]) -> Head:
    assert variant.base
    for game in catalogue.games_named(variant.base, places):
        return game
    suggestion = did_you_mean(variant.base, _names_in([*places, *catalogue.shipped_folders()]))
    advice = suggestion or "; load that game and give this file as its variant, or put it on the search path"
    fault = variant.fault(variant.outline.base, f"there is no game '{variant.base}'{advice}")
    raise RulesError([*variant.faults, fault])


def _find_variant(given: _Given, game: Head, places: list[Path]) -> Head:
    text = os.fspath(given)
    if _is_path(given):
        return _open(text)
    name = text.removeprefix(f"{game.name}/")
    if _is_name(name):
        for head in catalogue.heads_named(name, _variant_folders(game, places)):
            if head.base == game.name or head.faults:
                return head
    if variant_of_other := _qualified_variant(text, places):
        return variant_of_other
    if not os.path.exists(text):
        for qualified in _shipped_variants():
            other, _, bare = qualified.partition("/")
            if bare == text:
                raise not_found(text, f"'{text}' is a variant of '{other}', not of '{game.name}'")
    return _open(text, f"variant of '{game.name}'", _names_in(_variant_folders(game, places)))


def _qualified_variant(text: str, places: list[Path]) -> Head | None:
    """The variant that "game/variant" names."""
    game_name, _, name = text.partition("/")
    if not (_is_name(game_name) and _is_name(name)):
        return None
    games = catalogue.games_named(game_name, places)
    heads = catalogue.heads_named(name, chain.from_iterable(map(catalogue.variant_folders, games)))
    return next((head for head in heads if head.base == game_name), None)


def _shipped_variants() -> dict[str, Path]:
    """By "game/variant"."""
    root, examples = catalogue.shipped_folders()
    found = {
        f"{game}/{name}": path
        for game, first in catalogue.first_files_in(root).items()
        for name, path in catalogue.first_files_in(first.parent / "variants").items()
    }
    return found | {
        f"{head.base}/{head.name}": head.path for head in catalogue.heads_in(examples / "variants")
    }


def _open(text: str, kind: str = "", known: Iterable[str] = ()) -> Head:
    """Read what is at a path, or say what the caller may have meant."""
    path = Path(text)
    if text and (first := first_file(path)):
        return read_head(first)
    if text and os.path.isdir(path):
        inside = [str(path / first.relative_to(path)) for first in catalogue.first_files_in(path).values()]
        suggestion = f"; did you mean '{inside[0]}'?" if inside else ""
        raise not_found(text, f"this folder has no game.rules or variant.rules{suggestion}")
    try:
        near = [
            entry for entry in visible_entries(path.parent) if entry.suffix == SUFFIX or first_file(entry)
        ]
    except (OSError, ValueError):
        near = []
    spelt = {entry.name: str(entry) for entry in near}
    suggestion = did_you_mean(text, known)
    if f"{path.name}{SUFFIX}" in spelt:
        suggestion = f"; did you mean '{path}{SUFFIX}'?"
    elif not suggestion and (close := get_close_matches(path.name, spelt, n=1)):
        suggestion = f"; did you mean '{spelt[close[0]]}'?"
    raise not_found(text, f"there is no {kind} by this name, and no such file or folder{suggestion}")
