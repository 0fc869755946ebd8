"""Two games that differ only in what a player cannot see must look the same to that player."""

from __future__ import annotations

from contextlib import suppress
from itertools import zip_longest
from random import Random

from shogun_rules.compiler.primitives import Fault
from shogun_rules.compiler.program import ASKED, DRAWS, SEED, Frame, State
from shogun_rules.engine import inspection, records
from shogun_rules.engine.actions import Action
from shogun_rules.engine.events import Event
from shogun_rules.engine.game import Game
from shogun_rules.engine.records import CLOCK, Input
from shogun_rules.engine.secrecy import views
from shogun_rules.errors import IllegalAction, RulesError
from shogun_rules.validation.playtest.findings import Finding, cited
from shogun_rules.validation.playtest.listening import IF_MEANT
from shogun_rules.validation.playtest.mechanics import some_actions
from shogun_rules.validation.probes import Probes

_ANSWERS_TRIED = 8
_AUTOMATIC = ("phase", "clock_started", "chose")


def check_question(game: Game, player: str, rng: Random) -> None:
    """What a player is asked and told must follow from what they see."""
    other = game.resample(player, rng.getrandbits(63))
    if inspection.workings(other)[1][SEED] == inspection.workings(game)[1][SEED]:
        raise Finding("engine", "a resample keeps the real secrets", [cited(game, _source(game, player))])
    lately = max(0, records.event_count(game, player) - 5)
    if other.view(player) != game.view(player) or other.events(player, lately) != game.events(player, lately):
        here = cited(game, _source(game, player))
        raise Finding("engine", f"a resample changes {player}'s view or events", [here])
    tried = some_actions(game, player, rng)
    if difference := _difference_in_question(game, other, player, tried):
        what, source = difference
        message = (
            f"{what} depends on {_telling_secret(game, other, player, tried)}, which {player} cannot see"
        )
        raise Finding(
            "leak", message, [cited(game, source), cited(game, _source(game, player), "asked here")]
        )


def check_step(probes: Probes, before: Game, step: Input, viewer: str | None, rng: Random) -> None:
    """A step that shows a viewer the same state, all the way through, must tell them nothing else."""
    games = real, other = before.copy(), before.resample(viewer, rng.getrandbits(63))
    if step.player != CLOCK and _frame(real, step.player) != _frame(other, step.player):
        return
    (_, s), (_, twin) = map(inspection.workings, games)
    twin[SEED], twin[DRAWS] = s[SEED], s[DRAWS]
    since, blocks = records.event_count(real, viewer), list(map(inspection.running_block, games))
    try:
        seen = [_states_seen(probes, game, step, viewer) for game in games]
    except (IllegalAction, RulesError):  # The step needed the real secrets.
        return
    in_block = [
        b is not None and b is inspection.running_block(g) for b, g in zip(blocks, games, strict=True)
    ]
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

    def standing(game: Game) -> object:
        machine, s = inspection.workings(game)
        return [_frame(game, player) for player in game.to_act], views.observed(
            machine, s, machine.seat(viewer)
        )

    player = game.to_act[0]
    if _frame(game, player) != _frame(other, player):
        for action in game.actions(player)[-_ANSWERS_TRIED:]:
            with suppress(RulesError):
                (answered := game.copy()).apply(player, action)
                if standing(answered) == standing(other):
                    return True
    return False


def _who_is_asked(viewer: str | None, *games: Game) -> Finding:
    message = (
        f"who is asked next tells {viewer or 'a spectator'} a secret; always ask, and let the player pass"
    )
    return Finding("leak", message, [cited(game, _source(game, game.to_act[0]), "or else") for game in games])


def _frame(game: Game, player: str) -> Frame:
    machine, s = inspection.workings(game)
    asked = machine.asked(s, machine.seat(player))
    return asked[1] if asked else ()


def _source(game: Game, player: str) -> str:
    return str(inspection.program_of(game.rules).points[inspection.question(game, player)[0]].line.at)


def _states_seen(probes: Probes, game: Game, step: Input, viewer: str | None) -> list[object]:
    machine, s = inspection.workings(game)
    seat = machine.seat(viewer)
    seen: list[object] = [views.observed(machine, s, seat)]

    def on_write(midway: State) -> None:
        if (now := views.observed(machine, midway, seat)) != seen[-1]:
            seen.append(now)

    with probes.watching(on_write):
        step.give_to(game)
    return seen


def _were_shown_secrets(game: Game, told: list[Event], others: list[Event]) -> bool:
    """By `reveal`, or by a roll or draw that came out differently."""
    reveals = {str(site.line.at) for site in inspection.program_of(game.rules).events if site.reveals}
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
    for option, twin in zip(mine.options, theirs.options, strict=True):
        if option != twin:
            return f"the label or the place of '{option.action}'", _option_source(
                game, player, option.action.name
            )
    return None if mine == theirs else ("the wording of this question", mine.source)


def _option_source(game: Game, player: str, name: str) -> str:
    decision = inspection.program_of(game.rules).points[inspection.question(game, player)[0]].decision
    assert decision
    return next(str(option.at) for option in decision.options if option.family.name == name)


def _telling_secret(game: Game, other: Game, player: str, tried: list[Action]) -> str:
    """The hidden state that makes the difference, found by giving the resample each one's real value."""
    (machine, s), mended = inspection.workings(game), other.copy()
    twin, frame = inspection.workings(mended)[1], _frame(mended, player)
    for variable in machine.program.variables:
        cells = slice(variable.first_slot, variable.first_slot + variable.cell_count)
        if twin[cells] != s[cells]:
            twin[cells] = s[cells]
            with suppress(RulesError, Fault, TypeError):
                twin[ASKED] = machine.seat(player), frame, machine.options(twin, frame)
                if not _difference_in_question(game, mended, player, tried):
                    return f"the secret '{variable.name}'"
    return "a secret"
