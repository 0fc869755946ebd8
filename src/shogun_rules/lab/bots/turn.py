"""What a bot is given, and how its answer is taken."""

from __future__ import annotations

from random import Random
from typing import Any, Protocol, runtime_checkable

from shogun_rules.engine.api import CHANCE, Action, Event, Game, Prompt, Rules, inspect
from shogun_rules.errors import Error, UsageError, printable, require_type


class BotError(Error):
    """A bot gave an answer that is not a legal action."""


class Turn:
    """One decision, as its player may know it. It is good only until `choose` returns."""

    __slots__ = ("_game", "actions", "player", "rng")

    def __init__(self, game: Game, player: str, rng: Random) -> None:
        self._game = game
        self.player = player
        self.actions = game.actions(player)
        self.rng = rng

    @property
    def rules(self) -> Rules:
        return self._game.rules

    @property
    def prompt(self) -> Prompt:
        prompt = self._game.prompt(self.player)
        if prompt is None:
            raise UsageError("This turn is over")
        return prompt

    @property
    def view(self) -> dict[str, Any]:
        return self._game.view(self.player)

    @property
    def events(self) -> list[Event]:
        return self._game.events(self.player)

    @property
    def ratings(self) -> list[int] | None:
        """The hints' rating of each of `actions`, or `None` if this decision has no hint."""
        return inspect(self._game).ratings(self.player)

    def resample(self) -> Game:
        """A game to play on: it looks the same to the player, with its secrets and luck drawn from `rng`."""
        return self._game.resample(self.player, self.rng.getrandbits(63))


@runtime_checkable
class Bot(Protocol):
    """Any object with a `name` and a `choose`. Take all luck from `turn.rng`, and games will repeat."""

    @property
    def name(self) -> str: ...

    def choose(self, turn: Turn) -> Action: ...


def decide(bot: Bot, game: Game, player: str, rng: Random) -> Action:
    """The bot's action for the player, not yet applied. Raises `BotError` if it is not legal."""
    require_type("game", game, Game)
    require_type("rng", rng, Random)
    if isinstance(bot, type) or not hasattr(bot, "choose"):
        raise UsageError(
            f"bot must be an object with `choose(turn)`, as `make_bot` returns, not {bot!r:.100}"
        )
    turn = Turn(game, player, rng)
    legal = turn.actions
    if not legal:
        raise UsageError(f"{player} has nothing to decide now")
    if player == CHANCE:
        raise UsageError("A bot cannot act for chance: draw an outcome by its probability")
    answer: object = bot.choose(turn)
    for action in legal:
        if action is answer:
            return action
    for action in legal:
        if isinstance(answer, Action | str) and answer in (action, str(action)):
            return action
    reason = game.why_not(player, answer) if isinstance(answer, Action | str) else None
    raise BotError(
        printable(
            f"The bot '{bot.name}' chose {answer!r:.100} for {player}, which is not legal: "
            f"{reason or 'choose must return one of turn.actions'}"
        )
    )
