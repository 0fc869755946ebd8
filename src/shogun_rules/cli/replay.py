"""`shogun-rules replay`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import attrs
import click

from shogun_rules.cli.common import (
    Chosen,
    json_option,
    print_json,
    say,
    search_path_option,
    variant_option,
    write_atomically,
)
from shogun_rules.cli.failures import FAULT
from shogun_rules.cli.outputs import OutputPath, guard_outputs
from shogun_rules.engine.api import Game, load
from shogun_rules.engine.saves import format as saves
from shogun_rules.errors import RulesNotFound, SaveError, UsageError
from shogun_rules.render.replay import Replay, Step, Verdict, Viewer
from shogun_rules.syntax.suggest import did_you_mean
from shogun_rules.words import counted

_SPECTATOR = "spectator"


@click.command("replay")
@click.argument("save", type=click.Path(path_type=Path))
@click.argument("rules", required=False)
@click.option(
    "--rules", "rules_option", metavar="RULES", help="Replay under these rules, not the saved ones."
)
@variant_option
@search_path_option
@click.option(
    "--as", "player", metavar="PLAYER", help=f"Show only what PLAYER, or a '{_SPECTATOR}', could see."
)
@click.option("--html", type=OutputPath(), metavar="FILE", help="Write a page to step through.")
@json_option
def command(
    save: Path,
    rules: str | None,
    rules_option: str | None,
    variants: tuple[str, ...],
    search_path: tuple[str, ...],
    player: str | None,
    html: Path | None,
    as_json: bool,
) -> None:
    """Step through a saved game. Without --as, every secret is shown.

    With RULES or --variant, the saved actions are played under those rules. The exit status is 1 if an action
    is no longer legal, or if playtest saved the game for a fault.
    """
    if rules is not None and rules_option is not None:
        raise UsageError("Give the rules once: after the save, or with --rules")
    rules = rules_option if rules is None else rules
    guard_outputs([save])
    recording = _read(save, rules, variants, search_path)
    if rules or variants:
        guard_outputs(Chosen(rules or recording.start.rules.name, variants, search_path).files())
    retelling = Replay(recording, _viewer(recording.start, player))
    if html:
        from shogun_rules.render.replay_page import replay_page  # It needs NumPy, which is slow to import.

        write_atomically(html, replay_page(retelling))
    if as_json:
        print_json(_report(retelling, html))
    else:
        _narrate(retelling, html)
    if retelling.verdict:
        raise click.exceptions.Exit(FAULT)


def _read(
    save: Path, rules: str | None, variants: tuple[str, ...], search_path: tuple[str, ...]
) -> saves.Recording:
    with save.open("rb") as file:
        text = file.read(saves.MAX_SAVE_LENGTH + 1)
    try:
        if rules is not None:
            return saves.read(text, load(rules, variants, search_path))
        recording = saves.read(text)
        if not variants:
            return recording
        name = recording.start.rules.name
        try:
            load(name, (), search_path)
        except RulesNotFound:
            raise UsageError(f"Say where the rules of {name} are, with --rules or --search-path") from None
        return saves.read(text, load(name, variants, search_path))
    except SaveError as error:
        raise SaveError(f"{save}: {error}") from error


def _viewer(game: Game, player: str | None) -> Viewer:
    if player is None:
        return Viewer(sees_all=True)
    if player in game.players:
        return Viewer(player)
    if player == _SPECTATOR:
        return Viewer()
    known = [*game.players, _SPECTATOR]
    hint = did_you_mean(player[:100], known) or f"; choose from {', '.join(known)}"
    raise UsageError(f"{player!r:.100} is not in this game{hint}")


def _narrate(retelling: Replay, html: Path | None) -> None:
    rules = retelling.game.rules
    players = counted(len(retelling.game.players), "player")
    say(f"{' + '.join([rules.name, *rules.variants])}, {players}, {retelling.viewer}.")
    for step in () if html else retelling.steps():
        if step.decision:
            say(f"  {step.decision}", "cyan")
        for event in step.told():
            say(f"\n{event}", "yellow") if event.kind == "phase" else say(f"    {event}")
    if result := retelling.game.result:
        scores = ", ".join(f"{name} {score}" for name, score in result.scores.items())
        say(f"\nWon by {', '.join(result.winners) or 'nobody'}. Scores: {scores}.")
    elif not retelling.verdict:
        say(f"\nThe game is not over. To act: {', '.join(retelling.game.to_act)}.")
    if html:
        say(f"Wrote {html}.")
    if retelling.verdict:
        say(f"\n{retelling.verdict}", "red")


def _report(retelling: Replay, html: Path | None) -> dict[str, Any]:
    steps = [_step_json(step) for step in retelling.steps() if step.input or step.events]
    game, viewer, verdict = retelling.game, retelling.viewer, retelling.verdict
    return {
        "ok": verdict is None,
        "game": game.rules.name,
        "variants": game.rules.variants,
        "players": game.players,
        "as": None if viewer.sees_all else viewer.player or _SPECTATOR,
        "html": html and str(html),
        "steps": steps,
        "result": game.result and attrs.asdict(game.result),
        "error": verdict
        and {
            "kind": verdict.kind,
            "message": verdict.message,
            "number": verdict.number,
            **_input_json(verdict),
            "reproduced": verdict.reproduced,
        },
    }


def _step_json(step: Step) -> dict[str, Any]:
    events = [attrs.asdict(event) for event in step.events]
    return {**_input_json(step), "round": step.game.round, "phase": step.game.phase, "events": events}


def _input_json(holder: Step | Verdict) -> dict[str, str | None]:
    player, action = holder.input or (None, None)
    return {"player": player, "action": action}
