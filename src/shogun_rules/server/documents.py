"""The rulebook and the replay of a table, each as one page."""

from __future__ import annotations

import asyncio

from shogun_rules.engine.api import Rules
from shogun_rules.engine.saves import recordings as saves
from shogun_rules.errors import Error
from shogun_rules.render.replay import Replay, Viewer
from shogun_rules.render.replay_page import replay_page
from shogun_rules.render.rulebook import rulebook
from shogun_rules.render.rulebook.html import as_html
from shogun_rules.server.refusals import FAULT, Refused
from shogun_rules.server.workers import Job, Workers

_MOST_KEPT = 24


class Documents:
    """Each takes seconds to write. So a worker writes it, and the latest are kept."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._pages: dict[Job[str | None], str] = {}
        self._writing = asyncio.Lock()
        """One at a time, which leaves the other workers to the bots."""

    async def page(self, job: Job[str | None]) -> str:
        if job not in self._pages:
            async with self._writing:
                if job not in self._pages:
                    await self._write(job)
        return self._pages[job]

    async def _write(self, job: Job[str | None]) -> None:
        page = await self._workers.run(job)
        if page is None:
            raise Refused("fault", FAULT)
        self._pages[job] = page
        if len(self._pages) > _MOST_KEPT:
            del self._pages[next(iter(self._pages))]


def rulebook_html(rules: Rules) -> str | None:
    """`None` if the rules meet a fault."""
    try:
        return as_html(rulebook(rules), rules)
    except Error:
        return None


def replay_html(save: str, player: str | None) -> str | None:
    """The game as the player saw it, or `None` if the rules meet a fault."""
    try:
        return replay_page(Replay(saves.read(save, trusted=True), Viewer(player)))
    except Error:
        return None
