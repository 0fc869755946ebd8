"""Two games that differ only in what a player cannot see must look the same to that player."""

from __future__ import annotations

from contextlib import suppress
from itertools import zip_longest
from random import Random

from shogun_rules.compiler.primitives import Fault
from shogun_rules.compiler.program import ASKED, DRAWS, SEED, Frame, State
from shogun_rules.engine import inspection, views
from shogun_rules.engine.actions import Action
from shogun_rules.engine.events import Event
from shogun_rules.engine.game import Game
from shogun_rules.engine.inspection import CLOCK, Input
from shogun_rules.engine.machine import Machine
from shogun_rules.errors import IllegalAction, RulesError
from shogun_rules.validation.playtest.findings import Finding, along, cited
from shogun_rules.validation.playtest.mechanics import some_actions
from shogun_rules.validation.probes import Probes, Words, running_lines

_AUTOMATIC = ("phase", "clock_started", "chose")
_IF_MEANT = "If it is meant to be told, say 'reveal' in place of 'announce'"


def told_secret(
    machine: Machine, s: State, audience: int, secrets: tuple[str, ...], words: Words
) -> Finding | None:
    """An event must read the same when what its audience cannot see is taken away."""
    for name in secrets:
        for seat in (*machine.seats, None):
            if audience & machine.viewer(seat):
                with suppress(Fault, TypeError, IndexError, ZeroDivisionError):
                    if words(views.masked(machine, s, seat, machine.cells.of[name])) == words(s):
                        continue
                who = "a spectator" if seat is None else machine.names[seat]
                message = f"this tells {who} of '{name}', which is hidden from them. {_IF_MEANT}"
                return Finding("leak", message, along(running_lines(machine)))
    return None


def check_question(game: Game, player: str, rng: Random) -> None:
    """What a player is asked and told must follow from what they see."""
    other = game.resample(player, rng.getrandbits(63))
    lately = max(0, inspection.event_count(game, player) - 5)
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
    since, blocks = inspection.event_count(real, viewer), list(map(inspection.running_block, games))
    try:
        if _states_seen(probes, real, step, viewer) != _states_seen(probes, other, step, viewer):
            return
    except (IllegalAction, RulesError):  # The step needed the real secrets.
        return
    in_block = [
        b is not None and b is inspection.running_block(g) for b, g in zip(blocks, games, strict=True)
    ]
    told = [game.events(viewer, since) for game in games]
    if real.over or other.over or in_block[0] != in_block[1] or _were_shown_secrets(real, *told):
        return
    who = viewer or "a spectator"
    for one, another in zip_longest(*told):
        if one != another:
            event, rival = sorted(
                (one or another, another or one), key=lambda event: event.kind in _AUTOMATIC
            )
            message = f"the event '{event.kind}' depends on something that {who} cannot see. {_IF_MEANT}"
            raise Finding("leak", message, [cited(real, event.source), cited(real, rival.source, "or else")])
    if real.to_act != other.to_act and not in_block[0]:
        asked = [cited(game, _source(game, game.to_act[0]), "asked here") for game in games]
        message = f"who is asked next tells {who} a secret; always ask, and let the player pass"
        raise Finding("leak", message, asked)
    if viewer not in real.to_act or viewer not in other.to_act:
        return
    if difference := _difference_in_question(real, other, viewer, some_actions(real, viewer, rng)):
        message = f"{difference[0]} depends on something that {viewer} cannot see"
        raise Finding("leak", message, [cited(real, difference[1]), cited(other, _source(other, viewer))])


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
