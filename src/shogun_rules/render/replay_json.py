"""A replay as JSON."""

from __future__ import annotations

from typing import Any

import attrs

from shogun_rules.render.replay import SPECTATOR, Replay, Step, Verdict


def replay_json(replay: Replay) -> dict[str, Any]:
    """Play the replay through, and return what `replay --json` prints."""
    steps = [_step_json(step) for step in replay.steps() if step.input or step.events]
    game, viewer, verdict = replay.game, replay.viewer, replay.verdict
    return {
        "ok": verdict is None,
        "game": game.rules.name,
        "variants": game.rules.variants,
        "players": game.players,
        "as": None if viewer.sees_all else viewer.player or SPECTATOR,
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
    given = holder.input
    return {"player": given.player if given else None, "action": given.text if given else None}
