"""Which bot is to move, and its thinking, which can be done away from the table."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from random import Random

from attrs import field, frozen

from shogun_rules.engine.api import CHANCE, Game, digest, inspect
from shogun_rules.lab.bots import decide, make_bot
from shogun_rules.table.journal import Step

MOST_TALK = 200
"""The steps that a bot takes in a negotiation before it waits for a person to do something that it sees."""


@frozen
class BotMove:
    """What a bot has decided, for `Table.play`."""

    player: str
    bot: str
    action: str
    token: str
    leaves: bool
    """Whether it ends the bot's part in a negotiation."""
    knew: str
    """In a negotiation, a digest of what the bot saw when it decided."""


@frozen
class BotTurn:
    """A decision that a bot owes. It has its own copy of the game, so any thread or process may `decide`."""

    player: str
    bot: str
    _game: Game = field(repr=False)
    _luck: str = field(repr=False)

    def decide(self) -> BotMove:
        """The bot's move. Raises `BotError` if that is not legal."""
        game, player, rng = self._game, self.player, Random(self._luck)
        if player == CHANCE:
            outcomes = game.actions(player)
            (action,) = rng.choices(outcomes, [float(outcome.probability or 0) for outcome in outcomes])
        else:
            action = decide(make_bot(self.bot), game, player, rng)
        token = inspect(game).token_for(player, action)
        if inspect(game).block_kind != "negotiate":
            return BotMove(player, self.bot, str(action), token, False, "")
        after = game.copy()
        after.apply(player, action)
        leaves = player not in after.to_act or inspect(after).block_token is not inspect(game).block_token
        return BotMove(player, self.bot, str(action), token, leaves, _knowledge(game, player))


class Bots:
    """The bots at one table.

    The first in seat order goes on until it has nothing more to do. If they took one step each in turn, the
    order of their public steps would tell how many secret ones each had taken.

    In a negotiation, a bot that would leave stays to answer what may yet be offered. It thinks again when it
    sees something new, and leaves once no person is talking and no other bot has more to say.
    """

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._steps: Counter[str] = Counter()
        self._talk: Counter[str] = Counter()
        self._resting: dict[str, str] = {}
        """The bots that would leave, each with what it knew when it chose to."""

    def turn(self, game: Game, bots: Mapping[str, str]) -> BotTurn | None:
        waiting = [player for player in game.to_act if player in bots]
        if inspect(game).block_kind == "negotiate":
            talking = [player for player in waiting if self._has_more_to_say(game, player)]
            waiting = talking if talking or len(waiting) < len(game.to_act) else waiting
        if not waiting:
            return None
        # A bot's luck follows its own steps, for a count of everyone's would hang on their secrets.
        player = waiting[0]
        return BotTurn(player, bots[player], game.copy(), f"{self._seed}:{player}:{self._steps[player]}")

    def _has_more_to_say(self, game: Game, player: str) -> bool:
        if self._talk[player] >= MOST_TALK:
            return False
        return player not in self._resting or self._resting[player] != _knowledge(game, player)

    def holds_back(self, game: Game, move: BotMove, bots: Collection[str]) -> bool:
        """Whether the bot stays in the negotiation for now, though this move would leave it."""
        if not move.leaves:
            return False
        self._resting[move.player] = move.knew
        return any(player not in bots or self._has_more_to_say(game, player) for player in game.to_act)

    def talked_out(self, game: Game) -> dict[str, str]:
        """What each bot that has said its most knows now."""
        return {
            player: _knowledge(game, player) for player, count in self._talk.items() if count >= MOST_TALK
        }

    def note(self, game: Game, step: Step, talked_out: Mapping[str, str]) -> None:
        """Count a step that has been taken. `talked_out` is from before it, if it was a person's."""
        if step.kind == "bot":
            self._steps[step.player] += 1
            self._talk[step.player] += inspect(game).block_kind == "negotiate"
        for player, knew in talked_out.items():
            if knew != _knowledge(game, player):
                del self._talk[player]

    def note_new_block(self) -> None:
        self._talk.clear()
        self._resting.clear()


def _knowledge(game: Game, player: str) -> str:
    return digest([game.view(player), inspect(game).history.event_count(player)])
