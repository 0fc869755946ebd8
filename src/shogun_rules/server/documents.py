"""The rulebook and the replay of a table, each as one page."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Hashable
from functools import partial

from shogun_rules.engine.api import Game, Rules
from shogun_rules.engine.saves import recordings as saves
from shogun_rules.errors import Error
from shogun_rules.render.replay import Replay, Viewer
from shogun_rules.render.replay_page import replay_page
from shogun_rules.render.rulebook import rulebook
from shogun_rules.render.rulebook.html import as_html
from shogun_rules.server.refusals import Refused
from shogun_rules.server.sitting import FAULT
from shogun_rules.server.workers import Workers

_MOST_KEPT = 24


class Documents:
    """Each takes seconds to write. So another process writes it, and the latest are kept."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._pages: dict[Hashable, str] = {}
        self._writing = asyncio.Lock()
        """One at a time, which leaves the other processes to the bots."""

    async def rulebook(self, rules: Rules) -> str:
        return await self._page(rules, partial(_rulebook, rules))

    async def replay(self, game: Game, player: str | None) -> str:
        """The game as the player saw it."""
        save = await self._workers.in_thread(partial(game.dumps, trusted=True))
        return await self._page((save, player), partial(_replay, save, player))

    async def _page(self, key: Hashable, write: Callable[[], str]) -> str:
        if key not in self._pages:
            async with self._writing:
                if key not in self._pages:
                    await self._write(key, write)
        return self._pages[key]

    async def _write(self, key: Hashable, write: Callable[[], str]) -> None:
        page = await self._workers.in_process(partial(_unless_faulty, write))
        if page is None:
            raise Refused("fault", FAULT)
        self._pages[key] = page
        if len(self._pages) > _MOST_KEPT:
            del self._pages[next(iter(self._pages))]


def _unless_faulty(write: Callable[[], str]) -> str | None:
    try:
        return write()
    except Error:
        return None


def _rulebook(rules: Rules) -> str:
    return as_html(rulebook(rules), rules)


def _replay(save: str, player: str | None) -> str:
    return replay_page(Replay(saves.read(save, trusted=True), Viewer(player)))
