"""The table: one game, and all that a frontend would otherwise write around it."""

from __future__ import annotations

import json
import secrets
import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from attrs import evolve

from shogun_rules.engine.api import (
    CHANCE,
    Game,
    Json,
    LivePrompt,
    LiveView,
    checked_seed,
    digest,
    encoded,
    inspect,
    text_digest,
)
from shogun_rules.engine.saves import recordings as saves
from shogun_rules.errors import Error, RulesError, SaveError, UsageError, printable, require_type
from shogun_rules.lab.bots import make_bot
from shogun_rules.table import acts, journal
from shogun_rules.table.bots import BotMove, Bots, BotTurn, knowledge
from shogun_rules.table.clock import Clock
from shogun_rules.table.feeds import Feed
from shogun_rules.table.journal import Start, Step
from shogun_rules.table.seats import MAX_NAME_LENGTH, Seat, is_built_in

STAND_IN = "greedy"
"""The bot that finishes a turn whose time has run out."""
MOST_BOT_STEPS = 200_000
"""In one call of `run_bots`."""

Object = dict[str, Json]


class _Standing(NamedTuple):
    """The part of an update that does not depend on what the client has been told."""

    cursor: str
    members: str
    """As JSON text, without the braces."""


class Table:
    """People and bots at a game. Use it from one thread at a time, and change the game only through it.

    It does nothing by itself. After each act, and at `wake_at`, call `tick` and let the bots play. Then store
    the new steps of the `journal`, and send each client its `update` if that has a new cursor.

    `bots` and `names` are by player. A bot's name may import a module, so check one that a client sent.
    `turn_limit` is in seconds. `timed=False` ignores the rules' time limits. `seed` fixes the bots' luck.
    """

    def __init__(
        self,
        game: Game,
        bots: Mapping[str, str] | None = None,
        names: Mapping[str, str] | None = None,
        *,
        turn_limit: float | None = None,
        timed: bool = True,
        seed: int | None = None,
        clock: Callable[[], float] = time.time,
    ) -> None:
        require_type("game", game, Game)
        require_type("bots", bots, (Mapping, type(None)))
        require_type("names", names, (Mapping, type(None)))
        require_type("timed", timed, bool)
        if turn_limit is not None and not (type(turn_limit) in (int, float) and 0 < turn_limit < 1e9):
            raise UsageError(f"turn_limit is a number of seconds above 0, not {turn_limit!r:.40}")
        if not callable(clock):
            raise UsageError(f"clock is a function that gives the time, not {clock!r:.40}")
        bots, names, seed = bots or {}, names or {}, checked_seed(seed)
        self._game, self._now = game, clock
        for player in (*bots, *names):
            self._require_player(player)
        self._seats = {p: _seat(names.get(p, p[:MAX_NAME_LENGTH]), bots.get(p)) for p in game.players}
        seed = secrets.randbits(128) if seed is None else seed
        self._first_position = game.copy()
        turn_limit = None if turn_limit is None else float(turn_limit)
        undos = inspect(game).undos
        self._start = Start(
            journal.FORMAT, "", undos, dict(self._seats), turn_limit, timed, str(seed), clock()
        )
        self._journal: list[Step] = []
        self._moves: Counter[str] = Counter()
        self._bots = Bots(game, seed)
        self._clock = Clock(turn_limit, timed)
        self._clock.follow(game, self._start.at, new_block=True)
        self._feeds: dict[str | None, Feed] = {}
        self._standings: dict[tuple[str | None, bool], _Standing] = {}
        """Those made since the last step."""
        self._prompts = {player: LivePrompt(player) for player in game.players}
        self._before_last_step: dict[str | None, Game] = {}
        """By player. Without it, finding whether they may undo would play the history again."""

    @property
    def game(self) -> Game:
        """The game, to read. It holds every secret."""
        return self._game

    # Seats.

    @property
    def seats(self) -> Mapping[str, Seat]:
        """Each player's display name and bot."""
        return MappingProxyType(self._seats)

    def rename(self, player: str, name: str) -> None:
        self._require_player(player)
        self._take(Step("seat", self._now(), player, seat=Seat(name, self._seats[player].bot)))

    def set_bot(self, player: str, bot: str | None) -> None:
        """Let a bot take over from someone who leaves; or, with `None`, give the seat to a person."""
        self._require_player(player)
        self._take(Step("seat", self._now(), player, seat=_seat(self._seats[player].name, bot)))

    def _require_player(self, player: object) -> None:
        if player not in self._game.players:
            players = ", ".join(self._game.players)
            raise UsageError(f"{player!r:.100} is not in this game; the players are {players}")

    # What clients are told.

    def update(self, player: str | None, since: str | None = None, *, undoable: bool = False) -> Object:
        """All that the player's client is told, ready for JSON. `None` is a spectator.

        `since` is the `cursor` of the client's last update. An unknown one gets everything, as `None` does.

            cursor          Changes exactly when there is something new for this player.
            player, view    As in `Game.view`.
            events_from     How many of its events the client keeps. Undo can make that fewer than it has.
            events          The events after those.
            steps           For each step since, that the player could see: its `changes`, each with `path`,
                            `before` and `after`; and the `event_count` that it brought the story to.
            prompt          `Prompt.to_json()` with its `unavailable` options, or `None`. With `undoable`,
                            each option says whether it could be taken back, which takes longer.
            undo_token      For `undo`, or `None` if there is no step to take back.
            seats           By player: `name`, and `bot` or `None`.
            deadline        When the rules' time limit runs out, or `None`.
            turn_deadlines  By player, when their turn runs out.
            now             The time, in seconds since 1970 like the deadlines.
        """
        update: Object = json.loads(self.update_text(player, since, undoable=undoable))
        return update

    def update_text(self, player: str | None, since: str | None = None, *, undoable: bool = False) -> str:
        """The `update` as JSON text, which is quicker to get."""
        require_type("since", since, (str, type(None)))
        feed, standing = self._feed(player), self._standing(player, undoable)
        missed = feed.since(self._game, (since or "").partition("-")[0])
        return (
            f'{{"cursor":"{standing.cursor}","player":{encoded(player)},"view":{feed.view},'
            f'"events_from":{missed.events_from},"events":{missed.events},"steps":{missed.steps},'
            f'{standing.members},"now":{encoded(self._now())}}}'
        )

    def cursor(self, player: str | None, *, undoable: bool = False) -> str:
        """The `cursor` that an update would have now. A client that has it needs no update."""
        return self._standing(player, undoable).cursor

    def _standing(self, player: str | None, undoable: bool) -> _Standing:
        feed = self._feed(player)
        if (player, undoable) not in self._standings:
            rest = {
                "undo_token": self._undo_token(player),
                "seats": {name: {"name": seat.name, "bot": seat.bot} for name, seat in self._seats.items()},
                "deadline": self._clock.deadline,
                "turn_deadlines": self._clock.turn_deadlines,
            }
            members = f'"prompt":{self._prompt_text(player, undoable)},{encoded(rest)[1:-1]}'
            self._standings[player, undoable] = _Standing(f"{feed.mark}-{text_digest(members)}", members)
        return self._standings[player, undoable]

    def _feed(self, player: str | None) -> Feed:
        if player is not None:
            self._require_player(player)
        if player not in self._feeds:
            self._feeds[player] = Feed(self._game, player, self._before_last_step.get(player))
        return self._feeds[player]

    def _prompt_text(self, player: str | None, undoable: bool) -> str:
        game = self._game
        if player is None or self._seats[player].bot or player not in game.to_act:
            return "null"
        if undoable:
            return encoded(_prompt(game, player, undoable))
        self._prompts[player].follow(game, self._feed(player).mark)
        return self._prompts[player].text

    def _undo_token(self, player: str | None) -> str | None:
        if player is None or self._seats[player].bot or not self._feed(player).can_undo():
            return None
        return digest([player, self._moves[player]])

    # What people do.

    def act(self, player: str, tokens: str | Sequence[str], *, undo: int = 0) -> None:
        """Take the option with this token. Or take back `undo` steps and then take several, all or nothing.

        The tokens for such an act come from `preview`. Raises `IllegalAction`, with a `refusal`.
        """
        self._require_person(player)
        offered = self._on_offer(player, tokens) if isinstance(tokens, str) and type(undo) is int else None
        tokens = [tokens] if isinstance(tokens, str) else tokens
        actions = [offered] if offered and not undo else acts.actions_for(self._game, player, tokens, undo)
        if not actions:
            raise UsageError("an act needs a token")
        self._take(Step("act", self._now(), player, undo, tuple(map(str, actions))))

    def _on_offer(self, player: str, token: str) -> str | None:
        """The token's action, if an update has offered it since the last step. It needs no other check."""
        is_current = (player, False) in self._standings and player in self._game.to_act
        return self._prompts[player].actions.get(token) if is_current else None

    def preview(
        self, player: str, steps: Sequence[str] = (), *, undo: int = 0, undoable: bool = False
    ) -> Object:
        """Where an act would lead. It changes nothing, and shows no secret and no die.

        Each step is an option's token, or an action's text. Raises `IllegalAction` as `act` would.

        tokens  For `act`, with the same `undo`.
        final   Whether the last step would show something new. If so, the rest is as before that step.
        view    The player's view.
        changes From the present view to that one.
        events  What the player would be told of the steps.
        prompt  Their next question, or `None`. One of its tokens may be added to the act.
        """
        self._require_person(player)
        trial = acts.tried(self._game, player, steps, undo)
        history, view = inspect(self._game).history, trial.game.view(player)
        told = history.events_in_common(player, trial.game) if undo else history.event_count(player)
        return {
            "tokens": trial.tokens,
            "final": trial.final,
            "view": view,
            "changes": LiveView(self._game, player).follow(trial.game),
            "events": [event.to_json() for event in trial.game.events(player, told)],
            "prompt": None if trial.final else _prompt(trial.game, player, undoable),
        }

    def look_ahead(self, player: str, tokens: Sequence[str] = (), *, undo: int = 0) -> Game:
        """A copy of the game as `preview` tells of it, to draw for the player. It holds every secret."""
        self._require_person(player)
        return acts.tried(self._game, player, tokens, undo).game

    def draft(self, player: str) -> list[Object]:
        """The steps that the player could take back, oldest first, with `question`, `text` and `action`."""
        self._require_player(player)
        return acts.draft(self._game, player)

    def undo(self, player: str, token: str | None = None, *, steps: int = 1) -> None:
        """Take back the player's last steps. With the update's `undo_token`, a second click does nothing."""
        self._require_person(player)
        if type(steps) is not int or steps < 1:
            raise UsageError(f"'steps' is a number of steps to take back: 1 or more, not {steps!r:.40}")
        if token is not None and token != self._undo_token(player):
            raise acts.refused(self._game, "stale", "That undo is out of date: the game has moved on.")
        self._take(Step("act", self._now(), player, undo=steps))

    def _require_person(self, player: str) -> None:
        self._require_player(player)
        if self._seats[player].bot:
            raise acts.refused(self._game, "person", "A bot is playing this seat.")
        if self._clock.deadline is not None and self._now() >= self._clock.deadline:
            raise acts.refused(self._game, "stale", "Time has run out.")

    # The clock.

    @property
    def wake_at(self) -> float | None:
        """When `tick` next has something to do."""
        deadline = self._clock.deadline
        return min(self._running_turns().values(), default=None) if deadline is None else deadline

    @property
    def deadline(self) -> float | None:
        """When the running block's time runs out."""
        return self._clock.deadline

    def _running_turns(self) -> dict[str, float]:
        bots = self._bots_in_play()
        return {player: end for player, end in self._clock.turn_deadlines.items() if player not in bots}

    def tick(self) -> bool:
        """Act on the deadlines that have passed, and say whether there were any.

        A block whose time is up ends. A turn whose time is up is left to a bot to finish.
        """
        now = self._now()
        if self._clock.deadline is not None and now >= self._clock.deadline:
            self.expire()
            return True
        late = [player for player, end in self._running_turns().items() if now >= end]
        for player in late:
            self._take(Step("overdue", now, player))
        return bool(late)

    def expire(self) -> None:
        """End the timed block now. Raises `IllegalAction` if none is running."""
        self._take(Step("expire", self._now()))

    # Bots.

    @property
    def bot_to_act(self) -> bool:
        """Whether the game waits for a bot. If not, `bot_turn` has none to give."""
        return not self._bots_in_play().keys().isdisjoint(self._game.to_act)

    def bot_turn(self) -> BotTurn | None:
        """The next decision that a bot owes. Give the result of its `decide()` to `play`."""
        return self._bots.turn(self._bots_in_play())

    def play(self, move: BotMove) -> bool:
        """Make a bot's move, and say whether it was made.

        It is not if it has gone stale, or if it would leave a negotiation while others are talking.
        """
        require_type("move", move, BotMove)
        if not self._bots.accepts(move, self._bots_in_play()):
            return False
        self._take(Step("bot", self._now(), move.player, actions=(move.action,)))
        return True

    def is_public(self, move: BotMove) -> bool:
        """Whether a spectator would see something change, if the move were given to `play` now."""
        require_type("move", move, BotMove)
        if not self._bots.accepts(move, self._bots_in_play()):
            return False
        after = self._game.copy()
        after.apply(move.player, move.action)
        return knowledge(after, None) != knowledge(self._game, None)

    def run_bots(self, after_each: Callable[[], object] | None = None) -> None:
        """Let the bots play, here and now, until they wait for a person or the game is over."""
        for _ in range(MOST_BOT_STEPS):
            if (turn := self.bot_turn()) is None:
                return
            if self.play(turn.decide()) and after_each:
                after_each()
        raise Error(f"The bots have made {MOST_BOT_STEPS:,} decisions, and no end is in sight.")

    def _bots_in_play(self) -> dict[str, str]:
        seated = {player: seat.bot for player, seat in self._seats.items() if seat.bot}
        return dict.fromkeys([CHANCE, *self._clock.overdue], STAND_IN) | seated

    # Every change is a step of the journal, and is made here.

    def _take(self, step: Step) -> None:
        before_undo = self._game.copy() if step.undo and self._feeds else None
        if step.kind == "overdue":
            self._clock.overdue.add(step.player)
        elif step.seat:
            self._seats[step.player] = step.seat
        else:
            self._move(step)
        self._journal.append(step)
        self._standings.clear()
        for player, feed in list(self._feeds.items()):
            try:
                feed.follow(self._game, before_undo, self._before_last_step.get(player))
            except RulesError:  # The step stands. A fault in showing it is for `update` to report.
                del self._feeds[player]

    def _move(self, step: Step) -> None:
        game = self._game
        talked_out = self._bots.talked_out() if step.kind == "act" else {}
        with inspect(game).all_or_nothing():
            for _ in range(step.undo):
                acts.take_back(game, step.player)
            block = inspect(game).block_token
            before = None
            for action in step.actions:
                before = game.copy()
                game.apply(step.player, action)
            if step.kind == "expire":
                game.expire()
        if step.undo:
            self._before_last_step.clear()
        if before:
            self._before_last_step[step.player] = before
        self._moves[step.player] += 1
        new_block = inspect(game).block_token is not block
        self._bots.follow(step, talked_out, new_block=new_block)
        self._clock.follow(game, step.at, new_block=new_block, undone_by=step.player if step.undo else None)

    # Storage.

    def start(self) -> Object:
        """How the table began, ready for JSON. It holds every secret, and is as large as a save."""
        return journal.to_json(evolve(self._start, save=self._first_position.dumps(trusted=True)))

    def journal(self, since: int = 0) -> list[Object]:
        """Each change to the table so far, ready for JSON, without the first `since`. They hold secrets."""
        if type(since) is not int or since < 0:
            raise UsageError("'since' is the number of steps already read: 0 or more")
        return list(map(journal.to_json, self._journal[since:]))

    @classmethod
    def restore(
        cls,
        start: Object,
        steps: Iterable[Object] = (),
        *,
        trusted: bool = False,
        clock: Callable[[], float] = time.time,
    ) -> Table:
        """The table from its `start()` and `journal()`. Raises `SaveError`.

        Deadlines and tokens are as they were. `trusted` allows bots from modules, and lifts a save's limits.
        """
        require_type("steps", steps, Iterable)
        begun = journal.from_json(start, Start, "the table's start")
        game, place = saves.loads(begun.save, trusted=trusted), "the table's start"
        try:
            inspect(game).undos = begun.undos
            table = cls(
                game,
                {p: _stored_bot(seat.bot, trusted) for p, seat in begun.seats.items() if seat.bot},
                {p: seat.name for p, seat in begun.seats.items()},
                turn_limit=begun.turn_limit,
                timed=begun.timed,
                seed=int(begun.seed),
                clock=lambda: begun.at,
            )
            for number, fields in enumerate(steps, 1):
                place = f"step {number} of the table"
                step = journal.from_json(fields, Step, place)
                if step.kind != "expire" and (step.kind, step.player) != ("bot", CHANCE):
                    table._require_player(step.player)
                if step.seat and step.seat.bot:
                    make_bot(_stored_bot(step.seat.bot, trusted))
                table._take(step)
                if saves.is_overworked(game) and not trusted:
                    raise saves.overworked(place)
        except SaveError:
            raise
        except (Error, ValueError) as error:
            raise SaveError(printable(f"{place} does not fit the game: {error}")) from error
        table._now = clock
        return table

    def dumps(self) -> str:
        """The whole table as JSON text, for `Table.loads`. It holds every secret."""
        return json.dumps({"start": self.start(), "journal": self.journal()}, separators=(",", ":"))

    @classmethod
    def loads(
        cls, text: str | bytes, *, trusted: bool = False, clock: Callable[[], float] = time.time
    ) -> Table:
        """The table from its `dumps()`, as `restore` gives it."""
        return cls.restore(*journal.parsed(text, trusted), trusted=trusted, clock=clock)


def _prompt(game: Game, player: str, undoable: bool) -> Object | None:
    prompt = game.prompt(player, unavailable=True, undoable=undoable)
    return prompt.to_json() if prompt else None


def _seat(name: str, bot: str | None) -> Seat:
    if bot is not None:
        make_bot(bot)
    return Seat(name, bot)


def _stored_bot(name: str, trusted: bool) -> str:
    if not (trusted or is_built_in(name)):
        raise SaveError(f"the bot {name!r:.100} would import a module, which needs trusted=True")
    return name
