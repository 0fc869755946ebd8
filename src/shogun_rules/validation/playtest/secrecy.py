"""Two games that differ only in what a player cannot see must look the same to that player."""

from __future__ import annotations

from contextlib import suppress
from itertools import zip_longest
from random import Random

from shogun_rules.engine.api import CLOCK, Action, Event, Game, Input, inspect
from shogun_rules.engine.inspector.testing import Comparison, GameTester, ProbedRules
from shogun_rules.errors import IllegalAction, RulesError
from shogun_rules.validation.playtest.findings import IF_MEANT, Finding, cited
from shogun_rules.validation.playtest.mechanics import some_actions

_ANSWERS_TRIED = 8
_AUTOMATIC = ("phase", "clock_started", "chose")


def check_question(game: Game, player: str, rng: Random, *, as_for_bots: bool) -> None:
    """What a player is asked and told must follow from what they see.

    A bot's resample keeps what the player remembers, and so plays the game again to find that out.
    """
    if as_for_bots:
        other = game.resample(player, rng.getrandbits(63))
    else:
        other = GameTester(game).resample_by_sight(player, rng)
    if Comparison(game, other).have_same_seed():
        raise Finding("engine", "a resample keeps the real secrets", [cited(game, _source(game, player))])
    lately = max(0, inspect(game).history.event_count(player) - 5)
    if other.view(player) != game.view(player) or other.events(player, lately) != game.events(player, lately):
        here = cited(game, _source(game, player))
        raise Finding("engine", f"a resample changes {player}'s view or events", [here])
    tried = some_actions(game, player, rng)
    if difference := _difference_in_question(game, other, player, tried):
        what, source = difference
        message = (
            f"{what} depends on {_secret_to_blame(game, other, player, tried)}, which {player} cannot see"
        )
        raise Finding(
            "leak", message, [cited(game, source), cited(game, _source(game, player), "asked here")]
        )


def check_step(probed: ProbedRules, before: Game, step: Input, viewer: str | None, rng: Random) -> None:
    """A step that shows a viewer the same state, all the way through, must tell them nothing else."""
    games = real, other = before.copy(), GameTester(before).resample_by_sight(viewer, rng)
    if step.player != CLOCK and not _ask_the_same(real, other, step.player):
        return
    GameTester(other).take_luck_from(real)
    since, blocks = inspect(real).history.event_count(viewer), [inspect(game).block_token for game in games]
    try:
        seen = [probed.observations_during(game, step, viewer) for game in games]
    except (IllegalAction, RulesError):  # The step needed the real secrets.
        return
    in_block = [b is not None and b is inspect(g).block_token for b, g in zip(blocks, games, strict=True)]
    told = [game.events(viewer, since) for game in games]
    if real.over or other.over or in_block[0] != in_block[1] or _were_shown_secrets(real, *told):
        return
    if seen[0] == seen[1]:
        _compare_events(real, viewer, *told)
        if real.to_act != other.to_act and not in_block[0]:
            raise _who_is_asked(viewer, real, other)
        if viewer in real.to_act and viewer in other.to_act:
            _compare_next_question(real, other, viewer, rng)
    elif not in_block[0]:
        shorter, longer = sorted(range(2), key=lambda side: len(seen[side]))
        if seen[longer][: len(seen[shorter])] == seen[shorter] and _is_detour(
            games[shorter], games[longer], viewer
        ):
            raise _who_is_asked(viewer, games[shorter], games[longer])


def _compare_events(game: Game, viewer: str | None, told: list[Event], others: list[Event]) -> None:
    for pair in zip_longest(told, others):
        if pair[0] != pair[1]:
            odd = sorted(filter(None, pair), key=lambda event: event.kind in _AUTOMATIC)
            message = (
                f"the event '{odd[0].kind}' depends on something that {viewer or 'a spectator'} cannot see"
            )
            raise Finding("leak", f"{message}. {IF_MEANT}", [cited(game, e.source, "or else") for e in odd])


def _compare_next_question(game: Game, other: Game, player: str, rng: Random) -> None:
    if difference := _difference_in_question(game, other, player, some_actions(game, player, rng)):
        what, source = difference
        places = [cited(game, source), cited(other, _source(other, player), "or else")]
        raise Finding("leak", f"{what} depends on something that {player} cannot see", places)


def _is_detour(game: Game, other: Game, viewer: str | None) -> bool:
    """Whether a game has stopped at an extra question, on the way to where the other already stands."""

    def position(game: Game) -> object:
        tester = GameTester(game)
        return [tester.question_key(player) for player in game.to_act], tester.view_key(viewer)

    player = game.to_act[0]
    if not _ask_the_same(game, other, player):
        for action in game.actions(player)[-_ANSWERS_TRIED:]:
            with suppress(RulesError):
                (answered := game.copy()).apply(player, action)
                if position(answered) == position(other):
                    return True
    return False


def _who_is_asked(viewer: str | None, *games: Game) -> Finding:
    message = (
        f"who is asked next tells {viewer or 'a spectator'} a secret; always ask, and let the player pass"
    )
    return Finding("leak", message, [cited(game, _source(game, game.to_act[0]), "or else") for game in games])


def _ask_the_same(game: Game, other: Game, player: str) -> bool:
    return GameTester(game).question_key(player) == GameTester(other).question_key(player)


def _source(game: Game, player: str) -> str:
    return str(inspect(game).question(player).decision.at)


def _were_shown_secrets(game: Game, told: list[Event], others: list[Event]) -> bool:
    """By `reveal`, or by a roll or draw that came out differently."""
    reveals = set(map(str, inspect(game.rules).reveals))
    luck = [[event for event in events if event.kind in ("drew", "rolled")] for events in (told, others)]
    return luck[0] != luck[1] or any(event.source in reveals for event in told + others)


def _difference_in_question(
    game: Game, other: Game, player: str, tried: list[Action]
) -> tuple[str, str] | None:
    """What differs, and the `file:line` of it."""
    mine, theirs = game.prompt(player), other.prompt(player)
    assert mine and theirs
    if mine.source != theirs.source:
        return f"the question that {player} is asked", mine.source
    odd = set(game.actions(player)) ^ set(other.actions(player))
    for action in [*sorted(odd, key=str), *tried]:
        refusals = game.why_not(player, action), other.why_not(player, action)
        if refusals[0] != refusals[1]:
            what = "whether {} may play '{}'" if None in refusals else "the reason why {} may not play '{}'"
            return what.format(player, action), next(filter(None, refusals)).source
    for option, their_option in zip(mine.options, theirs.options, strict=True):
        if option != their_option:
            return f"the label or the place of '{option.action}'", _option_source(
                game, player, option.action.name
            )
    return None if mine == theirs else ("the wording of this question", mine.source)


def _option_source(game: Game, player: str, name: str) -> str:
    decision = inspect(game).question(player).decision
    names = [kind.name for kind in decision.action_kinds]
    return str(decision.option_positions[names.index(name)])


def _secret_to_blame(game: Game, other: Game, player: str, tried: list[Action]) -> str:
    """The hidden state that makes the difference, found by giving the resample each one's real value."""
    for name, blend in Comparison(game, other).blends(player):
        with suppress(RulesError):
            if not _difference_in_question(game, blend, player, tried):
                return f"the secret '{name}'"
    return "a secret"
