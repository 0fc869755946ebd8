"""The rules that a request may name. A name is only ever looked up in a listing, and never used as a path."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, TypeVar

from shogun_rules.adapters.protocol.lines import ProtocolError
from shogun_rules.engine.api import Rules, load
from shogun_rules.errors import RulesError
from shogun_rules.sources import catalogue
from shogun_rules.sources.finding import gather
from shogun_rules.sources.including import Head, first_file, read_head
from shogun_rules.syntax.suggest import did_you_mean

T = TypeVar("T")


class RegisteredGame(NamedTuple):
    game: Head
    variants: dict[str, Head]


class RulesRegistry:
    """The default rules, whatever is on the search path, and the shipped games, in that order."""

    def __init__(
        self, source: str | None = None, variants: Sequence[str] = (), search_path: Sequence[str] = ()
    ) -> None:
        self._places = [Path(place) for place in search_path]
        layers = () if source is None else gather(source, variants, search_path).layers
        self._default_files = [Path(layer.files[0].path) for layer in layers]
        self.rules = lru_cache(maxsize=256)(self._load)
        self.default = self.rules(None, ()) if layers else None

    def games(self) -> dict[str, RegisteredGame]:
        heads = [
            *_heads([*self._default_files, *filter(None, map(first_file, self._places))]),
            *_heads_on([*self._places, *catalogue.shipped_folders()]),
        ]
        games: dict[str, RegisteredGame] = {}
        for game in (head for head in heads if head.base is None):
            variants = games.setdefault(game.name, RegisteredGame(game, {})).variants
            for head in (*heads, *_heads_on(catalogue.variant_folders(game))):
                if head.base == game.name:
                    variants.setdefault(head.name, head)
        return games

    def _load(self, name: str | None, variants: tuple[str, ...]) -> Rules:
        if name is None and not self._default_files:
            raise ProtocolError(
                "bad_request", "name the 'rules', or give a default with 'shogun-rules protocol RULES'"
            )
        files = self._default_files if name is None else []
        offer = _named(read_head(files[0]).name if name is None else name, self.games(), "game")
        added = [_named(v, offer.variants, f"variant of '{offer.game.name}' called").path for v in variants]
        return load(offer.game.path, [*files[1:], *added], self._places)


def _named(name: str, known: Mapping[str, T], kind: str) -> T:
    if name not in known:
        hint = did_you_mean(name[:100], known) or "; a request takes the names that 'list' gives, and no path"
        raise ProtocolError("not_found", f"there is no {kind} {name!r:.100}{hint}")
    return known[name]


def _heads_on(folders: Iterable[Path]) -> Iterator[Head]:
    return _heads(path for folder in folders for path in catalogue.first_files_in(folder).values())


def _heads(paths: Iterable[Path]) -> Iterator[Head]:
    """The heading of each file that is a game or a variant. Other files are skipped."""
    for path in paths:
        with suppress(RulesError):
            if (head := read_head(path)).outline.name:
                yield head
