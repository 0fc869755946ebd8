"""One table, with its talk and its audience."""

from __future__ import annotations

import json
import logging
from collections.abc import Callable, Sequence
from functools import partial

from attrs import asdict

from shogun_rules.engine.api import Json, inspect
from shogun_rules.errors import Error, IllegalAction, UsageError
from shogun_rules.server.documents import replay_html, rulebook_html
from shogun_rules.server.limits import MAX_STEPS
from shogun_rules.server.refusals import FAULT, Refused
from shogun_rules.server.requests import BOTS, Fields
from shogun_rules.server.shard.audience import Audience
from shogun_rules.server.shard.messages import Caller, Outcome, Status
from shogun_rules.server.shard.talk import Talk
from shogun_rules.server.store import Record
from shogun_rules.server.workers import Job
from shogun_rules.table import BotMove, BotTurn, Table

_log = logging.getLogger(__name__)


class Sitting:
    """Use it from one thread at a time, and through `outcome_of`. Only `decide` may run beside the rest."""

    def __init__(self, record: Record, callers: Sequence[Caller]) -> None:
        """`callers` were connected when the table was last put down. Their next update tells everything."""
        self._table = table = Table.restore(record.start, record.steps, trusted=True)
        # Undo needs the same analysis of secrets. It may take seconds, which the first click should not.
        _ = inspect(table.game.rules).hides_choices
        self._talk = Talk(table.game.players, record.talk)
        self._audience = Audience(table, self._talk)
        for caller in callers:
            self._audience.add(caller, talk_read=len(record.talk))
        self._steps_handed_over, self._lines_handed_over = len(record.steps), len(record.talk)
        self._turn: BotTurn | None = None

    def outcome_of(self, work: Callable[[Sitting], object]) -> Outcome:
        result, refused, was_stuck = None, None, self._audience.stuck
        try:
            result = work(self)
        except Exception as error:
            refused = self._refusal_for(error)
        steps = list(enumerate(self._table.journal(self._steps_handed_over), self._steps_handed_over))
        talk = list(enumerate(self._talk.lines[self._lines_handed_over :], self._lines_handed_over))
        self._steps_handed_over += len(steps)
        self._lines_handed_over += len(talk)
        news = list(self._audience.news()) if steps or talk or self._audience.stuck != was_stuck else []
        return Outcome(result, refused, self.status(), steps, talk, news)

    def _refusal_for(self, error: Exception) -> Refused:
        if isinstance(error, Refused):
            return error
        if isinstance(error, IllegalAction):
            return Refused(**asdict(error.refusal)) if error.refusal else Refused("refused", str(error))
        if isinstance(error, UsageError):
            return Refused("bad_request", str(error))
        if not isinstance(error, Error):
            _log.exception("A table met an error.")
        self._audience.fault = str(error) or repr(error)
        return Refused("fault", FAULT)

    def status(self) -> Status:
        table, game = self._table, self._table.game
        seated = {player: {"name": seat.name, "bot": seat.bot} for player, seat in table.seats.items()}
        summary = {"fault": self._audience.fault, "round": game.round, "phase": game.phase, "seated": seated}
        return Status(game.over, table.wake_at, table.bot_to_act, summary)

    # What clients ask.

    def join(self, caller: Caller, cursor: str | None) -> tuple[Json, str | None]:
        """The art of the picture, if one is wanted, and the first update."""
        self._audience.add(caller, cursor)
        display = self._audience.display_of(caller.id)
        return display and display.art(), self._audience.news_for(caller.id)

    def leave(self, caller_id: int) -> None:
        self._audience.remove(caller_id)

    def update(self, player: str | None, since: str | None) -> str:
        return self._audience.update(player, since)

    def command(self, player: str, name: str, fields: Fields, caller_id: int | None) -> Json:
        """Carry out one of `requests.COMMANDS`. Those that change something return `None`."""
        table, undo = self._table, fields.get("undo", 0)
        self._require_room_for_steps()
        match name:
            case "preview":
                return self._preview(player, fields.get("tokens", ()), undo, caller_id)
            case "draft":
                return {"steps": table.draft(player)}
            case "act":
                if ("token" in fields) == ("tokens" in fields):
                    raise Refused("bad_request", "An act has a 'token', or a list of 'tokens'.")
                table.act(player, fields["token"] if "token" in fields else fields["tokens"], undo=undo)
                self._audience.stuck = False
            case "undo":
                table.undo(player, fields.get("token"))
                self._audience.stuck = False
            case "talk":
                self._talk.say(player, fields["text"], fields.get("to"))
            case "rename":
                table.rename(player, fields["name"])
            case "leave":
                table.set_bot(player, fields.get("bot", BOTS[0]))
            case "return":
                table.set_bot(player, None)
        return None

    def _preview(self, player: str, tokens: Sequence[str], undo: int, caller_id: int | None) -> Json:
        preview = self._table.preview(player, tokens, undo=undo)
        if caller_id is not None and (display := self._audience.display_of(caller_id)):
            preview["picture"] = json.loads(
                display.changes(self._table.look_ahead(player, tokens, undo=undo))
            )
        return preview

    def _require_room_for_steps(self) -> None:
        if self._steps_handed_over >= MAX_STEPS:
            raise Refused("limit", f"A table takes at most {MAX_STEPS:,} steps.")

    def rulebook(self) -> Job[str | None]:
        return Job.of(partial(rulebook_html, self._table.game.rules))

    def replay(self, player: str | None) -> Job[str | None]:
        if not self._table.game.over:
            raise Refused("game_over", "The replay opens when the game is over.")
        return Job.of(partial(replay_html, self._table.game.dumps(trusted=True), player))

    # Bots and the clock.

    def next_turn(self) -> Job[BotMove] | bool:
        """Whether a bot owes a decision, for `decide`. One that searches gives its thinking as a job."""
        self._turn = turn = self._table.bot_turn()
        return Job.of(turn.decide) if turn and turn.bot == "ismcts" else turn is not None

    def decide(self) -> BotMove:
        assert self._turn
        return self._turn.decide()

    def is_public(self, move: BotMove) -> bool:
        return self._table.is_public(move)

    def play(self, move: BotMove) -> None:
        self._require_room_for_steps()
        if self._table.play(move):
            self._audience.stuck = False

    def tick(self) -> None:
        if self._table.tick():
            self._audience.stuck = False

    def stop(self, fault: str | None) -> None:
        """Tell everyone that the game cannot go on. Without a new `fault`, the latest is the cause."""
        self._audience.stuck = True
        self._audience.fault = fault or self._audience.fault
