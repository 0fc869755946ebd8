"""The games and house rules that a host may pick, read afresh so that an author's saves count."""

from __future__ import annotations

from collections.abc import Sequence
from threading import RLock

from shogun_rules.adapters.protocol.lines import ProtocolError
from shogun_rules.adapters.protocol.registry import RulesRegistry
from shogun_rules.engine.api import Json, Rules, inspect
from shogun_rules.errors import RulesError, RulesNotFound, UsageError
from shogun_rules.server.refusals import Refused
from shogun_rules.server.requests import BOTS


class Catalogue:
    """`source` and `variants` are the rules that the server was started on, if any."""

    def __init__(
        self, source: str | None = None, variants: Sequence[str] = (), search_path: Sequence[str] = ()
    ) -> None:
        self._source, self._variants, self._search_path = source, variants, search_path
        self._registry = RulesRegistry(None, (), search_path)
        self._lock = RLock()
        self._mistake: RulesError | None = None
        self._read_again()
        if isinstance(self._mistake, RulesNotFound):
            raise self._mistake

    @property
    def mistake(self) -> str | None:
        """What was wrong with the author's files when they were last read."""
        return str(self._mistake) if self._mistake else None

    def _read_again(self) -> None:
        if self._source is not None or self._search_path:
            try:
                self._registry = RulesRegistry(self._source, self._variants, self._search_path)
                self._mistake = None
            except RulesError as error:
                self._registry.rules.cache_clear()
                self._mistake = error

    def listing(self) -> dict[str, Json]:
        with self._lock:
            self._read_again()
            served = self._registry.default
            games = [
                {
                    "name": name,
                    "title": found.game.outline.description or name,
                    "variants": [
                        {"name": variant, "description": head.outline.description}
                        for variant, head in found.variants.items()
                    ],
                }
                for name, found in self._registry.games().items()
            ]
            chosen = served and {
                "rules": served.name,
                "variants": list(served.variants),
                "digest": inspect(served).bundle.digest(),
            }
            return {"games": games, "served": chosen, "bots": BOTS, "mistake": self.mistake}

    def rules(self, name: str | None, variants: Sequence[str] | None) -> Rules:
        """Without `variants`, the served game has its served variants. One of those may stand for it."""
        with self._lock:
            self._read_again()
            if served := self._registry.default:
                if name in served.variants or (name in (None, served.name) and variants is None):
                    variants = list(dict.fromkeys([*served.variants, *(variants or ())]))
                name = served.name if name is None or name in served.variants else name
            try:
                if name is None:
                    raise ProtocolError("bad_request", "the request must name its 'rules'")
                return self._registry.rules(name, tuple(variants or ()))
            except RulesError as error:
                raise Refused("rules", str(error)) from None
            except (ProtocolError, UsageError) as error:
                if self.mistake:  # A file with a mistake may have lost its name.
                    raise Refused("rules", self.mistake) from None
                message = str(error).replace("'list'", "/api/games")
                raise Refused("bad_request", message[:1].upper() + message[1:]) from None
