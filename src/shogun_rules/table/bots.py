"""Which bot is to move, and its thinking, which can be done away from the table."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from random import Random
from typing import NamedTuple

from attrs import field, frozen

from shogun_rules.engine.api import CHANCE, Game, digest, inspect
from shogun_rules.lab.bots import Bot, decide, make_bot
from shogun_rules.table.journal import Step

MOST_TALK = 200
"""The steps that a bot takes in a negotiation before it waits for a person to do something that it sees."""


class Moment(NamedTuple):
    """When a bot was asked. Others' steps in the same simultaneous block do not change it."""

    stage: int
    own_moves: int


@frozen
class Talk:
    """What the table must know of a move in a negotiation, where things change while a bot thinks."""

    token: str
    leaves: bool
    """Whether the move ends the bot's part."""
    knew: str
    """A digest of what the bot saw."""


@frozen
class BotMove:
    """What a bot has decided, for `Table.play`."""

    player: str
    action: str
    moment: Moment = field(repr=False)
    talk: Talk | None = field(repr=False)


@frozen
class BotTurn:
    """A decision that a bot owes. It has its own copy of the game, so any thread or process may `decide`."""

    player: str
    bot: str
    """The name that the seat gives it."""
    _thinker: Bot = field(repr=False)
    _game: Game = field(repr=False)
    _luck: str = field(repr=False)
    _moment: Moment = field(repr=False)

    def decide(self) -> BotMove:
        """The bot's move. Raises `BotError` if that is not legal."""
        game, player, rng = self._game, self.player, Random(self._luck)
        if player == CHANCE:
            outcomes = game.actions(player)
            (action,) = rng.choices(outcomes, [float(outcome.probability or 0) for outcome in outcomes])
        else:
            action = decide(self._thinker, game, player, rng)
        talk = None
        if inspect(game).block_kind == "negotiate":
            after = game.copy()
            after.apply(player, action)
            leaves = player not in after.to_act or inspect(after).block_token is not inspect(game).block_token
            talk = Talk(inspect(game).token_for(player, action), leaves, knowledge(game, player))
        return BotMove(player, str(action), self._moment, talk)


class Bots:
    """The bots at one table.

    The first in seat order goes on until it has nothing more to do. If they took one step each in turn, the
    order of their public steps would tell how many secret ones each had taken.

    In a negotiation, a bot that would leave stays to answer what may yet be offered. It thinks again when it
    sees something new, and leaves once no person is talking and no other bot has more to say.
    """

    def __init__(self, game: Game, seed: int) -> None:
        self._game, self._seed = game, seed
        self._made: dict[tuple[str, str], Bot] = {}
        """By player and name. A bot may remember things, so each seat keeps its own."""
        self._stage = 0
        self._moves: Counter[str] = Counter()
        self._talk: Counter[str] = Counter()
        self._resting: dict[str, str] = {}
        """The bots that would leave, each with what it knew when it chose to."""

    def turn(self, bots: Mapping[str, str]) -> BotTurn | None:
        game = self._game
        waiting = [player for player in game.to_act if player in bots]
        if inspect(game).block_kind == "negotiate":
            talker = next(filter(self._has_more_to_say, waiting), None)
            waiting = [talker] if talker else waiting if len(waiting) == len(game.to_act) else []
        if not waiting:
            return None
        player = waiting[0]
        if (key := (player, bots[player])) not in self._made:
            self._made[key] = make_bot(bots[player])
        # A bot's luck follows its own steps, for a count of everyone's would hang on their secrets.
        luck = f"{self._seed}:{player}:{self._moves[player]}"
        return BotTurn(player, bots[player], self._made[key], game.copy(), luck, self._moment(player))

    def accepts(self, move: BotMove, bots: Collection[str]) -> bool:
        """Whether the move still answers what its bot saw, and does not leave others talking."""
        game, player, talk = self._game, move.player, move.talk
        if player not in bots or move.moment != self._moment(player):
            return False
        if game.why_not(player, move.action, talk.token if talk else None):
            return False
        if talk and talk.leaves:
            self._resting[player] = talk.knew
            return not any(other not in bots or self._has_more_to_say(other) for other in game.to_act)
        return True

    def _moment(self, player: str) -> Moment:
        return Moment(self._stage, self._moves[player])

    def _has_more_to_say(self, player: str) -> bool:
        if self._talk[player] >= MOST_TALK:
            return False
        return player not in self._resting or self._resting[player] != knowledge(self._game, player)

    def talked_out(self) -> dict[str, str]:
        """What each bot that has said its most knows now."""
        return {p: knowledge(self._game, p) for p, count in self._talk.items() if count >= MOST_TALK}

    def follow(self, step: Step, talked_out: Mapping[str, str], *, new_block: bool) -> None:
        """Take note of a step. `talked_out` is from before it, if it was a person's."""
        kind = inspect(self._game).block_kind
        self._moves[step.player] += 1
        self._talk[step.player] += step.kind == "bot" and kind == "negotiate"
        for player, knew in talked_out.items():
            if knew != knowledge(self._game, player):
                del self._talk[player]
        if new_block or kind is None:
            self._stage += 1
            self._talk.clear()
            self._resting.clear()


def knowledge(game: Game, player: str | None) -> str:
    """A digest that changes when the player sees something new."""
    return digest([game.view(player), inspect(game).history.event_count(player)])
