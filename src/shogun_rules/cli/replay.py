"""`shogun-rules replay`."""

from __future__ import annotations

from pathlib import Path

import click

from shogun_rules.cli.common import (
    Chosen,
    json_option,
    print_json,
    say,
    search_path_option,
    trusted_option,
    variant_option,
    write_atomically,
)
from shogun_rules.cli.failures import FAULT
from shogun_rules.cli.outputs import OutputPath, guard_outputs
from shogun_rules.errors import UsageError
from shogun_rules.render.replay import SPECTATOR, Replay, open_replay
from shogun_rules.render.replay_json import replay_json
from shogun_rules.words import counted


@click.command("replay")
@click.argument("save", type=click.Path(path_type=Path))
@click.argument("rules", required=False)
@click.option(
    "--rules", "rules_option", metavar="RULES", help="Replay under these rules, not the saved ones."
)
@variant_option
@search_path_option
@click.option(
    "--as", "player", metavar="PLAYER", help=f"Show only what PLAYER, or a '{SPECTATOR}', could see."
)
@click.option("--html", type=OutputPath(), metavar="FILE", help="Write a page to step through.")
@trusted_option
@json_option
def command(
    save: Path,
    rules: str | None,
    rules_option: str | None,
    variants: tuple[str, ...],
    search_path: tuple[str, ...],
    player: str | None,
    html: Path | None,
    trusted: bool,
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
    replay = open_replay(save, rules, variants, search_path, player, trusted=trusted)
    if rules or variants:
        guard_outputs(Chosen(rules or replay.game.rules.name, variants, search_path).files())
    if html:
        from shogun_rules.render.replay_page import replay_page  # It needs NumPy, which is slow to import.

        write_atomically(html, replay_page(replay))
    if as_json:
        print_json(replay_json(replay) | {"html": html and str(html)})
    else:
        _narrate(replay, html)
    if replay.verdict:
        raise click.exceptions.Exit(FAULT)


def _narrate(replay: Replay, html: Path | None) -> None:
    rules = replay.game.rules
    players = counted(len(replay.game.players), "player")
    say(f"{' + '.join([rules.name, *rules.variants])}, {players}, {replay.viewer}.")
    for step in () if html else replay.steps():
        if step.decision:
            say(f"  {step.decision}", "cyan")
        for event in step.told():
            say(f"\n{event}", "yellow") if event.kind == "phase" else say(f"    {event}")
    if result := replay.game.result:
        scores = ", ".join(f"{name} {score}" for name, score in result.scores.items())
        say(f"\nWon by {', '.join(result.winners) or 'nobody'}. Scores: {scores}.")
    elif not replay.verdict:
        say(f"\nThe game is not over. To act: {', '.join(replay.game.to_act)}.")
    if html:
        say(f"Wrote {html}.")
    if replay.verdict:
        say(f"\n{replay.verdict}", "red")
