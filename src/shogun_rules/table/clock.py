"""The deadlines: of a block that the rules time, and of each turn."""

from __future__ import annotations

from shogun_rules.engine.api import Game, inspect


class Clock:
    """It follows only what is public, so a secret step moves no deadline. Times are seconds since 1970."""

    def __init__(self, turn_limit: float | None, timed: bool) -> None:
        self._turn_limit, self._timed = turn_limit, timed
        self.deadline: float | None = None
        """When the running block's time runs out."""
        self.turn_deadlines: dict[str, float] = {}
        """When the turn of each player to act runs out."""
        self.overdue: set[str] = set()
        """The players whose turn has run out."""
        self._last_turns: dict[str, float] = {}
        self._stage: object = None

    def follow(self, game: Game, now: float, *, new_block: bool, undone_by: str | None = None) -> None:
        """Start and stop the clocks after a step."""
        limit, stage = game.time_limit, (game.round, game.phase, inspect(game).block_kind)
        if new_block or limit is None:
            self.deadline = now + limit if limit is not None and self._timed else None
        if new_block or stage != self._stage:
            self.turn_deadlines, self.overdue, self._stage = {}, set(), stage
        if self._turn_limit is None or self.deadline is not None:
            return
        # Undo goes back into the old turn, or it would win time.
        running = self.turn_deadlines | {p: t for p, t in self._last_turns.items() if p == undone_by}
        fresh = now + self._turn_limit
        self.turn_deadlines = {p: running.get(p, fresh) for p in game.to_act if p in game.players}
        self._last_turns |= self.turn_deadlines
        self.overdue &= self.turn_deadlines.keys()
