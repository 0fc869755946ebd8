"""An experiment, checked and complete: all that a worker needs in order to play any of its games."""

from __future__ import annotations

from collections.abc import Iterable
from hashlib import sha256
from typing import Literal, NamedTuple

from shogun_rules.engine.api import Game, Rules, checked_seed, inspect
from shogun_rules.errors import UsageError, require_type
from shogun_rules.lab.bots import Bot, make_bot
from shogun_rules.syntax.suggest import did_you_mean

MAX_DECISIONS = 100_000
DEFAULT_PLAYERS = 4
DEFAULT_GAMES = 200
DEFAULT_BOT = "greedy"

Engine = Literal["auto", "native", "python"]


class Setting(NamedTuple):
    """What the games of one batch share."""

    rules: Rules
    lineup: tuple[Bot, ...]
    """One bot for each seat, as they sit before the table has turned."""
    max_decisions: int
    roles: tuple[str, ...] = ()
    start: Game | None = None
    """If given, the games go on from here with fresh luck, and only their results are kept."""

    def seating(self, turn_of_table: int) -> dict[str, Bot]:
        players = inspect(self.rules).players(len(self.lineup))
        return {player: self.lineup[seat - turn_of_table] for seat, player in enumerate(players)}


class Plan(NamedTuple):
    sides: tuple[Rules, ...]
    """One ruleset, or the base and the variant. Each plays every seed."""
    games: int
    seed: int
    lineup: tuple[Bot, ...]
    """One bot for each seat, as they sit in the first game."""
    track: tuple[str, ...]
    max_decisions: int
    rows: bool
    saves: bool
    engine: Engine = "python"
    adapted: Bot | None = None
    """If given, it takes every seat under the last ruleset."""

    def seed_of(self, number: int) -> int:
        """A game's seed. It is hashed, so that runs share no games, and has 53 bits, to be exact in JSON."""
        return int.from_bytes(sha256(b"lab:%d:%d" % (self.seed, number)).digest()[:8]) >> 11

    def settings(self) -> list[Setting]:
        """One for each side. A role that only the other side has is left out."""
        settings = [
            Setting(
                rules, self.lineup, self.max_decisions, tuple(r for r in self.track if r in roles_of(rules))
            )
            for rules in self.sides
        ]
        if self.adapted:
            settings[-1] = settings[-1]._replace(lineup=(self.adapted,) * len(self.lineup))
        return settings


def whole_number(name: str, value: object, least: int) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or value.__index__() < least:
        raise UsageError(f"{name} is a whole number, {least} or more, not {value!r:.40}")
    return int(value.__index__())


def checked_run_seed(seed: object) -> int:
    checked = checked_seed(seed)
    if checked is None:
        raise UsageError("a seed is a whole number, not None")
    return checked


def lineup_for(
    sides: tuple[Rules, ...], players: int | None, bots: str | Bot | Iterable[str | Bot]
) -> tuple[Bot, ...]:
    """A bot for each seat. Without `players`, as near to four seats as the rules and the bots allow."""
    listed: list[object] = (
        [name.strip() for name in bots.split(",")]
        if isinstance(bots, str)
        else list(bots)
        if isinstance(bots, Iterable) and not isinstance(bots, Bot)
        else [bots]
    )
    if not listed:
        raise UsageError("name at least one bot")
    if players is None:
        counts = [count for count in sides[0].players if count in sides[-1].players]
        if not counts:
            raise UsageError("the two rulesets have no player count in common")
        players = min(counts, key=lambda count: abs(count - max(DEFAULT_PLAYERS, len(listed))))
    for rules in sides:
        seats = len(inspect(rules).players(players))
    if len(listed) > seats:
        raise UsageError(f"there are {len(listed)} bots for {seats} seats")
    return tuple(_bot(listed[seat % len(listed)]) for seat in range(seats))


def _bot(given: object) -> Bot:
    if isinstance(given, str):
        return make_bot(given)
    if isinstance(given, type) or not isinstance(given, Bot) or not isinstance(given.name, str):
        raise UsageError(f"a bot is a name, or an object with `name` and `choose(turn)`, not {given!r:.100}")
    return given


def roles_of(rules: Rules) -> list[str]:
    """The names of the state variables that hold one player."""
    declared = inspect(rules)
    return [
        name
        for name, variable in declared.variables.items()
        if not variable.index_tables
        and variable.type.kind == "row"
        and variable.type.table == declared.player_table
    ]


def checked_roles(sides: tuple[Rules, ...], track: str | Iterable[str]) -> tuple[str, ...]:
    require_type("track", track, (str, Iterable))
    names = [track] if isinstance(track, str) else list(track)
    known = list(dict.fromkeys(name for rules in sides for name in roles_of(rules)))
    for name in names:
        if name not in known:
            others = f"; these do: {', '.join(known)}" if known else "; this game has none that does"
            hint = did_you_mean(str(name)[:100], known) or others
            raise UsageError(f"cannot track {name!r:.100}: it is not state that holds one player{hint}")
    return tuple(dict.fromkeys(names))
